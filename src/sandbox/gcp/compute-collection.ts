import { relativeName, type GoogleName } from '../../model/google-name.js';
import { GLOBAL, type Tags } from '../../model/resource.js';
import { docsOf, FakeCollection, nameOf, type Audit, type NewResource } from './collection.js';
import { ApiError, type ApiCall } from './endpoint.js';
import type { GoogleServer } from './server.js';

const SELF_LINK = 'https://www.googleapis.com/compute/v1/';

export interface ComputeDoc {
  readonly id: string;
  readonly name: string;
  readonly selfLink: string;
  readonly creationTimestamp: string;
  readonly labels?: Tags;
}

export interface NewComputeResource extends NewResource {
  /** Global without one. */
  readonly region?: string;
}

/** What permissions and audit entries call a collection, in each scope that it has. */
export type ApiNames = Partial<Record<'global' | 'regions' | 'zones', string>>;

export class ComputeCollection<Doc extends ComputeDoc> extends FakeCollection<Doc> {
  /** Scopes such as `regions/us-east1` that aggregated listings leave out, with a warning. */
  readonly unreachable = new Set<string>();

  constructor(
    server: GoogleServer,
    private readonly collection: string,
    private readonly apiNames: ApiNames,
  ) {
    super(server);
    for (const [scope, apiName] of Object.entries(apiNames)) this.serveGet(scope, apiName);
    if (apiNames.regions ?? apiNames.zones) this.serveAggregatedList();
    else this.serveGlobalList();
  }

  protected identity({ project, name, labels }: NewResource, location = GLOBAL): ComputeDoc {
    const scope = location === GLOBAL ? 'global' : this.apiNames.zones ? 'zones' : 'regions';
    const uri = relativeName({ project, scope, location, collection: this.collection, name });
    const creationTimestamp = this.timestamp();
    return { id: this.numericId(), name, selfLink: SELF_LINK + uri, creationTimestamp, labels };
  }

  protected audit(action: string, { scope }: GoogleName): Audit {
    const verb = action === 'create' ? 'insert' : action;
    const method = `v1.compute.${this.apiNames[scope as keyof ApiNames]}.${verb}`;
    return { service: 'compute', method };
  }

  protected notFound(uri: string): Error {
    return new ApiError(404, 'notFound', `The resource '${uri}' was not found`);
  }

  private serveGet(scope: string, apiName: string): void {
    const place = scope === 'global' ? scope : `${scope}/{location}`;
    this.server.serve({
      service: 'compute',
      method: 'GET',
      path: `/compute/v1/projects/{project}/${place}/${this.collection}/{name}`,
      permissions: [`compute.${apiName}.get`],
      answer: ({ params, asOf }) => {
        const parts = { location: GLOBAL, ...params, scope, collection: this.collection };
        return this.get(relativeName(parts as GoogleName), asOf);
      },
    });
  }

  private serveGlobalList(): void {
    this.server.serve({
      service: 'compute',
      method: 'GET',
      path: `/compute/v1/projects/{project}/global/${this.collection}`,
      query: ['pageToken'],
      permissions: [`compute.${this.apiNames.global}.list`],
      answer: (call) => {
        const { items, next } = this.page(call.params.project, call);
        return { items: docsOf(items), nextPageToken: next };
      },
    });
  }

  private serveAggregatedList(): void {
    this.server.serve({
      service: 'compute',
      method: 'GET',
      path: `/compute/v1/projects/{project}/aggregated/${this.collection}`,
      query: ['pageToken'],
      permissions: Object.values(this.apiNames).map((apiName) => `compute.${apiName}.list`),
      answer: (call) => this.aggregated(call.params.project, call),
    });
  }

  private aggregated(project: string, call: ApiCall): object {
    const page = this.page(project, call);
    const byScope = new Map<string, Doc[]>();
    for (const { uri, doc } of page.items) {
      const { scope, location } = nameOf(uri);
      const key = scope === 'global' ? scope : `${scope}/${location}`;
      byScope.set(key, [...(byScope.get(key) ?? []), doc]);
    }
    const items: Record<string, object> = { 'regions/me-west1': warning('NO_RESULTS_ON_PAGE') };
    for (const [key, docs] of byScope) items[key] = { [this.collection]: docs };
    for (const key of this.unreachable) items[key] = warning('UNREACHABLE');
    return { items, nextPageToken: page.next };
  }
}

export function uriOf({ selfLink }: ComputeDoc): string {
  return selfLink.slice(SELF_LINK.length);
}

export function networkLink(project: string, network: string): string {
  return `${SELF_LINK}projects/${project}/global/networks/${network}`;
}

function warning(code: string): object {
  return { warning: { code, message: 'There are no results for this scope on this page.' } };
}
