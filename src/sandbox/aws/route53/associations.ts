import type { ChangeInfo, Route53, VPC } from '@aws-sdk/client-route-53';
import { pageOf } from '../../paging.js';
import type { AwsCloud } from '../cloud.js';
import { awsError } from '../errors.js';
import type { CallContext, Service } from '../service.js';
import { vpcDirectory } from '../vpc-directory.js';
import { accountLimits } from './limits.js';
import { accessDenied, hostedZones, vpcKey, type Zone } from './zones.js';

const MAX_VPCS = 300;
const MAX_AUTHORIZATIONS = 1000;
const CHANGES_PER_ASSOCIATION = 2;

export function changeInfo({ world }: AwsCloud): ChangeInfo {
  const Id = `/change/C${world.random.text(20).toUpperCase()}`;
  return { Id, Status: 'PENDING', SubmittedAt: new Date(world.clock.now()) };
}

function ownerOf(cloud: AwsCloud, vpc: VPC | undefined): string | undefined {
  const place = cloud.use(vpcDirectory).get(vpc?.VPCId ?? '');
  return place?.region === vpc?.VPCRegion ? place?.account : undefined;
}

/** An unknown VPC and another account's give the same error. */
function ownVpc(cloud: AwsCloud, vpc: VPC | undefined, call: CallContext): VPC {
  if (vpc && ownerOf(cloud, vpc) === call.account) return vpc;
  const message = `The VPC ${vpc?.VPCId} in region ${vpc?.VPCRegion} is invalid or not yours.`;
  throw awsError('InvalidVPCId', message);
}

/** Also the first association of a new private zone. */
export function associate(
  cloud: AwsCloud,
  zone: Zone,
  given: VPC | undefined,
  call: CallContext,
): void {
  if (!zone.private) throw awsError('PublicZoneVPCAssociation', `${zone.id} is a public zone.`);
  const vpc = ownVpc(cloud, given, call);
  const key = vpcKey(vpc);
  if (zone.account !== call.account && !zone.authorizations.has(key)) {
    const message = `The VPC: ${vpc.VPCId} has not authorized to associate with your hosted zone.`;
    throw awsError('NotAuthorizedException', message, 401);
  }
  // As at AWS, this very association counts as a conflict too.
  const rival = [...cloud.use(hostedZones).byId.values()].find(
    (other) => other.name === zone.name && other.vpcs.has(key),
  );
  if (rival) {
    const message = `The VPC ${vpc.VPCId} in region ${vpc.VPCRegion} has already been associated with the hosted zone ${rival.id} with the same domain name.`;
    throw awsError('ConflictingDomainExists', message);
  }
  if (zone.vpcs.size >= MAX_VPCS) {
    throw awsError('LimitsExceeded', `A zone can have at most ${MAX_VPCS} VPCs.`);
  }
  zone.vpcs.set(key, vpc);
}

export function associationOperations(cloud: AwsCloud): Service<Route53>['operations'] {
  const zones = cloud.use(hostedZones);
  const limits = cloud.use(accountLimits);
  return {
    AssociateVPCWithHostedZone({ HostedZoneId, VPC }, call) {
      limits.spend(call, 'associate');
      const zone = zones.find(HostedZoneId);
      limits.startChange(call, zone, CHANGES_PER_ASSOCIATION);
      associate(cloud, zone, VPC, call);
      return { ChangeInfo: changeInfo(cloud) };
    },

    DisassociateVPCFromHostedZone({ HostedZoneId, VPC }, call) {
      limits.spend(call, 'disassociate');
      const zone = zones.find(HostedZoneId);
      limits.startChange(call, zone, CHANGES_PER_ASSOCIATION);
      if (zone.account !== call.account) ownVpc(cloud, VPC, call);
      if (zone.owningService) throw accessDenied(call);
      if (!zone.vpcs.has(vpcKey(VPC))) {
        const message = `The VPC ${VPC?.VPCId} is not associated with the hosted zone ${zone.id}.`;
        throw awsError('VPCAssociationNotFound', message, 404);
      }
      if (zone.vpcs.size === 1) {
        throw awsError('LastVPCAssociation', 'The last VPC of a zone cannot be disassociated.');
      }
      zone.vpcs.delete(vpcKey(VPC));
      return { ChangeInfo: changeInfo(cloud) };
    },

    CreateVPCAssociationAuthorization({ HostedZoneId, VPC }, call) {
      const zone = zones.owned(HostedZoneId, call);
      if (!VPC?.VPCId || !VPC.VPCRegion || !zone.private) {
        throw awsError('InvalidInput', 'Expected a private zone, and a VPC with its region.');
      }
      if (!zone.authorizations.has(vpcKey(VPC)) && zone.authorizations.size >= MAX_AUTHORIZATIONS) {
        const message = `A zone can have at most ${MAX_AUTHORIZATIONS} authorizations.`;
        throw awsError('TooManyVPCAssociationAuthorizations', message);
      }
      zone.authorizations.set(vpcKey(VPC), VPC);
      return { HostedZoneId, VPC };
    },

    DeleteVPCAssociationAuthorization({ HostedZoneId, VPC }, call) {
      if (zones.owned(HostedZoneId, call).authorizations.delete(vpcKey(VPC))) return {};
      const message = `The VPC ${VPC?.VPCId} is not authorized for the zone ${HostedZoneId}.`;
      throw awsError('VPCAssociationAuthorizationNotFound', message, 404);
    },

    ListVPCAssociationAuthorizations({ HostedZoneId, NextToken, MaxResults = 50 }, call) {
      const all = [...zones.owned(HostedZoneId, call).authorizations.values()];
      const { items, next } = pageOf(all, NextToken, MaxResults);
      return { HostedZoneId, VPCs: items, NextToken: next };
    },

    ListHostedZonesByVPC({ VPCId, VPCRegion, NextToken, MaxItems = 100 }, call) {
      if (ownerOf(cloud, { VPCId, VPCRegion }) !== call.account) throw accessDenied(call);
      const key = vpcKey({ VPCId, VPCRegion });
      const all = [...zones.byId.values()].filter((zone) => zone.vpcs.has(key));
      const { items, next } = pageOf(all, NextToken, Math.min(MaxItems, 100));
      const HostedZoneSummaries = items.map(({ id, name, account, owningService }) => ({
        HostedZoneId: id,
        Name: name,
        Owner: owningService ? { OwningService: owningService } : { OwningAccount: account },
      }));
      return { HostedZoneSummaries, MaxItems, NextToken: next };
    },
  };
}
