import type { TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Tags } from '../../model/resource.js';
import { arnOf } from '../arn.js';
import { defineKind } from '../define-kind.js';
import { request, response } from '../event-paths.js';
import { readItems } from '../items.js';
import type { AwsKind } from '../kind.js';
import { unlessNotFound } from '../not-found.js';
import { OUTSIDE_COMMON_SET, unlessUnreadable } from '../tags.js';
import { CLASSIC, describeTags, elb, tagsTogether } from './elbv2-family.js';

export const NO_TARGET_GROUP = 'TargetGroupNotFoundException';
const PAGE_SIZE = 400;

export const elbv2TargetGroup: AwsKind = defineKind({
  name: 'elbv2-target-group',
  optional: true,
  isNeeded: ({ targetGroups = [] }) => targetGroups.length > 0,
  optIn: 'targetGroups',
  api: elb,
  arn: { resource: /^targetgroup\/([A-Za-z0-9-]+\/[0-9a-f]+)$/ },
  attributes: ['id', 'name', 'arn', 'port'],
  defaultAttribute: 'arn',
  examples: [
    'arn:aws:elasticloadbalancing:us-east-1:111111111111:targetgroup/orders/0123456789abcdef',
  ],
  cloudFormation: ['AWS::ElasticLoadBalancingV2::TargetGroup'],
  terraform: ['aws_lb_target_group', 'aws_alb_target_group'],
  refusedInTags: OUTSIDE_COMMON_SET,
  events: [
    {
      calls: ['CreateTargetGroup'],
      paths: [response('targetGroups.targetGroupArn')],
      tags: request('tags'),
    },
    {
      calls: ['DeleteTargetGroup', 'AddTags', 'RemoveTags'],
      paths: [request('targetGroupArn'), request('resourceArns')],
      unless: CLASSIC,
    },
  ],
  idFromEvent: () => undefined,
  otherCalls: ['DescribeTargetGroups', 'DescribeTags'],
  describeOffline(property) {
    const name = property('Name', 'name');
    const type = property('TargetType', 'target_type') ?? 'instance';
    return {
      name: typeof name === 'string' ? name : undefined,
      unusable: whyUnusable(type, property('IpAddressType', 'ip_address_type')),
    };
  },

  async *list(aws, place, toResource) {
    for await (const page of elb.pages(aws, place, 'DescribeTargetGroups', {}, PAGE_SIZE)) {
      const arns = page.TargetGroups?.flatMap(({ TargetGroupArn }) => TargetGroupArn ?? []) ?? [];
      const tagsOf = tagsTogether(aws, place, arns);
      yield await readItems(page.TargetGroups, 'TargetGroupArn', async (group) => {
        const { TargetGroupArn: arn = '' } = group;
        const tags = await unlessNotFound(tagsOf(arn), NO_TARGET_GROUP);
        return tags && toResource({ ...group, tags: tags.get(arn) });
      });
    }
  },

  async read(aws, ref) {
    const TargetGroupArns = [arnOf(aws.settings, elb.service, ref, `targetgroup/${ref.id}`)];
    const call = elb.call(aws, ref, 'DescribeTargetGroups', { TargetGroupArns });
    const group = (await unlessNotFound(call, NO_TARGET_GROUP))?.TargetGroups?.[0];
    if (!group) return undefined;
    const tags = await unlessUnreadable(describeTags(aws, ref, TargetGroupArns));
    return { ...group, tags: tags?.get(group.TargetGroupArn) };
  },

  describe(group: TargetGroup & { tags: Tags | undefined }) {
    const { TargetGroupArn: arn = '' } = group;
    return {
      id: arn.slice(arn.indexOf('/') + 1),
      arn,
      tags: group.tags,
      attributes: {
        id: arn.split('/').at(-1),
        name: group.TargetGroupName,
        port: group.Port?.toString(),
      },
      immutableId: arn,
      vpc: group.VpcId,
      balancers: group.LoadBalancerArns?.toSorted(),
      unusable: whyUnusable(group.TargetType, group.IpAddressType),
    };
  },
});

function whyUnusable(type: unknown, addresses: unknown): string | undefined {
  if (['instance', 'lambda', 'alb'].includes(type as string))
    return `Its target type is ${String(type)}, and latebind registers only addresses. Use a group of the type ip.`;
  return addresses === 'ipv6'
    ? 'It takes IPv6 targets, and latebind registers only private IPv4 addresses.'
    : undefined;
}
