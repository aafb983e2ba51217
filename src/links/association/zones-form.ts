import { z } from 'zod';
import type { Draft, Expansion, Form } from '../../engine/contracts/link-type.js';
import type { Settings, ZoneRule } from '../../model/config.js';
import { zoneOwner } from '../../model/watched.js';
import { canonicalName, isWithin } from '../../model/dns-name.js';
import { parsedBy } from '../../model/options.js';
import { GLOBAL, type ResourceRef } from '../../model/resource.js';
import { statusReason, type StatusReason } from '../../model/status.js';
import { listSome, nearest } from '../../model/suggest.js';
import {
  baseDomain,
  coveredDomain,
  rulesFor,
  ZONE_KINDS,
  zoneOf,
  zoneRef,
  type Zone,
} from '../zone-rules.js';
import {
  admits,
  associationOf,
  associationValue,
  notAdmitted,
  notPrivate,
  privateZoneRules,
  VPC_KIND,
  ZONE_ID,
  zoneIn,
  type AssociationTarget,
  type AssociationValue,
} from './target.js';

const zoneName = parsedBy((word) => {
  const bare = word.replace(/^(arn:[^:]+:route53:::|\/)?hostedzone\//, '');
  const name = ZONE_ID.test(bare) ? bare : canonicalName(bare);
  return name?.startsWith('*') ? undefined : name;
}, 'Name a private zone by its domain (corp.internal) or its ID (Z0123ABC).');

const schema = z.object({
  names: z.array(zoneName).min(1, 'Name at least one private zone, by its domain or its ID.'),
});

/** `latebind:zones`, on a VPC. */
export const zonesForm: Form<z.output<typeof schema>, AssociationTarget, AssociationValue> = {
  keyword: 'zones',
  sampleName: 'corp.internal',
  carriers: [VPC_KIND],
  schema,
  defaultSource: 'carrier',
  permitsSources: true,
  accepts: (kind) => kind.name === VPC_KIND,
  // An association has no value that its claims could disagree on.
  offline: { compete: () => false },

  preview: ({ names }, { settings }) =>
    names.map((name) =>
      rulesThatMayMean(name, settings).some(({ associate }) => associate.length > 0)
        ? `an association with ${name}`
        : notConfigured(name, settings),
    ),

  async expand({ names }, context) {
    const vpc = context.sources[0]?.ref;
    if (!vpc) return [];
    return Promise.all([...new Set(names)].map((name) => draftFor(name, vpc, context)));
  },

  desire: (_spec, { target }) => ({ value: associationValue(target.vpc) }),
};

async function draftFor(
  name: string,
  vpc: ResourceRef,
  context: Expansion<AssociationTarget>,
): Promise<Draft<AssociationTarget> | StatusReason> {
  const { settings, lookup } = context;
  const kept = await boundZone(name, context);
  if (kept) return { target: associationOf(kept, vpc) };

  const rules = rulesThatMayMean(name, settings);
  if (rules.length === 0) return notConfigured(name, settings);
  const accounts = new Set(rules.map((rule) => zoneOwner(rule, settings)));
  const { matches, incomplete } = await lookup.search({
    within: [...accounts].map((account) => ({
      kind: ZONE_KINDS.route53,
      place: { account, region: GLOBAL },
    })),
    ...(ZONE_ID.test(name) ? { name } : { domain: name }),
  });
  const named = matches.flatMap((match) => zoneOf(match) ?? []).filter((one) => is(one, name));
  const [byId] = ZONE_ID.test(name) ? named : [];
  // `permit` checks later whether the config allows this zone.
  if (byId) {
    return byId.visibility === 'private' ? { target: associationOf(byId, vpc) } : notPrivate(byId);
  }

  if (!rules.some((rule) => admits(rule, vpc, settings))) return notAdmitted(name, vpc);
  if (incomplete) return incomplete;
  const fitting = named.filter(
    (zone) =>
      zone.visibility === 'private' &&
      rulesFor(zone, settings).some((rule) => admits(rule, vpc, settings)),
  );
  if (fitting.length > 1) return ambiguous(name, fitting);
  if (fitting[0]) return { target: associationOf(fitting[0], vpc) };
  return statusReason(
    'ZoneNotFound',
    `There is no private zone ${name} in ${[...accounts].join(' or ')} that the config allows for this VPC. It is associated when one appears.`,
  );
}

/** The zone that was chosen for this name before, if that zone still exists. */
async function boundZone(
  name: string,
  { bound, lookup }: Expansion<AssociationTarget>,
): Promise<Zone | undefined> {
  for (const zone of bound.map(zoneIn).filter((one) => is(one, name))) {
    if ((await lookup.get(zoneRef(zone))).presence !== 'absent') return zone;
  }
  return undefined;
}

function is(zone: Zone, name: string): boolean {
  return zone.zone === name || zone.domain === name;
}

/** The rules that could select this zone. The config alone cannot match an ID with a domain. */
function rulesThatMayMean(name: string, settings: Settings): ZoneRule[] {
  return privateZoneRules(settings).filter((rule) => {
    const pinned = ZONE_ID.test(rule.zone ?? '');
    if (ZONE_ID.test(name)) return !pinned || rule.zone === name;
    if (pinned) return isWithin(baseDomain(rule), name);
    return (rule.zone ? canonicalName(rule.zone) : coveredDomain(rule, name)) === name;
  });
}

function notConfigured(name: string, settings: Settings): StatusReason {
  const others = privateZoneRules(settings).map(({ domain }) => domain);
  const slip = others.includes(name) ? undefined : nearest(name, others);
  return statusReason(
    'AssociationNotAllowed',
    `The config does not allow any VPC to be associated with ${name}. ${slip ? `Did you mean "${slip}"? If not, list` : 'List'} that private zone under \`zones\`, with the VPC or its account in \`associate\`.`,
  );
}

function ambiguous(name: string, zones: readonly Zone[]): StatusReason {
  const ids = zones.map(({ zone, account }) => `${zone} in ${account}`).sort();
  return statusReason(
    'AmbiguousZone',
    `Several private zones are named ${name}: ${listSome(ids)}. Write the ID of the one that you mean.`,
  );
}
