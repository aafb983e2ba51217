import type { DBCluster, DBInstance, DBProxy, DBProxyStatus, RDS } from '@aws-sdk/client-rds';
import { pageOf } from '../paging.js';
import type { Viewpoint } from '../store.js';
import type { AwsCloud } from './cloud.js';
import type { Act, Creation, Handle } from './drivers.js';
import { awsError } from './errors.js';
import { MINUTE, statusOf, type Audit, type Simulated } from './fleet-model.js';
import { filteredById } from './filters.js';
import type { Fleet } from './fleet.js';
import {
  clusterFleet,
  instanceFleet,
  proxyFleet,
  rdsHost,
  type Database,
  type DatabaseFleet,
  type DatabaseOptions,
} from './rds-fleets.js';
import { networkFake } from './network.js';
import { rename } from './renaming.js';
import { auditedTags, tagList } from './tagging.js';

const PAGE_SIZE = 100;
const SWITCHOVER_MS = 30_000;

/** The methods take an instance or a cluster. */
export interface RdsFake {
  readonly instances: DatabaseFleet;
  readonly clusters: DatabaseFleet;
  readonly docdbClusters: DatabaseFleet;
  readonly neptuneClusters: DatabaseFleet;
  readonly proxies: Fleet;
  rename(database: Handle, name: string, act?: Act): Simulated<Database>;
  /** A copy, which takes the original's tags unless it is given some, but no instance. */
  restore(original: Handle, options?: Creation & Partial<DatabaseOptions>): Simulated<Database>;
  /**
   * Blue/green, with a green copy made on the spot. Blue becomes `<name>-old<N>` at once, and
   * nothing has the name until green takes it, `delayMs` later.
   */
  switchOver(blue: Handle, act?: Act): { current: Handle; retired: Handle };
  /** Its endpoint gets a new address, which is returned. */
  failOver(database: Handle, act?: Act): string[];
}

export function rdsFake(cloud: AwsCloud): RdsFake {
  const instances = instanceFleet(cloud);
  const proxies = proxyFleet(cloud);
  const clusters = clusterFleet(cloud, instances, 'rds-cluster', 'aurora-postgresql');
  const docdbClusters = clusterFleet(cloud, instances, 'docdb-cluster', 'docdb');
  const neptuneClusters = clusterFleet(cloud, instances, 'neptune-cluster', 'neptune');
  const clusterFleets = [clusters, docdbClusters, neptuneClusters];

  /** With those that came with their clusters. */
  function instancesIn(from: Viewpoint): Simulated<Database>[] {
    const own = clusterFleets
      .flatMap((fleet) => fleet.list(from))
      .flatMap((cluster) =>
        Array.from({ length: cluster.instances ?? 0 }, (_, index) => {
          const member = {
            ...cluster,
            serial: `${cluster.serial}${index}`,
            cluster: cluster.name,
            tags: {},
            pendingName: undefined,
          };
          return instances.named(member, `${cluster.name}-instance-${index + 1}`);
        }),
      );
    return [...instances.list(from), ...own];
  }

  cloud.serve<RDS>({
    sdkId: 'RDS',
    name: 'rds',
    operations: {
      DescribeDBInstances({ DBInstanceIdentifier: name, Filters, Marker }, call) {
        const all = instancesIn(call).filter((one) => name === undefined || one.name === name);
        if (name !== undefined && all.length === 0)
          throw awsError('DBInstanceNotFoundFault', `${name} was not found.`, 404);
        const found =
          Filters?.[0]?.Name === 'db-cluster-id'
            ? filteredById(all, 'db-cluster-id', Filters, ({ cluster = '' }) => cluster)
            : filteredById(all, 'db-instance-id', Filters);
        const { items, next } = pageOf(found, Marker, PAGE_SIZE);
        return { DBInstances: items.map(describeInstance), Marker: next };
      },
      DescribeDBClusters({ DBClusterIdentifier: name, Marker }, call) {
        const found = clusterFleets
          .flatMap((fleet) => fleet.list(call))
          .filter((cluster) => name === undefined || cluster.name === name);
        if (name && found.length === 0) throw awsError('DBClusterNotFoundFault', name, 404);
        const { items, next } = pageOf(found, Marker, PAGE_SIZE);
        const all = instancesIn(call);
        return { DBClusters: items.map((one) => describeCluster(one, all)), Marker: next };
      },
      DescribeDBProxies({ Marker }, call) {
        const { items, next } = pageOf(proxies.list(call), Marker, PAGE_SIZE);
        return { DBProxies: items.map(describeProxy), Marker: next };
      },
      ListTagsForResource({ ResourceName }, call) {
        const id = ResourceName?.split(':db-proxy:')[1];
        return { TagList: tagList(proxies.one(call, id, 'DBProxyNotFoundFault').tags) };
      },
    },
  });

  function fleetOf(handle: Handle): DatabaseFleet {
    return clusterFleets.find((fleet) => fleet.find(handle)?.arn === handle.arn) ?? instances;
  }

  return {
    failOver(database, act = {}) {
      const fleet = fleetOf(database);
      const [subject, id] = fleet === instances ? ['Instance', '0049'] : ['Cluster', '0071'];
      const detail = {
        SourceArn: database.arn,
        EventCategories: ['failover'],
        EventID: `RDS-EVENT-${id}`,
      };
      fleet.announce(database, `RDS DB ${subject} Event`, detail, act);
      return cloud.use(networkFake).move(database);
    },
    instances,
    clusters,
    docdbClusters,
    neptuneClusters,
    proxies,

    rename(database, name, act = {}) {
      return rename(fleetOf(database), database, name, (db) => renameAudit(db, name), act);
    },

    restore(original, options) {
      const fleet = fleetOf(original);
      const source = fleet.current(original);
      const { ref, tags, engine } = source;
      const copy = { account: ref.account, region: ref.region, tags, engine, ...options };
      return fleet.create(copy, (made) => restoreAudit(source, made, options));
    },

    switchOver(handle, act = {}) {
      const fleet = fleetOf(handle);
      const blue = fleet.current(handle);
      if (blue.stage !== 'available') throw awsError('InvalidState', `${blue.arn} is busy.`);
      const { account, region } = blue.ref;
      const id = `bgd-${cloud.world.random.text(16)}`;
      const name = `${blue.name}-green-${id.slice(-6)}`;
      const members = instancesIn(blue.ref).filter(({ cluster }) => cluster === blue.name);
      const green = fleet.draft({
        account,
        region,
        name,
        engine: blue.engine,
        scaling: blue.scaling,
        instances: members.length,
      });
      let count = 1;
      while (fleet.find(fleet.named(blue, `${blue.name}-old${count}`))) count++;
      const retired = fleet.named(blue, `${blue.name}-old${count}`);

      const request = { blueGreenDeploymentIdentifier: id };
      fleet.audit(blue, ['SwitchoverBlueGreenDeployment', request], act);
      fleet.pass({ ...retired, stage: 'renaming' }, 'available', MINUTE, act);
      fleet.pass({ ...green, stage: 'renaming' }, 'available', SWITCHOVER_MS, act, (ready) => {
        const deployment = { ...blue, arn: cloud.arn('rds', blue.ref, `deployment:${id}`) };
        const detail = { SourceArn: deployment.arn, EventID: 'RDS-EVENT-0248' };
        fleet.announce(deployment, 'RDS Blue Green Deployment Event', detail, act);
        return fleet.find(blue) ? ready : { ...fleet.named(ready, blue.name), tags: blue.tags };
      });
      return { current: blue, retired };
    },
  };
}

function isInstance({ ref }: Handle): boolean {
  return ref.kind === 'rds-instance';
}

/** The response still shows the old name. */
function renameAudit(db: Simulated, name: string): Audit {
  const subject = isInstance(db) ? 'Instance' : 'Cluster';
  const old = { [`dB${subject}Identifier`]: db.name };
  const request = { ...old, [`newDB${subject}Identifier`]: name, applyImmediately: true };
  return [`ModifyDB${subject}`, request, { ...old, [`dB${subject}Arn`]: db.arn }];
}

function restoreAudit(source: Simulated, copy: Simulated, options: Creation | undefined): Audit {
  const tags = options?.tags && auditedTags(options.tags);
  if (isInstance(copy)) {
    const names = {
      sourceDBInstanceIdentifier: source.name,
      targetDBInstanceIdentifier: copy.name,
    };
    return ['RestoreDBInstanceToPointInTime', { ...names, tags }, { dBInstanceArn: copy.arn }];
  }
  const names = { sourceDBClusterIdentifier: source.name, dBClusterIdentifier: copy.name };
  return ['RestoreDBClusterToPointInTime', { ...names, tags }, { dBClusterArn: copy.arn }];
}

function describeInstance(db: Simulated<Database>): DBInstance {
  const created = db.stage !== 'creating';
  return {
    DBInstanceIdentifier: db.name,
    DBInstanceArn: db.arn,
    DbiResourceId: `db-${db.serial.toUpperCase()}`,
    DBInstanceStatus: statusOf(db),
    DBClusterIdentifier: db.cluster,
    Engine: db.engine,
    Endpoint: created ? { Address: db.endpoint, Port: 5432 } : undefined,
    InstanceCreateTime: created ? new Date(db.createdAt) : undefined,
    PendingModifiedValues: { DBInstanceIdentifier: db.pendingName },
    TagList: tagList(db.tags),
  };
}

/** Its endpoints show while it is still being created, and so does an instance that is. */
function describeCluster(db: Simulated<Database>, instances: Simulated<Database>[]): DBCluster {
  return {
    DBClusterIdentifier: db.name,
    DBClusterArn: db.arn,
    DbClusterResourceId: `cluster-${db.serial.toUpperCase()}`,
    Status: statusOf(db),
    EngineMode: db.scaling === 'serverless' ? 'serverless' : 'provisioned',
    ClusterScalabilityType: db.scaling === 'limitless' ? 'limitless' : undefined,
    DBClusterMembers: instances
      .filter(({ cluster }) => cluster === db.name)
      .map(({ name }, index) => ({ DBInstanceIdentifier: name, IsClusterWriter: index === 0 })),
    Engine: db.engine,
    Endpoint: db.endpoint,
    ReaderEndpoint: rdsHost(db.name, 'cluster-ro-', db.ref),
    Port: 5432,
    ClusterCreateTime: new Date(db.createdAt),
    PendingModifiedValues: { DBClusterIdentifier: db.pendingName },
    TagList: tagList(db.tags),
  };
}

function describeProxy(proxy: Simulated): DBProxy {
  return {
    DBProxyName: proxy.name,
    DBProxyArn: proxy.arn,
    Status: statusOf<DBProxyStatus>(proxy),
    Endpoint: proxy.endpoint,
    CreatedDate: new Date(proxy.createdAt),
  };
}
