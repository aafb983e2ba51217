import { groupBy } from '../../util/collect.js';
import { EVERYWHERE, type ResourceRef } from '../../model/resource.js';
import { isWithin } from '../../model/dns-name.js';
import { covers, type Place, type Resource } from '../../model/resource.js';
import { digest } from '../../util/digest.js';
import type { Search } from '../contracts/link-type.js';

/**
 * The form in which the ledger stores a search: for each kind, its one account and region, or `*`
 * where it has several. So a search neither grows nor gets a new ID when the config gains an account.
 */
export function generalSearch(search: Search): Search {
  const within = [...groupBy(search.within, ({ kind }) => kind)].map(([kind, ofKind]) => {
    const only = (part: keyof Place): string => {
      const [first = EVERYWHERE, ...others] = new Set(ofKind.map(({ place }) => place[part]));
      return others.length === 0 ? first : EVERYWHERE;
    };
    return { kind, place: { account: only('account'), region: only('region') } };
  });
  return { ...search, within };
}

export function searchId(search: Search): string {
  const { within, tags = {}, name, region, network, domain } = generalSearch(search);
  const places = within.map(({ kind, place }) => [kind, place.account, place.region].join()).sort();
  return digest(
    JSON.stringify([places, Object.entries(tags).sort(), name, region, network, domain]),
  );
}

export function searchForAll(kind: string, place: Place): Search {
  return { within: [{ kind, place }] };
}

export function looksAt({ within }: Search, ref: Omit<ResourceRef, 'id'>): boolean {
  return within.some(({ kind, place }) => kind === ref.kind && covers(place, ref));
}

export function matchesSearch(search: Search, resource: Resource): boolean {
  const { ref, zone, phase } = resource;
  const { domain } = search;
  return (
    phase !== 'deleting' &&
    looksAt(search, ref) &&
    meetsConditions(search, resource) &&
    (domain === undefined ||
      (zone !== undefined && (isWithin(domain, zone.domain) || isWithin(zone.domain, domain))))
  );
}

/** The conditions that a resource can stop meeting while it exists. */
export function meetsConditions(
  { tags = {}, name, region, network }: Pick<Search, 'tags' | 'name' | 'region' | 'network'>,
  resource: Resource,
): boolean {
  const { attributes, ref } = resource;
  const location = attributes.location ?? ref.region;
  return (
    Object.entries(tags).every(([key, value]) => resource.tags?.[key] === value) &&
    (name === undefined || name === attributes.name || name === attributes.id) &&
    // A Google zone is its region's name and a letter.
    (region === undefined || `${location}-`.startsWith(`${region}-`)) &&
    (network === undefined || network === resource.network)
  );
}

export const topics = {
  resource: (key: string): string => `resource/${key}`,
  /** Its watchers keep a resource's addresses polled. Changes come under `resource`. */
  addresses: (key: string): string => `addresses/${key}`,
  search: (id: string): string => `search/${id}`,
};
