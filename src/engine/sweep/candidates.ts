import { parseKey } from '../../model/declaration-key.js';
import type { Kind } from '../../model/kind.js';
import type { Place } from '../../model/resource.js';
import { holdsZone } from '../../model/watched.js';
import { keywordsOf } from '../contracts/catalog.js';
import type { Search } from '../contracts/link-type.js';
import { eachEntriesAt } from '../declarations/each.js';
import { looksAt } from '../declarations/search.js';
import type { Engine } from '../shared/context.js';

/**
 * The kinds that may have something of interest in a place, going by its tag index. The index only
 * chooses what to list. Nothing is saved or deleted because of the index alone.
 */
export async function candidateKinds(
  { sources, settings, catalog }: Engine,
  place: Place,
  kinds: readonly Kind[],
  searches: readonly Search[],
): Promise<Kind[]> {
  const keywords = keywordsOf(catalog);
  const untagged = new Set<Kind>();
  const values = new Map<string, Set<string>>();
  for (const kind of kinds) {
    const subject = { ...place, kind: kind.name };
    if (
      (kind.isZone && holdsZone(place.account, settings)) ||
      kind.unindexed ||
      eachEntriesAt(subject, settings).length > 0
    )
      untagged.add(kind);
    for (const { tags = {} } of searches.filter((search) => looksAt(search, subject))) {
      // A match has all of a selector's tags, so one of them is enough to find it.
      const [key, value = ''] = Object.entries(tags)[0] ?? [];
      if (key === undefined) untagged.add(kind);
      else values.set(key, (values.get(key) ?? new Set<string>()).add(value));
    }
  }
  const tagged = await sources.taggedKinds(place, (key) =>
    parseKey(key, keywords) ? undefined : [...(values.get(key) ?? [])],
  );
  return kinds.filter((kind) => untagged.has(kind) || tagged.includes(kind.name));
}
