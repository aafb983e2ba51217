import type { Change as SetChange, ResourceRecordSet, RRType } from '@aws-sdk/client-route-53';
import type { Change } from '../../../engine/writer.js';
import {
  canonicalIpv6,
  editsOf,
  type DnsTarget,
  type DnsValue,
  type LiveSet,
  type RecordSet,
} from '../../../links/dns/records.js';
import { escapedName, plainName } from './names.js';

export type LiveSets = readonly LiveSet<ResourceRecordSet>[];
export type RecordChange = Change<DnsTarget, DnsValue, LiveSets>;

export function toLiveSet(raw: ResourceRecordSet): LiveSet<ResourceRecordSet> {
  const routed = raw.SetIdentifier !== undefined || raw.TrafficPolicyInstanceId !== undefined;
  return { set: toRecordSet(raw), routed, raw };
}

function toRecordSet(raw: ResourceRecordSet): RecordSet {
  const { Type: type = '', TTL: ttl = 0, ResourceRecords = [], AliasTarget } = raw;
  if (AliasTarget) {
    const host = plainName(AliasTarget.DNSName ?? '');
    return { type, alias: { host, zoneId: AliasTarget.HostedZoneId ?? '' } };
  }
  const values = ResourceRecords.map(({ Value = '' }) => {
    if (type === 'CNAME') return plainName(Value);
    return type === 'AAAA' ? canonicalIpv6(Value) : Value;
  });
  return { type, ttl, values: values.sort() };
}

/** A compare-and-swap: DELETE of exactly what was read, then CREATE. Never an UPSERT. */
export function toSetChanges(change: RecordChange): SetChange[] {
  const { remove, add } = editsOf(change);
  const Name = escapedName(change.target.name);
  return [
    ...remove.map((raw): SetChange => ({ Action: 'DELETE', ResourceRecordSet: raw })),
    ...add.map((set): SetChange => ({ Action: 'CREATE', ResourceRecordSet: toRaw(Name, set) })),
  ];
}

function toRaw(Name: string, set: RecordSet): ResourceRecordSet {
  const Type = set.type as RRType;
  if ('values' in set) {
    return { Name, Type, TTL: set.ttl, ResourceRecords: set.values.map((Value) => ({ Value })) };
  }
  const { host: DNSName, zoneId: HostedZoneId } = set.alias;
  return { Name, Type, AliasTarget: { DNSName, HostedZoneId, EvaluateTargetHealth: false } };
}
