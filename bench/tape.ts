import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync, writeSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import type { Batch } from '../src/handlers/batch.js';
import type { Request } from '../src/sandbox/wire.js';

// A tape holds all that one function's process received, in order. Each entry follows its length.

export type Entry = { readonly at: number } & (
  | { readonly batch: Batch }
  | { readonly call: string; readonly result: unknown }
  | { readonly call: string; readonly error: object }
);

export function writeEntry(descriptor: number, entry: Entry): void {
  const bytes = serialize(entry);
  writeSync(descriptor, Uint32Array.of(bytes.length));
  writeSync(descriptor, bytes);
}

/** Reads no further ahead than it is asked to, so that the tape adds nothing to the memory. */
export function* readEntries(file: string): Iterable<Entry> {
  const descriptor = openSync(file, 'r');
  const length = new Uint32Array(1);
  while (readSync(descriptor, length) > 0) {
    const bytes = Buffer.allocUnsafe(length[0] ?? 0);
    readSync(descriptor, bytes);
    yield deserialize(bytes) as Entry;
  }
  closeSync(descriptor);
}

/** Recognises a call when it is made again. What is written to the table holds random versions. */
export function callKey({ service, operation, input, writes, account, region }: Request): string {
  if (service === 'dynamodb' && writes) {
    const { item, key = item } = input as Record<string, { pk: string; sk: string } | undefined>;
    return `${operation} ${key?.pk} ${key?.sk}`;
  }
  if (writes) return operation;
  return `${operation} ${account} ${region} ${createHash('md5').update(JSON.stringify(input)).digest('base64')}`;
}

/** Processes share one generator in the sandbox, so jitter would differ in one that runs alone. */
export function fixJitter(): void {
  Math.random = () => 0.5;
}
