import { expect } from '@jest/globals';
import type { Scene } from '../support/scene.js';
import { playHistory } from './history.js';
import { readLedger, type LedgerName } from './stored-ledger.js';

const OWN_SERVICES = ['dynamodb', 'sqs', 'events'];

/** The cloud and the ledger as a release of this format left them. Nothing is deployed yet. */
export async function leftByFormat(name: LedgerName) {
  const { scene, cloud } = await playHistory();
  return { scene, cloud, rows: await restoreLedger(scene, name) };
}

/** Puts a stored ledger in place of the scene's own. Returns the rows that it showed. */
export async function restoreLedger(scene: Scene, name: LedgerName) {
  const { writtenAt, items, rows } = await readLedger(name);
  const { table } = scene.stack;
  for (const item of table.items()) await table.delete(item);
  for (const item of items) await table.put(item);
  await scene.runFor(Math.max(0, writtenAt - Date.now()));
  scene.wire.calls.length = 0;
  return rows;
}

export function cloudWrites({ wire }: Scene) {
  return wire.calls.filter(({ writes, service }) => writes && !OWN_SERVICES.includes(service));
}

export async function expectMigrated(scene: Scene) {
  expect(await scene.deps.ledger.open('read')).toEqual({ format: 2 });
  const old = ['resource', 'declarer', 'search'];
  expect(scene.stack.table.items().filter(({ pk }) => old.includes(pk))).toEqual([]);
}
