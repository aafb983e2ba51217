import type { DBCluster } from '@aws-sdk/client-rds';
import type { Place, Resource } from '../../model/resource.js';
import { arnParser } from '../arn.js';
import { request } from '../event-paths.js';
import type { AwsKind, EventSource } from '../kind.js';
import { unlessNotFound } from '../not-found.js';
import { OUTSIDE_COMMON_SET, tagMap } from '../tags.js';
import { awaitingRename, lifecycleOf } from './lifecycle.js';
import {
  clusterKindFor,
  DATABASE_STATUSES,
  isRetired,
  rdsSdk,
  rdsTagEvents,
  switchoverEvents,
} from './rds-family.js';

// Three kinds, one API and one form of ARN. Only a read tells which kind a cluster is.

const COMMON_SET_WITHOUT_AT = /[^\p{L}\p{Z}\p{N}_.:/=+-]/gu;

// No tags are announced: they would show as waiting under the two kinds that the cluster is not.
const events: EventSource[] = [
  {
    service: 'rds',
    calls: ['CreateDBCluster', 'RestoreDBCluster*', 'ModifyDBCluster', 'DeleteDBCluster'],
    paths: [request('dBClusterIdentifier'), request('newDBClusterIdentifier')],
  },
  { service: 'rds', native: ['RDS DB Cluster Event'], paths: ['detail.SourceArn'] },
  rdsTagEvents,
];

export const rdsCluster = clusterKind({
  name: 'rds-cluster',
  examples: ['arn:aws:rds:us-east-1:111111111111:cluster:orders'],
  cloudFormation: ['AWS::RDS::DBCluster'],
  terraform: ['aws_rds_cluster'],
  refusedInTags: OUTSIDE_COMMON_SET,
  events: [...events, switchoverEvents],
});

export const docdbCluster = clusterKind({
  name: 'docdb-cluster',
  examples: ['arn:aws:rds:us-east-1:111111111111:cluster:documents'],
  cloudFormation: ['AWS::DocDB::DBCluster'],
  terraform: ['aws_docdb_cluster'],
  refusedInTags: COMMON_SET_WITHOUT_AT,
  events,
});

export const neptuneCluster = clusterKind({
  name: 'neptune-cluster',
  examples: ['arn:aws:rds:us-east-1:111111111111:cluster:graph'],
  cloudFormation: ['AWS::Neptune::DBCluster'],
  terraform: ['aws_neptune_cluster'],
  refusedInTags: COMMON_SET_WITHOUT_AT,
  events: [...events, switchoverEvents],
});

type Particulars = Pick<
  AwsKind,
  'name' | 'examples' | 'cloudFormation' | 'terraform' | 'refusedInTags' | 'events'
>;

function clusterKind(particulars: Particulars): AwsKind {
  const { name } = particulars;
  const isOfKind = (cluster: DBCluster): boolean => clusterKindFor(cluster.Engine) === name;
  return {
    ...particulars,
    cloud: 'aws',
    attributes: ['id', 'name', 'arn', 'endpoint', 'reader', 'port'],
    defaultAttribute: 'endpoint',
    actions: ['rds:DescribeDBClusters'],

    parse: arnParser(name, {
      service: 'rds',
      resource: /^cluster:([a-z][a-z0-9-]*)$/i,
      lowerCase: true,
    }),
    idFromEvent: (text) => text.toLowerCase(),

    async read(aws, ref) {
      const { RDSClient, DescribeDBClustersCommand } = await rdsSdk();
      const command = new DescribeDBClustersCommand({ DBClusterIdentifier: ref.id });
      const call = aws.client(RDSClient, ref).send(command);
      const output = await unlessNotFound(call, 'DBClusterNotFoundFault');
      const cluster = output?.DBClusters?.find(isOfKind);
      return cluster && toResource(cluster, ref);
    },

    async *list(aws, place) {
      const { RDSClient, paginateDescribeDBClusters } = await rdsSdk();
      const client = aws.client(RDSClient, place);
      for await (const page of paginateDescribeDBClusters({ client }, {})) {
        yield* (page.DBClusters ?? []).filter(isOfKind).map((one) => toResource(one, place));
      }
    },
  };
}

function toResource(cluster: DBCluster, { account, region }: Place): Resource {
  const { DBClusterIdentifier: name = '', DBClusterArn: arn = '' } = cluster;
  const lifecycle = lifecycleOf(cluster.Status, DATABASE_STATUSES, !!cluster.Endpoint);
  return {
    ref: { kind: clusterKindFor(cluster.Engine), account, region, id: name },
    uri: arn,
    ...awaitingRename(lifecycle, cluster.PendingModifiedValues?.DBClusterIdentifier),
    tags: tagMap(cluster.TagList),
    attributes: {
      id: cluster.DbClusterResourceId,
      name,
      arn,
      endpoint: cluster.Endpoint,
      reader: cluster.ReaderEndpoint,
      port: cluster.Port?.toString(),
    },
    immutableId: cluster.DbClusterResourceId,
    retired: isRetired(name) || undefined,
    createdAt: cluster.ClusterCreateTime?.getTime(),
    tls: true,
  };
}
