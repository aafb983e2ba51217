import { keyPrefix } from '../../model/resource.js';
import { concurrently } from '../../util/concurrently.js';
import type { Clock, Item, ItemKey } from '../contracts/ports.js';
import { generalSearch } from '../declarations/search.js';
import { awaitsMigration, type Ledger } from './ledger.js';
import { decode } from './partition.js';
import {
  FORMAT_VERSION,
  type DeclarerRecord,
  type FormatRecord,
  type IndexedSearch,
  type ResourceRecord,
} from './records.js';

// Format 1 kept all resources, all declarers and all searches under one partition key each. The
// migration copies them to their shards. Everything else, ownership included, stays where it is.

interface OldSearch extends IndexedSearch {
  /** The key prefixes of the kinds and places that were listed. */
  readonly surveyed: readonly string[];
}

const OLD_PARTITIONS = ['resource', 'declarer', 'search'] as const;
/** Format 1's functions check the format before each batch, and time out after 120 s. */
const OLD_FUNCTIONS_END_MS = 130_000;
const ITEMS_AT_ONCE = 500;

/**
 * Takes the migration as far as it can go now, and returns the format as it then stands. Every
 * step can be repeated. The caller must make sure that no sweep of format 1 is running.
 */
export async function migrate(
  ledger: Ledger,
  clock: Clock,
  deadline: number,
): Promise<FormatRecord> {
  const isLate = (): boolean => clock.now() > deadline;
  const stored = await ledger.formats.get('format');
  const current = stored?.value ?? { format: FORMAT_VERSION };
  const { format, migratingSince, hasOldItems } = current;
  const advance = async (next: Omit<FormatRecord, 'format'>): Promise<FormatRecord> =>
    (await ledger.formats.replace(stored, { format: FORMAT_VERSION, ...next }))?.value ?? current;

  if (format < FORMAT_VERSION) return advance({ migratingSince: clock.now() });
  if (migratingSince !== undefined) {
    if (clock.now() < migratingSince + OLD_FUNCTIONS_END_MS) return current;
    // The copy is complete once a whole pass finds nothing to write.
    while (!isLate()) {
      if ((await copyOldItems(ledger, isLate)) === 0) return advance({ hasOldItems: true });
    }
  } else if (hasOldItems) {
    await eachOldChunk(ledger, isLate, (items) =>
      concurrently(items, ({ pk, sk }) => ledger.table.delete({ pk, sk })),
    );
    if (!isLate()) return advance({});
  }
  return current;
}

/** Migrates a private copy of a ledger at once, since no function can be writing to it. */
export async function migrateCopy(ledger: Ledger): Promise<void> {
  if (!awaitsMigration(await ledger.open('read'))) return;
  await copyOldItems(ledger, () => false);
  await ledger.formats.replace(await ledger.formats.get('format'), { format: FORMAT_VERSION });
}

/** Copies what is missing or older in the shards, and returns how many items that was. */
async function copyOldItems(ledger: Ledger, isLate: () => boolean): Promise<number> {
  const { table } = ledger;
  const idOf = ({ pk, sk }: ItemKey): string => `${pk} ${sk}`;
  let copied = 0;
  await eachOldChunk(ledger, isLate, async (items) => {
    const copies = items.map((item) => ({ item, copy: copyOf(ledger, item) }));
    const found = await table.getMany(copies.map(({ copy: { pk, sk } }) => ({ pk, sk })));
    const versions = new Map(found.map((item) => [idOf(item), item.version]));
    const missing = copies.filter(({ copy }) => (versions.get(idOf(copy)) ?? 0) < copy.version);
    await concurrently(missing, async ({ item, copy }) => {
      if (item.pk === 'search') await indexSearch(ledger, decode<OldSearch>(item).value, copy);
      await table.put(copy, { below: copy.version });
    });
    copied += missing.length;
  });
  return isLate() ? Infinity : copied;
}

/** A copy keeps its version, its expiry and its outbox. A search also keeps its ID and matches. */
function copyOf({ resources, declarers, searches }: Ledger, item: Item): Item {
  switch (item.pk as (typeof OLD_PARTITIONS)[number]) {
    case 'resource':
      return { ...item, ...resources.itemKey(decode<ResourceRecord>(item).value) };
    case 'declarer':
      return { ...item, ...declarers.itemKey(decode<DeclarerRecord>(item).value) };
    case 'search': {
      const { value } = decode<OldSearch>(item);
      const data = JSON.stringify({ id: value.id, search: generalSearch(value.search) });
      return { ...item, ...searches.itemKey(value), data };
    }
  }
}

async function indexSearch({ searches }: Ledger, old: OldSearch, copy: Item): Promise<void> {
  const listed = old.search.within.filter(({ kind, place }) =>
    old.surveyed.includes(keyPrefix(kind, place)),
  );
  await searches.addToIndex(decode(copy));
  await searches.addListed(decode(copy), listed);
}

async function eachOldChunk(
  { table }: Ledger,
  isLate: () => boolean,
  work: (items: Item[]) => Promise<unknown>,
): Promise<void> {
  for (const pk of OLD_PARTITIONS) {
    const items: Item[] = [];
    for await (const item of table.query(pk)) {
      if (isLate()) return;
      if (items.push(item) === ITEMS_AT_ONCE) await work(items.splice(0));
    }
    if (items.length > 0) await work(items);
  }
}
