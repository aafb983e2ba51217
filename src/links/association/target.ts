import type { Settings, ZoneRule } from '../../model/config.js';
import { isAmong } from '../../model/organization.js';
import type { ResourceRef } from '../../model/resource.js';
import { statusReason, type StatusReason } from '../../model/status.js';
import { providerOf, type Zone } from '../zone-rules.js';

export const VPC_KIND = 'ec2-vpc';

/** A hosted zone's ID. Domains are kept in lower case, so they never match this. */
export const ZONE_ID = /^Z[A-Z0-9]+$/;

/** One VPC in one private hosted zone. */
export interface AssociationTarget {
  /** The account that holds the zone. */
  readonly account: string;
  readonly zone: string;
  readonly domain: string;
  readonly vpc: ResourceRef;
}

/** `<vpc id>:<region>`. The value never changes: an association either exists or does not. */
export type AssociationValue = string;

export interface LiveAssociation {
  readonly associated: boolean;
  /** How many VPCs the zone has. */
  readonly vpcCount: number;
  /**
   * Route 53 does not record who created an authorization. It counts as latebind's `leftover` if an
   * earlier write was interrupted.
   */
  readonly authorization?: 'leftover' | 'foreign';
}

type VpcName = Pick<ResourceRef, 'id' | 'region'>;

const SPELLINGS =
  /^(?:association:)?(?:\/?hostedzone\/)?(Z[A-Z0-9]+):(vpc-[0-9a-f]+)(?::([a-z]+(?:-[a-z]+)+-\d+))?$/i;

export function associationValue(vpc: VpcName): AssociationValue {
  return `${vpc.id}:${vpc.region}`;
}

export function associationId(zone: string, vpc: VpcName): string {
  return `association:${zone}:${associationValue(vpc)}`;
}

/** The scope omits the zone's account, because an event from the VPC's account does not show it. */
export function associationScope(zone: string): string {
  return `association:${zone}`;
}

/** Parses an ID in latebind's or Terraform's spelling. The default region is the stack's. */
export function parseAssociationId(text: string, { home }: Settings): string | undefined {
  const [, zone, id, region = home.region] = SPELLINGS.exec(text.trim()) ?? [];
  if (!zone || !id) return undefined;
  return associationId(zone.toUpperCase(), { id: id.toLowerCase(), region: region.toLowerCase() });
}

export function associationOf(zone: Zone, vpc: ResourceRef): AssociationTarget {
  return {
    account: zone.account,
    zone: zone.zone,
    domain: zone.domain,
    vpc: { kind: VPC_KIND, account: vpc.account, region: vpc.region, id: vpc.id },
  };
}

/** The config's rules that could select a private Route 53 hosted zone. */
export function privateZoneRules(settings: Settings): ZoneRule[] {
  return settings.zones.filter(
    (rule) => providerOf(rule) === 'route53' && rule.visibility !== 'public',
  );
}

export function zoneIn({ account, zone, domain }: AssociationTarget): Zone {
  return { provider: 'route53', account, zone, domain, visibility: 'private' };
}

export function admits({ associate }: ZoneRule, vpc: ResourceRef, settings: Settings): boolean {
  return isAmong(associate, vpc.account, settings) || associate.includes(vpc.id);
}

export function notAdmitted(zone: string, vpc: ResourceRef): StatusReason {
  return statusReason(
    'AssociationNotAllowed',
    `The config does not let ${vpc.id} be associated with ${zone}. Add "${vpc.account}" or ${vpc.id} to \`associate\` in that zone's entry under \`zones\`.`,
  );
}

export function notPrivate(zone: Zone): StatusReason {
  return statusReason(
    'UnsupportedTarget',
    `${zone.domain} (${zone.zone}) is a public zone. Only a private zone can have VPCs.`,
  );
}
