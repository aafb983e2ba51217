import type { Lookup } from '../../engine/link-type.js';
import { zoneOwner, type Settings, type ZoneRule } from '../../model/config.js';
import { isWithin } from '../../model/dns-name.js';
import { EVERYWHERE, GLOBAL } from '../../model/resource.js';
import { isVerdict, verdict, type Verdict } from '../../model/status.js';
import { quote } from '../../model/suggest.js';
import {
  baseDomain,
  providerOf,
  ruleMeans,
  ZONE_KINDS,
  zoneOf,
  zoneRef,
  type Zone,
} from '../zone-rules.js';
import { allowedRules, longestRules } from './permission.js';
import type { DnsTarget } from './records.js';

export interface ZoneRequest {
  readonly name: string;
  /** The value of `zone=`. */
  readonly wanted: string | undefined;
  readonly claimant: string | undefined;
  readonly settings: Settings;
  /** The zones in which the declaration already has this name. */
  readonly bound: readonly DnsTarget[];
  readonly lookup: Lookup;
}

/** The zones that a name goes into, and a verdict for each that cannot be chosen. */
export async function chooseZones(request: ZoneRequest): Promise<(Zone | Verdict)[]> {
  const { name, wanted, settings, claimant } = request;
  const wishes = wanted === 'both' ? ['private', 'public'] : [wanted];
  const chosen = [];
  for (const wish of wishes) {
    const rules = allowedRules(name, rulesToSearch(name, wish, settings), claimant, settings);
    const bound = request.bound.filter((target) => suits(target, wish));
    // Without a wish, two bound zones are left from `zone=both`, and neither is the obvious one.
    const only = bound.length === 1 ? bound[0] : undefined;
    chosen.push(await chooseZone(request, wish, rules, only));
  }
  return chosen;
}

/** `zone=private` passes over a longer rule that is for public zones only, and the reverse. */
export function rulesToSearch(
  name: string,
  wish: string | undefined,
  settings: Settings,
): ZoneRule[] {
  const byVisibility = wish === 'public' || wish === 'private';
  const rules = settings.zones.filter(
    ({ visibility }) => !byVisibility || (visibility ?? wish) === wish,
  );
  return longestRules(name, rules);
}

async function chooseZone(
  request: ZoneRequest,
  wish: string | undefined,
  rules: readonly ZoneRule[] | Verdict,
  bound: DnsTarget | undefined,
): Promise<Zone | Verdict> {
  const { name, settings, lookup } = request;
  // A bound name that the config no longer allows keeps its claim, which apply reports as denied.
  if (isVerdict(rules)) return bound ?? rules;

  const known = new Map<string, Zone>();
  let incomplete: Verdict | undefined;
  for (const rule of rules) {
    const provider = providerOf(rule);
    const place = {
      account: zoneOwner(rule, settings),
      region: provider === 'route53' ? GLOBAL : EVERYWHERE,
    };
    const within = [{ kind: ZONE_KINDS[provider], place }];
    const found = await lookup.search({ within, domain: baseDomain(rule) });
    incomplete ??= found.incomplete;
    for (const zone of found.matches.flatMap((match) => zoneOf(match) ?? [])) {
      known.set(label(zone), zone);
    }
  }

  const zones = [...known.values()].filter((zone) => isWithin(name, zone.domain));
  const meant = (among: readonly ZoneRule[], zone: Zone): boolean =>
    among.some((rule) => ruleMeans(rule, zone, settings, name));
  // A zone that the search shows needs no look-up, which would register a second watch.
  const exists = async (zone: DnsTarget): Promise<boolean> =>
    known.has(label(zone)) || (await lookup.get(zoneRef(zone))).presence !== 'absent';
  if (bound && meant(settings.zones, bound) && (await exists(bound))) return bound;
  if (incomplete) return incomplete;

  const fitting = zones.filter((zone) => meant(rules, zone) && suits(zone, wish));
  const [zone, ...others] = fitting;
  if (!zone) {
    const which = wish ? ` that fits zone=${quote(wish)}` : '';
    const message = `The configured zone for ${name}${which} does not exist yet.`;
    return verdict('ZoneNotFound', message);
  }
  if (others.length > 0) {
    const message = `${name} fits ${fitting.map(label).join(' and ')}. Choose with zone=private, zone=public, zone=both or zone=<id>.`;
    return verdict('AmbiguousZone', message);
  }
  const child = zones.find(
    (other) => other.visibility === zone.visibility && other.domain.length > zone.domain.length,
  );
  if (!child) return zone;
  const message = `${label(child)} would hide ${name} in ${label(zone)}. Add ${child.domain} to \`zones\` in the config.`;
  return verdict('HiddenByChildZone', message);
}

function suits(zone: Zone, wish: string | undefined): boolean {
  const spellings = [zone.visibility, zone.zone, `${zone.account}/${zone.zone}`];
  return wish === undefined || spellings.some((spelling) => spelling.toLowerCase() === wish);
}

function label({ visibility, zone, domain, provider, account }: Zone): string {
  return `the ${visibility} zone ${provider === 'route53' ? zone : `${account}/${zone}`} (${domain})`;
}
