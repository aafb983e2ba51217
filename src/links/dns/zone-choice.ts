import type { Lookup } from '../../engine/contracts/link-type.js';
import type { Settings, ZoneRule } from '../../model/config.js';
import { isWithin } from '../../model/dns-name.js';
import { isStatusReason, statusReason, type StatusReason } from '../../model/status.js';
import { quote } from '../../model/suggest.js';
import {
  baseDomain,
  ruleMeans,
  zoneLabel,
  zoneListing,
  zoneOf,
  zoneRef,
  type Zone,
} from '../zone-rules.js';
import { superseded } from './delegation.js';
import { allowedRules, longestRules } from './permission.js';
import type { DnsTarget } from './records.js';

export interface ZoneRequest {
  readonly name: string;
  /** The value of `zone=`. */
  readonly wanted: string | undefined;
  /** Private zones do not count, whatever `wanted` says. */
  readonly publicOnly?: boolean;
  /** Nor does a zone whose apex is the name. */
  readonly above?: boolean;
  readonly claimant: string | undefined;
  readonly settings: Settings;
  /** The zones in which the declaration already has this name. */
  readonly bound: readonly DnsTarget[];
  readonly lookup: Lookup;
}

/** A chosen zone, with a note of any child zone that hides the name. */
type Choice = Omit<DnsTarget, 'name'>;

interface Found {
  readonly zone: Zone;
  /** Why latebind cannot write records in this zone. */
  readonly unusable: string | undefined;
}

/** Chooses the zones for a name. Returns a reason in place of each zone that cannot be chosen. */
export async function chooseZones(request: ZoneRequest): Promise<(Choice | StatusReason)[]> {
  const choices = request.wanted === 'both' ? ['private', 'public'] : [request.wanted];
  const chosen = [];
  for (const choice of choices) chosen.push(...(await chooseFor(request, choice)));
  return chosen;
}

/** The config's rules for a name. `zone=private` skips rules for public zones, and vice versa. */
export function rulesToSearch(
  name: string,
  choice: string | undefined,
  settings: Settings,
): ZoneRule[] {
  const byVisibility = choice === 'public' || choice === 'private';
  const rules = settings.zones.filter(
    ({ visibility }) => !byVisibility || (visibility ?? choice) === choice,
  );
  return longestRules(name, rules);
}

async function chooseFor(
  request: ZoneRequest,
  choice: string | undefined,
): Promise<(Choice | StatusReason)[]> {
  const { name, settings, claimant, lookup } = request;
  const longest = rulesToSearch(name, request.publicOnly ? 'public' : choice, settings);
  const rules = allowedRules(name, longest, claimant, settings);
  const bound = boundZones(request.bound, choice);
  if (isStatusReason(rules) && bound.length === 0) return [rules];

  const { found, incomplete } = await search(request, isStatusReason(rules) ? longest : rules);
  const fresh = (wanted: string | undefined): Zone | StatusReason =>
    isStatusReason(rules) ? rules : (incomplete ?? choose(request, wanted, rules, found));
  const kept: Zone[] = [];
  for (const zone of bound) {
    const listed = found.some((one) => label(one.zone) === label(zone));
    const meant = settings.zones.some((rule) => ruleMeans(rule, zone, settings, name));
    // Skip the look-up if the search found the zone, because it would register a second watch.
    const exists = async (): Promise<boolean> =>
      listed || (await lookup.get(zoneRef(zone))).presence !== 'absent';
    // If the config no longer allows the name, keep the claim so that apply reports it as denied.
    if (isStatusReason(rules) || (meant && (await exists()))) kept.push(zone);
  }

  const [lowest] = kept;
  if (!lowest) return [fresh(choice)];
  // An earlier release could choose a zone that cannot hold records. Move such names.
  const instead = unusable(lowest, found) && fresh(choice);
  if (instead && !isStatusReason(instead)) return [instead];
  // If a child zone has appeared, write the name in both zones. The parent goes on answering until
  // the child is delegated.
  const child = fresh(choice ?? lowest.visibility);
  const zones = !isStatusReason(child) && isBelow(child, lowest) ? [child, ...kept] : kept;
  return zones.map((zone) => annotated(request, zone, zones[0] ?? zone, found));
}

/** The zones in which a name is already written, from the lowest child up to its parents. */
function boundZones(targets: readonly DnsTarget[], choice: string | undefined): Zone[] {
  const zones = targets
    .map(({ name, child, ineffective, grant, set, ...zone }) => zone)
    .filter((zone) => suits(zone, choice))
    .sort((a, b) => b.domain.length - a.domain.length);
  // Zones that are not parent and child are left from `zone=both` or an edit. Choose afresh then.
  const isChain = zones.slice(1).every((zone, index) => isBelow(zones[index] ?? zone, zone));
  return isChain ? zones : [];
}

/** Finds the zones that cover the name, in the accounts that the rules name. */
async function search(
  { name, settings, lookup, publicOnly, above }: ZoneRequest,
  rules: readonly ZoneRule[],
): Promise<{ found: Found[]; incomplete: StatusReason | undefined }> {
  const found = new Map<string, Found>();
  let incomplete: StatusReason | undefined;
  for (const rule of rules) {
    const within = [zoneListing(rule, settings)];
    const result = await lookup.search({ within, domain: baseDomain(rule) });
    incomplete ??= result.incomplete;
    for (const resource of result.matches) {
      const zone = zoneOf(resource);
      if (!zone || (publicOnly && zone.visibility !== 'public') || (above && zone.domain === name))
        continue;
      if (isWithin(name, zone.domain))
        found.set(label(zone), { zone, unusable: resource.unusable });
    }
  }
  return { found: [...found.values()], incomplete };
}

/** Chooses the zone for a new name. */
function choose(
  request: ZoneRequest,
  choice: string | undefined,
  rules: readonly ZoneRule[],
  found: readonly Found[],
): Zone | StatusReason {
  const { name, settings } = request;
  const fitting = found
    .map(({ zone }) => zone)
    .filter(
      (zone) => suits(zone, choice) && rules.some((rule) => ruleMeans(rule, zone, settings, name)),
    );
  const candidates = fitting.filter((zone) => !unusable(zone, found));
  const [zone, ...others] = candidates;
  if (!zone) {
    const refusal = fitting[0] && unusable(fitting[0], found);
    // In Cloud DNS, a peering or forwarding zone can share its name with a real zone that is yet to
    // be created, so keep waiting there.
    if (refusal && fitting[0]?.provider === 'route53') return refusal;
    const which = choice ? ` that fits zone=${quote(choice)}` : '';
    const message = `The configured zone for ${name}${which} does not exist yet.`;
    return statusReason('ZoneNotFound', refusal ? `${message} ${refusal.message}` : message);
  }
  if (others.length > 0) {
    const message = `${name} fits ${candidates.map(label).join(' and ')}. Choose with zone=private, zone=public, zone=both or zone=<id>.`;
    return statusReason('AmbiguousZone', message);
  }
  return hiddenByZone(request, zone, found) ?? zone;
}

/**
 * Notes whether a child zone hides the name. A private child hides it at once. A public child does
 * so only once it is delegated, which apply detects.
 */
function annotated(
  request: ZoneRequest,
  zone: Zone,
  lowest: Zone,
  found: readonly Found[],
): Choice {
  const isPrivate = zone.visibility === 'private';
  if (zone === lowest) {
    const ineffective = unusable(zone, found) ?? (isPrivate && hiddenByZone(request, zone, found));
    return ineffective ? { ...zone, ineffective } : zone;
  }
  const child = lowest.domain;
  const hidden = isPrivate && lowest.provider === zone.provider;
  return hidden
    ? { ...zone, child, ineffective: superseded(request.name, child) }
    : { ...zone, child };
}

function hiddenByZone(
  { name, wanted }: ZoneRequest,
  zone: Zone,
  found: readonly Found[],
): StatusReason | undefined {
  const isPrivate = zone.visibility === 'private';
  // latebind cannot tell which networks see a private zone. If the child is unusable, the user
  // cannot fix this by configuring it, so naming the parent with `zone=` skips the check.
  const overrules = isPrivate && wanted !== undefined && isNamed(zone, wanted);
  const child = found.find(
    (other) =>
      isBelow(other.zone, zone) &&
      !(isPrivate && other.zone.provider !== zone.provider) &&
      !(overrules && other.unusable),
  );
  if (!child) return undefined;
  const orElse = isPrivate ? `, or add zone=${zone.zone} if no network sees both zones` : '';
  const remedy = child.unusable
    ? `${child.unusable} Choose a name outside it${orElse}.`
    : `Add ${child.zone.domain} to \`zones\` in the config.`;
  const message = `${label(child.zone)} would hide ${name} in ${label(zone)}. ${remedy}`;
  return statusReason('HiddenByChildZone', message);
}

function unusable(zone: Zone, found: readonly Found[]): StatusReason | undefined {
  const why = found.find((one) => label(one.zone) === label(zone))?.unusable;
  if (!why) return undefined;
  return statusReason(
    'UnsupportedTarget',
    `No record can go into ${label(zone)}. ${why} Use another zone.`,
  );
}

/** Whether `zone` is a child of `other`. Both must cover the same name. */
function isBelow(zone: Zone, other: Zone): boolean {
  return zone.visibility === other.visibility && zone.domain.length > other.domain.length;
}

function suits(zone: Zone, choice: string | undefined): boolean {
  return choice === undefined || choice === zone.visibility || isNamed(zone, choice);
}

function isNamed({ account, zone }: Zone, choice: string): boolean {
  return [zone, `${account}/${zone}`].some((spelling) => spelling.toLowerCase() === choice);
}

function label(zone: Zone): string {
  return `the ${zoneLabel(zone)}`;
}
