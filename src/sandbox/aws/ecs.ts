import type { ECS, Task } from '@aws-sdk/client-ecs';
import { pageOf } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import { DEFAULT_VPC } from './ec2-common.js';
import { awsError } from './errors.js';
import { COMMON_TAG_TEXT, MINUTE, type Simulated, type Stage } from './fleet-model.js';
import { Fleet } from './fleet.js';
import { auditedTags } from './tagging.js';

const MAX_TASKS = 100;
const LAST_STATUS: Partial<Record<Stage, string>> = {
  creating: 'PROVISIONING',
  available: 'RUNNING',
  // A task that is asked to stop still runs for a while.
  deleting: 'RUNNING',
  deleted: 'STOPPED',
};

export interface TaskOptions {
  readonly cluster: string;
  readonly vpc: string;
  /** A service starts and stops its tasks without a call that CloudTrail would log. */
  readonly service?: string;
}

export type SimulatedTask = TaskOptions & { readonly privateIp: string };

/** `setStatus` sets a task's health, such as `UNHEALTHY`. */
export function ecsFake(cloud: AwsCloud): { tasks: Fleet<SimulatedTask, TaskOptions> } {
  let issued = 0;
  const tasks: Fleet<SimulatedTask, TaskOptions> = new Fleet<SimulatedTask, TaskOptions>(cloud, {
    kind: 'ecs-task',
    service: 'ecs',
    createMs: 30_000,
    deleteMs: 30_000,
    lingerMs: 60 * MINUTE,
    tagText: COMMON_TAG_TEXT,
    details: ({ cluster = 'shop', vpc = DEFAULT_VPC, service }) => ({
      cluster,
      vpc,
      service,
      privateIp: `10.100.${++issued >> 8}.${issued & 255}`,
    }),
    identify({ serial, ...place }, { cluster, privateIp }) {
      const id = `${cluster}/${serial}`;
      return { id, arn: cloud.arn('ecs', place, `task/${id}`), endpoint: privateIp };
    },
    audits: {
      create: ({ cluster, arn, tags, service }) =>
        service
          ? undefined
          : ['RunTask', { cluster, tags: auditedTags(tags) }, { tasks: [{ taskArn: arn }] }],
      tag: ({ arn }, tags) => ['TagResource', { resourceArn: arn, tags: auditedTags(tags) }],
      untag: ({ arn }, tagKeys) => ['UntagResource', { resourceArn: arn, tagKeys }],
      delete: ({ cluster, serial, arn, service }) =>
        service ? undefined : ['StopTask', { cluster, task: serial }, { task: { taskArn: arn } }],
    },
    changed(task, before, act) {
      if (before?.stage === task.stage && before.status === task.status) return;
      const { taskArn, lastStatus, desiredStatus } = describe(task, false);
      tasks.announce(task, 'ECS Task State Change', { taskArn, lastStatus, desiredStatus }, act);
    },
  });

  cloud.serve<ECS>({
    sdkId: 'ECS',
    name: 'ecs',
    operations: {
      ListClusters({ nextToken, maxResults = MAX_TASKS }, call) {
        const names = [...new Set(tasks.list(call).map(({ cluster }) => cluster))];
        const { items, next } = pageOf(names, nextToken, maxResults);
        const clusterArns = items.map((name) => cloud.arn('ecs', call, `cluster/${name}`));
        return { clusterArns, nextToken: next };
      },
      ListTasks(
        { cluster = '', desiredStatus = 'RUNNING', nextToken, maxResults = MAX_TASKS },
        call,
      ) {
        const found = tasks
          .list(call)
          .filter(
            (one) => one.cluster === cluster.split('/').at(-1) && desired(one) === desiredStatus,
          );
        const { items, next } = pageOf(found, nextToken, maxResults);
        return { taskArns: items.map(({ arn }) => arn), nextToken: next };
      },
      DescribeTasks({ cluster, tasks: ids = [], include = [] }, call) {
        if (ids.length === 0 || ids.length > MAX_TASKS)
          throw awsError('InvalidParameterException', `Give 1 to ${MAX_TASKS} tasks.`);
        const found = tasks
          .list(call)
          .filter((one) => one.cluster === cluster && ids.includes(one.serial));
        const missing = ids.filter((id) => !found.some(({ serial }) => serial === id));
        return {
          tasks: found.map((one) => describe(one, include.includes('TAGS'))),
          failures: missing.map((arn) => ({ arn, reason: 'MISSING' })),
        };
      },
    },
  });

  return { tasks };
}

function desired({ stage }: Simulated): string {
  return stage === 'deleting' || stage === 'deleted' ? 'STOPPED' : 'RUNNING';
}

function describe(task: Simulated<SimulatedTask>, withTags: boolean): Task {
  const subnet = { name: 'subnetId', value: task.vpc.replace('vpc', 'subnet') };
  const address = { name: 'privateIPv4Address', value: task.privateIp };
  return {
    taskArn: task.arn,
    lastStatus: LAST_STATUS[task.stage],
    desiredStatus: desired(task),
    healthStatus: task.status === 'UNHEALTHY' ? task.status : 'UNKNOWN',
    createdAt: new Date(task.createdAt),
    attachments: [
      {
        type: 'ElasticNetworkInterface',
        details: task.stage === 'creating' ? [subnet] : [subnet, address],
      },
    ],
    tags: withTags ? auditedTags(task.tags) : [],
  };
}
