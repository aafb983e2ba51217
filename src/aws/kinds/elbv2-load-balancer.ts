import type { LoadBalancer } from '@aws-sdk/client-elastic-load-balancing-v2';
import { lazy } from '../../engine/lazy.js';
import { plainHost } from '../../model/dns-name.js';
import type { Place, Resource, Tags } from '../../model/resource.js';
import type { AwsAccess } from '../access.js';
import { arnOf, arnParser } from '../arn.js';
import { chunks } from '../../engine/concurrently.js';
import { request, response } from '../event-paths.js';
import type { AwsKind } from '../kind.js';
import { unlessNotFound } from '../not-found.js';
import { OUTSIDE_COMMON_SET, tagMap, unlessUnreadable } from '../tags.js';
import { lifecycleOf, type StatusWords } from './lifecycle.js';

const sdk = lazy(() => import('@aws-sdk/client-elastic-load-balancing-v2'));

const KIND = 'elbv2-load-balancer';
const SERVICE = 'elasticloadbalancing';
const ARNS_PER_TAG_CALL = 20;
const STATUSES: StatusWords = { pending: ['provisioning', 'failed'], deleting: [] };
/** Classic load balancers share the service and the names of its calls. */
const CLASSIC = [request('loadBalancerName'), request('loadBalancerNames')];

export const elbv2LoadBalancer: AwsKind = {
  name: KIND,
  cloud: 'aws',
  attributes: ['id', 'name', 'arn', 'endpoint'],
  defaultAttribute: 'endpoint',
  examples: [
    'arn:aws:elasticloadbalancing:us-east-1:111111111111:loadbalancer/app/web/0123456789abcdef',
    'arn:aws:elasticloadbalancing:us-east-1:111111111111:loadbalancer/net/edge/0123456789abcdef',
  ],
  cloudFormation: ['AWS::ElasticLoadBalancingV2::LoadBalancer'],
  terraform: ['aws_lb', 'aws_alb'],
  refusedInTags: OUTSIDE_COMMON_SET,
  actions: [`${SERVICE}:DescribeLoadBalancers`, `${SERVICE}:DescribeTags`],
  events: [
    {
      service: SERVICE,
      calls: ['CreateLoadBalancer'],
      paths: [response('loadBalancers.loadBalancerArn')],
      tags: request('tags'),
      unless: CLASSIC,
    },
    {
      service: SERVICE,
      calls: ['SetIpAddressType', 'SetSubnets', 'DeleteLoadBalancer', 'AddTags', 'RemoveTags'],
      paths: [request('loadBalancerArn'), request('resourceArns')],
      unless: CLASSIC,
    },
  ],

  parse: arnParser(KIND, {
    service: SERVICE,
    resource: /^loadbalancer\/((?:app|net)\/[A-Za-z0-9-]+\/[0-9a-f]+)$/,
  }),
  idFromEvent: () => undefined,

  async read(aws, ref) {
    const { ElasticLoadBalancingV2Client, DescribeLoadBalancersCommand } = await sdk();
    const LoadBalancerArns = [arnOf(aws.settings, SERVICE, ref, `loadbalancer/${ref.id}`)];
    const command = new DescribeLoadBalancersCommand({ LoadBalancerArns });
    const call = aws.client(ElasticLoadBalancingV2Client, ref).send(command);
    const output = await unlessNotFound(call, 'LoadBalancerNotFoundException');
    return (await withTags(aws, ref, output?.LoadBalancers ?? []))[0];
  },

  async *list(aws, place) {
    const { ElasticLoadBalancingV2Client, paginateDescribeLoadBalancers } = await sdk();
    const client = aws.client(ElasticLoadBalancingV2Client, place);
    for await (const page of paginateDescribeLoadBalancers({ client, pageSize: 400 }, {})) {
      // A gateway load balancer has no DNS name.
      const named = (page.LoadBalancers ?? []).filter(({ Type }) => Type !== 'gateway');
      yield* await withTags(aws, place, named);
    }
  },
};

async function withTags(
  aws: AwsAccess,
  place: Place,
  balancers: readonly LoadBalancer[],
): Promise<Resource[]> {
  const { ElasticLoadBalancingV2Client, DescribeTagsCommand } = await sdk();
  const client = aws.client(ElasticLoadBalancingV2Client, place);
  const arns = balancers.flatMap(({ LoadBalancerArn }) => LoadBalancerArn ?? []);
  const tags = new Map<string | undefined, Tags>();
  for (const ResourceArns of chunks(arns, ARNS_PER_TAG_CALL)) {
    const output = await unlessUnreadable(client.send(new DescribeTagsCommand({ ResourceArns })));
    for (const one of output?.TagDescriptions ?? []) tags.set(one.ResourceArn, tagMap(one.Tags));
  }
  return balancers.map((one) => toResource(one, place, tags.get(one.LoadBalancerArn)));
}

function toResource(
  balancer: LoadBalancer,
  { account, region }: Place,
  tags: Tags | undefined,
): Resource {
  const { LoadBalancerArn: arn = '', DNSName, CanonicalHostedZoneId: zoneId } = balancer;
  const addresses = balancer.IpAddressType ?? 'ipv4';
  const id = arn.slice(arn.lastIndexOf('/') + 1);
  return {
    ref: { kind: KIND, account, region, id: arn.slice(arn.indexOf('/') + 1) },
    uri: arn,
    ...lifecycleOf(balancer.State?.Code, STATUSES, !!DNSName),
    tags,
    attributes: {
      id,
      name: balancer.LoadBalancerName,
      arn,
      endpoint: DNSName && plainHost(DNSName),
    },
    immutableId: arn,
    createdAt: balancer.CreatedTime?.getTime(),
    alias: zoneId
      ? { zoneId, ipv4: addresses !== 'dualstack-without-public-ipv4', ipv6: addresses !== 'ipv4' }
      : undefined,
  };
}
