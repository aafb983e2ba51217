import { pageOf, type Page } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import type { FleetModel, Naming, Simulated } from './fleet-model.js';
import { filteredById, type Filter } from './filters.js';
import type { Fleet } from './fleet.js';
import type { CallContext } from './service.js';
import { auditedTags } from './tagging.js';

// What the fakes of EC2's kinds share.

export const EC2_SERVICE = { sdkId: 'EC2', name: 'ec2' } as const;

/** Where a resource is, unless a test says otherwise. */
export const DEFAULT_VPC = 'vpc-0def';

export const ec2TagAudits: Pick<FleetModel<object, object>['audits'], 'tag' | 'untag'> = {
  tag: ({ ref }, tags) => [
    'CreateTags',
    { resourcesSet: { items: [{ resourceId: ref.id }] }, tagSet: { items: auditedTags(tags) } },
    { _return: true },
  ],
  untag: ({ ref }, keys) => [
    'DeleteTags',
    {
      resourcesSet: { items: [{ resourceId: ref.id }] },
      tagSet: { items: keys.map((key) => ({ key })) },
    },
    { _return: true },
  ],
};

export function tagSpecification(resourceType: string, { tags }: Simulated): object {
  return { tagSpecificationSet: { items: [{ resourceType, tags: auditedTags(tags) }] } };
}

/** A name that has the form of such an ID becomes the ID, so that a test can know it beforehand. */
export function ec2Names(
  cloud: AwsCloud,
  type: string,
  prefix: string,
  naming: Naming,
): { id: string; arn: string } {
  const chosen = new RegExp(`^${prefix}-[0-9a-f]+$`).test(naming.name);
  const id = chosen ? naming.name : `${prefix}-${naming.serial}`;
  return { id, arn: cloud.arn('ec2', naming, `${type}/${id}`) };
}

/** EC2 pages only when it is given a size, and fails the whole call for one unknown ID. */
export function ec2Page<Details extends object, Options>(
  fleet: Fleet<Details, Options>,
  call: CallContext,
  ids: readonly string[] | undefined,
  notFound: string,
  {
    NextToken,
    MaxResults = Infinity,
    Filters,
  }: { NextToken?: string; MaxResults?: number; Filters?: Filter[] } = {},
): Page<Simulated<Details>> {
  const found = ids?.map((id) => fleet.one(call, id, notFound)) ?? fleet.list(call);
  return pageOf(filteredById(found, 'instance-id', Filters), NextToken, MaxResults);
}
