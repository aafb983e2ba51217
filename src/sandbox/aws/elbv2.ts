import type {
  ElasticLoadBalancingV2,
  IpAddressType,
  LoadBalancer,
  LoadBalancerStateEnum,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { pageOf } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import type { Act, Handle } from './drivers.js';
import { awsError } from './errors.js';
import { COMMON_TAG_TEXT, MINUTE, statusOf, type Simulated } from './fleet-model.js';
import { Fleet } from './fleet.js';
import type { CallContext } from './service.js';
import { auditedTags, tagList } from './tagging.js';
import { targetGroupsFake, type TargetGroupsFake } from './target-groups.js';

const MAX_ARNS = 20;
const TYPE_IN_ARN = { application: 'app', network: 'net', gateway: 'gwy' };

export interface Balancer {
  readonly type: keyof typeof TYPE_IN_ARN;
  readonly ipAddressType: IpAddressType;
  readonly aliasZoneId: string;
}

export interface Elbv2Fake extends TargetGroupsFake {
  readonly loadBalancers: Fleet<Balancer, Balancer>;
  setIpAddressType(balancer: Handle, ipAddressType: IpAddressType, act?: Act): void;
}

export function elbv2Fake(cloud: AwsCloud): Elbv2Fake {
  const groups = cloud.use(targetGroupsFake);
  const loadBalancers = new Fleet<Balancer, Balancer>(cloud, {
    kind: 'elbv2-load-balancer',
    service: 'elasticloadbalancing',
    createMs: 3 * MINUTE,
    deleteMs: 0,
    tagText: COMMON_TAG_TEXT,
    details: ({ type = 'network', ipAddressType = 'ipv4', aliasZoneId }) => ({
      type,
      ipAddressType,
      aliasZoneId: aliasZoneId ?? (type === 'network' ? 'Z26RNL4JYFTOTI' : 'Z35SXDOTRQ7X7K'),
    }),
    identify({ name, serial, ...place }, { type }) {
      const id = `${TYPE_IN_ARN[type]}/${name}/${serial.slice(1)}`;
      const domain = type === 'network' ? `elb.${place.region}` : `${place.region}.elb`;
      return {
        id,
        arn: cloud.arn('elasticloadbalancing', place, `loadbalancer/${id}`),
        endpoint: `${name.toLowerCase()}-${serial.slice(1)}.${domain}.amazonaws.com`,
      };
    },
    audits: {
      create: ({ name, type, tags, arn }) => [
        'CreateLoadBalancer',
        { name, type, tags: auditedTags(tags) },
        { loadBalancers: [{ loadBalancerName: name, loadBalancerArn: arn }] },
      ],
      tag: ({ arn }, tags) => ['AddTags', { resourceArns: [arn], tags: auditedTags(tags) }],
      untag: ({ arn }, tagKeys) => ['RemoveTags', { resourceArns: [arn], tagKeys }],
      delete: ({ arn }) => ['DeleteLoadBalancer', { loadBalancerArn: arn }],
    },
  });

  /** One unknown ARN fails the whole call. */
  function named(arns: readonly string[], call: CallContext): Simulated<Balancer>[] {
    if (arns.length === 0 || arns.length > MAX_ARNS) {
      throw awsError('ValidationError', `Give 1 to ${MAX_ARNS} ARNs.`);
    }
    return arns.map((arn) =>
      loadBalancers.one(call, arn.split(':loadbalancer/')[1], 'LoadBalancerNotFoundException'),
    );
  }

  cloud.serve<ElasticLoadBalancingV2>({
    sdkId: 'Elastic Load Balancing v2',
    name: 'elasticloadbalancing',
    operations: {
      DescribeLoadBalancers({ LoadBalancerArns: arns, Marker, PageSize = 400 }, call) {
        const found = arns ? named(arns, call) : loadBalancers.list(call);
        const { items, next } = pageOf(found, Marker, PageSize);
        return { LoadBalancers: items.map(describe), NextMarker: next };
      },
      DescribeTags: ({ ResourceArns = [] }, call) => ({
        TagDescriptions: (ResourceArns[0]?.includes(':targetgroup/') &&
        ResourceArns.length <= MAX_ARNS
          ? ResourceArns.map((arn) => groups.groupNamed(arn, call))
          : named(ResourceArns, call)
        ).map(({ arn, tags }) => ({
          ResourceArn: arn,
          Tags: tagList(tags),
        })),
      }),
    },
  });

  return {
    ...groups,
    loadBalancers,
    setIpAddressType(handle, ipAddressType, act = {}) {
      loadBalancers.put({ ...loadBalancers.current(handle), ipAddressType });
      const request = { loadBalancerArn: handle.arn, ipAddressType };
      loadBalancers.audit(handle, ['SetIpAddressType', request], act);
    },
  };
}

function describe(balancer: Simulated<Balancer>): LoadBalancer {
  const { name, endpoint, type } = balancer;
  return {
    LoadBalancerArn: balancer.arn,
    LoadBalancerName: name,
    Type: type,
    // It keeps the letter case of the name, and shows from the start.
    DNSName: type === 'gateway' ? undefined : name + endpoint.slice(name.length),
    CanonicalHostedZoneId: type === 'gateway' ? undefined : balancer.aliasZoneId,
    State: {
      Code: statusOf<LoadBalancerStateEnum>(
        balancer,
        balancer.stage === 'creating' ? 'provisioning' : 'active',
      ),
    },
    IpAddressType: balancer.ipAddressType,
    CreatedTime: new Date(balancer.createdAt),
  };
}
