import type { AddressReader } from './kind.js';

/** For databases and caches, whose APIs give a host name and no address. */
export const resolvedEndpoint: AddressReader = async (aws, { attributes: { endpoint } }) =>
  endpoint ? aws.resolve(endpoint) : [];
