import type { Config, Settings, ZoneRule } from '../model/config.js';
import { zoneOwner } from '../model/watched.js';
import { canonicalName, isWithin } from '../model/dns-name.js';
import { isAmong } from '../model/organization.js';
import {
  EVERYWHERE,
  GLOBAL,
  type Place,
  type Resource,
  type ResourceRef,
  type Visibility,
} from '../model/resource.js';

/** The facts about a zone that the config's zone rules are matched against. */
export interface Zone {
  /** The DNS service. This is also the name of its writer. */
  readonly provider: 'route53' | 'clouddns';
  /** The account or project that holds the zone. */
  readonly account: string;
  /** The hosted zone's ID, or the managed zone's name. */
  readonly zone: string;
  readonly domain: string;
  readonly visibility: Visibility;
}

export const ZONE_KINDS = { route53: 'route53-zone', clouddns: 'gcp-dns-zone' } as const;

export function zoneOf({ ref, zone }: Resource): Zone | undefined {
  const provider = ref.kind === ZONE_KINDS.route53 ? 'route53' : 'clouddns';
  return zone && { provider, account: ref.account, zone: ref.id, ...zone };
}

export function zoneRef({ provider, account, zone }: Zone): ResourceRef {
  return { kind: ZONE_KINDS[provider], account, region: GLOBAL, id: zone };
}

/** The hosted zone's ID, or `<project>/<name>` in Cloud DNS. */
export function zoneId({ provider, account, zone }: Omit<Zone, 'domain' | 'visibility'>): string {
  return provider === 'route53' ? zone : `${account}/${zone}`;
}

export function zoneLabel(zone: Zone): string {
  return `${zone.visibility} zone ${zoneId(zone)} (${zone.domain})`;
}

/** The kind and place to list in order to find a rule's zone. */
export function zoneListing(rule: ZoneRule, settings: Settings): { kind: string; place: Place } {
  const place = { account: zoneOwner(rule, settings), region: rule.project ? EVERYWHERE : GLOBAL };
  return { kind: ZONE_KINDS[providerOf(rule)], place };
}

export function providerOf(rule: ZoneRule): Zone['provider'] {
  return rule.project ? 'clouddns' : 'route53';
}

/** The rule's domain without a leading `*.`. */
export function baseDomain(rule: ZoneRule): string {
  return rule.domain.replace(/^\*\./, '');
}

/** The domain under which a rule covers a name. For `*.corp` and `db.shop.corp`: `shop.corp`. */
export function coveredDomain(rule: ZoneRule, name: string): string | undefined {
  const base = baseDomain(rule);
  if (!isWithin(name, base)) return undefined;
  if (base === rule.domain) return base;
  const label = name.slice(0, -base.length).split('.').at(-2);
  return label && label !== '*' ? `${label}.${base}` : undefined;
}

/** Whether a rule selects this zone for a name. The default name is the zone's own domain. */
export function ruleMeans(
  rule: ZoneRule,
  zone: Zone,
  settings: Settings,
  name = rule.zone ? baseDomain(rule) : zone.domain,
): boolean {
  if (providerOf(rule) !== zone.provider || zoneOwner(rule, settings) !== zone.account)
    return false;
  if (rule.visibility && rule.visibility !== zone.visibility) return false;
  if (!rule.zone) return coveredDomain(rule, name) === zone.domain;
  return rule.zone === zone.zone || canonicalName(rule.zone) === zone.domain;
}

/** The rules that select this zone. */
export function rulesFor(zone: Zone, settings: Settings): ZoneRule[] {
  return settings.zones.filter((rule) => ruleMeans(rule, zone, settings));
}

/** `observe` if the config or any of the rules says so, and otherwise `write`. */
export function modeUnder(rules: readonly ZoneRule[], settings: Settings): 'write' | 'observe' {
  return [settings, ...rules].some(({ mode }) => mode === 'observe') ? 'observe' : 'write';
}

/** Whether an account or project may claim names under a rule. By default only the zone's owner may. */
export function isClaimant(claimant: string, rule: ZoneRule, settings: Settings): boolean {
  return isAmong(rule.claimants ?? [zoneOwner(rule, settings)], claimant, settings);
}

export function anyZoneAllows({ zones }: Config, what: ZoneRule['allow'][number]): boolean {
  return zones.some(({ allow }) => allow.includes(what));
}

/** The config's rules, without those that mean the zone with this domain and ID itself. */
export function rulesAbove(domain: string, { zones }: Config, id: string): ZoneRule[] {
  return zones.filter((rule) =>
    rule.zone
      ? rule.zone !== id && canonicalName(rule.zone) !== domain
      : coveredDomain(rule, domain) !== domain,
  );
}
