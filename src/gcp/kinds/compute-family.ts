import { relativeName } from '../../model/google-name.js';
import type { Resource, Tags } from '../../model/resource.js';
import type { AuditSelector } from '../audit.js';
import { requireComplete } from '../errors.js';
import { epochMs, partsOf } from './fields.js';
import { refTo } from './naming.js';

export const COMPUTE_ATTRIBUTES = ['id', 'name', 'self-link', 'project', 'location'] as const;

interface ComputeResource {
  readonly id?: string | number | { toString(): string } | null;
  readonly selfLink?: string | null;
  readonly creationTimestamp?: string | null;
  readonly labels?: Tags | null;
}

/** What every Compute resource has, plus its own attributes. */
export function computeResource(
  kind: string,
  found: ComputeResource,
  attributes: Resource['attributes'] = {},
): Resource {
  const parts = partsOf(found.selfLink);
  const { name, project, location } = parts;
  const id = found.id?.toString();
  return {
    ref: refTo(kind, parts),
    uri: relativeName(parts),
    phase: 'ready',
    tags: found.labels ?? {},
    attributes: {
      id,
      name,
      'self-link': found.selfLink ?? undefined,
      project,
      location,
      ...attributes,
    },
    immutableId: id,
    createdAt: epochMs(found.creationTimestamp),
  };
}

interface ScopedList {
  readonly warning?: { readonly code?: string | null } | null;
}

/** The scopes of an aggregated listing. One that could not be read says so only in a warning. */
export async function* wholeScopes<Scoped extends ScopedList>(
  listing: AsyncIterable<[string, Scoped]>,
): AsyncIterable<Scoped> {
  for await (const [scope, scoped] of listing) {
    const code = scoped.warning?.code;
    if (code && code !== 'NO_RESULTS_ON_PAGE') requireComplete([`${scope} (${code})`]);
    yield scoped;
  }
}

/** The clients' iterators page by themselves, and warn unless they are told so. */
export const ITERATING = { autoPaginate: false };

export function computeEvents(collections: string[], verbs: string[]): AuditSelector {
  const methods = collections.flatMap((name) => verbs.map((verb) => `compute.${name}.${verb}`));
  return { service: 'compute', methods };
}

export function computePermissions(collections: string[]): string[] {
  return collections.flatMap((name) => [`compute.${name}.get`, `compute.${name}.list`]);
}
