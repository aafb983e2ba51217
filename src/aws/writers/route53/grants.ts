import { baseDomain, modeUnder, providerOf } from '../../../links/zone-rules.js';
import type { Settings, ZoneRule } from '../../../model/config.js';
import { zoneOwner } from '../../../model/watched.js';
import { batchesOf } from '../../batches.js';
import type { Grant } from '../../writer.js';
import { escapedName, zoneArn } from './names.js';

const CHANGE = 'route53:ChangeResourceRecordSets';
const NAMES = `${CHANGE}NormalizedRecordNames`;
const ANY_ZONE = '*';
/** A statement has to fit into one managed policy, of 6,144 characters. */
const MAX_LIST_CHARACTERS = 5000;

export function recordGrants(settings: Settings, account: string): Grant[] {
  const rules = settings.zones.filter(
    (rule) => providerOf(rule) === 'route53' && zoneOwner(rule, settings) === account,
  );
  if (rules.length === 0) return [];
  const arn = (zone: string): string => zoneArn(settings.home.partition, zone);
  const reading = inParts(zonesOf(rules).map(arn)).map((resources): Grant => ({
    access: 'read',
    actions: ['route53:ListResourceRecordSets'],
    resources,
  }));
  const writing = rules.filter((rule) => modeUnder([rule], settings) === 'write');
  if (writing.length === 0) return reading;
  const delegating = writing.filter(({ allow }) => allow.includes('delegation'));
  const protectedNames = settings.zones.flatMap((rule) => rule.protect).map(escapedName);
  return [
    ...reading,
    ...zonesOf(writing).flatMap((zone) =>
      inParts(namesIn(zone, writing)).map((names) => allow(arn(zone), names)),
    ),
    ...zonesOf(delegating).flatMap((zone) =>
      inParts(namesBelow(zone, delegating)).map((names) => allow(arn(zone), names, ['NS'])),
    ),
    ...inParts(protectedNames).map((names) => deny(arn(ANY_ZONE), names)),
  ];
}

/** A zone that the config gives by name has no known ID when the policy is synthesized. */
function zoneOf({ zone }: ZoneRule): string {
  return zone !== undefined && /^Z[A-Z0-9]+$/.test(zone) ? zone : ANY_ZONE;
}

function zonesOf(rules: readonly ZoneRule[]): string[] {
  return [...new Set(rules.map(zoneOf))];
}

/**
 * IAM allows a batch only if one statement covers all of it, so rules for one zone are combined.
 */
function namesIn(zone: string, rules: readonly ZoneRule[]): string[] {
  // Here `*` is IAM's wildcard, which also matches the `\052` of a wildcard record.
  return rules
    .filter((rule) => [zone, ANY_ZONE].includes(zoneOf(rule)))
    .flatMap((rule) => [rule.domain, `*.${baseDomain(rule)}`]);
}

/** A zone's own NS set is left out. A rule that names its zone may cover only a part of it. */
function namesBelow(zone: string, rules: readonly ZoneRule[]): string[] {
  const apexes = rules.flatMap((rule) => (rule.zone ? [] : rule.domain));
  return namesIn(zone, rules).filter((name) => name.startsWith('*.') || !apexes.includes(name));
}

function allow(arn: string, names: readonly string[], moreTypes: string[] = []): Grant {
  const conditions = {
    'ForAllValues:StringLike': { [NAMES]: names },
    'ForAllValues:StringEquals': {
      [`${CHANGE}RecordTypes`]: ['A', 'AAAA', 'CNAME', ...moreTypes],
      [`${CHANGE}Actions`]: ['CREATE', 'DELETE'],
    },
  };
  return { access: 'write', actions: [CHANGE], resources: [arn], conditions };
}

function deny(arn: string, names: readonly string[]): Grant {
  const conditions = { 'ForAnyValue:StringEquals': { [NAMES]: names } };
  return { access: 'write', effect: 'Deny', actions: [CHANGE], resources: [arn], conditions };
}

/**
 * Splits a list to fit a policy. A batch that spans two parts is denied, and then retried in
 * halves.
 */
function inParts(texts: readonly string[]): string[][] {
  return batchesOf([...new Set(texts)], { bytes: MAX_LIST_CHARACTERS });
}
