import { privateZoneRules, ZONE_ID } from '../../links/association/target.js';
import { modeUnder } from '../../links/zone-rules.js';
import type { Settings, ZoneRule } from '../../model/config.js';
import { isUnit } from '../../model/member.js';
import { watchedAccounts, zoneOwner } from '../../model/watched.js';
import { unitPaths } from '../unit-paths.js';
import type { Grant } from '../writer.js';
import { zoneArn } from './route53/names.js';

/** The zone's account reads, authorizes and disassociates; the VPC's account associates. */
export function associationGrants(settings: Settings, account: string): Grant[] {
  const grants = privateZoneRules(settings).flatMap((rule) => grantsUnder(rule, settings, account));
  const checksVpcs = grants.some(({ access }) => access === 'write');
  // Route 53 looks the VPC up with the caller's permissions.
  const lookUp: Grant = { access: 'write', actions: ['ec2:DescribeVpcs'], resources: ['*'] };
  return checksVpcs ? [...grants, lookUp] : grants;
}

function grantsUnder(rule: ZoneRule, settings: Settings, account: string): Grant[] {
  const vpcIds = rule.associate.filter((entry) => entry.startsWith('vpc-'));
  const wholeAccounts = watchedAccounts(settings).filter((one) => isListed(one, rule, settings));
  const paths = unitPaths(rule.associate.filter(isUnit), settings);
  // Neither a VPC's ID nor an OU's shows an account, so it can be any watched account.
  const vpcAccounts = vpcIds.length + paths.length > 0 ? watchedAccounts(settings) : wholeAccounts;
  if (vpcAccounts.length === 0) return [];

  const zone = rule.zone && ZONE_ID.test(rule.zone) ? rule.zone : '*';
  const resources = [zoneArn(settings.home.partition, zone)];
  const onlyListed = {
    conditions: { StringLike: { 'route53:VPCs': vpcIds.map((id) => `VPCId=${id},VPCRegion=*`) } },
  };
  const grants: Grant[] = [];

  if (account === zoneOwner(rule, settings)) {
    const reads = ['route53:GetHostedZone'];
    const writes = ['route53:DisassociateVPCFromHostedZone'];
    if (vpcAccounts.some((other) => other !== account)) {
      reads.push('route53:ListVPCAssociationAuthorizations');
      writes.push(
        'route53:CreateVPCAssociationAuthorization',
        'route53:DeleteVPCAssociationAuthorization',
      );
    }
    grants.push(
      { access: 'read', actions: reads, resources },
      {
        access: 'write',
        actions: writes,
        resources,
        ...(wholeAccounts.length + paths.length === 0 && onlyListed),
      },
    );
  }
  const associate: Grant = {
    access: 'write',
    actions: ['route53:AssociateVPCWithHostedZone'],
    resources,
  };
  if (wholeAccounts.includes(account)) grants.push(associate);
  else if (vpcAccounts.includes(account)) {
    const conditions = { 'ForAnyValue:StringLike': { 'aws:PrincipalOrgPaths': paths } };
    if (vpcIds.length > 0) grants.push({ ...associate, ...onlyListed });
    if (paths.length > 0) grants.push({ ...associate, conditions });
  }
  const observing = modeUnder([rule], settings) === 'observe';
  return grants.filter(({ access }) => access === 'read' || !observing);
}

/**
 * In an environment-agnostic stack, the home account is a CDK token. It counts as listed if the
 * rule lists any account that is not a spoke.
 */
function isListed(account: string, { associate }: ZoneRule, settings: Settings): boolean {
  if (/^\d+$/.test(account)) return associate.includes(account);
  return associate.some((entry) => /^\d+$/.test(entry) && !settings.accounts.includes(entry));
}
