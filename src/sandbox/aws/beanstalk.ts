import type {
  ElasticBeanstalk,
  EnvironmentDescription,
  EnvironmentStatus,
} from '@aws-sdk/client-elastic-beanstalk';
import { pageOf } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import type { Act, Handle } from './drivers.js';
import { COMMON_TAG_TEXT, MINUTE, statusOf, type Simulated, type Stage } from './fleet-model.js';
import { Fleet } from './fleet.js';
import { auditedTags, tagList } from './tagging.js';

const APPLICATION = 'shop';
const STATUSES: Partial<Record<Stage, EnvironmentStatus>> = {
  creating: 'Launching',
  available: 'Ready',
  deleting: 'Terminating',
  deleted: 'Terminated',
};

export interface BeanstalkFake {
  readonly environments: Fleet;
  /** Exchanges their host names. */
  swap(a: Handle, b: Handle, act?: Act): void;
}

export function beanstalkFake(cloud: AwsCloud): BeanstalkFake {
  const environments = new Fleet<object, object>(cloud, {
    kind: 'beanstalk-environment',
    service: 'elasticbeanstalk',
    createMs: 4 * MINUTE,
    deleteMs: 3 * MINUTE,
    lingerMs: 60 * MINUTE,
    tagText: COMMON_TAG_TEXT,
    details: () => ({}),
    identify: ({ name, ...place }) => ({
      id: `${APPLICATION}/${name}`,
      arn: cloud.arn('elasticbeanstalk', place, `environment/${APPLICATION}/${name}`),
      endpoint: `${name}.eba-abcd1234.${place.region}.elasticbeanstalk.com`,
    }),
    audits: {
      create: ({ name, tags, arn }) => [
        'CreateEnvironment',
        { applicationName: APPLICATION, environmentName: name, tags: auditedTags(tags) },
        { environmentArn: arn },
      ],
      tag: ({ arn }, tags) => [
        'UpdateTagsForResource',
        { resourceArn: arn, tagsToAdd: auditedTags(tags) },
      ],
      untag: ({ arn }, tagsToRemove) => [
        'UpdateTagsForResource',
        { resourceArn: arn, tagsToRemove },
      ],
      delete: ({ name, arn }) => [
        'TerminateEnvironment',
        { environmentName: name },
        { environmentArn: arn },
      ],
    },
  });

  cloud.serve<ElasticBeanstalk>({
    sdkId: 'Elastic Beanstalk',
    name: 'elasticbeanstalk',
    operations: {
      DescribeEnvironments(input, call) {
        const { ApplicationName = APPLICATION, EnvironmentNames, IncludeDeleted = true } = input;
        const found = environments
          .list(call)
          .filter(
            ({ name }) =>
              ApplicationName === APPLICATION && (EnvironmentNames?.includes(name) ?? true),
          )
          .filter(({ stage }) => IncludeDeleted || stage !== 'deleted');
        const { items, next } = pageOf(found, input.NextToken, 100);
        return { Environments: items.map(describe), NextToken: next };
      },
      ListTagsForResource({ ResourceArn }, call) {
        const id = ResourceArn?.split(':environment/')[1];
        return {
          ResourceTags: tagList(environments.one(call, id, 'ResourceNotFoundException').tags),
        };
      },
    },
  });

  return {
    environments,
    swap(first, second, act = {}) {
      const [a, b] = [environments.current(first), environments.current(second)];
      environments.put({ ...a, endpoint: b.endpoint });
      environments.put({ ...b, endpoint: a.endpoint });
      const request = { sourceEnvironmentName: a.name, destinationEnvironmentName: b.name };
      environments.audit(a, ['SwapEnvironmentCNAMEs', request], act);
    },
  };
}

function describe(one: Simulated): EnvironmentDescription {
  return {
    ApplicationName: APPLICATION,
    EnvironmentName: one.name,
    EnvironmentId: `e-${one.serial.slice(-10)}`,
    EnvironmentArn: one.arn,
    Status: statusOf<EnvironmentStatus>(one, STATUSES[one.stage]),
    CNAME: one.stage === 'creating' ? undefined : one.endpoint,
    DateCreated: new Date(one.createdAt),
  };
}
