import { ADDRESS_TYPES, dnsLinkId, type RecordSet } from '../../links/dns/records.js';
import { CLOUDFRONT } from '../../links/dns/routing.js';
import { rulesFor, type Zone } from '../../links/zone-rules.js';
import type { Settings } from '../../model/config.js';
import { canonicalName } from '../../model/dns-name.js';
import { GLOBAL } from '../../model/resource.js';
import { listSome } from '../../model/suggest.js';
import { markersIn } from '../../records/external-dns.js';
import type { Inventory, Match } from '../../records/inventory.js';
import { ADDRESS_ATTRIBUTES, pointersIn, type NamedSet } from '../../records/pointers.js';
import { groupBy } from '../../util/collect.js';
import { CLOUD_CONCURRENCY, concurrently } from '../../util/concurrently.js';

export const RESULTS = ['matched', 'skipped', 'unmatched', 'external-dns', 'latebind'] as const;

/** A declaration that would keep a record as it is, for one of the resources that it points at. */
export interface Proposal {
  readonly source: Match;
  /** The options of `dns`, without those that name the source. */
  readonly options: Readonly<Record<string, string>>;
}

/** The A, AAAA and CNAME sets that would be one link. */
export interface Candidate {
  readonly id: string;
  readonly name: string;
  readonly set: string | null;
  readonly types: readonly string[];
  readonly targets: readonly string[];
  /** `skipped`: it points at a resource, but cannot be taken over as it is. */
  readonly result: (typeof RESULTS)[number];
  readonly why: string | null;
  readonly sources: readonly string[];
  /** Several make a pool. */
  readonly proposals: readonly Proposal[];
}

interface Surroundings {
  readonly zone: Zone;
  /** Every zone that was found, to tell whether a name needs `zone=`. */
  readonly zones: readonly Zone[];
  readonly inventory: Inventory;
}

/** Matches each record to its resources, and drafts their declarations. Nothing is proved yet. */
export function propose(all: readonly NamedSet[], around: Surroundings): Promise<Candidate[]> {
  const { zone } = around;
  const addressing = all.filter(({ set }) => ADDRESS_TYPES.includes(set.type));
  const markers = markersIn(all, new Set(addressing.map(({ name }) => name)), zone.domain);
  const links = groupBy(addressing, ({ name, set }) =>
    dnsLinkId({ ...zone, name, set: set.routing?.id }),
  );
  return concurrently(
    links,
    async ([id, sets]): Promise<Candidate> => {
      const candidate = await candidateOf(id, sets, around);
      const marker = markers.get(candidate.name);
      if (!marker) return candidate;
      const why = `The TXT record ${marker.at} marks it${marker.owner ? ` for the owner ${marker.owner}` : ''}.`;
      return { ...candidate, result: 'external-dns', why, proposals: [] };
    },
    CLOUD_CONCURRENCY,
  );
}

export function skipped(candidate: Candidate, why: string): Candidate {
  return { ...candidate, result: 'skipped', why, proposals: [] };
}

/** The options that name a source. A name is better than an ARN that a replacement would not have. */
export function referenceTo({ resource, kind }: Match): Record<string, string> {
  const { ref, uri, attributes } = resource;
  if (kind.syntheticUri) {
    const [from = '', ...rest] = uri.split(' ');
    return { from, ...Object.fromEntries(rest.map((word) => word.split('=') as [string, string])) };
  }
  // A name that is not part of the ID is a tag, which someone may edit.
  const { name = '' } = attributes;
  if (!ref.id.split('/').slice(0, -1).includes(name)) return { from: uri };
  const region = ref.region === GLOBAL ? undefined : { region: ref.region };
  return { from: `${kind.name}/${name}`, account: ref.account, ...region };
}

async function candidateOf(
  id: string,
  sets: readonly NamedSet[],
  around: Surroundings,
): Promise<Candidate> {
  const { name, set } = sets[0] as NamedSet;
  const found = await Promise.all(
    pointersIn(around.zone, sets).map(async (pointer) => ({
      pointer,
      ...(await around.inventory.match(pointer)),
    })),
  );
  const matches = found.flatMap((one) => one.matches);
  const candidate: Candidate = {
    id,
    name,
    set: set.routing?.id ?? null,
    types: sets.map((one) => one.set.type),
    targets: found.map(({ pointer }) => pointer.target),
    result: 'unmatched',
    why: null,
    sources: [...new Set(matches.map(({ resource }) => resource.uri))],
    proposals: [],
  };
  const missed = found.find((one) => one.matches.length === 0);
  if (matches.length === 0) {
    const isKnown = missed?.pointer.kinds.length;
    const why = isKnown ? 'No watched resource has it.' : 'It is of no kind that latebind reads.';
    return { ...candidate, why: missed?.searched.gaps[0] ?? why };
  }

  const shared = found.find((one) => one.matches.length > 1);
  const [failure] = found.flatMap(({ pointer, searched }) =>
    pointer.address ? searched.failures : [],
  );
  const obstacle =
    (missed && `No watched resource has ${missed.pointer.target}, which would be dropped.`) ??
    (shared &&
      `${shared.pointer.target} belongs to each of ${listSome(shared.matches.map(({ resource }) => resource.uri))}. Declare the right one yourself.`) ??
    (failure && `Another resource may have the same address. ${failure}`) ??
    whyUndeclarable(sets);
  if (obstacle) return skipped(candidate, obstacle);

  const bySource = [...groupBy(matches, ({ resource }) => resource).values()];
  const proposals = bySource.map((own) => ({
    source: own[0] as Match,
    options: definedOnly({
      ...zoneOption(around),
      ...valueOptions(own, sets),
      pool: bySource.length > 1 ? 'true' : undefined,
      ...routingOptions(set, around.zone, around.inventory.settings),
    }),
  }));
  const why = matches.some(({ attribute }) => attribute === 'private-ip')
    ? 'Only its private address matches. Check that the record means this network.'
    : null;
  return { ...candidate, result: 'matched', why, proposals };
}

function whyUndeclarable(sets: readonly NamedSet[]): string | undefined {
  const isForeign = ({ set: { routing }, routed }: NamedSet): boolean => {
    const { weight, failover, region, geo } = routing ?? {};
    return routed && (weight ?? failover ?? region ?? geo) === undefined;
  };
  if (sets.some(isForeign))
    return "Of the routing policies, latebind writes only Route 53's weighted, failover, latency and geolocation.";
  return sets.some(({ name }) => canonicalName(name) !== name)
    ? 'Its name has characters that a declaration cannot have.'
    : undefined;
}

type Options = Record<string, string | undefined>;

function zoneOption({ zone, zones }: Surroundings): Options {
  const twins = zones.filter((other) => other !== zone && other.domain === zone.domain);
  if (twins.length === 0) return {};
  const isEnough = twins.every(({ visibility }) => visibility !== zone.visibility);
  return { zone: isEnough ? zone.visibility : zone.zone };
}

function valueOptions(own: readonly Match[], sets: readonly NamedSet[]): Options {
  const { resource, kind, attribute } = own[0] as Match;
  const { set } = sets[0] as NamedSet;
  if ('alias' in set) {
    const hasBoth = resource.alias?.ipv4 && resource.alias.ipv6;
    return { type: hasBoth && sets.length === 1 ? set.type.toLowerCase() : undefined };
  }
  // Without `use=`, a resource with both sorts of address gets both records.
  const isDefault =
    own.length > 1 || (attribute === 'endpoint' && kind.defaultAttribute === attribute);
  const hasOtherForm = kind.aliasIn !== undefined || ADDRESS_ATTRIBUTES.includes(attribute);
  return {
    use: isDefault ? undefined : attribute,
    type: set.type === 'CNAME' && hasOtherForm ? 'cname' : undefined,
    ttl: String(set.ttl),
  };
}

function routingOptions(set: RecordSet, zone: Zone, settings: Settings): Options {
  const { routing, health, healthCheck } = set;
  // Where these options are off, latebind keeps a simple record's health settings as they are.
  const isAllowed = rulesFor(zone, settings).some(
    ({ allow }) => allow.includes('routing') || allow.includes('shared-routing'),
  );
  if (!routing && !isAllowed) return {};
  const isEvaluable = 'alias' in set && !CLOUDFRONT.test(set.alias.host);
  return {
    weight: routing?.weight?.toString(),
    failover: routing?.failover,
    latency: routing?.region && 'true',
    geo: routing?.geo,
    set: routing?.id,
    health: isEvaluable && (routing ?? health) ? String(health) : undefined,
    'health-check': healthCheck,
  };
}

function definedOnly(options: Options): Record<string, string> {
  return Object.fromEntries(
    Object.entries(options).filter((pair): pair is [string, string] => pair[1] !== undefined),
  );
}
