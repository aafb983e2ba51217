import { isIPv4, isIPv6 } from 'node:net';
import type { ResourceRecordSet } from '@aws-sdk/client-route-53';
import type { Zone } from './zones.js';

const CLOUDFRONT_ZONES = ['Z2FDTNDATAQYW2', 'Z3RFFRIM2A3IF5'];
const POLICIES = [
  'Weight',
  'Region',
  'Failover',
  'GeoLocation',
  'GeoProximityLocation',
  'CidrRoutingConfig',
  'MultiValueAnswer',
  'AZAffinity',
] as const;

export function valuesOf(set: ResourceRecordSet): string[] {
  return (set.ResourceRecords ?? []).map(({ Value = '' }) => Value);
}

function policyOf(set: ResourceRecordSet): string | undefined {
  return POLICIES.find((policy) => set[policy] !== undefined);
}

/** Why the request is refused as `InvalidInput`, before the zone is looked at. */
export function malformation(set: ResourceRecordSet): string | undefined {
  const { AliasTarget, TTL, SetIdentifier } = set;
  const values = valuesOf(set);
  const complete = AliasTarget
    ? TTL === undefined && values.length === 0
    : TTL !== undefined && values.length > 0;
  if (!complete) return 'Expected exactly one of [AliasTarget, all of [TTL, and ResourceRecords]]';
  if (AliasTarget && AliasTarget.EvaluateTargetHealth === undefined) {
    return 'Missing field EvaluateTargetHealth';
  }
  if (TTL !== undefined && !(Number.isInteger(TTL) && TTL >= 0 && TTL < 2 ** 31)) {
    return 'TTL is out of range';
  }
  if ((SetIdentifier === undefined) !== (policyOf(set) === undefined)) {
    return 'Expected a SetIdentifier together with a routing policy';
  }
  if (AliasTarget && set.MultiValueAnswer) return 'A multivalue answer cannot be an alias';
  if ((SetIdentifier?.length ?? 0) > 128) return 'SetIdentifier is too long';
  return values.some((value) => value.length > 4000) ? 'Value is too long' : undefined;
}

/** Why a set cannot be created in a zone, beside the `others` of its name. */
export function obstacleTo(
  set: ResourceRecordSet,
  others: readonly ResourceRecordSet[],
  zone: Zone,
): string | undefined {
  return nameProblem(set, zone) ?? valueProblem(set, zone) ?? clash(set, others, zone);
}

function nameProblem({ Name = '', Type }: ResourceRecordSet, zone: Zone): string | undefined {
  if (Name !== zone.name && !Name.endsWith(`.${zone.name}`)) {
    return `RRSet with DNS name ${Name} is not permitted in zone ${zone.name}`;
  }
  const plain = Name.slice(0, -1).replace(/\\\d{3}/g, '?');
  if (plain.length > 255) return 'FATAL problem: DomainNameTooLong encountered';
  if (plain.split('.').some(({ length }) => length === 0 || length > 63)) {
    return 'FATAL problem: DomainLabelTooLong or DomainLabelEmpty encountered';
  }
  if (Type === 'CNAME' && Name === zone.name) {
    return `RRSet of type CNAME with DNS name ${Name} is not permitted at apex in zone ${Name}`;
  }
  return undefined;
}

function valueProblem(set: ResourceRecordSet, zone: Zone): string | undefined {
  const values = valuesOf(set);
  const invalid = (problem: string): string => `Invalid Resource Record: FATAL problem: ${problem}`;
  if (set.Type === 'A' && !values.every(isIPv4)) return invalid('ARRDATAIllegalIPv4Address');
  if (set.Type === 'AAAA' && !values.every(isIPv6)) return invalid('AAAARRDATAIllegalIPv6Address');
  if (set.Type === 'TXT' && !values.every((text) => /^("([^"\\]|\\.){0,255}" ?)+$/.test(text))) {
    return invalid('InvalidCharacterString');
  }
  if (new Set(values).size < values.length) return 'Duplicate Resource Record';
  if (values.length > 400) return 'Cannot have more than 400 records in a RRSet';
  if (values.length > 1 && set.Type === 'CNAME') {
    return `RRSet of type ${set.Type} with DNS name ${set.Name} has too many resource records`;
  }
  const toCloudFront = CLOUDFRONT_ZONES.includes(set.AliasTarget?.HostedZoneId ?? '');
  if (toCloudFront && (zone.private || set.AliasTarget?.EvaluateTargetHealth)) {
    return 'Tried to create an alias to a distribution, in a private zone or with health evaluation';
  }
  return undefined;
}

function clash(
  set: ResourceRecordSet,
  others: readonly ResourceRecordSet[],
  zone: Zone,
): string | undefined {
  const { Name, Type } = set;
  const refusal = `RRSet of type ${Type} with DNS name ${Name} is not permitted`;
  if (Type === 'CNAME' && others.some((other) => other.Type !== 'CNAME')) {
    return `${refusal} as it conflicts with other records with the same DNS name in zone ${zone.name}`;
  }
  if (Type !== 'CNAME' && others.some((other) => other.Type === 'CNAME')) {
    return `${refusal} because a conflicting RRSet of type CNAME with the same DNS name already exists in zone ${zone.name}`;
  }
  const siblings = others.filter((other) => other.Type === Type);
  if (siblings.some((other) => policyOf(other) !== policyOf(set))) {
    return `${refusal} as a set with the same name and type but another routing policy exists`;
  }
  const role = ({ Failover, Region, GeoLocation }: ResourceRecordSet): string | undefined =>
    Failover ?? Region ?? JSON.stringify(GeoLocation);
  if (role(set) && siblings.some((other) => role(other) === role(set))) {
    return `${refusal} as another set of its name has the same failover type, region or location`;
  }
  const ttls = new Set([set, ...siblings].flatMap(({ TTL }) => TTL ?? []));
  if (set.Weight !== undefined && ttls.size > 1) {
    return `RRSet with DNS name ${Name}, type ${Type} cannot be created as weighted sets must contain the same TTL`;
  }
  const maxSiblings = set.GeoProximityLocation ? 30 : 100;
  return siblings.length >= maxSiblings ? `${refusal}: too many sets share its name` : undefined;
}
