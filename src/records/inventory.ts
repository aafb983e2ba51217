import type { Sources } from '../engine/contracts/ports.js';
import { canonicalIpv6 } from '../links/dns/records.js';
import type { Settings } from '../model/config.js';
import { plainHost } from '../model/dns-name.js';
import { accountsOf, howToWatch, isWatched, placesOf, type Kind } from '../model/kind.js';
import { isUnreadable } from '../model/listing.js';
import {
  EVERYWHERE,
  keyPrefix,
  resourceKey,
  type Attribute,
  type Place,
  type Resource,
} from '../model/resource.js';
import { listSome } from '../model/suggest.js';
import { watchedAccounts, watchedRegions } from '../model/watched.js';
import { groupBy } from '../util/collect.js';
import { CLOUD_CONCURRENCY, concurrently } from '../util/concurrently.js';
import { errorText } from '../util/error-text.js';
import { once } from '../util/once.js';
import { ADDRESS_ATTRIBUTES, destinationOf, type Destination, type Pointer } from './pointers.js';

const POINTED_AT: readonly Attribute[] = [...ADDRESS_ATTRIBUTES, 'endpoint', 'reader'];

/** A resource that a record points at, and the attribute that has the record's value. */
export interface Match {
  readonly resource: Resource;
  readonly kind: Kind;
  readonly attribute: Attribute;
}

export interface Listing {
  readonly kind: Kind;
  readonly place: Place;
  /** Without those that are being deleted. */
  readonly resources: readonly Resource[];
  /** Why some may be missing. */
  readonly failure?: string;
}

/** All that is known of some kinds, in one region or in all. */
export interface Listings {
  readonly listings: readonly Listing[];
  /** Why a resource may exist that the listings lack. */
  readonly gaps: readonly string[];
  /** The listings that failed. */
  readonly failures: readonly string[];
  readonly byValue: ReadonlyMap<string, readonly Match[]>;
  readonly keys: ReadonlySet<string>;
  /** Those that are being created, and have no host name yet. */
  readonly unborn: readonly Resource[];
  /** The accounts that are known to have each `owner` word in their host names. */
  readonly owners: ReadonlyMap<string, string>;
}

export interface InventoryOptions {
  report?(text: string): void;
  /** Once it says so, no further listing starts. */
  isLate?(): boolean;
}

/** Finds the resources that records point at. It lists only what they call for, and that once. */
export class Inventory {
  readonly failures: string[] = [];

  private readonly listings = new Map<string, Promise<Listing>>();
  private readonly listed = new Map<string, Promise<Listings>>();

  constructor(
    private readonly sources: Pick<Sources, 'list'>,
    readonly settings: Settings,
    private readonly options: InventoryOptions = {},
  ) {}

  /** The resources that the target belongs to, with the listings in which they were looked for. */
  async match(pointer: Pointer): Promise<{ matches: Match[]; searched: Listings }> {
    const { kinds, name, target, address } = pointer;
    const searched = await this.listingsFor(pointer);
    const value = kinds[0]?.hosts?.byName ? name : (address ?? target);
    // A resource also answers under a prefix, such as `dualstack.` or an availability zone.
    const bare = value === target ? target.replace(/^[^.]+\./, '') : value;
    const found = searched.byValue.get(value) ?? searched.byValue.get(bare) ?? [];
    const servers = target.split(' ');
    const matches = found.filter(
      ({ resource: { zone } }) => !zone || zone.nameServers?.some((one) => servers.includes(one)),
    );
    return { matches: mostLasting(matches), searched };
  }

  listAll(wanted: readonly Pick<Listing, 'kind' | 'place'>[]): Promise<Listing[]> {
    return concurrently(
      wanted,
      ({ kind, place }) =>
        once(this.listings, keyPrefix(kind.name, place), () => this.list(kind, place)),
      CLOUD_CONCURRENCY,
    );
  }

  private listingsFor({ kinds, region, address }: Destination): Promise<Listings> {
    const key = [region, ...kinds.map(({ name }) => name)].join();
    return once(this.listed, key, async () => {
      const { settings } = this;
      // A name is the same resource's in whichever region the host is.
      const isWanted = (kind: Kind, place: Place): boolean =>
        kind.hosts?.byName === true || place.region === (region ?? place.region);
      const listings = await this.listAll(
        kinds.flatMap((kind) =>
          placesOf(kind, settings).flatMap((place) =>
            isWanted(kind, place) ? { kind, place } : [],
          ),
        ),
      );
      const failures = listings.flatMap(({ failure }) => failure ?? []);
      // No set of kinds has every address, so only an address's history can show that it is gone.
      const unwatched = address ? [] : unwatchedParts(kinds, region, settings);
      return { ...indexOf(listings), listings, failures, gaps: [...failures, ...unwatched] };
    });
  }

  private async list(kind: Kind, place: Place): Promise<Listing> {
    const where =
      place.region === EVERYWHERE ? place.account : `${place.account} (${place.region})`;
    const resources: Resource[] = [];
    let cause: string | undefined;
    this.options.report?.(`Listing ${kind.name}`);
    try {
      if (this.options.isLate?.()) throw new Error('There was no time left.');
      for await (const item of this.sources.list(kind.name, place)) {
        if (isUnreadable(item)) cause ??= `${item.unreadable}: ${item.error}`;
        else if (item.phase !== 'deleting') resources.push(item);
      }
    } catch (error) {
      cause = errorText(error);
    }
    if (cause === undefined) return { kind, place, resources };
    const failure = `Listing ${kind.name} in ${where}: ${cause}`;
    this.failures.push(failure);
    return { kind, place, resources, failure };
  }
}

function indexOf(listings: readonly Listing[]): Omit<Listings, 'listings' | 'gaps' | 'failures'> {
  const all = listings.flatMap(({ kind, resources }) =>
    resources.map((resource) => ({ kind, resource })),
  );
  const values = all.flatMap((one) =>
    [...valuesOf(one.resource)].map(([value, attribute]) => ({ ...one, attribute, value })),
  );
  const owners = all.flatMap(({ resource: { attributes, ref } }): [string, string][] => {
    const { owner } = destinationOf(plainHost(attributes.endpoint ?? ''));
    return owner ? [[owner, ref.account]] : [];
  });
  return {
    byValue: groupBy(values, ({ value }) => value),
    keys: new Set(all.map(({ resource }) => resourceKey(resource.ref))),
    unborn: all
      .map(({ resource }) => resource)
      .filter(({ phase, attributes }) => phase === 'pending' && !attributes.endpoint),
    owners: new Map(owners),
  };
}

/** The values by which a record can name a resource, each with the first attribute that has it. */
function valuesOf({ attributes, servesOnly, zone }: Resource): Map<string, Attribute> {
  if (zone) return new Map(zone.visibility === 'public' ? [[zone.domain, 'name']] : []);
  if (servesOnly) return new Map([[servesOnly, 'endpoint']]);
  return new Map(
    POINTED_AT.toReversed().flatMap((attribute): [string, Attribute][] => {
      const value = attributes[attribute];
      if (!value) return [];
      return [[attribute === 'ipv6' ? canonicalIpv6(value) : plainHost(value), attribute]];
    }),
  );
}

/**
 * Of the resources that share an address, those that keep it longest: a reserved address outlasts
 * its user, and a Kubernetes Service the forwarding rule that is made for it.
 */
function mostLasting(matches: readonly Match[]): Match[] {
  const rank = ({ kind }: Match): number => (kind.reservesAddress ? 2 : kind.syntheticUri ? 1 : 0);
  const best = Math.max(...matches.map(rank));
  return matches.filter((match) => rank(match) === best);
}

/** What the config leaves out of the places in which such a host could be. */
function unwatchedParts(
  kinds: readonly Kind[],
  region: string | undefined,
  settings: Settings,
): string[] {
  const gaps = kinds.flatMap((kind) => {
    if (kind.cloud === 'gcp' && !settings.gcp) return 'No Google project is watched.';
    if (!kind.isZone && !isWatched(kind, settings))
      return `${kind.name} is not watched. ${howToWatch(kind, settings)}`;
    const read = new Set(accountsOf(kind, settings));
    const all = kind.cloud === 'aws' ? watchedAccounts(settings) : (settings.gcp?.projects ?? []);
    const unread = all.filter((account) => !read.has(account));
    if (unread.length === 0) return [];
    return `${kind.name} is not read in ${listSome(unread, 3)}. Zones are read where \`zones\` names them, or everywhere with \`allow: [delegation]\`.`;
  });
  if (region && !watchedRegions(settings).includes(region))
    gaps.push(`${region} is not watched. Add it to \`regions\` in the config.`);
  return gaps;
}
