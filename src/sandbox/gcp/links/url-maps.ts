import { z } from 'zod';
import { parseGoogleName, relativeName } from '../../../model/google-name.js';
import { GLOBAL } from '../../../model/resource.js';
import { Store } from '../../store.js';
import { nameOf } from '../collection.js';
import { ApiError, type Endpoint, type Input } from '../endpoint.js';
import type { GoogleResources } from '../resources.js';
import { checked } from './request-body.js';

const SELF_LINK = 'https://www.googleapis.com/compute/v1/';
const ANYWHERE = { account: '', region: GLOBAL };

const fieldsSchema = z
  .strictObject({
    description: z.string(),
    defaultService: z.string(),
    defaultUrlRedirect: z.looseObject({}),
    hostRules: z.array(z.looseObject({})),
    pathMatchers: z.array(z.looseObject({})),
  })
  .partial();
const insertSchema = fieldsSchema.extend({ name: z.string() });
const patchSchema = fieldsSchema.extend({ fingerprint: z.string() });

export type UrlMapFields = z.output<typeof fieldsSchema>;

export interface UrlMapDoc extends UrlMapFields {
  readonly name: string;
  readonly id: string;
  readonly selfLink: string;
  readonly fingerprint: string;
}

type Verb = 'insert' | 'patch' | 'delete';
type Params = Readonly<Partial<Record<'project' | 'location' | 'name', string>>>;

/** Global and regional URL maps, by relative name. */
export class UrlMaps {
  /** How long the operation of a call runs. It takes effect when it ends. */
  operationMs = 5_000;
  /** While set, every operation ends with this error instead. */
  operationError: ApiError | undefined;
  /** The maps that a target proxy uses, which cannot be deleted. */
  readonly inUse = new Set<string>();

  private readonly store: Store<UrlMapDoc>;
  private readonly operations = new Map<string, object>();
  private readonly busy = new Set<string>();

  constructor(private readonly resources: GoogleResources) {
    this.store = new Store(resources.server.world.clock);
    this.serve('global', 'urlMaps', 'globalOperations');
    this.serve('regions/{location}', 'regionUrlMaps', 'regionOperations');
  }

  find(uri: string, asOf?: number): UrlMapDoc | undefined {
    return this.store.get({ ...ANYWHERE, asOf }, uri);
  }

  /** The relative name of the map's default service. */
  defaultService(uri: string): string | undefined {
    return this.find(uri)?.defaultService?.slice(SELF_LINK.length);
  }

  /** Creates the map, or patches these fields. */
  put(uri: string, fields: UrlMapFields, actor?: string): void {
    const verb = this.find(uri) ? 'patch' : 'insert';
    this.commit(verb, uri, this.outcome(verb, uri, fields), actor);
  }

  delete(uri: string, actor?: string): void {
    this.commit('delete', uri, this.outcome('delete', uri, {}), actor);
  }

  private serve(scope: string, apiName: string, operationsName: string): void {
    const parent = `/compute/v1/projects/{project}/${scope}`;
    const serve = (endpoint: Omit<Endpoint, 'service'>): void =>
      this.resources.server.serve({ service: 'compute', ...endpoint });
    const needs = (verb: string) => (input: Input) => [
      `compute.${apiName}.${verb}`,
      ...usePermission(input.body),
    ];
    const path = `${parent}/urlMaps/{name}`;

    serve({
      method: 'GET',
      path,
      permissions: needs('get'),
      answer: ({ params, asOf }) => this.get(mapUri(params), asOf),
    });
    serve({
      method: 'POST',
      path: `${parent}/urlMaps`,
      permissions: needs('create'),
      answer: ({ params, body, actor }) => {
        const { name, ...fields } = checked(insertSchema, body);
        return this.begin('insert', mapUri({ ...params, name }), fields, actor);
      },
    });
    serve({
      method: 'PATCH',
      path,
      permissions: needs('update'),
      answer: ({ params, body, actor }) =>
        this.begin('patch', mapUri(params), checked(patchSchema, body), actor),
    });
    serve({
      method: 'DELETE',
      path,
      permissions: needs('delete'),
      answer: ({ params, actor }) => this.begin('delete', mapUri(params), {}, actor),
    });
    serve({
      method: 'GET',
      path: `${parent}/operations/{name}`,
      permissions: [`compute.${operationsName}.get`],
      answer: ({ params }) => {
        const uri = uriIn('operations', params);
        return this.operations.get(uri) ?? notFound(uri);
      },
    });
  }

  private get(uri: string, asOf?: number): UrlMapDoc {
    return this.find(uri, asOf) ?? notFound(uri);
  }

  /** A write is checked when it is accepted, and again when it takes effect. */
  private begin(verb: Verb, uri: string, fields: UrlMapFields, actor: string): object {
    const { world } = this.resources.server;
    if (this.busy.has(uri)) {
      throw new ApiError(400, 'resourceNotReady', `The resource '${uri}' is not ready`);
    }
    this.outcome(verb, uri, fields);
    const name = `operation-${world.random.text(13)}`;
    const operation = relativeName({ ...nameOf(uri), collection: 'operations', name });
    const running = { name, status: 'RUNNING' };
    this.operations.set(operation, running);
    this.busy.add(uri);
    world.after(this.operationMs, () => {
      this.busy.delete(uri);
      try {
        if (this.operationError) throw this.operationError;
        this.commit(verb, uri, this.outcome(verb, uri, fields), actor);
        this.operations.set(operation, { name, status: 'DONE' });
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        this.operations.set(operation, { name, status: 'DONE', ...operationFailure(error) });
      }
    });
    return running;
  }

  /** The map as a write would leave it. Throws if Google would refuse the write. */
  private outcome(verb: Verb, uri: string, fields: Partial<UrlMapDoc>): UrlMapDoc | undefined {
    if (verb === 'insert' && this.find(uri)) {
      throw new ApiError(409, 'alreadyExists', `The resource '${uri}' already exists`);
    }
    const before = verb === 'insert' ? undefined : this.get(uri);
    if (verb === 'delete') {
      if (!this.inUse.has(uri)) return undefined;
      const message = `The url_map resource '${uri}' is already being used by a target proxy`;
      throw new ApiError(400, 'resourceInUseByAnotherResource', message);
    }
    if (fields.fingerprint !== undefined && fields.fingerprint !== before?.fingerprint) {
      throw new ApiError(412, 'conditionNotMet', 'Invalid fingerprint.');
    }
    const { random } = this.resources.server.world;
    const identity = { name: nameOf(uri).name, id: random.text(18, '123456789') };
    const map = { ...identity, ...before, ...fields, selfLink: SELF_LINK + uri };
    if (!map.defaultService === !map.defaultUrlRedirect) {
      throw new ApiError(400, 'invalid', 'Set exactly one of defaultService and a redirect.');
    }
    const defaultService = map.defaultService && this.backendLink(map.defaultService, uri);
    return { ...map, defaultService, fingerprint: random.text(12) };
  }

  /** Google takes any spelling, and stores the self-link. */
  private backendLink(reference: string, map: string): string {
    const name = parseGoogleName(reference);
    if (name?.location !== nameOf(map).location) {
      const message = `Invalid value for field 'resource.defaultService': '${reference}'.`;
      throw new ApiError(400, 'invalid', message);
    }
    const { backendServices, backendBuckets } = this.resources;
    const backends = name.collection === 'backendBuckets' ? backendBuckets : backendServices;
    return backends.get(relativeName(name)).selfLink;
  }

  private commit(verb: Verb, uri: string, map: UrlMapDoc | undefined, actor?: string): void {
    this.store.set(ANYWHERE, uri, map);
    const { project, scope } = nameOf(uri);
    this.resources.server.audit({
      project,
      service: 'compute',
      method: `v1.compute.${scope === 'global' ? 'urlMaps' : 'regionUrlMaps'}.${verb}`,
      resourceName: uri,
      operation: 'last',
      actor,
    });
  }
}

function uriIn(collection: string, { project = '', location, name = '' }: Params): string {
  const scope = location ? 'regions' : 'global';
  return relativeName({ project, scope, location: location ?? GLOBAL, collection, name });
}

function mapUri(params: Params): string {
  return uriIn('urlMaps', params);
}

function notFound(uri: string): never {
  throw new ApiError(404, 'notFound', `The resource '${uri}' was not found`);
}

function usePermission(body: unknown): string[] {
  const backend = parseGoogleName(fieldsSchema.loose().safeParse(body).data?.defaultService ?? '');
  if (!backend) return [];
  return [
    `compute.${backend.scope === 'global' ? backend.collection : 'regionBackendServices'}.use`,
  ];
}

function operationFailure({ status, name, message }: ApiError): object {
  const code = name.replace(/(?<=[a-z])[A-Z]/g, '_$&').toUpperCase();
  return { httpErrorStatusCode: status, error: { errors: [{ code, message }] } };
}
