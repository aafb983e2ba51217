import type { Place, Tags } from '../../model/resource.js';
import type { AwsAccess } from '../access.js';
import { AwsApi } from '../api.js';
import { request } from '../event-paths.js';
import { askTogether } from '../items.js';
import { tagMap } from '../tags.js';

// What load balancers and target groups have in common.

export const elb = new AwsApi(
  'elasticloadbalancing',
  () => import('@aws-sdk/client-elastic-load-balancing-v2'),
  'ElasticLoadBalancingV2Client',
);

const ARNS_PER_TAG_CALL = 20;
/** Classic load balancers use the same service and call names, but have these parameters. */
export const CLASSIC = [request('loadBalancerName'), request('loadBalancerNames')];

export async function describeTags(
  aws: AwsAccess,
  place: Place,
  ResourceArns: string[],
): Promise<Map<string | undefined, Tags>> {
  const { TagDescriptions = [] } = await elb.call(aws, place, 'DescribeTags', { ResourceArns });
  return new Map(TagDescriptions.map(({ ResourceArn, Tags }) => [ResourceArn, tagMap(Tags)]));
}

/** The tags of one page's resources, in as few calls as the API allows. */
export function tagsTogether(
  aws: AwsAccess,
  place: Place,
  arns: string[],
): (arn: string) => ReturnType<typeof describeTags> {
  return askTogether(arns, ARNS_PER_TAG_CALL, (some) => describeTags(aws, place, some));
}
