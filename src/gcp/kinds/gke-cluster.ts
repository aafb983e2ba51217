import { z } from 'zod';
import type { Resource } from '../../model/resource.js';
import { requireComplete, unlessNotFound } from '../errors.js';
import type { GcpKind } from '../kind.js';
import { path } from '../rest.js';
import { epochMs, labels, lastSegment } from './fields.js';
import { namedIn } from './naming.js';

const KIND = 'gke-cluster';
const PHASES: Record<string, Resource['phase']> = { PROVISIONING: 'pending', STOPPING: 'deleting' };
const METHODS = [
  'CreateCluster',
  'UpdateCluster',
  'DeleteCluster',
  'SetLabels',
  'StartIPRotation',
  'CompleteIPRotation',
];

const endpoints = z.object({
  publicEndpoint: z.string().optional(),
  privateEndpoint: z.string().optional(),
});

const clusterSchema = z.object({
  id: z.string().optional(),
  name: z.string(),
  location: z.string(),
  status: z.string(),
  selfLink: z.string().optional(),
  createTime: z.string().optional(),
  network: z.string().optional(),
  resourceLabels: labels,
  endpoint: z.string().optional(),
  controlPlaneEndpointsConfig: z.object({ ipEndpointsConfig: endpoints.optional() }).optional(),
});

const listSchema = z.object({
  clusters: z.array(clusterSchema).default([]),
  missingZones: z.array(z.string()).optional(),
});

export const gkeCluster: GcpKind = {
  name: KIND,
  cloud: 'gcp',
  attributes: [
    'id',
    'name',
    'self-link',
    'project',
    'location',
    'endpoint',
    'public-ip',
    'private-ip',
  ],
  defaultAttribute: 'private-ip',
  pooledAddress: true,
  examples: [
    'projects/acme/locations/us-east1-b/clusters/web',
    'https://container.googleapis.com/v1/projects/acme/zones/us-east1-b/clusters/web',
    '//container.googleapis.com/projects/acme/zones/us-east1-b/clusters/web',
  ],
  terraform: ['google_container_cluster'],
  permissions: ['container.clusters.get', 'container.clusters.list'],
  events: [{ service: 'container', methods: METHODS, slow: true }],
  ...namedIn(KIND, {
    service: 'container',
    collection: 'clusters',
    scopes: ['locations', 'zones'],
  }),

  async read(gcp, { account: project, region, id }) {
    const at = path`/v1/projects/${project}/locations/${region}/clusters/${id}`;
    const found = await unlessNotFound(
      gcp.rest({ service: 'container', project, path: at }, clusterSchema),
    );
    return found && toResource(found, project);
  },

  async *list(gcp, { account: project }) {
    const at = path`/v1/projects/${project}/locations/-/clusters`;
    const all = await gcp.rest(
      { service: 'container', project, path: at, listing: true },
      listSchema,
    );
    requireComplete(all.missingZones);
    yield* all.clusters.map((found) => toResource(found, project));
  },
};

function toResource(found: z.output<typeof clusterSchema>, project: string): Resource {
  const { id, name, location, endpoint } = found;
  const addresses = found.controlPlaneEndpointsConfig?.ipEndpointsConfig;
  return {
    ref: { kind: KIND, account: project, region: location, id: name },
    uri: `projects/${project}/locations/${location}/clusters/${name}`,
    phase: PHASES[found.status] ?? (endpoint ? 'ready' : 'pending'),
    tags: found.resourceLabels,
    attributes: {
      id,
      name,
      'self-link': found.selfLink,
      project,
      location,
      endpoint,
      'public-ip': addresses?.publicEndpoint || undefined,
      'private-ip': addresses?.privateEndpoint || undefined,
    },
    immutableId: id,
    createdAt: epochMs(found.createTime),
    network: lastSegment(found.network),
  };
}
