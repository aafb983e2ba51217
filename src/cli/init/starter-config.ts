import type { HostedZone } from '@aws-sdk/client-route-53';
import { stringify } from 'yaml';
import type { Home } from '../../model/config.js';
import { canonicalName } from '../../model/dns-name.js';
import type { Visibility } from '../../model/resource.js';
import { printable } from '../output/printable.js';
import type { StarterOrganization } from './organization.js';

export interface StarterZone {
  readonly id: string;
  readonly domain: string;
  readonly visibility: Visibility;
  /** Why the zone is left out of the config. */
  readonly leftOut?: string;
}

export function starterZone({
  Id = '',
  Name = '',
  Config,
  LinkedService,
}: HostedZone): StarterZone {
  const domain = canonicalName(Name);
  const zone = {
    id: Id.replace('/hostedzone/', ''),
    domain: domain ?? Name,
    visibility: Config?.PrivateZone ? 'private' : 'public',
  } as const;
  if (LinkedService) {
    const service = LinkedService.ServicePrincipal ?? 'another service';
    return { ...zone, leftOut: `only ${service} may write to it` };
  }
  if (!domain) return { ...zone, leftOut: 'its name is not a host name' };
  if (/\.(in-addr|ip6)\.arpa$/.test(domain)) return { ...zone, leftOut: 'it is a reverse zone' };
  return zone;
}

/** The text of a first `latebind.yaml`. */
export function starterConfig(
  home: Home,
  zones: readonly StarterZone[],
  organization?: StarterOrganization,
): string {
  const usable = zones.filter(({ leftOut }) => !leftOut);
  const rules = zones
    .toSorted((a, b) => `${a.domain} ${a.id}`.localeCompare(`${b.domain} ${b.id}`, 'en'))
    .flatMap((zone) => ruleLines(zone, usable));
  if (usable.length === 0) {
    rules.push(
      '# There is no zone to list yet. You can list one before it exists:',
      '# - domain: example.com',
    );
  }

  const members = organization
    ? `
# Serves the accounts of the organization, those that are created later included.
${organization.lines.join('\n')}
`
    : '';
  const claimants = organization
    ? `#   claimants: [${organization.units[0]}]  the OUs and accounts whose tags may; by default only this account\n`
    : '';

  return `# What latebind may write, from account ${home.account}. Nothing else is writable.
# After an edit, run "npx latebind check", then "npx cdk deploy --all".

# In observe mode latebind reports what it would do, and writes nothing.
# When "npx latebind plan" shows what you expect, remove this line.
mode: observe

# Where tagged resources are looked for.
regions: [${home.region}]
${members}
# Changes are noticed within seconds only if CloudTrail logs write events in this account.
# If it has no trail, turn this on. Without one, most changes wait for the next sweep.
trail: false

# A tag may claim any name below these domains. Delete those that tags should not reach.
# Each can also take:
#   protect: [www.example.com]  names that are never touched
#   allow: [apex, wildcard]     tags may claim neither by default
#   mode: observe               for this zone alone
${claimants}zones:
${rules.map((line) => `  ${line}`).join('\n')}

# A CloudWatch dashboard, and alarms with an SNS topic.
# dashboard: true
# alarms: true

# Declarations for resources that you cannot tag.
# links:
#   orders:
#     dns: orders.example.com from=rds-instance/orders
`;
}

function ruleLines(zone: StarterZone, usable: readonly StarterZone[]): string[] {
  const { id, domain, visibility, leftOut } = zone;
  if (leftOut) return [printable(`# ${domain} (${id}) is left out: ${leftOut}.`)];
  const namesakes = usable.filter((other) => other !== zone && other.domain === domain);
  // Pin the zone's ID only if necessary. A rule without it still works if the zone is recreated.
  const pinned = namesakes.some((other) => other.visibility === visibility);
  const choice = pinned ? `zone=${id}` : `zone=${visibility} or zone=both`;
  return [
    ...(namesakes.length > 0 ? [`# Another zone has this name, so a tag must say ${choice}.`] : []),
    `- domain: ${stringify(domain).trim()}`,
    `  visibility: ${visibility}`,
    ...(pinned ? [`  zone: ${id}`] : []),
  ];
}
