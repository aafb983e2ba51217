import type { ClusterStatus, EKS } from '@aws-sdk/client-eks';
import { pageOf } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import { COMMON_TAG_TEXT, MINUTE, statusOf } from './fleet-model.js';
import { Fleet } from './fleet.js';
import { restTagAudits } from './tagging.js';

export function eksFake(cloud: AwsCloud): { clusters: Fleet } {
  const clusters = new Fleet<object, object>(cloud, {
    kind: 'eks-cluster',
    service: 'eks',
    createMs: 10 * MINUTE,
    deleteMs: 5 * MINUTE,
    tagText: COMMON_TAG_TEXT,
    details: () => ({}),
    identify: ({ name, serial, ...place }) => ({
      id: name,
      arn: cloud.arn('eks', place, `cluster/${name}`),
      endpoint: `${serial}.gr7.${place.region}.eks.amazonaws.com`,
    }),
    audits: {
      ...restTagAudits,
      create: ({ name, tags }) => ['CreateCluster', { name, tags }],
      delete: ({ name }) => ['DeleteCluster', { name }],
    },
  });

  cloud.serve<EKS>({
    sdkId: 'EKS',
    name: 'eks',
    operations: {
      ListClusters({ nextToken, maxResults = 100 }, call) {
        const { items, next } = pageOf(clusters.list(call), nextToken, maxResults);
        return { clusters: items.map(({ name }) => name), nextToken: next };
      },
      DescribeCluster({ name }, call) {
        const one = clusters.one(call, name, 'ResourceNotFoundException');
        const { arn, serial, stage, tags } = one;
        const url = `https://${one.endpoint.replace(serial, serial.toUpperCase())}`;
        const status = statusOf<ClusterStatus>(
          one,
          stage === 'available' ? 'ACTIVE' : stage.toUpperCase(),
        );
        const endpoint = stage === 'creating' ? undefined : url;
        return {
          cluster: { name, arn, status, endpoint, tags, createdAt: new Date(one.createdAt) },
        };
      },
    },
  });
  return { clusters };
}
