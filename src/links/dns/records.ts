import type { StatusReason } from '../../model/status.js';
import { zoneId, type Zone } from '../zone-rules.js';

/** One name in one zone. */
export interface DnsTarget extends Zone {
  readonly name: string;
  /** The identifier of a routed record. */
  readonly set?: string;
  /** The domain of a configured child zone in which the name is now written as well. */
  readonly child?: string;
  /** Why this zone does not answer for the name, if that can be told from the list of zones. */
  readonly ineffective?: StatusReason;
  /** Set on a validation record or a delegation. */
  readonly grant?: Grant;
  /** Asks a writer for every set at and below the name. It is never stored. */
  readonly below?: boolean;
}

/** What a record gives its claimant beyond its own name: a domain, with all below it. */
export interface Grant {
  /** The word under `allow` that permits it. */
  readonly sort: 'certificates' | 'mail' | 'delegation';
  readonly domain: string;
}

/** Hosts are in lower case without the final dot, IPv6 addresses compressed, and values sorted. */
export type RecordSet = {
  readonly type: string;
  readonly routing?: Routing;
  /** An alias's target health. Like `healthCheck`, it is left as it is unless it is declared. */
  readonly health?: boolean;
  readonly healthCheck?: string;
} & (
  | { readonly ttl: number; readonly values: readonly string[] }
  | { readonly alias: { readonly host: string; readonly zoneId: string } }
);

/** A routed set has one of the four, or none if its policy is not one that latebind writes. */
export interface Routing {
  readonly id: string;
  readonly weight?: number;
  readonly failover?: 'primary' | 'secondary';
  readonly region?: string;
  /** As in `geo=`. */
  readonly geo?: string;
}

export const ADDRESS_TYPES = ['A', 'AAAA', 'CNAME'];

/** The A, AAAA, CNAME or NS sets of one name, in the order of their types. */
export type DnsValue = readonly RecordSet[];

/** A record set that exists at a name, of any type, or the NS set that delegates the name. */
export interface LiveSet<Raw = unknown> {
  readonly set: RecordSet;
  /** It has a routing policy, of Route 53 or of Cloud DNS, or belongs to a traffic policy. */
  readonly routed: boolean;
  /** Set on a delegation's NS set: the delegated name, which is the link's name or a parent. */
  readonly delegates?: string;
  /** Set when a whole subtree was read. */
  readonly name?: string;
  /** The set as the provider returned it. A deletion must send it back unchanged. */
  readonly raw: Raw;
}

export function dnsLinkId(
  target: Pick<DnsTarget, 'provider' | 'account' | 'zone' | 'name' | 'set'>,
): string {
  return `dns:${zoneId(target)}:${target.name}${target.set === undefined ? '' : `:${target.set}`}`;
}

/** Whether a set belongs to the target's link, and not to another at its name or above it. */
export function isAt(
  target: DnsTarget,
  { set, routed, delegates = target.name }: LiveSet,
): boolean {
  return delegates === target.name && set.routing?.id === target.set && routed === !!set.routing;
}

export function dnsScope(target: Pick<DnsTarget, 'provider' | 'account' | 'zone'>): string {
  return `${target.provider}:${target.account}:${target.zone}`;
}

export function canonicalIpv6(address: string): string {
  return new URL(`http://[${address}]`).hostname.slice(1, -1);
}
