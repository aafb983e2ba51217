import type { Surroundings } from '../../engine/contracts/link-type.js';
import type { Settings, ZoneRule } from '../../model/config.js';
import { isWithin } from '../../model/dns-name.js';
import { isStatusReason, statusReason, type StatusReason } from '../../model/status.js';
import { baseDomain, isClaimant } from '../zone-rules.js';
import { allowedRules } from './permission.js';
import type { DnsTarget, Grant, LiveSet } from './records.js';

// A validation record or a delegation grants a name and all below it, so all of that is checked.

/** A writer reads no more of a subtree than this. */
export const MOST_SETS_BELOW = 900;

const GRANTED: Record<Grant['sort'], string> = {
  certificates: 'certificates for',
  mail: 'sending mail as',
  delegation: 'control of',
};

export function describeGrant({ sort, domain }: Grant): string {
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

export function labelOf({ name, set }: NamedSet): string {
  return `${name} (${set.type})`;
}
