import { ruleMeans, zoneListing, zoneOf, type Zone } from '../../links/zone-rules.js';
import type { ZoneRule } from '../../model/config.js';
import { canonicalName } from '../../model/dns-name.js';
import { zoneOwner } from '../../model/watched.js';
import { isUnreadable, type Listed } from '../../model/listing.js';
import { listSome, quote } from '../../model/suggest.js';
import { collect } from '../../util/collect.js';
import { once } from '../../util/once.js';
import type { Access } from '../connect/access.js';
import { CommandError } from '../output/exit.js';
import { isZone } from '../status/matching.js';
import { attempt, note, ok, problem, type Examined, type Finding } from './finding.js';

/** Checks that each entry under `zones` matches an existing zone, without ambiguity. */
export function checkZones(
  { settings }: Examined,
  rules: readonly ZoneRule[],
  zonesFor: ZoneFinder,
): Promise<Finding[]> {
  const checks = rules.map((rule) =>
    attempt('zones', rule.domain, async () => {
      const owner = zoneOwner(rule, settings);
      const zones = await zonesFor(rule);
      const names = listSome(zones.map(({ zone, visibility }) => `${zone} (${visibility})`));
      if (zones.length === 0) {
        return problem(
          `No zone in ${owner} matches this entry and accepts records, so none can be written.`,
          'Create the zone, or correct `domain`, `zone`, `visibility`, `account` or `project` in the config.',
        );
      }
      if (new Set(zones.map(({ domain }) => domain)).size === zones.length)
        return ok(`${names} in ${owner}.`);
      return note(
        `${names} all match, so a name without zone= is a Conflict.`,
        'Set `visibility` or `zone` in the config, or say zone= in each declaration.',
      );
    }),
  );
  return Promise.all(checks);
}

/** The entries under `zones` that have this domain, or match a zone with this domain or ID. */
export async function rulesNamed(
  typed: string,
  { settings }: Access,
  zonesFor: ZoneFinder,
): Promise<ZoneRule[]> {
  const named: ZoneRule[] = [];
  for (const rule of settings.zones) {
    // A zone that cannot be read can still be named by its entry's domain.
    const zones = await zonesFor(rule).catch(() => []);
    if (rule.domain === canonicalName(typed) || zones.some((zone) => isZone(zone, typed)))
      named.push(rule);
  }
  if (named.length > 0) return named;
  const domains = listSome(settings.zones.map(({ domain }) => domain)) || 'none';
  throw new CommandError(`The deployed config has no zone ${quote(typed)}. It has: ${domains}.`);
}

/** Finds the zones that match an entry under `zones` and can hold records. */
export type ZoneFinder = (rule: ZoneRule) => Promise<Zone[]>;

export function zoneFinder({ settings, sources }: Access): ZoneFinder {
  const listings = new Map<string, Promise<Listed[]>>();
  return async (rule) => {
    const { kind, place } = zoneListing(rule, settings);
    const listed = await once(listings, place.account, () => collect(sources.list(kind, place)));
    return listed
      .flatMap((item) => (isUnreadable(item) || item.unusable ? [] : (zoneOf(item) ?? [])))
      .filter((zone) => ruleMeans(rule, zone, settings));
  };
}
