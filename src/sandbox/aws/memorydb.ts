import type { Cluster, MemoryDB } from '@aws-sdk/client-memorydb';
import { pageOf } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import { awsError } from './errors.js';
import { COMMON_TAG_TEXT, MINUTE, type Simulated } from './fleet-model.js';
import { Fleet } from './fleet.js';
import { auditedTags, tagList } from './tagging.js';

const PAGE_SIZE = 100;
const NOT_FOUND = 'ClusterNotFoundFault';

export function memorydbFake(cloud: AwsCloud): { clusters: Fleet } {
  const clusters = new Fleet<object, object>(cloud, {
    kind: 'memorydb-cluster',
    service: 'memorydb',
    createMs: 12 * MINUTE,
    deleteMs: 5 * MINUTE,
    tagText: COMMON_TAG_TEXT,
    details: () => ({}),
    identify: ({ name, account, region }) => ({
      id: name,
      arn: cloud.arn('memorydb', { account, region }, `cluster/${name}`),
      endpoint: `clustercfg.${name}.c${account.slice(0, 5)}.memorydb.${region}.amazonaws.com`,
    }),
    audits: {
      create: ({ name, tags, arn }) => [
        'CreateCluster',
        { clusterName: name, tags: auditedTags(tags) },
        { cluster: { name, aRN: arn } },
      ],
      tag: ({ arn }, tags) => ['TagResource', { resourceArn: arn, tags: auditedTags(tags) }],
      untag: ({ arn }, tagKeys) => ['UntagResource', { resourceArn: arn, tagKeys }],
      delete: ({ name }) => ['DeleteCluster', { clusterName: name }],
    },
  });

  cloud.serve<MemoryDB>({
    sdkId: 'MemoryDB',
    name: 'memorydb',
    operations: {
      DescribeClusters({ ClusterName, NextToken }, call) {
        const found = clusters.select(call, ClusterName, NOT_FOUND);
        const { items, next } = pageOf(found, NextToken, PAGE_SIZE);
        return { Clusters: items.map(describe), NextToken: next };
      },
      ListTags({ ResourceArn }, call) {
        const { name, stage, tags } = clusters.one(call, ResourceArn?.split('/')[1], NOT_FOUND);
        if (stage === 'available') return { TagList: tagList(tags) };
        throw awsError('InvalidClusterStateFault', `${name} is not available.`);
      },
    },
  });

  return { clusters };
}

/** While it is being created, its endpoint has only a port. */
function describe({ name, arn, stage, endpoint }: Simulated): Cluster {
  return {
    Name: name,
    ARN: arn,
    Status: stage,
    ClusterEndpoint: { Address: stage === 'creating' ? undefined : endpoint, Port: 6379 },
    TLSEnabled: true,
  };
}
