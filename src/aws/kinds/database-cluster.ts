import type { DBCluster, DBInstance } from '@aws-sdk/client-rds';
import { resolvedEndpoint } from '../addresses.js';
import { awaitingRename, lackingPart, lifecycleOf, type Lifecycle } from '../../model/lifecycle.js';
import type { Place } from '../../model/resource.js';
import { collect } from '../../util/collect.js';
import type { AwsAccess } from '../access.js';
import { defineKind, type Description, type KindEvent } from '../define-kind.js';
import { request, response } from '../event-paths.js';
import { databaseHosts } from '../hosts.js';
import { askTogether, readItems } from '../items.js';
import type { AwsKind } from '../kind.js';
import { unlessNotFound } from '../not-found.js';
import { OUTSIDE_COMMON_SET, tagMap } from '../tags.js';
import {
  clusterKindFor,
  DATABASE_STATUSES,
  instanceLifecycle,
  isRetired,
  rds,
  rdsTagEvents,
  switchoverEvents,
} from './rds-family.js';

// Aurora, DocumentDB and Neptune share one API and one form of ARN. Only a read tells them apart.

const CLUSTERS_PER_CALL = 50;
const COMMON_SET_WITHOUT_AT = /[^\p{L}\p{Z}\p{N}_.:/=+-]/gu;

// These give no `tags` path, because the declarations would then show under all three kinds.
const events: KindEvent[] = [
  {
    calls: ['CreateDBCluster', 'RestoreDBCluster*', 'ModifyDBCluster', 'DeleteDBCluster'],
    paths: [request('dBClusterIdentifier'), request('newDBClusterIdentifier')],
  },
  // An event in which no path matches causes a full listing. The instance's ARN prevents that for
  // an instance that is in no cluster.
  {
    calls: ['CreateDBInstance', 'DeleteDBInstance'],
    paths: [
      request('dBClusterIdentifier'),
      response('dBClusterIdentifier'),
      response('dBInstanceArn'),
    ],
  },
  { native: ['RDS DB Cluster Event'], paths: ['detail.SourceArn'] },
  rdsTagEvents,
];

export const rdsCluster: AwsKind = clusterKind('rds', {
  name: 'rds-cluster',
  examples: ['arn:aws:rds:us-east-1:111111111111:cluster:orders'],
  cloudFormation: ['AWS::RDS::DBCluster'],
  terraform: ['aws_rds_cluster'],
  refusedInTags: OUTSIDE_COMMON_SET,
  events: [...events, switchoverEvents],
});

export const docdbCluster: AwsKind = clusterKind('rds|docdb', {
  name: 'docdb-cluster',
  examples: ['arn:aws:rds:us-east-1:111111111111:cluster:documents'],
  cloudFormation: ['AWS::DocDB::DBCluster'],
  terraform: ['aws_docdb_cluster'],
  refusedInTags: COMMON_SET_WITHOUT_AT,
  events,
});

export const neptuneCluster: AwsKind = clusterKind('rds|neptune', {
  name: 'neptune-cluster',
  examples: ['arn:aws:rds:us-east-1:111111111111:cluster:graph'],
  cloudFormation: ['AWS::Neptune::DBCluster'],
  terraform: ['aws_neptune_cluster'],
  refusedInTags: COMMON_SET_WITHOUT_AT,
  events: [...events, switchoverEvents],
});

type Particulars = Pick<
  AwsKind,
  'name' | 'examples' | 'cloudFormation' | 'terraform' | 'refusedInTags'
> & { readonly events: readonly KindEvent[] };

interface Item {
  readonly cluster: DBCluster;
  /** Returns this cluster's instances, and possibly those of other clusters. */
  readonly instances: () => Promise<DBInstance[]>;
}

/** `services` are the words that can follow the region in its host names. */
function clusterKind(services: string, particulars: Particulars): AwsKind {
  const isOfKind = (cluster: DBCluster): boolean =>
    clusterKindFor(cluster.Engine) === particulars.name;
  return defineKind({
    ...particulars,
    api: rds,
    arn: { resource: /^cluster:([a-z][a-z0-9-]*)$/i, lowerCase: true },
    attributes: ['id', 'name', 'arn', 'endpoint', 'reader', 'port'],
    defaultAttribute: 'endpoint',
    hosts: { patterns: databaseHosts('cluster-(ro-)?', services) },
    addresses: resolvedEndpoint,
    tagsInstances: true,
    renamable: true,
    otherCalls: ['DescribeDBClusters', 'DescribeDBInstances'],
    describe,

    async *list(aws, place, toResource) {
      for await (const page of rds.pages(aws, place, 'DescribeDBClusters', {})) {
        const clusters = (page.DBClusters ?? []).filter(isOfKind);
        const names = clusters.flatMap(({ DBClusterIdentifier }) => DBClusterIdentifier ?? []);
        const instancesOf = askTogether(names, CLUSTERS_PER_CALL, (some) =>
          describeInstances(aws, place, some),
        );
        yield await readItems(clusters, 'DBClusterIdentifier', (cluster) =>
          toResource({ cluster, instances: () => instancesOf(cluster.DBClusterIdentifier ?? '') }),
        );
      }
    },

    async read(aws, ref) {
      const call = rds.call(aws, ref, 'DescribeDBClusters', { DBClusterIdentifier: ref.id });
      const output = await unlessNotFound(call, 'DBClusterNotFoundFault');
      const cluster = output?.DBClusters?.find(isOfKind);
      return cluster && { cluster, instances: () => describeInstances(aws, ref, [ref.id]) };
    },
  });
}

async function describe(item: Item, _place: Place, { clock }: AwsAccess): Promise<Description> {
  const { cluster } = item;
  const lifecycle = await clusterLifecycle(item, clock.now());
  return {
    id: cluster.DBClusterIdentifier,
    arn: cluster.DBClusterArn,
    ...awaitingRename(lifecycle, cluster.PendingModifiedValues?.DBClusterIdentifier),
    tags: tagMap(cluster.TagList),
    attributes: {
      id: cluster.DbClusterResourceId,
      endpoint: cluster.Endpoint,
      reader: cluster.ReaderEndpoint,
      port: cluster.Port?.toString(),
    },
    immutableId: cluster.DbClusterResourceId,
    retired: isRetired(cluster.DBClusterIdentifier),
    createdAt: cluster.ClusterCreateTime?.getTime(),
    tls: true,
  };
}

/** A cluster reports `available` even when it has no working instance to accept connections. */
async function clusterLifecycle({ cluster, instances }: Item, now: number): Promise<Lifecycle> {
  const own = lifecycleOf(cluster.Status, DATABASE_STATUSES, !!cluster.Endpoint);
  if (own.phase !== 'ready' || !needsInstance(cluster)) return own;
  const members = (cluster.DBClusterMembers?.length ? await instances() : [])
    .filter(({ DBClusterIdentifier }) => DBClusterIdentifier === cluster.DBClusterIdentifier)
    .map(instanceLifecycle);
  return lackingPart('instance', members, now - (cluster.ClusterCreateTime?.getTime() ?? 0)) ?? own;
}

/** Aurora Serverless v1 and Limitless have no instances, and a Multi-AZ cluster creates its own. */
function needsInstance({ Engine, EngineMode, ClusterScalabilityType }: DBCluster): boolean {
  const isMultiAz = Engine === 'mysql' || Engine === 'postgres';
  return !isMultiAz && EngineMode !== 'serverless' && ClusterScalabilityType !== 'limitless';
}

async function describeInstances(
  aws: AwsAccess,
  place: Place,
  clusters: string[],
): Promise<DBInstance[]> {
  const Filters = [{ Name: 'db-cluster-id', Values: clusters }];
  const pages = await collect(rds.pages(aws, place, 'DescribeDBInstances', { Filters }));
  return pages.flatMap(({ DBInstances = [] }) => DBInstances);
}
