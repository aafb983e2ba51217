import { z } from 'zod';
import { relativeName } from '../../model/google-name.js';
import {
  GLOBAL,
  type Attribute,
  type Place,
  type Resource,
  type ResourceRef,
  type Tags,
} from '../../model/resource.js';
import type { GcpAccess } from '../access.js';
import type { AuditSelector } from '../audit.js';
import { expected, unlessNotFound } from '../errors.js';
import type { GcpKind } from '../kind.js';
import { listResources, type Listing } from '../listing.js';
import { computeCall, path } from '../rest.js';
import { epochMs, partsOf } from './fields.js';
import { namedIn, refTo } from './naming.js';

const EXAMPLE_SCOPES = { global: 'global', regions: 'regions/us-east1', zones: 'zones/us-east1-b' };

/** What every Compute resource has. Not all have labels. */
export const computeSchema = z.object({
  id: z.string().optional(),
  selfLink: z.string(),
  creationTimestamp: z.string().optional(),
});

type Common = z.output<typeof computeSchema> & { readonly labels?: Tags };
type Derived = 'cloud' | 'attributes' | 'examples' | 'permissions' | 'parse' | 'read' | 'list';

interface ComputeDefinition<Found> extends Omit<GcpKind, Derived> {
  /** The collection in resource names, followed by any other name that it has in IAM. */
  readonly collections: readonly [string, ...string[]];
  readonly scopes: readonly (keyof typeof EXAMPLE_SCOPES)[];
  /** Those that it has besides the attributes of every Compute resource. */
  readonly attributes?: readonly Attribute[];
  readonly schema: z.ZodType<Found>;
  /** Calls `get` on the Compute client for the reference's scope. */
  readonly get: (gcp: GcpAccess, ref: ResourceRef) => Promise<readonly unknown[]>;
  readonly describe?: (found: Found) => Partial<Resource>;
}

export function defineComputeKind<Found extends Common>(
  definition: ComputeDefinition<Found>,
): GcpKind {
  const { collections, scopes, attributes = [], schema, get, describe, ...facts } = definition;
  const [collection] = collections;
  const toResource = (found: Found): Resource =>
    computeResource(facts.name, found, describe?.(found));
  const [example = '', ...others] = scopes.map(
    (scope) => `projects/acme/${EXAMPLE_SCOPES[scope]}/${collection}/web`,
  );
  const prefixes = ['', 'https://www.googleapis.com/compute/v1/', '//compute.googleapis.com/'];
  return {
    ...facts,
    ...namedIn(facts.name, { service: 'compute', collection, scopes }),
    cloud: 'gcp',
    attributes: ['id', 'name', 'self-link', 'project', 'location', ...attributes],
    examples: [...prefixes.map((prefix) => prefix + example), ...others],
    permissions: collections.flatMap((name) => [`compute.${name}.get`, `compute.${name}.list`]),

    async read(gcp, ref) {
      const answer = await unlessNotFound(get(gcp, ref));
      return answer && toResource(expected(schema, answer[0]));
    },

    list(gcp, { account }) {
      const listing = facts.global
        ? scoped({ account, region: GLOBAL }, collection, schema)
        : aggregated(account, collection, schema);
      return listResources(gcp, listing, toResource);
    },
  };
}

/** Combines what every Compute resource has with what is particular to its kind. */
export function computeResource(
  kind: string,
  found: Common,
  own: Partial<Resource> = {},
): Resource {
  const parts = partsOf(found.selfLink);
  const { name, project, location } = parts;
  const { id, selfLink } = found;
  return {
    ref: refTo(kind, parts),
    uri: relativeName(parts),
    phase: 'ready',
    tags: found.labels ?? {},
    immutableId: id,
    createdAt: epochMs(found.creationTimestamp),
    ...own,
    attributes: { id, name, 'self-link': selfLink, project, location, ...own.attributes },
  };
}

/** Compute sometimes reports an unreachable scope only as a warning. */
const unreachableScopes = z
  .object({
    items: z
      .record(z.string(), z.object({ warning: z.object({ code: z.string() }).optional() }))
      .default({}),
    unreachables: z.array(z.string()).default([]),
  })
  .transform(({ items, unreachables }) => [
    ...unreachables,
    ...Object.entries(items)
      .filter(([, { warning }]) => warning && warning.code !== 'NO_RESULTS_ON_PAGE')
      .map(([scope]) => scope),
  ]);

/**
 * Lists all scopes over REST, because the Compute client fails a whole page for one malformed item.
 */
export function aggregated<Found>(
  project: string,
  collection: string,
  schema: z.ZodType<Found>,
): Listing<Found> {
  const at = path`/compute/v1/projects/${project}/aggregated/${collection}`;
  return {
    call: { service: 'compute', project, path: at, query: { returnPartialSuccess: 'true' } },
    items: `items/*/${collection}`,
    schema,
    unreachable: unreachableScopes,
  };
}

/** Lists the global scope, or one region. */
export function scoped<Found>(
  { account, region }: Place,
  collection: string,
  schema: z.ZodType<Found>,
): Listing<Found> {
  return {
    call: computeCall({ project: account, location: region }, collection),
    items: 'items',
    schema,
  };
}

export function computeEvents(collections: readonly string[], verbs: string[]): AuditSelector {
  const methods = collections.flatMap((name) => verbs.map((verb) => `compute.${name}.${verb}`));
  return { service: 'compute', methods };
}
