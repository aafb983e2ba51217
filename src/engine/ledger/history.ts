import { crc32 } from 'node:zlib';
import { concurrently } from '../../util/concurrently.js';
import { digest } from '../../util/digest.js';
import { DAY_MS } from '../../util/durations.js';
import { familyOf, type Catalog } from '../contracts/catalog.js';
import type { Clock, Table } from '../contracts/ports.js';
import type { HistoryItem } from './history-records.js';
import { decode, keyPart, Partition, type Stored } from './partition.js';

export const HISTORY_PREFIX = 'history#';
/** Changing this would hide the entries that are stored. */
const SHARDS = 16;
/** Sort keys count down from this time, so that a query gives the latest item first. */
const END_OF_TIME = 9_999_999_999_999;

/** What has happened, filed under subjects: a link's name or ID, or a declarer's key. */
export class History {
  constructor(
    private readonly table: Table,
    private readonly clock: Clock,
    private readonly days: number,
  ) {}

  /** The table drops expired items only within some days, so readers leave out what is older. */
  get keptSince(): number {
    return this.clock.now() - this.days * DAY_MS;
  }

  /** A later put with the same `key` hides the item, so a step that is repeated doubles nothing. */
  async put(subject: string, key: string, item: HistoryItem): Promise<void> {
    if (this.days === 0) return;
    const now = this.clock.now();
    const sk = `${prefixOf(subject)}${END_OF_TIME - now}|${digest(`${subject} ${key}`)}`;
    await new Partition(this.table, shardKey(crc32(subject))).put(sk, item, {
      version: now,
      expiresAt: Math.floor((now + this.days * DAY_MS) / 1000),
    });
  }

  /** The latest first, a page at a time. An item's version is the time at which it was stored. */
  of(subject: string): AsyncIterable<Stored<HistoryItem>> {
    return this.read(crc32(subject), prefixOf(subject));
  }

  /** Shows every item to `visit`, with only a page of each shard in memory. */
  async each(visit: (item: HistoryItem) => void): Promise<void> {
    await concurrently(Array(SHARDS).keys(), async (number) => {
      for await (const { value } of this.read(number)) visit(value);
    });
  }

  private async *read(hash: number, prefix?: string): AsyncIterable<Stored<HistoryItem>> {
    const seen = new Set<string>();
    for await (const item of this.table.query(shardKey(hash), prefix)) {
      const key = item.sk.slice(item.sk.lastIndexOf('|'));
      if (!seen.has(key)) yield decode(item);
      seen.add(key);
    }
  }
}

function shardKey(hash: number): string {
  return HISTORY_PREFIX + String(hash % SHARDS);
}

/** A link that has a name is filed under it, so that it is found without its zone or account. */
export function subjectOf(catalog: Catalog, link: string): string {
  const type = catalog.linkTypes.find(({ name }) => link.startsWith(`${name}:`));
  const family = familyOf(catalog, link);
  return type?.parseName ? family.slice(family.lastIndexOf(':') + 1) : link;
}

function prefixOf(subject: string): string {
  return `${keyPart(subject)}|`;
}
