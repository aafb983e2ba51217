import type { protos } from '@google-cloud/compute';
import { lazy } from '../../engine/lazy.js';
import { GLOBAL, type Resource } from '../../model/resource.js';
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

const KIND = 'gcp-address';
const COLLECTIONS = ['addresses', 'globalAddresses'];

const regional = lazy(
  async () =>
    (await import('@google-cloud/compute/build/src/v1/addresses_client.js')).default
      .AddressesClient,
);
const global = lazy(
  async () =>
    (await import('@google-cloud/compute/build/src/v1/global_addresses_client.js')).default
      .GlobalAddressesClient,
);

export const address: GcpKind = {
  name: KIND,
  cloud: 'gcp',
  attributes: [...COMPUTE_ATTRIBUTES, 'public-ip', 'private-ip', 'ipv6'],
  defaultAttribute: 'public-ip',
  pooledAddress: true,
  examples: [
    'projects/acme/global/addresses/web',
    'https://www.googleapis.com/compute/v1/projects/acme/global/addresses/web',
    '//compute.googleapis.com/projects/acme/global/addresses/web',
    'projects/acme/regions/us-east1/addresses/web',
  ],
  terraform: ['google_compute_address', 'google_compute_global_address'],
  permissions: computePermissions(COLLECTIONS),
  events: [computeEvents(COLLECTIONS, ['insert', 'delete', 'setLabels', 'move'])],
  ...namedIn(KIND, { service: 'compute', collection: 'addresses', scopes: ['global', 'regions'] }),

  async read(gcp, { account: project, region, id: address }) {
    const answer = await unlessNotFound(
      region === GLOBAL
        ? (await gcp.compute(global)).get({ project, address })
        : (await gcp.compute(regional)).get({ project, region, address }),
    );
    return answer && toResource(answer[0]);
  },

  async *list(gcp, { account: project }) {
    const listing = (await gcp.compute(regional)).aggregatedListAsync({ project }, ITERATING);
    for await (const { addresses } of wholeScopes(listing))
      yield* (addresses ?? []).map(toResource);
  },
};

function toResource(found: protos.google.cloud.compute.v1.IAddress): Resource {
  const { address, prefixLength, status } = found;
  const isRange = prefixLength && prefixLength < (address?.includes(':') ? 128 : 32);
  const ip = isRange ? {} : ipAttribute(address, found.addressType === 'INTERNAL');
  return {
    ...computeResource(KIND, found, ip),
    phase: address && status !== 'RESERVING' ? 'ready' : 'pending',
    network: lastSegment(found.network),
    unusable: isRange
      ? `It is a range (/${prefixLength}), not one address. Name the resource that uses an address in it.`
      : undefined,
  };
}
