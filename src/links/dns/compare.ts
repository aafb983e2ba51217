import type { Inspection, InspectionContext } from '../../engine/contracts/link-type.js';
import { statusReason, type StatusReason } from '../../model/status.js';
import { isDelegation, ownSets, whyHidden } from './delegation.js';
import {
  ADDRESS_TYPES,
  isAt,
  type DnsTarget,
  type DnsValue,
  type LiveSet,
  type RecordSet,
} from './records.js';

export function inspectName(
  live: readonly LiveSet[] = [],
  { target, desired, written }: InspectionContext<DnsTarget, DnsValue>,
): Inspection<DnsValue> {
  // Compare only the types that latebind wrote. Owning the A record does not make it the owner of
  // an AAAA record that someone else added.
  const types =
    written.length > 0
      ? written.flat().map(({ type }) => type)
      : isDelegation(target)
        ? ['NS']
        : ADDRESS_TYPES;
  const isOurs = (one: LiveSet): boolean => isAt(target, one) && types.includes(one.set.type);
  const declared = [...(desired ?? []), ...written.flat()];
  const current = byType(live.filter(isOurs).map(({ set }) => managedPart(set, declared)));
  const remains = current.filter((set) => written.flat().some((ours) => sameSet(ours, set)));

  // Whether a routed record can stand beside the name's other addresses is decided with them.
  const isSibling = (one: LiveSet): boolean =>
    target.set !== undefined && !isAt(target, one) && ADDRESS_TYPES.includes(one.set.type);
  const blocks = ({ set, routed }: LiveSet): boolean =>
    set.type === 'CNAME' ||
    (routed && target.set === undefined && ADDRESS_TYPES.includes(set.type)) ||
    (desired ?? []).some(({ type }) => type === 'CNAME' || type === set.type);
  // What a delegation would hide is checked before it is written.
  const blocker =
    desired && !isDelegation(target)
      ? ownSets(target, live).find((one) => !isOurs(one) && !isSibling(one) && blocks(one))
      : undefined;
  const ineffective = whyHidden(target, live);
  return {
    current: current.length > 0 ? current : undefined,
    remains: remains.length > 0 ? remains : undefined,
    whole: blocker && !ineffective ? [...current, blocker.set] : undefined,
    obstacle: blocker && (ineffective ?? foreignSet(target, blocker)),
    ineffective,
    satisfied: desired && !blocker && answersAs(current, desired),
  };
}

/** Health settings that no declaration has asked for are not latebind's, so they are not compared. */
function managedPart({ health, healthCheck, ...set }: RecordSet, declared: DnsValue): RecordSet {
  const asked = declared.flatMap((one) => one.health ?? []);
  return {
    ...set,
    ...(asked.length > 0 && (health || asked.includes(false)) && { health }),
    ...(healthCheck && declared.some((one) => one.healthCheck) && { healthCheck }),
  };
}

function foreignSet({ name }: DnsTarget, { set, routed }: LiveSet): StatusReason {
  const policy = routed ? ' with a routing policy' : '';
  return statusReason(
    'ForeignValue',
    `${name} has a record of type ${set.type}${policy} that latebind did not make. Remove it, or choose another name.`,
  );
}

/**
 * Whether the current sets resolve as the desired ones would. An extra A or AAAA alias to the same
 * target is allowed: other tools add one, and it answers only if the target has such addresses.
 */
function answersAs(current: DnsValue, desired: DnsValue): boolean {
  const isTwin = (set: RecordSet): boolean =>
    desired.some((wanted) => sameSet({ ...set, type: wanted.type }, wanted));
  return (
    desired.every((wanted) => current.some((set) => sameSet(set, wanted))) && current.every(isTwin)
  );
}

/** Whether two values answer with the same addresses, whatever their TTL. */
export function sameRecords(a: DnsValue, b: DnsValue): boolean {
  return a.length === b.length && a.every((set) => b.some((other) => sameSet(set, other)));
}

/** The hosts and addresses that a name answers with. */
export function describeRecords(value: DnsValue): string {
  const answers = value.flatMap((set) => ('alias' in set ? set.alias.host : set.values));
  return [...new Set(answers)].join(' ');
}

/** The fields of each record set, keyed like `A ttl`. */
export function recordFields(value: DnsValue): Record<string, unknown> {
  const fieldsOf = (set: RecordSet): [string, unknown][] =>
    'alias' in set
      ? [[`${set.type} alias`, set.alias.host]]
      : [
          [set.type, set.values.join(' ')],
          [`${set.type} ttl`, set.ttl],
        ];
  const [{ routing, health, healthCheck } = {}] = value;
  const { weight, failover, region, geo } = routing ?? {};
  const settings = { weight, failover, region, geo, health, 'health-check': healthCheck };
  return Object.fromEntries([
    ...value.flatMap(fieldsOf),
    ...Object.entries(settings).filter(([, setting]) => setting !== undefined),
  ]);
}

function sameSet(a: RecordSet, b: RecordSet): boolean {
  // The console and the CDK prefix a load balancer's name with `dualstack.`, which is equivalent.
  const answer = (set: RecordSet): string =>
    'alias' in set ? `alias ${set.alias.host.replace(/^dualstack\./, '')}` : set.values.join(' ');
  return a.type === b.type && answer(a) === answer(b);
}

function byType(sets: RecordSet[]): RecordSet[] {
  return sets.sort((a, b) => (a.type < b.type ? -1 : 1));
}
