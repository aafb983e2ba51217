import type { Place } from '../../model/resource.js';
import { collect } from '../../util/collect.js';
import type { AwsAccess } from '../access.js';
import { AwsApi } from '../api.js';
import { arnOf } from '../arn.js';
import type { Description, KindEvent } from '../define-kind.js';
import { request } from '../event-paths.js';
import type { AwsKind } from '../kind.js';
import { tagMap, type TagList } from '../tags.js';

// What instances, Elastic IPs, VPCs and VPC endpoints have in common.

export const ec2 = new AwsApi('ec2', () => import('@aws-sdk/client-ec2'), 'EC2Client');

/** EC2 returns everything in one response unless it is given a page size. */
export const EC2_PAGE_SIZE = 1000;

/** These calls name resources of any type, by their bare IDs. */
export const ec2TagEvents: KindEvent = {
  calls: ['CreateTags', 'DeleteTags'],
  paths: [request('resourcesSet.items.resourceId')],
};

/** One call can tag several resources that it creates, such as an instance and its volumes. */
export function createdTagsPath(type: string): string {
  return request(`tagSpecificationSet.items.resourceType=${type}.tags`);
}

/** How ARNs and events name a resource of this type, such as `instance` with the prefix `i`. */
export function ec2References(
  type: string,
  idPrefix: string,
): Pick<AwsKind, 'idFromEvent'> & { arn: { resource: RegExp } } {
  const id = `${idPrefix}-[0-9a-f]+`;
  const bareId = new RegExp(`^${id}$`);
  return {
    arn: { resource: new RegExp(`^${type}/(${id})$`) },
    idFromEvent: (text) => (bareId.test(text) ? text : undefined),
  };
}

/** The part of a description that follows from a resource's ID and tags. EC2 returns no ARNs. */
export function ec2Identity(
  { settings }: AwsAccess,
  place: Place,
  type: string,
  id: string | undefined,
  tagList: TagList | undefined,
): Description {
  const arn = arnOf(settings, 'ec2', place, `${type}/${id}`);
  const tags = tagMap(tagList);
  return { id, arn, tags, attributes: { name: tags.Name || undefined }, immutableId: id };
}

/** The addresses of the interfaces that AWS itself has made and that pass a filter. */
export async function interfaceAddresses(
  aws: AwsAccess,
  place: Place,
  filter: 'network-interface-id' | 'description',
  Values: string[],
): Promise<string[]> {
  const input = { Filters: [{ Name: filter, Values }] };
  const pages = await collect(ec2.pages(aws, place, 'DescribeNetworkInterfaces', input));
  // Anyone can give an interface of their own any description.
  return pages
    .flatMap(({ NetworkInterfaces = [] }) => NetworkInterfaces)
    .flatMap(({ RequesterManaged, PrivateIpAddress }) =>
      RequesterManaged ? (PrivateIpAddress ?? []) : [],
    );
}
