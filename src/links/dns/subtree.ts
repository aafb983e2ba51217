import type { ProposedChange, Surroundings } from '../../engine/contracts/link-type.js';
import type { Settings, ZoneRule } from '../../model/config.js';
import { isWithin } from '../../model/dns-name.js';
import { isUnreadable } from '../../model/listing.js';
import { isStatusReason, statusReason, type StatusReason } from '../../model/status.js';
import { listSome } from '../../model/suggest.js';
import { zoneOwner } from '../../model/watched.js';
import {
  baseDomain,
  isClaimant,
  rulesFor,
  zoneLabel,
  zoneListing,
  zoneOf,
  type Zone,
} from '../zone-rules.js';
import { allowedRules, rulesOfTarget } from './permission.js';
import {
  ADDRESS_TYPES,
  type DnsTarget,
  type DnsValue,
  type Grant,
  type LiveSet,
} from './records.js';

// A validation record or a delegation grants a name and all below it, so all of that is checked.

/** A writer reads no more of a subtree than this. */
export const MOST_SETS_BELOW = 900;

const ADDRESSING = [...ADDRESS_TYPES, 'NS'];

const GRANTED: Record<Grant['sort'], string> = {
  certificates: 'certificates for',
  mail: 'sending mail as',
  delegation: 'control of',
};

function describeGrant({ sort, domain }: Grant): string {
  return `It would grant ${GRANTED[sort]} ${domain} and every name below it`;
}

/** Those of the rules for a name that allow this grant of it, or the reason why none does. */
export function grantingRules(
  grant: Grant,
  rules: readonly ZoneRule[],
  claimant: string | undefined,
  settings: Settings,
): ZoneRule[] | StatusReason {
  const { sort, domain } = grant;
  const guarded = settings.zones
    .flatMap(({ protect }) => protect)
    .find((name) => isWithin(name, domain));
  if (guarded) {
    const message = `${describeGrant(grant)}, but ${guarded} is listed under \`protect\`.`;
    return statusReason('NameProtected', message);
  }
  const claimable = allowedRules(domain, rules, claimant, settings);
  if (isStatusReason(claimable)) return claimable;
  const allowing = claimable.filter(({ allow }) => allow.includes(sort));
  const [first] = allowing;
  if (!first) {
    const message = `${describeGrant(grant)}. To allow that, add \`allow: [${sort}]\` to ${claimable[0]?.domain} in the config.`;
    return statusReason('NameNotAllowed', message);
  }
  const others = settings.zones.find(
    (rule) =>
      claimant !== undefined &&
      rule.domain.length > first.domain.length &&
      isWithin(baseDomain(rule), domain) &&
      !isClaimant(claimant, rule, settings),
  );
  if (!others) return allowing;
  const message = `${describeGrant(grant)}, but ${claimant} is not among the claimants of ${others.domain}.`;
  return statusReason('ClaimantNotAllowed', message);
}

export type NamedSet = LiveSet & { readonly name: string };

/** The record sets of a target's zone at and below a name, without the zone's own NS and SOA. */
export async function setsBelow(
  target: DnsTarget,
  name: string,
  cloud: Surroundings,
): Promise<{ sets: NamedSet[]; isWhole: boolean }> {
  const all = ((await cloud.read({ ...target, name, below: true })) ?? []) as NamedSet[];
  const isZonesOwn = (one: NamedSet): boolean =>
    one.name === target.domain && ['NS', 'SOA'].includes(one.set.type);
  return { sets: all.filter((one) => !isZonesOwn(one)), isWhole: all.length < MOST_SETS_BELOW };
}

/** Those of the sets that latebind does not own for this account. */
export async function notOwnedFor(
  account: string,
  sets: readonly NamedSet[],
  target: DnsTarget,
  cloud: Surroundings,
): Promise<NamedSet[]> {
  const owners = await cloud.owners(
    sets.map(({ name, set }) => ({ ...target, name, set: set.routing?.id })),
  );
  return sets.filter(({ set, routed }, index) => {
    const written = owners[index]?.written as readonly { type: string }[] | undefined;
    return (
      routed !== !!set.routing ||
      owners[index]?.account !== account ||
      !written?.some(({ type }) => type === set.type)
    );
  });
}

/**
 * Among several claimants, an account is not granted names that are already someone else's. That
 * counts the private zones too, which is where a database usually has its name.
 */
export async function whyNamesAreTaken(
  { target, claimant }: ProposedChange<DnsTarget, DnsValue>,
  grant: Grant,
  publicZones: readonly Zone[],
  cloud: Surroundings,
): Promise<StatusReason | undefined> {
  const { settings } = cloud;
  const isOnlyClaimant = rulesOfTarget(target, settings).every((rule) =>
    (rule.claimants ?? [zoneOwner(rule, settings)]).every((one) => one === claimant),
  );
  if (claimant === undefined || isOnlyClaimant) return undefined;
  for (const zone of [...publicZones, ...(await privateZonesAround(grant.domain, cloud))]) {
    const name = isWithin(zone.domain, grant.domain) ? zone.domain : grant.domain;
    const { sets, isWhole } = await setsBelow({ ...zone, name }, name, cloud);
    // Names with an underscore, such as other validation records, are no hosts.
    const hosts = sets.filter(
      (one) => ADDRESSING.includes(one.set.type) && !/(^|\.)_/.test(one.name),
    );
    const others = await notOwnedFor(claimant, hosts, { ...zone, name }, cloud);
    if (others.length === 0 && isWhole) continue;
    const obstacle =
      others.length > 0
        ? `latebind does not hold ${listSome(others.map(labelOf))} for ${claimant}`
        : 'there are too many records below it to check whose they are';
    const remedy = 'If that is intended, declare it under `links` in the config, with `on`.';
    const message = `${describeGrant(grant)}, but in the ${zoneLabel(zone)}, ${obstacle}. ${remedy}`;
    return statusReason('NameInUse', message);
  }
  return undefined;
}

/** The configured private zones that can have names at or below a domain. */
async function privateZonesAround(
  domain: string,
  { settings, sources }: Surroundings,
): Promise<Zone[]> {
  const overlaps = (other: string): boolean => isWithin(domain, other) || isWithin(other, domain);
  const listings = settings.zones
    .filter((rule) => rule.visibility !== 'public' && overlaps(baseDomain(rule)))
    .map((rule) => zoneListing(rule, settings));
  const zones = [];
  for (const { kind, place } of new Map(listings.map((one) => [one.place.account, one])).values()) {
    for await (const listed of sources.list(kind, place)) {
      if (isUnreadable(listed)) throw new Error(listed.error);
      const zone = zoneOf(listed);
      if (zone?.visibility === 'private' && !listed.unusable) zones.push(zone);
    }
  }
  return zones.filter((zone) => overlaps(zone.domain) && rulesFor(zone, settings).length > 0);
}

export function labelOf({ name, set }: NamedSet): string {
  return `${name} (${set.type})`;
}
