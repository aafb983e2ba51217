import type { CloudReader } from '../../engine/contracts/link-type.js';
import type { ZoneRule } from '../../model/config.js';
import { zoneOwner } from '../../model/watched.js';
import { isUnreadable } from '../../model/listing.js';
import { isStatusReason } from '../../model/status.js';
import { collect } from '../../util/collect.js';
import { cannotRead, HOW_TO_ADOPT } from '../advice.js';
import {
  coveredDomain,
  ruleMeans,
  zoneLabel,
  zoneListing,
  zoneOf,
  type Zone,
} from '../zone-rules.js';
import { ownSets, whyHidden } from './delegation.js';
import { allowedRules } from './permission.js';
import { ADDRESS_TYPES, type LiveSet } from './records.js';
import { rulesToSearch } from './zone-choice.js';

/** Says whether the config allows a name, and what each configured zone has at that name. */
export async function describeUndeclared(name: string, cloud: CloudReader): Promise<string[]> {
  const { settings } = cloud;
  const allowed = allowedRules(name, rulesToSearch(name, undefined, settings), undefined, settings);
  const lines = name.includes('.') && isStatusReason(allowed) ? [allowed.message] : [];

  const rules = settings.zones.filter((rule) => coveredDomain(rule, name));
  for (const [account, rule] of new Map(rules.map((one) => [zoneOwner(one, settings), one]))) {
    lines.push(
      ...(await inAccountOf(rule, name, cloud).catch((error) => [
        cannotRead(`The zones of ${account}`, error),
      ])),
    );
  }
  return lines;
}

async function inAccountOf(rule: ZoneRule, name: string, cloud: CloudReader): Promise<string[]> {
  const { settings } = cloud;
  const { kind, place } = zoneListing(rule, settings);
  const listed = await collect(cloud.list(kind, place));
  const rules = settings.zones.filter((one) => coveredDomain(one, name));
  const zones = listed
    .flatMap((item) => (isUnreadable(item) ? [] : (zoneOf(item) ?? [])))
    .filter((zone) => rules.some((one) => ruleMeans(one, zone, settings, name)));
  if (zones.length === 0) {
    return [
      `There is no ${listed.some(isUnreadable) ? 'readable ' : ''}zone for it in ${place.account}.`,
    ];
  }
  return Promise.all(
    zones.map((zone) =>
      inZone(zone, name, cloud).catch((error) => cannotRead(`The ${zoneLabel(zone)}`, error)),
    ),
  );
}

async function inZone(zone: Zone, name: string, cloud: CloudReader): Promise<string> {
  const target = { ...zone, name };
  const sets = ((await cloud.read(target)) ?? []) as readonly LiveSet[];
  const own = ownSets(target, sets);
  const held = own.map(describeSet).join('; ') || 'no record of that name';
  const isAdoptable = own.some(
    ({ set, routed }) => ADDRESS_TYPES.includes(set.type) && routed === !!set.routing,
  );
  const next = whyHidden(target, sets)?.message ?? (isAdoptable ? HOW_TO_ADOPT : '');
  return `The ${zoneLabel(zone)} holds ${held}. ${next}`.trim();
}

function describeSet({ set, routed }: LiveSet): string {
  const answer =
    'alias' in set ? `alias to ${set.alias.host}` : `${set.values.join(' ')} (TTL ${set.ttl})`;
  const policy = `with a routing policy${set.routing ? ` (set=${set.routing.id})` : ''}`;
  return `${set.type} ${answer}${routed ? ` ${policy}` : ''}`;
}
