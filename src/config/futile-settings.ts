import { kindNamed } from '../engine/contracts/catalog.js';
import { eachOf } from '../engine/declarations/each.js';
import { entryCarrier, interpretEntry } from '../engine/declarations/entry.js';
import { parseReference } from '../engine/declarations/reference.js';
import { VPC_KIND, ZONE_ID } from '../links/association/target.js';
import { destinationsFrom } from '../links/logs.js';
import { faultInName, folderOf } from '../links/parameter.js';
import { baseDomain, coveredDomain } from '../links/zone-rules.js';
import type { Settings, ZoneRule } from '../model/config.js';
import { canonicalName, isWithin } from '../model/dns-name.js';
import { DEFAULT_KINDS, isEnabled, isWatched, type Kind } from '../model/kind.js';
import { isUnit } from '../model/member.js';
import { GLOBAL } from '../model/resource.js';
import { isStatusReason } from '../model/status.js';
import { nearest, quote } from '../model/suggest.js';
import { watchedRegions } from '../model/watched.js';
import { catalog } from '../registry/registry.js';
import { UNKNOWN_HOME, type ConfigFault } from './check.js';
import { whyNoValue } from './no-value.js';
import { AWS_REGION, partitionCheck, whyOtherPartition } from './partitions.js';

// Finds settings that are valid but can have no effect. `check` reports them as faults. Synthesis
// only warns, because such a config may already be deployed.

/** The entries of the allow-lists that can never match. */
export function futileEntries(settings: Settings): ConfigFault[] {
  const { regions, kinds, zones, shared, logs, parameters, organization, links } = settings;
  const inOtherPartition = partitionCheck(settings);
  const each = (
    path: ConfigFault['path'],
    entries: readonly string[] | undefined,
    why: (entry: string, settings: Settings) => string | undefined,
  ): ConfigFault[] =>
    (entries ?? []).flatMap((entry, index) => {
      const message = why(entry, settings) ?? inOtherPartition(entry);
      return message ? { path: [...path, index], message: `${quote(entry)} ${message}` } : [];
    });
  return [
    ...each(['regions'], regions, whyNoRegion),
    ...each(['kinds'], kinds, whyNoKind),
    ...each(['organization', 'exclude'], organization?.exclude, whyNotExcluded),
    ...zones.flatMap(futilePin),
    ...zones.flatMap(({ claimants, associate, protect }, index) => [
      ...each(['zones', index, 'claimants'], claimants, whyNoClaimant),
      ...each(['zones', index, 'associate'], associate, whyNoVpc),
      ...each(['zones', index, 'protect'], protect, whyUnprotected),
    ]),
    ...each(['shared'], shared, whyNoSource),
    ...each(['logs', 'destinations'], logs.destinations, whyNoDestination),
    ...each(['parameters'], parameters, whyNoParameter),
    ...each(['targetGroups'], settings.targetGroups, whyNoTargetGroup),
    ...Object.entries(links).flatMap(([name, entry]) => {
      const match = eachOf(entry);
      if (!match) return [];
      const [path, kind] = [['links', name, 'each'], kindNamed(catalog, match.kind)];
      const message = whyNoMatches(kind, settings);
      if (message) return [{ path: [...path, 'kind'], message }];
      return [
        ...each([...path, 'accounts'], match.accounts, (one) => whyNotIn(one, kind, settings)),
        ...each([...path, 'regions'], match.regions, (one) => whyNotInRegion(one, kind, settings)),
      ];
    }),
  ];
}

/** The declarations under `links` that can get no value. */
export function futileLinks(settings: Settings): ConfigFault[] {
  const parseContext = { catalog, settings };
  const partitions = partitionCheck(settings);
  return Object.entries(settings.links).flatMap(([name, entry]) =>
    interpretEntry(entry, 'config', parseContext).flatMap(({ key = '', meaning }) => {
      if (isStatusReason(meaning)) return [];
      const carrier = entryCarrier(entry, parseContext);
      const message =
        whyNoValue(meaning, carrier, settings)?.message ??
        whyOtherPartition(partitions, meaning, carrier);
      return message ? { path: ['links', name, key], message } : [];
    }),
  );
}

/** Whether an account could be the main stack's. Any could while that is unknown. */
export function mayBeHome(account: string, { home }: Settings): boolean {
  return !/^\d{12}$/.test(home.account) || account === home.account;
}

/** AWS adds regions, so only the direction in the name, such as `northeast`, is checked. */
function whyNoRegion(region: string): string | undefined {
  if (/-(central|east|west|(north|south)(east|west)?)-\d+$/.test(region)) return undefined;
  return 'is not an AWS region. Check its spelling.';
}

function whyNoKind(name: string, { gcp }: Settings): string | undefined {
  if (gcp || name === DEFAULT_KINDS || kindNamed(catalog, name).cloud === 'aws') return undefined;
  return "is one of Google's kinds, and the config has no `gcp`.";
}

/** `zone` is the zone's ID, its name in Cloud DNS, or a domain that the rule's names lie under. */
function futilePin(rule: ZoneRule, index: number): ConfigFault[] {
  const { zone, project } = rule;
  if (!zone || (project ? /^[a-z][a-z0-9-]*$/ : ZONE_ID).test(zone)) return [];
  const [domain, base] = [canonicalName(zone), baseDomain(rule)];
  if (domain && (isWithin(base, domain) || isWithin(domain, base))) return [];
  const id = project ? 'its name in Cloud DNS' : 'its ID, such as Z0123ABC';
  const message = `${quote(zone)} is not a zone that could hold ${base}. Give the zone's domain, or ${id}.`;
  return [{ path: ['zones', index, 'zone'], message }];
}

function whyNoClaimant(claimant: string, settings: Settings): string | undefined {
  if (/^\d+$/.test(claimant)) {
    const holdsZone = settings.zones.some(({ account }) => account === claimant);
    return holdsZone ? undefined : whyUnwatched(claimant, settings);
  }
  const projects = settings.gcp?.projects ?? [];
  if (projects.includes(claimant)) return undefined;
  if (isUnit(claimant)) return whyNoUnit(settings);
  const near = nearest(claimant, projects);
  const remedy = /^o-[a-z0-9]{4}/.test(claimant)
    ? "For a whole organization, give its root's ID."
    : near
      ? `Did you mean ${quote(near)}?`
      : 'Give an account ID of 12 digits or an OU ID, or add the project there.';
  return `is neither an account ID nor a project in \`gcp.projects\`, so it can claim nothing. ${remedy}`;
}

function whyNoVpc(entry: string, settings: Settings): string | undefined {
  if (!isEnabled(kindNamed(catalog, VPC_KIND), settings)) {
    return `has no effect, because VPCs are not watched. Add ${VPC_KIND} to \`kinds\`.`;
  }
  if (isUnit(entry)) return whyNoUnit(settings);
  return /^\d+$/.test(entry) ? whyUnwatched(entry, settings) : undefined;
}

function whyUnwatched(account: string, settings: Settings): string | undefined {
  if (mayBeHome(account, settings) || settings.accounts.includes(account)) return undefined;
  if (settings.organization?.exclude.includes(account))
    return 'is listed under `organization.exclude`, so it is not watched.';
  // Any other account may be a member.
  if (settings.organization) return undefined;
  return "is not the stack's account, and is not watched. Add it to `accounts`.";
}

function whyNoUnit({ organization }: Settings): string | undefined {
  if (organization) return undefined;
  return 'stands for no account, since the config has no `organization`. Add that, or list its accounts.';
}

function whyNotExcluded(account: string, { accounts }: Settings): string | undefined {
  if (!accounts.includes(account)) return undefined;
  return 'is also under `accounts`, so it is watched all the same. Remove it from one of the two.';
}

function whyNoMatches(kind: Kind, settings: Settings): string | undefined {
  if (isWatched(kind, settings)) return undefined;
  const remedy = kind.isZone
    ? 'Add a zone of that kind to `zones`'
    : kind.cloud === 'gcp' && !settings.gcp
      ? 'Add `gcp` to the config'
      : 'Add it to `kinds`';
  return `${kind.name} is not watched, so the entry matches nothing. ${remedy}.`;
}

function whyNotIn(account: string, kind: Kind, settings: Settings): string | undefined {
  const isAws = isUnit(account) || /^\d+$/.test(account);
  if (isAws !== (kind.cloud === 'aws')) return `is in another cloud than the kind ${kind.name}.`;
  if (isUnit(account)) return whyNoUnit(settings);
  if (isAws) return whyNoClaimant(account, settings);
  return settings.gcp?.projects.includes(account) ? undefined : 'is not in `gcp.projects`.';
}

function whyNotInRegion(region: string, kind: Kind, settings: Settings): string | undefined {
  if (kind.global)
    return region === GLOBAL ? undefined : `matches nothing, since a ${kind.name} has no region.`;
  if (AWS_REGION.test(region) !== (kind.cloud === 'aws'))
    return `is no region of the kind ${kind.name}. Check its spelling.`;
  const watched = watchedRegions(settings);
  if (kind.cloud === 'gcp' || watched.includes(region)) return undefined;
  return watched.includes(UNKNOWN_HOME.region)
    ? whyNoRegion(region)
    : 'is not watched. Add it to `regions`.';
}

/** A rule for `*.corp` covers the domains one label below it, and not `corp` itself. */
function whyUnprotected(name: string, settings: Settings): string | undefined {
  if (settings.zones.some((rule) => coveredDomain(rule, name))) return undefined;
  return 'is a name that no entry under `zones` covers, so it protects nothing. It is matched whole, not as a pattern.';
}

/** The prefixes of the resource names that `shared` is matched against. */
const URI_STARTS = [
  'arn:',
  'projects/',
  ...catalog.kinds.filter((kind) => kind.syntheticUri).map(({ name }) => `${name}/`),
];

function whyNoSource(pattern: string, settings: Settings): string | undefined {
  const [start = ''] = pattern.split(/[*?]/);
  const isExact = start === pattern;
  const mayMatch = (one: string): boolean =>
    start.startsWith(one) || (!isExact && one.startsWith(start));
  if (!URI_STARTS.some(mayMatch)) {
    return 'matches no resource. Give an ARN or a Google relative name, with * for any part, such as arn:aws:rds:*:111111111111:* or projects/acme/*.';
  }
  if (!isExact || !pattern.startsWith('arn:')) return undefined;
  return isStatusReason(parseReference(pattern, () => true, catalog, settings))
    ? 'is not the ARN of a resource that latebind can read. To share several resources, end it with *.'
    : undefined;
}

function whyNoDestination(pattern: string, settings: Settings): string | undefined {
  const account = pattern.split(':')[4] ?? '';
  if (!/^\d{12}$|[*?]/.test(account)) return 'has no account ID of 12 digits, and no * for it.';
  const alone = { ...settings, logs: { ...settings.logs, destinations: [pattern] } };
  if (destinationsFrom(UNKNOWN_HOME.account, alone).length > 0) return undefined;
  return 'matches no Kinesis or Firehose stream, function or logical destination, and logs can go nowhere else.';
}

function whyNoTargetGroup(pattern: string): string | undefined {
  if (/\*[^:]*$|targetgroup\/.+\/./.test(pattern)) return undefined;
  return "matches no target group, since a group's ARN ends in a generated ID. Add /* to it.";
}

function whyNoParameter(prefix: string): string | undefined {
  const fault = faultInName(`${folderOf(prefix)}x`);
  return fault && `allows no parameter. ${fault}`;
}
