import type { GoogleName } from '../../model/google-name.js';
import type { Tags, Visibility } from '../../model/resource.js';
import { FakeCollection, nameOf, type Audit, type NewResource } from './collection.js';
import { ApiError } from './endpoint.js';
import type { GoogleServer } from './server.js';

/** Each makes a private zone get its answers elsewhere. */
const ANSWER_SOURCES = [
  'forwardingConfig',
  'peeringConfig',
  'serviceDirectoryConfig',
  'reverseLookupConfig',
] as const;

type AnswerSource = Readonly<Partial<Record<(typeof ANSWER_SOURCES)[number], object>>>;

interface ManagedZone extends AnswerSource {
  /** A zone that is made again under the same name has another. */
  readonly id: string;
  readonly name: string;
  /** With the final dot. */
  readonly dnsName: string;
  readonly visibility: Visibility;
  readonly creationTime: string;
  readonly labels?: Tags;
  readonly nameServers: readonly string[];
}

export function holdsRecords(zone: AnswerSource): boolean {
  return ANSWER_SOURCES.every((field) => zone[field] === undefined);
}

export class ManagedZones extends FakeCollection<ManagedZone> {
  constructor(server: GoogleServer) {
    super(server);
    server.serve({
      service: 'dns',
      method: 'GET',
      path: '/dns/v1/projects/{project}/managedZones/{name}',
      permissions: ['dns.managedZones.get'],
      answer: ({ params: { project, name }, asOf }) =>
        this.get(`projects/${project}/managedZones/${name}`, asOf),
    });
    server.serve({
      service: 'dns',
      method: 'GET',
      path: '/dns/v1/projects/{project}/managedZones',
      query: ['pageToken'],
      permissions: ['dns.managedZones.list'],
      answer: (call) => {
        const { items, next } = this.page(call.params.project, call);
        return { managedZones: items.map(({ doc }) => doc), nextPageToken: next };
      },
    });
  }

  create(
    options: NewResource & AnswerSource & { domain: string; visibility?: Visibility },
  ): string {
    const { project, name, labels, domain, visibility = 'public' } = options;
    const id = this.numericId();
    // Cloud DNS has five sets of name servers.
    const shard = 'abcde'.charAt(Number(id.slice(-2)) % 5);
    return this.add(`projects/${project}/managedZones/${name}`, {
      id,
      nameServers: [1, 2, 3, 4].map((n) => `ns-cloud-${shard}${n}.googledomains.invalid.`),
      name,
      dnsName: `${domain}.`,
      visibility,
      creationTime: this.timestamp(),
      labels,
      ...Object.fromEntries(
        ANSWER_SOURCES.filter((field) => options[field]).map((field) => [field, options[field]]),
      ),
    });
  }

  setLabels(uri: string, labels: Tags): void {
    this.change('patch', uri, { labels });
  }

  protected audit(action: string, { name }: GoogleName): Audit {
    return {
      service: 'dns',
      method: `dns.managedZones.${action}`,
      resourceName: `managedZones/${name}`,
      labels: { zone_name: name },
    };
  }

  protected notFound(uri: string): Error {
    const message = `The 'parameters.managedZone' resource named '${nameOf(uri).name}' does not exist.`;
    return new ApiError(404, 'notFound', message);
  }
}
