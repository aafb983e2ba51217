import type { Each, LinkEntry, Settings } from '../../model/config.js';
import { matchesGlob } from '../../model/glob.js';
import { isAmong, isOutsideUnits } from '../../model/organization.js';
import { EVERYWHERE, GLOBAL, type Resource, type ResourceRef } from '../../model/resource.js';
import { meetsConditions } from './search.js';

// An `each` entry has no declarer of its own. Every match carries its declarations, like tags.

export interface EachEntry {
  /** `links.<name>` */
  readonly label: string;
  readonly each: Each;
  readonly entry: LinkEntry;
}

const entriesOf = new WeakMap<Settings['links'], EachEntry[]>();

export function eachOf(entry: LinkEntry): Each | undefined {
  return entry.each as Each | undefined;
}

/** The entries that can match a resource of this kind in this place. */
export function eachEntriesAt(
  { kind, account, region }: Omit<ResourceRef, 'id'>,
  settings: Settings,
  covers = (accounts: readonly string[]): boolean => isAmong(accounts, account, settings),
): EachEntry[] {
  // The region of a Google resource, or of a listing, may be a zone's or any.
  const mayBeIn = (one: string): boolean =>
    [EVERYWHERE, GLOBAL].includes(region) || `${region}-`.startsWith(`${one}-`);
  return eachEntries(settings).filter(
    ({ each }) =>
      each.kind === kind &&
      (!each.accounts || covers(each.accounts)) &&
      (each.regions?.some(mayBeIn) ?? true),
  );
}

export function eachEntriesFor(resource: Resource, settings: Settings): EachEntry[] {
  return matching(resource, eachEntriesAt(resource.ref, settings));
}

/** The entries that would match if the resource's account were in one of their OUs. */
export function eachEntriesOutside(resource: Resource, settings: Settings): EachEntry[] {
  const isOutside = (accounts: readonly string[]): boolean =>
    isOutsideUnits(accounts, resource.ref.account, settings);
  const entries = matching(resource, eachEntriesAt(resource.ref, settings, isOutside));
  return entries.filter(({ each }) => each.accounts);
}

/** An entry that asks about tags matches only once they can be read. */
function matching(resource: Resource, entries: readonly EachEntry[]): EachEntry[] {
  const { tags, attributes, ref } = resource;
  return entries.filter(
    ({ each: { name, where, except, regions } }) =>
      (name === undefined || matchesGlob(name, attributes.name ?? ref.id)) &&
      (regions?.some((region) => meetsConditions({ region }, resource)) ?? true) &&
      meetsConditions({ tags: where }, resource) &&
      Object.entries(except ?? {}).every(([key, value]) => tags && tags[key] !== value),
  );
}

/** Cached, since it is asked for every resource and a config can have thousands of entries. */
function eachEntries({ links }: Settings): EachEntry[] {
  const entries =
    entriesOf.get(links) ??
    Object.entries(links).flatMap(([name, entry]) => {
      const each = eachOf(entry);
      return each ? { label: `links.${name}`, each, entry } : [];
    });
  entriesOf.set(links, entries);
  return entries;
}
