import { lifecycleOf, type StatusWords } from '../../model/lifecycle.js';
import { AwsApi } from '../api.js';
import { defineKind } from '../define-kind.js';
import { request, response } from '../event-paths.js';
import { hostPatterns } from '../hosts.js';
import type { AwsKind } from '../kind.js';
import { OUTSIDE_COMMON_SET } from '../tags.js';

const STATUSES: StatusWords = {
  pending: ['launching'],
  deleting: ['terminating', 'terminated'],
  settling: ['updating', 'aborting', 'linkingfrom', 'linkingto'],
};

/** An environment's ID is `<application>/<environment>`. */
export const beanstalkEnvironment: AwsKind = defineKind({
  name: 'beanstalk-environment',
  optional: true,
  api: new AwsApi(
    'elasticbeanstalk',
    () => import('@aws-sdk/client-elastic-beanstalk'),
    'ElasticBeanstalkClient',
  ),
  arn: { resource: /^environment\/([^/]+\/[A-Za-z0-9-]+)$/ },
  attributes: ['id', 'name', 'arn', 'endpoint'],
  defaultAttribute: 'endpoint',
  hosts: {
    patterns: hostPatterns(
      '*.<region>.elasticbeanstalk.com',
      '*.<region>.eb.<aws>',
      '*.elasticbeanstalk.com',
    ),
    takeover: 'Anyone can create an environment with this host name.',
  },
  // Anyone can take its host name once it is terminated.
  pooledAddress: true,
  releaseCalls: ['TerminateEnvironment'],
  examples: ['arn:aws:elasticbeanstalk:us-east-1:111111111111:environment/shop/shop-prod'],
  cloudFormation: ['AWS::ElasticBeanstalk::Environment'],
  terraform: ['aws_elastic_beanstalk_environment'],
  refusedInTags: OUTSIDE_COMMON_SET,
  events: [
    { calls: ['CreateEnvironment'], paths: [response('environmentArn')], tags: request('tags') },
    // A swap names its environments without their application, so they are listed.
    {
      calls: ['TerminateEnvironment', 'SwapEnvironmentCNAMEs', 'UpdateTagsForResource'],
      paths: [response('environmentArn'), request('resourceArn')],
    },
  ],
  idFromEvent: () => undefined,

  list: {
    call: 'DescribeEnvironments',
    input: () => ({ IncludeDeleted: false }),
    items: (page) => page.Environments,
    key: 'EnvironmentName',
  },
  read: {
    input(id) {
      const [ApplicationName, name = ''] = id.split('/');
      return { ApplicationName, EnvironmentNames: [name], IncludeDeleted: false };
    },
    // An unknown name gives an empty list.
    notFound: [],
  },
  tags: {
    call: 'ListTagsForResource',
    input: ({ arn }) => ({ ResourceArn: arn }),
    items: (output) => output.ResourceTags,
  },

  describe: (environment) => ({
    id: `${environment.ApplicationName}/${environment.EnvironmentName}`,
    arn: environment.EnvironmentArn,
    // A worker environment never has a host name, so a missing one does not mean pending.
    ...lifecycleOf(environment.Status, STATUSES),
    attributes: {
      id: environment.EnvironmentId,
      name: environment.EnvironmentName,
      endpoint: environment.CNAME?.toLowerCase(),
    },
    immutableId: environment.EnvironmentId,
    createdAt: environment.DateCreated?.getTime(),
  }),
});
