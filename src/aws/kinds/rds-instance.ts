import { resolvedEndpoint } from '../addresses.js';
import { awaitingRename } from '../../model/lifecycle.js';
import { defineKind } from '../define-kind.js';
import { request } from '../event-paths.js';
import { databaseHosts } from '../hosts.js';
import type { AwsKind } from '../kind.js';
import { OUTSIDE_COMMON_SET, tagMap } from '../tags.js';
import {
  clusterKindFor,
  instanceLifecycle,
  isRetired,
  rds,
  rdsTagEvents,
  switchoverEvents,
} from './rds-family.js';

export const rdsInstance: AwsKind = defineKind({
  name: 'rds-instance',
  api: rds,
  arn: { resource: /^db:([a-z][a-z0-9-]*)$/i, lowerCase: true },
  attributes: ['id', 'name', 'arn', 'endpoint', 'port'],
  defaultAttribute: 'endpoint',
  hosts: { patterns: databaseHosts('', 'rds|docdb|neptune') },
  addresses: resolvedEndpoint,
  listsByIds: true,
  renamable: true,
  examples: ['arn:aws:rds:us-east-1:111111111111:db:orders'],
  cloudFormation: ['AWS::RDS::DBInstance', 'AWS::DocDB::DBInstance', 'AWS::Neptune::DBInstance'],
  terraform: [
    'aws_db_instance',
    'aws_rds_cluster_instance',
    'aws_docdb_cluster_instance',
    'aws_neptune_cluster_instance',
  ],
  describeOffline: (property, type) => ({
    inGroup: type.endsWith('_cluster_instance') || property('DBClusterIdentifier') !== undefined,
  }),
  refusedInTags: OUTSIDE_COMMON_SET,
  events: [
    {
      calls: ['CreateDBInstance', 'CreateDBInstanceReadReplica', 'RestoreDBInstance*'],
      paths: [request('dBInstanceIdentifier'), request('targetDBInstanceIdentifier')],
      tags: request('tags'),
    },
    {
      calls: ['ModifyDBInstance', 'PromoteReadReplica', 'DeleteDBInstance'],
      paths: [request('dBInstanceIdentifier'), request('newDBInstanceIdentifier')],
    },
    { native: ['RDS DB Instance Event'], paths: ['detail.SourceArn'] },
    rdsTagEvents,
    switchoverEvents,
  ],

  list: {
    call: 'DescribeDBInstances',
    input: (ids) => ({ Filters: ids && [{ Name: 'db-instance-id', Values: ids }] }),
    items: (page) => page.DBInstances,
    key: 'DBInstanceIdentifier',
  },
  read: { input: (id) => ({ DBInstanceIdentifier: id }), notFound: ['DBInstanceNotFoundFault'] },

  describe(instance, place) {
    const { Endpoint, DBClusterIdentifier: cluster } = instance;
    const lifecycle = instanceLifecycle(instance);
    return {
      id: instance.DBInstanceIdentifier,
      arn: instance.DBInstanceArn,
      ...awaitingRename(lifecycle, instance.PendingModifiedValues?.DBInstanceIdentifier),
      tags: tagMap(instance.TagList),
      attributes: {
        id: instance.DbiResourceId,
        endpoint: Endpoint?.Address,
        port: Endpoint?.Port?.toString(),
      },
      immutableId: instance.DbiResourceId,
      retired: isRetired(instance.DBInstanceIdentifier),
      createdAt: instance.InstanceCreateTime?.getTime(),
      group: cluster ? { kind: clusterKindFor(instance.Engine), ...place, id: cluster } : undefined,
      tls: true,
    };
  },
});
