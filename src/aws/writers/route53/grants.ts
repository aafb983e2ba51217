import { baseDomain, modeUnder, providerOf } from '../../../links/zone-rules.js';
import { zoneOwner, type Settings, type ZoneRule } from '../../../model/config.js';
import type { Grant } from '../../writer.js';
import { escapedName, zoneArn } from './names.js';

const CHANGE = 'route53:ChangeResourceRecordSets';
const NAMES = `${CHANGE}NormalizedRecordNames`;
const ANY_ZONE = '*';

export function recordGrants(settings: Settings, account: string): Grant[] {
  const rules = settings.zones.filter(
    (rule) => providerOf(rule) === 'route53' && zoneOwner(rule, settings) === account,
  );
  if (rules.length === 0) return [];
  const arn = (zone: string): string => zoneArn(settings.home.partition, zone);
  const read: Grant = {
    access: 'read',
    actions: ['route53:ListResourceRecordSets'],
    resources: zonesOf(rules).map(arn),
  };
  const writing = rules.filter((rule) => modeUnder([rule], settings) === 'write');
  if (writing.length === 0) return [read];
  return [
    read,
    ...zonesOf(writing).map((zone) => allowNames(arn(zone), zone, writing)),
    ...zonesOf(rules).flatMap((zone) => denyProtected(arn(zone), zone, rules)),
  ];
}

/** A zone that is given by name has no ID yet when the policy is made. */
function zoneOf({ zone }: ZoneRule): string {
  return zone !== undefined && /^Z[A-Z0-9]+$/.test(zone) ? zone : ANY_ZONE;
}

function zonesOf(rules: readonly ZoneRule[]): string[] {
  return [...new Set(rules.map(zoneOf))];
}

/** One statement must cover a whole batch, so it has the names of all rules that may mean the zone. */
function allowNames(arn: string, zone: string, rules: readonly ZoneRule[]): Grant {
  const names = rules
    .filter((rule) => [zone, ANY_ZONE].includes(zoneOf(rule)))
    // Here `*` is IAM's wildcard, which also matches the `\052` of a wildcard record.
    .flatMap((rule) => [rule.domain, `*.${baseDomain(rule)}`]);
  return {
    access: 'write',
    actions: [CHANGE],
    resources: [arn],
    conditions: {
      'ForAllValues:StringLike': { [NAMES]: [...new Set(names)] },
      'ForAllValues:StringEquals': {
        [`${CHANGE}RecordTypes`]: ['A', 'AAAA', 'CNAME'],
        [`${CHANGE}Actions`]: ['CREATE', 'DELETE'],
      },
    },
  };
}

function denyProtected(arn: string, zone: string, rules: readonly ZoneRule[]): Grant[] {
  const names = rules.filter((rule) => zoneOf(rule) === zone).flatMap((rule) => rule.protect);
  if (names.length === 0) return [];
  const conditions = {
    'ForAnyValue:StringEquals': { [NAMES]: [...new Set(names)].map(escapedName) },
  };
  return [{ access: 'write', effect: 'Deny', actions: [CHANGE], resources: [arn], conditions }];
}
