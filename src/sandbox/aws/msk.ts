import type { Cluster, ClusterState, Kafka } from '@aws-sdk/client-kafka';
import { pageOf } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import { awsError } from './errors.js';
import { COMMON_TAG_TEXT, MINUTE, statusOf, type Simulated } from './fleet-model.js';
import { Fleet } from './fleet.js';
import type { CallContext } from './service.js';
import { restTagAudits } from './tagging.js';

export interface Brokers {
  /** A serverless cluster has none. */
  readonly brokers: number;
  readonly iam: boolean;
}

export function mskFake(cloud: AwsCloud): { clusters: Fleet<Brokers, Brokers> } {
  let asked = 0;
  const clusters = new Fleet<Brokers, Brokers>(cloud, {
    kind: 'msk-cluster',
    service: 'kafka',
    createMs: 25 * MINUTE,
    deleteMs: 5 * MINUTE,
    tagText: COMMON_TAG_TEXT,
    details: ({ brokers = 3, iam = brokers === 0 }) => ({ brokers, iam }),
    identify: ({ name, serial, ...place }) => ({
      id: `${name}/${serial}-2`,
      arn: cloud.arn('kafka', place, `cluster/${name}/${serial}-2`),
      endpoint: `${name}.c2.kafka.${place.region}.amazonaws.com`,
    }),
    audits: {
      ...restTagAudits,
      create: ({ name, tags, arn }) => [
        'CreateClusterV2',
        { clusterName: name, tags },
        { clusterArn: arn },
      ],
      delete: ({ arn }) => ['DeleteCluster', { clusterArn: encodeURIComponent(arn) }],
    },
  });
  const named = (arn: string | undefined, call: CallContext): Simulated<Brokers> =>
    clusters.one(call, arn?.split(':cluster/')[1], 'NotFoundException');

  cloud.serve<Kafka>({
    sdkId: 'Kafka',
    name: 'kafka',
    operations: {
      ListClustersV2({ NextToken, MaxResults = 10 }, call) {
        const { items, next } = pageOf(clusters.list(call), NextToken, MaxResults);
        return { ClusterInfoList: items.map(describe), NextToken: next };
      },
      DescribeClusterV2: ({ ClusterArn }, call) => ({
        ClusterInfo: describe(named(ClusterArn, call)),
      }),
      GetBootstrapBrokers({ ClusterArn }, call) {
        const cluster = named(ClusterArn, call);
        if (cluster.stage !== 'available')
          throw awsError('BadRequestException', 'It is not active.');
        // Each call can name other brokers, in another order.
        const hosts = hostsOf(cluster);
        const some = [...hosts, ...hosts]
          .slice(++asked % hosts.length)
          .slice(0, Math.min(3, hosts.length));
        if (some.length === 0)
          return { BootstrapBrokerStringSaslIam: `boot.${cluster.endpoint}:9098` };
        const on = (port: number): string => some.map((host) => `${host}:${port}`).join();
        return {
          BootstrapBrokerStringTls: on(9094),
          BootstrapBrokerStringSaslIam: cluster.iam ? on(9098) : undefined,
        };
      },
      ListNodes({ ClusterArn }, call) {
        const hosts = hostsOf(named(ClusterArn, call));
        if (hosts.length === 0) throw awsError('BadRequestException', 'It is serverless.');
        const nodes = hosts.map((host, index) => ({
          BrokerNodeInfo: { BrokerId: index + 1, Endpoints: [host] },
        }));
        return { NodeInfoList: nodes.reverse() };
      },
    },
  });
  return { clusters };
}

function hostsOf({ brokers, endpoint }: Simulated<Brokers>): string[] {
  return Array.from({ length: brokers }, (_, index) => `b-${index + 1}.${endpoint}`);
}

function describe(cluster: Simulated<Brokers>): Cluster {
  const { stage } = cluster;
  return {
    ClusterArn: cluster.arn,
    ClusterName: cluster.name,
    ClusterType: cluster.brokers === 0 ? 'SERVERLESS' : 'PROVISIONED',
    State: statusOf<ClusterState>(cluster, stage === 'available' ? 'ACTIVE' : stage.toUpperCase()),
    CreationTime: new Date(cluster.createdAt),
    Tags: cluster.tags,
  };
}
