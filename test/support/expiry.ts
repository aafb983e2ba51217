import type { Sandbox } from '../../src/sandbox/sandbox.js';

/** Deletes the items whose time to live is over. DynamoDB does so when it likes. */
export async function deleteExpired({ stack: { table } }: Sandbox): Promise<void> {
  for (const item of table.items()) {
    if ((item.expiresAt ?? Infinity) * 1000 < Date.now()) await table.delete(item);
  }
}
