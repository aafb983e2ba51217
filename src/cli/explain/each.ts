import { eachEntriesFor, eachOf } from '../../engine/declarations/each.js';
import type { Each, Settings } from '../../model/config.js';
import type { Resource } from '../../model/resource.js';
import { quote } from '../../model/suggest.js';

/** Whether an `each` entry matches a resource, and why. */
export interface EachMatch {
  readonly entry: string;
  readonly resource: string;
  readonly matches: boolean;
  readonly message: string;
}

/** The `each` entry that a declaration's key stands for. Such keys are `links.<name>.<type>`. */
export function eachEntryOf(key: string | undefined, settings?: Settings): string | undefined {
  if (!key?.startsWith('links.')) return undefined;
  // Both a name and a slot may have dots, so prefer a name that the config has.
  const labels = [...key.matchAll(/\./g)].map(({ index }) => key.slice(0, index)).slice(1);
  return labels.findLast((label) => settings?.links[label.slice('links.'.length)]) ?? labels.at(-1);
}

export function hasEachEntries({ links }: Settings): boolean {
  return Object.values(links).some(eachOf);
}

/** Compares a resource with every `each` entry of its kind. */
export function matchEachEntries(resource: Resource, settings: Settings): EachMatch[] {
  return Object.entries(settings.links).flatMap(([name, entry]) => {
    const each = eachOf(entry);
    if (each?.kind !== resource.ref.kind) return [];
    // Ask the engine about one condition at a time, so that the answer cannot differ from its own.
    const unmet = conditionsOf(each, resource).filter(([condition]) => {
      const links = { [name]: { each: { kind: each.kind, ...condition } } };
      return eachEntriesFor(resource, { ...settings, links }).length === 0;
    });
    const matches = unmet.length === 0;
    const message = matches
      ? `links.${name} matches it: it meets ${Object.keys(each)
          .map((key) => `each.${key}`)
          .join(', ')}.`
      : `links.${name} does not match it: ${unmet.map(([, why]) => why).join('; ')}.`;
    return { entry: `links.${name}`, resource: resource.uri, matches, message };
  });
}

/** Each condition by itself, with what to say if it is not met. */
function conditionsOf(
  { name, accounts, regions, where = {}, except = {} }: Each,
  { ref, tags, attributes }: Resource,
): [Partial<Each>, string][] {
  const tagText = (key: string): string => {
    if (!tags) return 'its tags cannot be read yet';
    const value = Object.entries(tags).find(([one]) => one === key)?.[1];
    return value === undefined
      ? `it has no tag ${quote(key)}`
      : `it has ${quote(`${key}=${value}`)}`;
  };
  const ofTags = (field: 'where' | 'except', wanted: object): [Partial<Each>, string][] =>
    Object.entries(wanted).map(([key, value]: [string, string]) => [
      { [field]: { [key]: value } },
      `${tagText(key)}, and each.${field} names ${quote(`${key}=${value}`)}`,
    ]);
  const narrowing: [Partial<Each>, string][] = [
    [{ name }, `its name ${quote(attributes.name ?? ref.id)} does not fit ${quote(name ?? '')}`],
    [{ accounts }, `${ref.account} is not in each.accounts`],
    [{ regions }, `${attributes.location ?? ref.region} is not in each.regions`],
  ];
  return [...narrowing, ...ofTags('where', where), ...ofTags('except', except)];
}
