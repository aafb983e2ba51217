import { isUnreadable, type Listed, type UnreadableItem } from '../../model/listing.js';
import type { Place, Resource } from '../../model/resource.js';
import { collect } from '../../util/collect.js';
import type { Stored } from '../ledger/partition.js';
import type { ResourceRecord } from '../ledger/records.js';
import type { Engine } from '../shared/context.js';

export type Records = ReadonlyMap<string, Stored<ResourceRecord>>;

export interface CloudListing {
  readonly resources: Resource[];
  readonly unreadable?: readonly UnreadableItem[];
}

/** A complete listing, and the ledger's records as they were before it began. */
export interface Listing extends CloudListing {
  readonly records: Records;
  /** Read each resource again if its kind's listing can show stale tags, even if it shows none. */
  readonly distrusted?: boolean;
}

export async function listCloud(
  { sources }: Engine,
  kind: string,
  place: Place,
): Promise<CloudListing> {
  const items = await collect(sources.list(kind, place));
  return { resources: readable(items), unreadable: items.filter(isUnreadable) };
}

export function readable(items: readonly Listed[]): Resource[] {
  return items.filter((item): item is Resource => !isUnreadable(item));
}
