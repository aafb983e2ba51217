import type { Cluster } from '@aws-sdk/client-kafka';
import { lifecycleOf, type StatusWords } from '../../model/lifecycle.js';
import type { Place, Resource } from '../../model/resource.js';
import { collect } from '../../util/collect.js';
import type { AwsAccess } from '../access.js';
import { AwsApi } from '../api.js';
import { arnOf } from '../arn.js';
import { defineKind } from '../define-kind.js';
import { request, response } from '../event-paths.js';
import type { AwsKind } from '../kind.js';
import { unlessNotFound } from '../not-found.js';
import { OUTSIDE_COMMON_SET, tagMap } from '../tags.js';

const kafka = new AwsApi('kafka', () => import('@aws-sdk/client-kafka'), 'KafkaClient');

const PAGE_SIZE = 100;
/** Enough for two brokers in each of three zones. */
const MOST_BROKERS = 6;
const STATUSES: StatusWords = {
  pending: ['creating'],
  deleting: ['deleting'],
  settling: ['updating'],
};

export const mskCluster: AwsKind = defineKind({
  name: 'msk-cluster',
  optional: true,
  api: kafka,
  arn: { resource: /^cluster\/([\w-]+\/[0-9a-z-]+)$/ },
  attributes: ['id', 'name', 'arn', 'brokers', 'brokers-iam', 'brokers-scram', 'brokers-tls'],
  defaultAttribute: 'brokers',
  examples: [
    'arn:aws:kafka:us-east-1:111111111111:cluster/events/01234567-89ab-cdef-0123-456789abcdef-2',
  ],
  cloudFormation: ['AWS::MSK::Cluster', 'AWS::MSK::ServerlessCluster'],
  terraform: ['aws_msk_cluster', 'aws_msk_serverless_cluster'],
  refusedInTags: OUTSIDE_COMMON_SET,
  events: [
    {
      calls: ['CreateCluster', 'CreateClusterV2'],
      paths: [response('clusterArn')],
      tags: request('tags'),
    },
    {
      calls: [
        'UpdateBrokerCount',
        'UpdateSecurity',
        'DeleteCluster',
        'TagResource',
        'UntagResource',
      ],
      paths: [request('clusterArn'), request('resourceArn')],
    },
  ],
  idFromEvent: () => undefined,
  otherCalls: ['DescribeClusterV2', 'GetBootstrapBrokers', 'ListNodes'],

  list: {
    call: 'ListClustersV2',
    pageSize: PAGE_SIZE,
    items: (page) => page.ClusterInfoList,
    key: 'ClusterArn',
  },
  async read(aws, ref) {
    const ClusterArn = arnOf(aws.settings, kafka.service, ref, `cluster/${ref.id}`);
    const call = kafka.call(aws, ref, 'DescribeClusterV2', { ClusterArn });
    return (await unlessNotFound(call, 'NotFoundException'))?.ClusterInfo;
  },

  async describe(cluster, place, aws) {
    const { ClusterArn: arn = '', State } = cluster;
    const works = lifecycleOf(State, STATUSES).phase === 'ready';
    const lists = works ? await brokersOf(aws, place, cluster) : {};
    return {
      id: arn.slice(arn.indexOf('/') + 1),
      arn,
      ...lifecycleOf(State, STATUSES, !!lists.brokers),
      tags: tagMap(cluster.Tags),
      attributes: { id: arn.split('/').at(-1), name: cluster.ClusterName, ...lists },
      immutableId: arn,
      createdAt: cluster.CreationTime?.getTime(),
    };
  },
});

/**
 * `GetBootstrapBrokers` can name other brokers at each call, which would rewrite a parameter for
 * ever. So it gives only the ports, and the hosts are those of the first brokers.
 */
async function brokersOf(
  aws: AwsAccess,
  place: Place,
  { ClusterArn, ClusterType }: Cluster,
): Promise<Resource['attributes']> {
  const bootstrap = await kafka.call(aws, place, 'GetBootstrapBrokers', { ClusterArn });
  const pages =
    ClusterType === 'SERVERLESS'
      ? []
      : await collect(kafka.pages(aws, place, 'ListNodes', { ClusterArn }, PAGE_SIZE));
  const hosts = pages
    .flatMap(({ NodeInfoList = [] }) => NodeInfoList)
    .flatMap(({ BrokerNodeInfo }) => BrokerNodeInfo ?? [])
    .sort((a, b) => (a.BrokerId ?? 0) - (b.BrokerId ?? 0))
    .flatMap(({ Endpoints }) => Endpoints?.[0] ?? [])
    .slice(0, MOST_BROKERS);
  const stable = (list: string | undefined): string | undefined => {
    if (!list || hosts.length === 0) return list ? list.split(',').sort().join() : undefined;
    return hosts.map((host) => `${host}:${list.split(':').at(-1)}`).join();
  };
  const iam = stable(bootstrap.BootstrapBrokerStringSaslIam);
  const scram = stable(bootstrap.BootstrapBrokerStringSaslScram);
  const tls = stable(bootstrap.BootstrapBrokerStringTls);
  return {
    brokers: iam ?? scram ?? tls ?? stable(bootstrap.BootstrapBrokerString),
    'brokers-iam': iam,
    'brokers-scram': scram,
    'brokers-tls': tls,
  };
}
