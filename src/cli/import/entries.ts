import type { LinkEntry } from '../../model/config.js';
import { referenceTo, type Candidate } from './propose.js';

export type Entries = Readonly<Record<string, LinkEntry>>;

/**
 * The `links` entries of each candidate, by its ID, under names that the config does not have yet.
 * A pool's entries adopt only in the `trial`. A deployment that saved only some of them at first
 * would otherwise take the other addresses out of the record.
 */
export function entriesFor(
  candidates: readonly Candidate[],
  taken: Entries,
  purpose: 'trial' | 'file',
): Map<string, Entries> {
  const used = new Set(Object.keys(taken));
  const unused = (preferred: string): string => {
    let key = preferred;
    for (let count = 2; used.has(key); count += 1) key = `${preferred}-${count}`;
    used.add(key);
    return key;
  };
  return new Map(
    candidates.map(({ id, name, set, proposals }) => {
      const preferred = [name.replace('*', 'any'), ...(set?.match(/[\w.]+/g) ?? [])].join('-');
      const entries = proposals.map(({ source, options }): [string, LinkEntry] => {
        const adopts = purpose === 'trial' || proposals.length === 1;
        const all = { ...referenceTo(source), ...options, ...(adopts && { adopt: 'true' }) };
        return [unused(preferred), { dns: asWords([name], all) ?? { name, ...all } }];
      });
      return [id, Object.fromEntries(entries)];
    }),
  );
}

/** A declaration in the form of a tag. Undefined if a value would not stay one word. */
export function asWords(
  names: readonly string[],
  options: Readonly<Record<string, string>>,
): string | undefined {
  const pairs = Object.entries(options);
  if (pairs.some(([, value]) => /[\s,]/.test(value))) return undefined;
  return [...names, ...pairs.map((pair) => pair.join('='))].join(' ');
}
