import type { Accelerator, GlobalAccelerator } from '@aws-sdk/client-global-accelerator';
import { pageOf } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import { COMMON_TAG_TEXT, MINUTE, type Simulated } from './fleet-model.js';
import { Fleet } from './fleet.js';
import type { CallContext } from './service.js';
import { auditedTags, tagList } from './tagging.js';

export interface AcceleratorOptions {
  readonly dualStack?: boolean;
}

/** The status `disabled` switches one off. */
export function globalAcceleratorFake(cloud: AwsCloud): {
  accelerators: Fleet<AcceleratorOptions, AcceleratorOptions>;
} {
  const accelerators = new Fleet<AcceleratorOptions, AcceleratorOptions>(cloud, {
    kind: 'global-accelerator',
    service: 'globalaccelerator',
    global: true,
    servedFrom: 'us-west-2',
    createMs: 2 * MINUTE,
    deleteMs: 0,
    tagText: COMMON_TAG_TEXT,
    details: ({ dualStack }) => ({ dualStack }),
    identify: ({ account, serial }) => ({
      id: serial,
      arn: cloud.arn('globalaccelerator', { account, region: '' }, `accelerator/${serial}`),
      endpoint: `a${serial}.awsglobalaccelerator.com`,
    }),
    audits: {
      create: ({ name, tags, arn }) => [
        'CreateAccelerator',
        { name, tags: auditedTags(tags) },
        { accelerator: { acceleratorArn: arn, name } },
      ],
      tag: ({ arn }, tags) => ['TagResource', { resourceArn: arn, tags: auditedTags(tags) }],
      untag: ({ arn }, tagKeys) => ['UntagResource', { resourceArn: arn, tagKeys }],
      delete: ({ arn }) => ['DeleteAccelerator', { acceleratorArn: arn }],
    },
  });
  const named = (arn: string | undefined, call: CallContext): Simulated<AcceleratorOptions> =>
    accelerators.one(call, arn?.split('/')[1], 'AcceleratorNotFoundException');

  cloud.serve<GlobalAccelerator>({
    sdkId: 'Global Accelerator',
    name: 'globalaccelerator',
    operations: {
      ListAccelerators({ NextToken, MaxResults = 10 }, call) {
        const { items, next } = pageOf(accelerators.list(call), NextToken, MaxResults);
        return { Accelerators: items.map(describe), NextToken: next };
      },
      DescribeAccelerator: ({ AcceleratorArn }, call) => ({
        Accelerator: describe(named(AcceleratorArn, call)),
      }),
      ListTagsForResource: ({ ResourceArn }, call) => ({
        Tags: tagList(named(ResourceArn, call).tags),
      }),
    },
  });
  return { accelerators };
}

function describe(one: Simulated<AcceleratorOptions>): Accelerator {
  return {
    AcceleratorArn: one.arn,
    Name: one.name,
    Enabled: one.status !== 'disabled',
    Status: one.stage === 'creating' ? 'IN_PROGRESS' : 'DEPLOYED',
    IpAddressType: one.dualStack ? 'DUAL_STACK' : 'IPV4',
    DnsName: one.endpoint,
    DualStackDnsName: one.dualStack ? one.endpoint.replace('.', '.dualstack.') : undefined,
    CreatedTime: new Date(one.createdAt),
  };
}
