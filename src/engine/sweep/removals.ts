import type { LinkEntry } from '../../model/config.js';
import { isStatusReason } from '../../model/status.js';
import { hasPlaceholders } from '../../model/template.js';
import { sameJson } from '../../util/same-json.js';
import { familyOf, formFor } from '../contracts/catalog.js';
import { interpretEntry } from '../declarations/entry.js';
import type { Claim } from '../ledger/records.js';
import type { Engine } from '../shared/context.js';

/**
 * The removed config entries that can be ended now. A link may have moved to another entry, so a
 * removal waits while an entry that could claim one of its links is not completely saved.
 */
export async function safeRemovals(
  engine: Engine,
  removed: readonly string[],
  entries: ReadonlyMap<string, { readonly value: LinkEntry }>,
): Promise<string[]> {
  if (removed.length === 0) return [];
  const stored = await engine.ledger.declarers.getMany([...removed, ...entries.keys()]);
  const unsaved = [...entries].filter(([key, { value }]) => {
    const record = stored.get(key)?.value;
    return record?.unsent !== undefined || !sameJson(record?.entry?.value, value);
  });
  const mayHaveMoved = (claim: Claim): boolean =>
    unsaved.some(([, { value }]) => mayClaimLink(engine, value, claim));
  return removed.filter((key) => !stored.get(key)?.value.claims.some(mayHaveMoved));
}

/** Without reading the cloud, only a link whose ID ends in a name can be ruled out by that name. */
function mayClaimLink(engine: Engine, entry: LinkEntry, claim: Claim): boolean {
  return interpretEntry(entry, 'config', engine).some(({ meaning }) => {
    if (isStatusReason(meaning)) return false;
    const { type } = formFor(engine.catalog, meaning.keyword);
    if (type.name !== claim.type) return false;
    if (!type.parseName) return true;
    const { names } = meaning.spec as { names: string[] };
    // A declaration without names takes them from its resource.
    return (
      names.length === 0 ||
      names.some(
        (name) =>
          hasPlaceholders(name) ||
          familyOf(engine.catalog, claim.link).endsWith(type.parseName?.(name) ?? name),
      )
    );
  });
}
