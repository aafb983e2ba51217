import type { protos } from '@google-cloud/compute';
import { lazy } from '../../engine/lazy.js';
import type { Resource } from '../../model/resource.js';
import { unlessNotFound } from '../errors.js';
import type { GcpKind } from '../kind.js';
import {
  COMPUTE_ATTRIBUTES,
  computeEvents,
  computePermissions,
  computeResource,
  ITERATING,
  wholeScopes,
} from './compute-family.js';
import { ipAttribute, lastSegment } from './fields.js';
import { namedIn } from './naming.js';

const KIND = 'gcp-instance';
const STARTING = ['PENDING', 'PROVISIONING', 'STAGING'];
const AT_REST = ['RUNNING', 'STOPPED', 'SUSPENDED', 'TERMINATED'];

const CHANGES = [
  'insert',
  'bulkInsert',
  'update',
  'setLabels',
  'setName',
  'start',
  'resume',
  'updateNetworkInterface',
  'addAccessConfig',
  'deleteAccessConfig',
  'updateAccessConfig',
];
const SYSTEM_EVENTS = ['preempted', 'guestTerminate', 'hostError', 'automaticRestart'];

const client = lazy(
  async () =>
    (await import('@google-cloud/compute/build/src/v1/instances_client.js')).default
      .InstancesClient,
);

export const instance: GcpKind = {
  name: KIND,
  cloud: 'gcp',
  attributes: [...COMPUTE_ATTRIBUTES, 'private-ip', 'public-ip', 'ipv6'],
  defaultAttribute: 'private-ip',
  pooledAddress: true,
  examples: [
    'projects/acme/zones/us-east1-b/instances/web',
    'https://www.googleapis.com/compute/v1/projects/acme/zones/us-east1-b/instances/web',
    '//compute.googleapis.com/projects/acme/zones/us-east1-b/instances/web',
  ],
  terraform: ['google_compute_instance', 'google_compute_instance_from_template'],
  permissions: computePermissions(['instances']),
  events: [
    computeEvents(['instances'], [...CHANGES, ...SYSTEM_EVENTS]),
    { ...computeEvents(['instances'], ['stop', 'suspend', 'delete']), slow: true },
  ],
  ...namedIn(KIND, { service: 'compute', collection: 'instances', scopes: ['zones'] }),

  async read(gcp, { account: project, region: zone, id: instance }) {
    const answer = await unlessNotFound(
      (await gcp.compute(client)).get({ project, zone, instance }),
    );
    return answer && toResource(answer[0]);
  },

  async *list(gcp, { account: project }) {
    const listing = (await gcp.compute(client)).aggregatedListAsync({ project }, ITERATING);
    for await (const { instances } of wholeScopes(listing))
      yield* (instances ?? []).map(toResource);
  },
};

function toResource(found: protos.google.cloud.compute.v1.IInstance): Resource {
  const status = found.status ?? '';
  const nic = found.networkInterfaces?.[0];
  const addresses = {
    ...ipAttribute(nic?.networkIP, true),
    ...ipAttribute(nic?.accessConfigs?.[0]?.natIP, false),
    ...ipAttribute(nic?.ipv6AccessConfigs?.[0]?.externalIpv6, false),
  };
  const resource = {
    ...computeResource(KIND, found, addresses),
    network: lastSegment(nic?.network),
  };
  if (STARTING.includes(status) && !found.lastStartTimestamp)
    return { ...resource, phase: 'pending' };
  return { ...resource, settling: !AT_REST.includes(status), stopped: status !== 'RUNNING' };
}
