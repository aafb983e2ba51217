import { lazy } from '../../engine/lazy.js';
import { GLOBAL } from '../../model/resource.js';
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
import { namedIn } from './naming.js';

const KIND = 'gcp-backend-service';
const COLLECTIONS = ['backendServices', 'regionBackendServices'];

const global = lazy(
  async () =>
    (await import('@google-cloud/compute/build/src/v1/backend_services_client.js')).default
      .BackendServicesClient,
);
const regional = lazy(
  async () =>
    (await import('@google-cloud/compute/build/src/v1/region_backend_services_client.js')).default
      .RegionBackendServicesClient,
);

export const backendService: GcpKind = {
  name: KIND,
  cloud: 'gcp',
  attributes: COMPUTE_ATTRIBUTES,
  defaultAttribute: 'self-link',
  examples: [
    'projects/acme/global/backendServices/web',
    'https://www.googleapis.com/compute/v1/projects/acme/global/backendServices/web',
    '//compute.googleapis.com/projects/acme/global/backendServices/web',
    'projects/acme/regions/us-east1/backendServices/web',
  ],
  terraform: ['google_compute_backend_service', 'google_compute_region_backend_service'],
  permissions: computePermissions(COLLECTIONS),
  events: [computeEvents(COLLECTIONS, ['insert', 'delete'])],
  ...namedIn(KIND, {
    service: 'compute',
    collection: 'backendServices',
    scopes: ['global', 'regions'],
  }),

  async read(gcp, { account: project, region, id: backendService }) {
    const answer = await unlessNotFound(
      region === GLOBAL
        ? (await gcp.compute(global)).get({ project, backendService })
        : (await gcp.compute(regional)).get({ project, region, backendService }),
    );
    return answer && computeResource(KIND, answer[0]);
  },

  async *list(gcp, { account: project }) {
    const listing = (await gcp.compute(global)).aggregatedListAsync({ project }, ITERATING);
    for await (const { backendServices } of wholeScopes(listing)) {
      yield* (backendServices ?? []).map((found) => computeResource(KIND, found));
    }
  },
};
