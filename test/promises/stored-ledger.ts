import { readdir, readFile, writeFile } from 'node:fs/promises';
import { DynamoDBClient, type AttributeValue } from '@aws-sdk/client-dynamodb';
import { dynamoTable } from '../../src/aws/dynamo-table.js';
import type { Item } from '../../src/engine/contracts/ports.js';
import type { StatusRow } from '../../src/model/status.js';

type Row = Record<string, AttributeValue>;

export interface StoredLedger {
  readonly writtenAt: number;
  /** What `latebind status` showed then. */
  readonly rows: readonly StatusRow[];
  readonly items: readonly Item[];
}

/** A format's number. A later ledger of the same format adds a word, as in `2-logs`. */
export type LedgerName = number | string;

const fileOf = (name: LedgerName) => `test/fixtures/ledger-format-${name}.json`;

export async function ledgerNames() {
  const files = await readdir('test/fixtures');
  return files.flatMap((file) => /^ledger-format-(.+)\.json$/.exec(file)?.[1] ?? []);
}

/** The real adapter, so that the names and types of DynamoDB's attributes are pinned too. */
function tableHolding(Items: Row[]) {
  const send = async ({ input }: { input: { Item?: Row } }) => {
    if (input.Item) Items.push(input.Item);
    return { Items };
  };
  return dynamoTable(Object.assign(new DynamoDBClient({ region: 'us-east-1' }), { send }), 'any');
}

export async function readLedger(name: LedgerName): Promise<StoredLedger> {
  const { writtenAt, rows, Items } = JSON.parse(await readFile(fileOf(name), 'utf8'));
  const items = [];
  for await (const item of tableHolding(Items).scan()) items.push(item);
  return { writtenAt, rows, items };
}

/** The items as the adapter would send them to DynamoDB. */
export async function storedRows(items: readonly Item[]) {
  const rows: Row[] = [];
  const table = tableHolding(rows);
  for (const item of items) await table.put(item);
  return rows;
}

/** Never overwrites: each file is what a release stored. */
export async function storeLedger(name: LedgerName, { items, ...rest }: StoredLedger) {
  const Items = await storedRows(items);
  const about = 'Synthetic: latebind wrote this ledger on its sandbox. Never edit it.';
  const text = JSON.stringify({ about, ...rest, Items }, null, 1);
  await writeFile(fileOf(name), `${text}\n`, { flag: 'wx' });
}
