import type { Arrangement, Sibling } from '../../engine/contracts/link-type.js';
import type { Settings } from '../../model/config.js';
import { statusReason, type StatusReason } from '../../model/status.js';
import { rulesOfTarget } from './permission.js';
import {
  ADDRESS_TYPES,
  type DnsTarget,
  type DnsValue,
  type LiveSet,
  type RecordSet,
} from './records.js';

// The simple record and the routed records of one name are links of their own, but Route 53 has
// rules for them together. This applies those, without I/O.

type Link = Sibling<DnsTarget, DnsValue>;
type Live = readonly LiveSet[];

/** A set that the name will have. Without `link`, it is someone else's. */
interface Occupant {
  readonly set: RecordSet;
  readonly link: Link | undefined;
  readonly policy: string;
}

/** `links` are in the order in which they were declared, so the later one is the newcomer. */
export function arrangeName(
  links: readonly Link[],
  live: Live = [],
  settings: Settings,
): Map<string, Arrangement<DnsValue, Live>> {
  const oneByOne = arrangeWith([], links, live, settings);
  // Edits that block each other, as in a swap of failover roles, may fit when made together.
  const stuck = links.filter(
    ({ id, owned, replaces }) => (owned || replaces) && oneByOne.get(id)?.obstacle,
  );
  if (stuck.length < 2) return oneByOne;
  const together = arrangeWith(stuck, links, live, settings);
  return stuck.some(({ id }) => together.get(id)?.obstacle) ? oneByOne : together;
}

/** The present sets of the `moving` links do not count, and all changes then share one batch. */
function arrangeWith(
  moving: readonly Link[],
  links: readonly Link[],
  live: Live,
  settings: Settings,
): Map<string, Arrangement<DnsValue, Live>> {
  const arranged = new Map<string, Arrangement<DnsValue, Live>>();
  if (links.every(({ target }) => target.set === undefined)) return arranged;
  const linkAt = ({ set, routed }: LiveSet): Link | undefined =>
    links.find(({ target }) => target.set === set.routing?.id && routed === !!set.routing);
  const addressing = live.filter(({ set }) => ADDRESS_TYPES.includes(set.type));
  const gone = new Set(links.filter(({ leaving }) => leaving));
  let occupants = addressing.map((one): Occupant => {
    const link = linkAt(one);
    return {
      set: one.set,
      link: link?.owned ? link : undefined,
      policy: policyOf(one.set, one.routed),
    };
  });

  occupants = occupants.filter(
    ({ link }) => !link || !moving.some((one) => one === link || one.replaces === link.id),
  );

  const accepted: Link[] = [];
  const rank = (link: Link): number => (link.owned ? 2 : Number(moving.includes(link)));
  for (const link of links.toSorted((a, b) => rank(b) - rank(a))) {
    const { desired, target, replaces } = link;
    const isThere = addressing.some((one) => linkAt(one) === link);
    // Whether someone else's set may be taken over is a question for the link alone.
    if (desired && isThere && !link.owned) accepted.push(link);
    if (!desired || (isThere && !link.owned)) continue;
    const replaced = links.find(({ id }) => id === replaces);
    const others = occupants.filter(
      (one) => !one.link || !(one.link === link || one.link === replaced || gone.has(one.link)),
    );
    const obstacle =
      whyNotConverted(desired, replaced) ??
      whyClashing(target, desired, others) ??
      (link.owned && !link.inherited ? undefined : whyNotAdded(link, others, settings));
    arranged.set(link.id, { obstacle });
    if (obstacle) continue;
    if (replaced) gone.add(replaced);
    accepted.push(link);
    occupants = [...others, ...desired.map((set) => ({ set, link, policy: policyOf(set) }))];
  }

  const staying = live.filter(
    (one) => !ADDRESS_TYPES.includes(one.set.type) || !gone.has(linkAt(one) as Link),
  );
  const ttls = sharedTtls(occupants, accepted);
  const together =
    moving.length > 0 ||
    accepted.some(({ replaces }) => replaces) ||
    addressing.some(
      ({ set }) => isWeightedWithTtl(set) && (ttls.get(set.type) ?? set.ttl) !== set.ttl,
    );
  const batch = together ? links[0]?.target.name : undefined;
  for (const link of gone) arranged.set(link.id, { batch });
  for (const link of accepted) {
    const value = link.desired?.map((set) =>
      isWeightedWithTtl(set) ? { ...set, ttl: ttls.get(set.type) ?? set.ttl } : set,
    );
    arranged.set(link.id, { value, live: staying, batch });
  }
  return arranged;
}

function policyOf({ routing }: RecordSet, routed = routing !== undefined): string {
  if (!routed) return 'simple';
  if (routing?.weight !== undefined) return 'weighted';
  if (routing?.failover) return 'failover';
  if (routing?.region) return 'latency';
  return routing?.geo ? 'geolocation' : 'other';
}

function whyNotConverted([set]: DnsValue, replaced: Link | undefined): StatusReason | undefined {
  const { geo = 'default' } = set?.routing ?? {};
  if (!replaced || replaced.target.set !== undefined || geo === 'default') return undefined;
  const message = `With only geo=${geo}, most of the world would get no answer for ${replaced.target.name}. Convert it with geo=default first.`;
  return statusReason('MixedPolicies', message);
}

function whyClashing(
  { name }: DnsTarget,
  desired: DnsValue,
  others: readonly Occupant[],
): StatusReason | undefined {
  const [set] = desired;
  if (!set) return undefined;
  const policy = policyOf(set);
  const whose = ({ link }: Occupant): string => link?.holder ?? 'someone else';

  const unlike = others.find((one) => one.policy !== policy);
  if (unlike?.policy === 'simple' && unlike.link) {
    const message = `${whose(unlike)} holds ${name} as a simple record. It can be shared once that has a routing policy too.`;
    return statusReason('HeldByAnother', message);
  }
  if (unlike) {
    const message = `${name} has a record of ${whose(unlike)} whose policy is ${unlike.policy}, and a name has only one policy. This one's is ${policy}.`;
    return statusReason(unlike.link ? 'MixedPolicies' : 'ForeignValue', message);
  }
  const otherType = others.find((one) => (one.set.type === 'CNAME') !== (set.type === 'CNAME'));
  if (otherType) {
    const message = `${name} has a record of type ${otherType.set.type} of ${whose(otherType)}, and a CNAME cannot stand beside addresses. Use type=cname on all, or on none.`;
    return statusReason('MixedPolicies', message);
  }
  const roleOf = ({ routing }: RecordSet): string | undefined =>
    routing?.failover ?? routing?.region ?? routing?.geo;
  const rival = roleOf(set) && others.find((one) => roleOf(one.set) === roleOf(set));
  if (!rival) return undefined;
  const message = `${whose(rival)} already answers for ${name} as ${roleOf(set)}. This record is written once that one is gone.`;
  return statusReason('HeldByAnother', message);
}

/** A new set diverts a name's traffic, so a tag needs a right to the sets that are there. */
function whyNotAdded(
  { target, claimant }: Link,
  others: readonly Occupant[],
  settings: Settings,
): StatusReason | undefined {
  if (claimant === undefined) return undefined;
  if (others.some(({ link }) => !link)) {
    const message = `${target.name} has routed records that latebind did not make. Adopt them, or declare this one under \`links\` in the config.`;
    return statusReason('ForeignValue', message);
  }
  const other = others.find(({ link }) => link?.account !== claimant)?.link;
  const isShared = rulesOfTarget(target, settings).some(({ allow }) =>
    allow.includes('shared-routing'),
  );
  if (!other || isShared) return undefined;
  const message = `${target.name} is routed to the account ${other.account}. To let other claimants take a share of its traffic, add \`allow: [shared-routing]\` to the zone.`;
  return statusReason('NameInUse', message);
}

/** Weighted sets of one type share a TTL: that of a set which cannot be changed, or else the lowest. */
function sharedTtls(
  occupants: readonly Occupant[],
  accepted: readonly Link[],
): Map<string, number> {
  const ttls = new Map<string, number>();
  const isFixed = ({ link }: Occupant): boolean => !link || !accepted.includes(link);
  for (const { set } of occupants) {
    if (isWeightedWithTtl(set))
      ttls.set(set.type, Math.min(set.ttl, ttls.get(set.type) ?? Infinity));
  }
  for (const { set } of occupants.filter(isFixed)) {
    if (isWeightedWithTtl(set)) ttls.set(set.type, set.ttl);
  }
  return ttls;
}

function isWeightedWithTtl(set: RecordSet): set is RecordSet & { ttl: number } {
  return set.routing?.weight !== undefined && 'ttl' in set;
}
