import type {
  ElasticLoadBalancingV2,
  TargetDescription,
  TargetGroup,
  TargetTypeEnum,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { pageOf } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import type { Act, Handle } from './drivers.js';
import { DEFAULT_VPC } from './ec2-common.js';
import { awsError } from './errors.js';
import { COMMON_TAG_TEXT, type Simulated } from './fleet-model.js';
import { Fleet } from './fleet.js';
import type { CallContext } from './service.js';
import { auditedTags } from './tagging.js';

const DRAINING_MS = 300_000;
/** Every simulated VPC has this range. */
const IN_VPC = /^10\./;
const PRIVATE_ELSEWHERE =
  /^(192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\./;

export interface Group {
  readonly targetType: TargetTypeEnum;
  readonly port: number;
  readonly vpc: string;
  readonly maxTargets: number;
  /** The ARNs of the load balancers that use it. */
  readonly balancers: string[];
}

interface Registration {
  readonly target: TargetDescription;
  readonly drainsUntil?: number;
}

/** A target is written `<address>:<port>`. */
export interface TargetGroupsFake {
  readonly targetGroups: Fleet<Group, Group>;
  /** Sorted, and without those that are draining. */
  targets(group: Handle): string[];
  register(group: Handle, target: string, act?: Act): void;
  deregister(group: Handle, target: string, act?: Act): void;
  /** For the load balancers' fake, which answers for the tags of both. */
  groupNamed(arn: string | undefined, call: CallContext): Simulated<Group>;
}

export function targetGroupsFake(cloud: AwsCloud): TargetGroupsFake {
  const registrations = new Map<string, Map<string, Registration>>();
  const targetGroups = new Fleet<Group, Group>(cloud, {
    kind: 'elbv2-target-group',
    service: 'elasticloadbalancing',
    createMs: 0,
    deleteMs: 0,
    tagText: COMMON_TAG_TEXT,
    details: ({
      targetType = 'ip',
      port = 80,
      vpc = DEFAULT_VPC,
      maxTargets = 1000,
      balancers = [],
    }) => ({
      targetType,
      port,
      vpc,
      maxTargets,
      balancers,
    }),
    identify({ name, serial, ...place }) {
      const id = `${name}/${serial.slice(1)}`;
      return {
        id,
        arn: cloud.arn('elasticloadbalancing', place, `targetgroup/${id}`),
        endpoint: '',
      };
    },
    audits: {
      create: ({ name, tags, arn }) => [
        'CreateTargetGroup',
        { name, tags: auditedTags(tags) },
        { targetGroups: [{ targetGroupName: name, targetGroupArn: arn }] },
      ],
      tag: ({ arn }, tags) => ['AddTags', { resourceArns: [arn], tags: auditedTags(tags) }],
      untag: ({ arn }, tagKeys) => ['RemoveTags', { resourceArns: [arn], tagKeys }],
      delete: ({ arn }) => ['DeleteTargetGroup', { targetGroupArn: arn }],
    },
  });

  const groupNamed: TargetGroupsFake['groupNamed'] = (arn, call) =>
    targetGroups.one(call, arn?.split(':targetgroup/')[1], 'TargetGroupNotFoundException');

  function registeredIn({ arn }: Handle): Map<string, Registration> {
    const all = [...(registrations.get(arn) ?? [])];
    const now = cloud.world.clock.now();
    const left = new Map(all.filter(([, { drainsUntil = Infinity }]) => now < drainsUntil));
    registrations.set(arn, left);
    return left;
  }

  const targets = (group: Handle): string[] =>
    [...registeredIn(group)].flatMap(([name, { drainsUntil }]) => (drainsUntil ? [] : name)).sort();

  const tool = cloud.serve<ElasticLoadBalancingV2>({
    sdkId: 'Elastic Load Balancing v2',
    name: 'elasticloadbalancing',
    operations: {
      DescribeTargetGroups({ TargetGroupArns: arns, Marker, PageSize = 400 }, call) {
        const found = arns?.map((arn) => groupNamed(arn, call)) ?? targetGroups.list(call);
        const { items, next } = pageOf(found, Marker, PageSize);
        return { TargetGroups: items.map(describe), NextMarker: next };
      },
      DescribeTargetHealth: ({ TargetGroupArn }, call) => ({
        TargetHealthDescriptions: [...registeredIn(groupNamed(TargetGroupArn, call)).values()].map(
          ({ target, drainsUntil }) => ({
            Target: { ...target, AvailabilityZone: target.AvailabilityZone ?? `${call.region}a` },
            TargetHealth: { State: drainsUntil ? 'draining' : 'healthy' } as const,
          }),
        ),
      }),
      RegisterTargets({ TargetGroupArn, Targets = [] }, call) {
        const group = groupNamed(TargetGroupArn, call);
        Targets.forEach(check);
        const names = Targets.map(({ Id, Port = group.port }) => `${Id}:${Port}`);
        if (new Set([...targets(group), ...names]).size > group.maxTargets)
          throw awsError('TooManyTargetsException', 'The limit on targets was reached.');
        const registered = registeredIn(group);
        for (const { Port = group.port, ...rest } of Targets)
          registered.set(`${rest.Id}:${Port}`, { target: { ...rest, Port } });
        return {};
      },
      DeregisterTargets({ TargetGroupArn, Targets = [] }, call) {
        const group = groupNamed(TargetGroupArn, call);
        Targets.forEach(check);
        const registered = registeredIn(group);
        const drainsUntil = cloud.world.clock.now() + DRAINING_MS;
        for (const { Id, Port = group.port } of Targets) {
          const known = registered.get(`${Id}:${Port}`);
          if (known) registered.set(`${Id}:${Port}`, { drainsUntil, ...known });
        }
        return {};
      },
    },
  });

  const byHand =
    (operation: 'RegisterTargets' | 'DeregisterTargets') =>
    ({ arn, ref }: Handle, target: string, act?: Act): void => {
      const [Id, port] = target.split(':');
      const input = { TargetGroupArn: arn, Targets: [{ Id, Port: Number(port) }] };
      tool(operation, input, { ...ref, ...act });
    };

  return {
    targetGroups,
    targets,
    register: byHand('RegisterTargets'),
    deregister: byHand('DeregisterTargets'),
    groupNamed,
  };
}

function check({ Id = '', AvailabilityZone }: TargetDescription): void {
  const refuse = (why: string): never => {
    throw awsError('ValidationError', `The IP address '${Id}' ${why}`);
  };
  if (IN_VPC.test(Id)) {
    if (AvailabilityZone === 'all') refuse("is within the VPC, and cannot have the zone 'all'.");
  } else if (!PRIVATE_ELSEWHERE.test(Id)) refuse('is not a private address.');
  else if (!AvailabilityZone) refuse('is outside the VPC, and needs an Availability Zone.');
}

function describe(group: Simulated<Group>): TargetGroup {
  return {
    TargetGroupArn: group.arn,
    TargetGroupName: group.name,
    TargetType: group.targetType,
    Port: group.port,
    VpcId: group.vpc,
    IpAddressType: 'ipv4',
    LoadBalancerArns: group.balancers,
  };
}
