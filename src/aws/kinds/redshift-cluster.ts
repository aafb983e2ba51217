import {
  awaitingRename,
  lifecycleOf,
  unavailable,
  type StatusWords,
} from '../../model/lifecycle.js';
import { resolvedEndpoint } from '../addresses.js';
import { AwsApi } from '../api.js';
import { arnOf } from '../arn.js';
import { defineKind } from '../define-kind.js';
import { request } from '../event-paths.js';
import { hostPatterns } from '../hosts.js';
import type { AwsKind } from '../kind.js';
import { OUTSIDE_COMMON_SET, tagMap } from '../tags.js';

const STATUSES: StatusWords = {
  pending: ['creating'],
  deleting: ['final-snapshot', 'deleting'],
  settling: ['modifying', 'renaming', 'resuming'],
  stopped: ['pausing', 'paused'],
};

export const redshiftCluster: AwsKind = defineKind({
  name: 'redshift-cluster',
  api: new AwsApi('redshift', () => import('@aws-sdk/client-redshift'), 'RedshiftClient'),
  arn: { resource: /^cluster:([a-z][a-z0-9-]*)$/i, lowerCase: true },
  attributes: ['id', 'name', 'arn', 'endpoint', 'port'],
  defaultAttribute: 'endpoint',
  hosts: { patterns: hostPatterns('*.<region>.redshift.<aws>') },
  addresses: resolvedEndpoint,
  renamable: true,
  examples: ['arn:aws:redshift:us-east-1:111111111111:cluster:warehouse'],
  cloudFormation: ['AWS::Redshift::Cluster'],
  terraform: ['aws_redshift_cluster'],
  refusedInTags: OUTSIDE_COMMON_SET,
  events: [
    {
      calls: ['CreateCluster', 'RestoreFromClusterSnapshot'],
      paths: [request('clusterIdentifier')],
      tags: request('tags'),
    },
    {
      calls: ['ModifyCluster', 'DeleteCluster'],
      paths: [request('clusterIdentifier'), request('newClusterIdentifier')],
    },
    { calls: ['CreateTags', 'DeleteTags'], paths: [request('resourceName')] },
  ],

  list: { call: 'DescribeClusters', items: (page) => page.Clusters, key: 'ClusterIdentifier' },
  read: { input: (id) => ({ ClusterIdentifier: id }), notFound: ['ClusterNotFoundFault'] },

  describe(cluster, place, { settings }) {
    const { ClusterIdentifier: id, Endpoint } = cluster;
    const general = lifecycleOf(cluster.ClusterStatus, STATUSES, !!Endpoint?.Address);
    const failed = general.phase === 'ready' && cluster.ClusterAvailabilityStatus === 'Failed';
    const lifecycle = failed ? unavailable('has the availability status "Failed"') : general;
    return {
      id,
      arn: arnOf(settings, 'redshift', place, `cluster:${id}`),
      ...awaitingRename(lifecycle, cluster.PendingModifiedValues?.ClusterIdentifier),
      tags: tagMap(cluster.Tags),
      attributes: { endpoint: Endpoint?.Address, port: Endpoint?.Port?.toString() },
      immutableId: cluster.ClusterNamespaceArn,
      createdAt: cluster.ClusterCreateTime?.getTime(),
      // A custom domain name comes with the user's own certificate.
      tls: !cluster.CustomDomainName,
    };
  },
});
