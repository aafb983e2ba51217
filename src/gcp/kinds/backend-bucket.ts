import { lazy } from '../../engine/lazy.js';
import { unlessNotFound } from '../errors.js';
import type { GcpKind } from '../kind.js';
import {
  COMPUTE_ATTRIBUTES,
  computeEvents,
  computePermissions,
  computeResource,
  ITERATING,
} from './compute-family.js';
import { namedIn } from './naming.js';

const KIND = 'gcp-backend-bucket';

const client = lazy(
  async () =>
    (await import('@google-cloud/compute/build/src/v1/backend_buckets_client.js')).default
      .BackendBucketsClient,
);

export const backendBucket: GcpKind = {
  name: KIND,
  cloud: 'gcp',
  global: true,
  attributes: COMPUTE_ATTRIBUTES,
  defaultAttribute: 'self-link',
  examples: [
    'projects/acme/global/backendBuckets/web',
    'https://www.googleapis.com/compute/v1/projects/acme/global/backendBuckets/web',
    '//compute.googleapis.com/projects/acme/global/backendBuckets/web',
  ],
  terraform: ['google_compute_backend_bucket'],
  permissions: computePermissions(['backendBuckets']),
  events: [computeEvents(['backendBuckets'], ['insert', 'delete'])],
  ...namedIn(KIND, { service: 'compute', collection: 'backendBuckets', scopes: ['global'] }),

  async read(gcp, { account: project, id: backendBucket }) {
    const answer = await unlessNotFound(
      (await gcp.compute(client)).get({ project, backendBucket }),
    );
    return answer && computeResource(KIND, answer[0]);
  },

  async *list(gcp, { account: project }) {
    const listing = (await gcp.compute(client)).listAsync({ project }, ITERATING);
    for await (const found of listing) yield computeResource(KIND, found);
  },
};
