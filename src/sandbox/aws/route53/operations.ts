import type { HostedZone, ResourceTagSet, Route53 } from '@aws-sdk/client-route-53';
import { pageOf } from '../../paging.js';
import type { AwsCloud } from '../cloud.js';
import { awsError } from '../errors.js';
import type { CallContext, Service } from '../service.js';
import { taggingFake } from '../tagging.js';
import { associate, changeInfo } from './associations.js';
import { applyBatch, weightOf } from './change-batch.js';
import { accountLimits } from './limits.js';
import { RecordSets, setKey, storedName } from './record-sets.js';
import { hostedZones, type Zone } from './zones.js';

type Operations = Service<Route53>['operations'];

const TAG_TEXT = /^[\p{L}\p{Z}\p{N}_.:/=+\-@]*$/u;

/** The caller reference that makes the fake give a new zone a chosen ID. */
export function referenceForId(id: string): string {
  return `id:${id}`;
}

export function zoneOperations(cloud: AwsCloud): Operations {
  const zones = cloud.use(hostedZones);
  return {
    CreateHostedZone({ Name = '', VPC, CallerReference = '' }, call) {
      const id =
        /^id:(.+)/.exec(CallerReference)?.[1] ?? `Z0${cloud.world.random.text(18).toUpperCase()}`;
      if (zones.byId.has(id)) throw awsError('HostedZoneAlreadyExists', `${id} exists.`, 409);
      const zone = newZone(id, storedName(Name), VPC !== undefined, call);
      if (VPC) associate(cloud, zone, VPC, call);
      zones.byId.set(id, zone);
      return {
        HostedZone: described(zone),
        ChangeInfo: changeInfo(cloud),
        DelegationSet: VPC ? undefined : { NameServers: zone.nameServers },
        VPC,
        Location: `https://route53.amazonaws.com/2013-04-01/hostedzone/${id}`,
      };
    },

    DeleteHostedZone({ Id }, call) {
      const zone = zones.owned(Id, call);
      if (zone.sets.count > 2) throw awsError('HostedZoneNotEmpty', `${Id} still has records.`);
      zones.byId.delete(zone.id);
      return { ChangeInfo: changeInfo(cloud) };
    },

    GetHostedZone({ Id }, call) {
      const zone = zones.owned(Id, call);
      return {
        HostedZone: described(zone),
        DelegationSet: zone.private ? undefined : { NameServers: zone.nameServers },
        VPCs: zone.private ? [...zone.vpcs.values()] : undefined,
      };
    },

    ListHostedZones({ Marker, MaxItems = 100 }, call) {
      const own = [...zones.byId.values()].filter(({ account }) => account === call.account);
      const { items, next } = pageOf(own, Marker, Math.min(MaxItems, 100));
      const HostedZones = items.map(described);
      return { HostedZones, Marker, MaxItems, NextMarker: next, IsTruncated: next !== undefined };
    },

    ListTagsForResources({ ResourceIds = [] }, call) {
      if (ResourceIds.length === 0 || ResourceIds.length > 10) {
        throw awsError('InvalidInput', 'Expected 1 to 10 resource IDs.');
      }
      return { ResourceTagSets: ResourceIds.map((id) => tagSet(zones.owned(id, call))) };
    },

    ChangeTagsForResource({ ResourceId, AddTags = [], RemoveTagKeys = [] }, call) {
      const { tags } = zones.owned(ResourceId, call);
      for (const { Key = '', Value = '' } of AddTags) {
        if (Key.length > 128 || Value.length > 256 || !TAG_TEXT.test(Key + Value)) {
          throw awsError('InvalidInput', `The tag ${Key} is too long or has invalid characters.`);
        }
      }
      for (const key of RemoveTagKeys) tags.delete(key);
      for (const { Key = '', Value = '' } of AddTags) tags.set(Key, Value);
      const arn = cloud.arn('route53', { account: '', region: '' }, `hostedzone/${ResourceId}`);
      cloud.use(taggingFake).record(call, arn, Object.fromEntries(tags));
      return {};
    },
  };
}

export function recordOperations(cloud: AwsCloud): Operations {
  const zones = cloud.use(hostedZones);
  return {
    ChangeResourceRecordSets({ HostedZoneId, ChangeBatch }, call) {
      const zone = zones.owned(HostedZoneId, call);
      if (zone.owningService && call.byLatebind) {
        const message = `The resource hostedzone/${zone.id} can only be managed through ${zone.owningService}`;
        throw awsError('AccessDenied', message, 403);
      }
      const count = ChangeBatch?.Changes?.reduce((sum, { Action }) => sum + weightOf(Action), 0);
      cloud.use(accountLimits).startChange(call, zone, count ?? 0);
      applyBatch(zone, ChangeBatch);
      return { ChangeInfo: changeInfo(cloud) };
    },

    ListResourceRecordSets(input, call) {
      const { StartRecordName: name, StartRecordType: Type, MaxItems = 300 } = input;
      const { StartRecordIdentifier: SetIdentifier } = input;
      const zone = zones.owned(input.HostedZoneId, call);
      if ((Type && !name) || (SetIdentifier && !Type)) {
        throw awsError('InvalidInput', 'A start type needs a name, and an identifier a type.');
      }
      const size = Math.min(MaxItems, 300);
      const sets = zone.sets.list(
        size + 1,
        name && storedName(name),
        setKey({ Type, SetIdentifier }),
      );
      const next = sets[size];
      return {
        ResourceRecordSets: sets.slice(0, size),
        MaxItems: size,
        IsTruncated: next !== undefined,
        NextRecordName: next?.Name,
        NextRecordType: next?.Type,
        NextRecordIdentifier: next?.SetIdentifier,
      };
    },
  };
}

function newZone(id: string, name: string, isPrivate: boolean, { account }: CallContext): Zone {
  const sets = new RecordSets();
  const nameServers = [4, 1, 3, 2].map((n) => `ns-${n}.${id.toLowerCase()}.awsdns.invalid`);
  const soa = `${nameServers[0]}. hostmaster.awsdns.invalid. 1 7200 900 1209600 86400`;
  sets.replace(name, [
    {
      Name: name,
      Type: 'NS',
      TTL: 172_800,
      ResourceRecords: nameServers.map((one) => ({ Value: `${one}.` })),
    },
    { Name: name, Type: 'SOA', TTL: 900, ResourceRecords: [{ Value: soa }] },
  ]);
  return {
    id,
    account,
    name,
    private: isPrivate,
    nameServers,
    sets,
    tags: new Map(),
    vpcs: new Map(),
    authorizations: new Map(),
    protections: new Set(),
    activeRecords: new Set(),
    maxSets: 10_000,
    busyUntil: 0,
  };
}

function described(zone: Zone): HostedZone {
  return {
    Id: `/hostedzone/${zone.id}`,
    Name: zone.name,
    CallerReference: referenceForId(zone.id),
    Config: { PrivateZone: zone.private },
    ResourceRecordSetCount: zone.sets.count,
    LinkedService: zone.owningService ? { ServicePrincipal: zone.owningService } : undefined,
  };
}

function tagSet({ id, tags }: Zone): ResourceTagSet {
  const Tags = [...tags].map(([Key, Value]) => ({ Key, Value }));
  return { ResourceType: 'hostedzone', ResourceId: id, Tags };
}
