import type { DnsRecordIpType, EC2, IpAddressType, State, VpcEndpoint } from '@aws-sdk/client-ec2';
import type { AwsCloud } from './cloud.js';
import { EC2_SERVICE, ec2Names, ec2Page, ec2TagAudits, tagSpecification } from './ec2-common.js';
import { MINUTE, statusOf, type Simulated } from './fleet-model.js';
import { Fleet } from './fleet.js';
import { interfaceIds } from './network.js';
import { tagList } from './tagging.js';
import { vpcDirectory } from './vpc-directory.js';

export interface VpcOptions {
  /** Another account, which shares the VPC with this one. */
  readonly owner?: string;
}

export interface EndpointOptions {
  readonly type: 'Interface' | 'Gateway';
  /** Such as `sqs`. The DNS names of `s3` are wildcards. */
  readonly service: string;
  readonly ipAddressType: IpAddressType;
  /** Which records its names have. By default, those of its addresses. */
  readonly dnsRecordIpType: DnsRecordIpType;
}

const ENABLED_REGIONS = ['us-east-1', 'us-west-2', 'eu-central-1', 'eu-west-1', 'ap-south-1'];

export interface Ec2VpcsFake {
  readonly vpcs: Fleet<VpcOptions, VpcOptions>;
  readonly vpcEndpoints: Fleet<EndpointOptions, EndpointOptions>;
}

export function ec2VpcsFake(cloud: AwsCloud): Ec2VpcsFake {
  const directory = cloud.use(vpcDirectory);

  const vpcs = new Fleet<VpcOptions, VpcOptions>(cloud, {
    kind: 'ec2-vpc',
    service: 'ec2',
    createMs: 1000,
    deleteMs: 0,
    details: ({ owner }) => ({ owner }),
    identify: (naming) => ({ ...ec2Names(cloud, 'vpc', 'vpc', naming), endpoint: '' }),
    audits: {
      ...ec2TagAudits,
      create: (vpc) => ['CreateVpc', tagSpecification('vpc', vpc), { vpc: { vpcId: vpc.ref.id } }],
      delete: ({ ref }) => ['DeleteVpc', { vpcId: ref.id }, { _return: true }],
    },
    changed({ ref, stage, owner = ref.account }) {
      if (stage === 'deleted') directory.delete(ref.id);
      else directory.set(ref.id, { account: owner, region: ref.region });
    },
  });

  const vpcEndpoints = new Fleet<EndpointOptions, EndpointOptions>(cloud, {
    kind: 'ec2-vpc-endpoint',
    service: 'ec2',
    createMs: 2 * MINUTE,
    deleteMs: MINUTE,
    details: ({
      type = 'Interface',
      service = 'sqs',
      ipAddressType = 'ipv4',
      dnsRecordIpType = ipAddressType,
    }) => ({ type, service, ipAddressType, dnsRecordIpType }),
    identify(naming, { service }) {
      const { id, arn } = ec2Names(cloud, 'vpc-endpoint', 'vpce', naming);
      const host = `${id}-${naming.serial.slice(-8)}`;
      return { id, arn, endpoint: `${host}.${service}.${naming.region}.vpce.amazonaws.com` };
    },
    audits: {
      ...ec2TagAudits,
      create({ ref, tags }) {
        const Tag = tagList(tags).map((pair, index) => ({ ...pair, tag: index + 1 }));
        const TagSpecification = { ResourceType: 'vpc-endpoint', tag: 1, Tag: collapsed(Tag) };
        return [
          'CreateVpcEndpoint',
          { CreateVpcEndpointRequest: { TagSpecification } },
          { CreateVpcEndpointResponse: { vpcEndpoint: { vpcEndpointId: ref.id } } },
        ];
      },
      delete: ({ ref }) => [
        'DeleteVpcEndpoints',
        { DeleteVpcEndpointsRequest: { VpcEndpointId: { tag: 1, content: ref.id } } },
      ],
    },
  });

  cloud.serve<EC2>({
    ...EC2_SERVICE,
    operations: {
      DescribeRegions: () => ({ Regions: ENABLED_REGIONS.map((RegionName) => ({ RegionName })) }),
      DescribeVpcs({ VpcIds: ids, ...paging }, call) {
        const { items, next } = ec2Page(vpcs, call, ids, 'InvalidVpcID.NotFound', paging);
        const Vpcs = items.map(({ ref, stage, tags, owner = ref.account }) => ({
          VpcId: ref.id,
          OwnerId: owner,
          State: stage === 'creating' ? ('pending' as const) : ('available' as const),
          Tags: tagList(tags),
        }));
        return { Vpcs, NextToken: next };
      },
      DescribeVpcEndpoints({ VpcEndpointIds: ids, ...paging }, call) {
        const notFound = 'InvalidVpcEndpointId.NotFound';
        const { items, next } = ec2Page(vpcEndpoints, call, ids, notFound, paging);
        return { VpcEndpoints: items.map(describeEndpoint), NextToken: next };
      },
    },
  });

  return { vpcs, vpcEndpoints };
}

/** Newer EC2 calls log a list of one as that one. */
function collapsed<Item>(items: Item[]): Item[] | Item | undefined {
  return items.length > 1 ? items : items[0];
}

function describeEndpoint(one: Simulated<EndpointOptions>): VpcEndpoint {
  const { ref, endpoint, service } = one;
  const zonal = endpoint.replace('.', `-${ref.region}a.`);
  // Nothing promises that the regional name comes first.
  const own = [zonal, endpoint].map((host) => ({
    DnsName: service === 's3' ? `*.${host}` : host,
    HostedZoneId: 'Z7HUB22UULQXV',
  }));
  const privateName = {
    DnsName: `${service}.${ref.region}.amazonaws.com`,
    HostedZoneId: 'Z0PRIVATE',
  };
  return {
    VpcEndpointId: ref.id,
    VpcEndpointType: one.type,
    ServiceName: `com.amazonaws.${ref.region}.${service}`,
    // The SDK's enum is capitalised; the service is not.
    State: statusOf<State>(one, one.stage === 'creating' ? 'pending' : one.stage),
    IpAddressType: one.ipAddressType,
    DnsOptions: { DnsRecordIpType: one.dnsRecordIpType },
    DnsEntries: one.type === 'Interface' ? [...own, privateName] : [],
    NetworkInterfaceIds: one.type === 'Interface' ? interfaceIds(one) : [],
    CreationTimestamp: new Date(one.createdAt),
    Tags: tagList(one.tags),
  };
}
