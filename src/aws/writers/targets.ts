import type { TargetDescription } from '@aws-sdk/client-elastic-load-balancing-v2';
import { DONE, oneByOne, refused } from '../../engine/contracts/outcomes.js';
import type { Change, Link, Outcome } from '../../engine/contracts/writer.js';
import {
  targetsId,
  targetsScope,
  type LiveTargets,
  type TargetGroup,
  type Targets,
} from '../../links/targets.js';
import type { Settings } from '../../model/config.js';
import { isWatchedAccount } from '../../model/watched.js';
import type { AwsAccess } from '../access.js';
import { request, textsAt } from '../event-paths.js';
import { elb } from '../kinds/elbv2-family.js';
import { NO_TARGET_GROUP } from '../kinds/elbv2-target-group.js';
import { unlessNotFound } from '../not-found.js';
import type { AwsWriter, Grant } from '../writer.js';
import { afterCleanup, ONE_ATTEMPT, Steps } from './steps.js';
import { touchedBy } from './touched.js';

export const targetsWriter: AwsWriter<TargetGroup, Targets, LiveTargets> = {
  name: 'targets',
  events: [{ service: elb.service, calls: ['DeregisterTargets'] }],

  touched: (event) =>
    textsAt(event, request('targetGroupArn')).map((arn) =>
      touchedBy(event, targetsScope(arn), [targetsId(arn)]),
    ),

  grants,

  connect: (aws) => ({
    read: (links) => read(aws, links),
    write(changes, deadline) {
      const steps = new Steps(aws, deadline);
      return oneByOne(changes, (change) => write(aws, steps, change));
    },
  }),
};

function grants(settings: Settings, account: string): Grant[] {
  const { targetGroups = [] } = settings;
  if (targetGroups.length === 0 || !isWatchedAccount(account, settings)) return [];
  // The EC2 calls find the sources' addresses and VPCs. None of the three takes a resource.
  const reading: Grant = {
    access: 'read',
    actions: [
      'ec2:DescribeNetworkInterfaces',
      'ec2:DescribeSubnets',
      'elasticloadbalancing:DescribeTargetHealth',
    ],
    resources: ['*'],
  };
  if (settings.mode === 'observe') return [reading];
  const actions = [
    'elasticloadbalancing:DeregisterTargets',
    'elasticloadbalancing:RegisterTargets',
  ];
  return [reading, { access: 'write', actions, resources: targetGroups }];
}

async function read(
  aws: AwsAccess,
  links: readonly Link<TargetGroup>[],
): Promise<Map<string, LiveTargets>> {
  const live = new Map<string, LiveTargets>();
  for (const { id, target } of links) {
    const call = elb.call(aws, target.ref, 'DescribeTargetHealth', { TargetGroupArn: target.arn });
    const found = ((await unlessNotFound(call, NO_TARGET_GROUP))?.TargetHealthDescriptions ?? [])
      // `unhealthy.draining` is not a removal: that target is still registered.
      .filter(({ TargetHealth }) => TargetHealth?.State !== 'draining')
      .flatMap(({ Target }) => Target ?? []);
    const names = (some: TargetDescription[]): Targets =>
      some.map(({ Id, Port = target.port }) => `${Id}:${Port}`).sort();
    const outside = found.filter(({ AvailabilityZone }) => AvailabilityZone === 'all');
    if (found.length > 0) live.set(id, { registered: names(found), outside: names(outside) });
  }
  return live;
}

/** Registers first, so that the group is never without a target that it could have. */
async function write(
  aws: AwsAccess,
  steps: Steps,
  { target, live, from = [], to = [] }: Change<TargetGroup, Targets, LiveTargets>,
): Promise<Outcome> {
  const added = to.filter((one) => !from.includes(one));
  const removed = from.filter((one) => !to.includes(one));
  const registered = added.length > 0 ? await register(aws, steps, target, added) : DONE;
  if (registered.status !== 'done' || removed.length === 0) return registered;

  const Targets = removed.map((one) => description(one, live?.outside.includes(one)));
  const input = { TargetGroupArn: target.arn, Targets };
  const deregistered = await steps.call(elb, target.ref, 'DeregisterTargets', input, {
    explain: ({ name }) => (name === NO_TARGET_GROUP ? DONE : undefined),
  });
  return added.length > 0 ? afterCleanup(DONE, deregistered, removed.join(' ')) : deregistered;
}

function register(
  aws: AwsAccess,
  steps: Steps,
  { arn, ref }: TargetGroup,
  added: Targets,
): Promise<Outcome> {
  const send = (outside: boolean): Promise<unknown> => {
    const input = { TargetGroupArn: arn, Targets: added.map((one) => description(one, outside)) };
    return elb.call(aws, ref, 'RegisterTargets', input, ONE_ATTEMPT);
  };
  return steps.run({
    action: 'elasticloadbalancing:RegisterTargets',
    account: ref.account,
    // An address outside the VPC needs the zone `all`, and one inside must not have it.
    send: () =>
      send(false).catch((error: Error) => {
        if (!/(outside|not in) the VPC/i.test(error.message)) throw error;
        return send(true);
      }),
    explain({ name, message }) {
      if (name === NO_TARGET_GROUP) return refused('TargetNotFound', `${arn} no longer exists.`);
      if (!name.startsWith('TooMany') || name.includes('Requests')) return undefined;
      return refused('QuotaFull', `${arn} can take no more targets. AWS says: ${message}`);
    },
  });
}

function description(target: string, outside?: boolean): TargetDescription {
  const [Id, port] = target.split(':');
  return { Id, Port: Number(port), AvailabilityZone: outside ? 'all' : undefined };
}
