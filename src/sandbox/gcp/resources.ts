import { Buckets } from './buckets.js';
import { Clusters } from './clusters.js';
import { Addresses, Backends, ForwardingRules, Instances } from './compute.js';
import { GkeController } from './gke-controller.js';
import { IpPool } from './ip-pool.js';
import { ManagedZones } from './managed-zones.js';
import { RedisInstances } from './redis.js';
import type { GoogleServer } from './server.js';
import { ServiceAccounts } from './service-accounts.js';
import { SqlInstances } from './sql.js';
import { Topics } from './topics.js';

/** The fakes behind the Google kinds. */
export class GoogleResources {
  readonly addresses: Addresses;
  readonly forwardingRules: ForwardingRules;
  readonly instances: Instances;
  readonly backendServices: Backends;
  readonly backendBuckets: Backends;
  readonly sqlInstances: SqlInstances;
  readonly redisInstances: RedisInstances;
  readonly topics: Topics;
  readonly serviceAccounts: ServiceAccounts;
  readonly buckets: Buckets;
  readonly clusters: Clusters;
  readonly gke: GkeController;
  readonly zones: ManagedZones;

  constructor(readonly server: GoogleServer) {
    const ips = new IpPool();
    this.addresses = new Addresses(server, ips);
    this.forwardingRules = new ForwardingRules(server, ips);
    this.instances = new Instances(server, ips);
    this.backendServices = new Backends(server, 'backendServices', {
      global: 'backendServices',
      regions: 'regionBackendServices',
    });
    this.backendBuckets = new Backends(server, 'backendBuckets', { global: 'backendBuckets' });
    this.sqlInstances = new SqlInstances(server, ips);
    this.redisInstances = new RedisInstances(server, ips);
    this.topics = new Topics(server);
    this.serviceAccounts = new ServiceAccounts(server);
    this.buckets = new Buckets(server);
    this.clusters = new Clusters(server, ips);
    this.gke = new GkeController(server.world, this.forwardingRules, ips);
    this.zones = new ManagedZones(server);
    server.serve({
      service: 'cloudresourcemanager',
      method: 'GET',
      path: '/v1/projects/{project}',
      permissions: ['resourcemanager.projects.get'],
      answer: ({ params: { project } }) => ({
        projectId: project,
        projectNumber: server.projectNumber(project),
      }),
    });
  }
}
