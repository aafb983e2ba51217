import type { LogGroupClass } from '@aws-sdk/client-cloudwatch-logs';
import type { AwsCloud } from './cloud.js';
import { COMMON_TAG_TEXT, type FleetModel } from './fleet-model.js';
import { Fleet } from './fleet.js';

export const NOT_FOUND = 'ResourceNotFoundException';

export interface GroupDetails {
  readonly logGroupClass: LogGroupClass;
}

export interface DestinationDetails {
  /** Whom its access policy lets subscribe. By default, the stack's account. */
  readonly admits: readonly string[] | 'organization';
}

const common = { service: 'logs', createMs: 0, deleteMs: 0, tagText: COMMON_TAG_TEXT };
const tagAudits: Pick<FleetModel<object, object>['audits'], 'tag' | 'untag'> = {
  tag: ({ arn }, tags) => ['TagResource', { resourceArn: arn, tags }],
  untag: ({ arn }, tagKeys) => ['UntagResource', { resourceArn: arn, tagKeys }],
};

export function logGroups(cloud: AwsCloud): Fleet<GroupDetails, GroupDetails> {
  return new Fleet<GroupDetails, GroupDetails>(cloud, {
    ...common,
    kind: 'logs-log-group',
    details: ({ logGroupClass = 'STANDARD' }) => ({ logGroupClass }),
    identify: ({ name, ...place }) => ({
      id: name,
      arn: cloud.arn('logs', place, `log-group:${name}`),
      endpoint: name,
    }),
    audits: {
      ...tagAudits,
      create: ({ name, tags }) => ['CreateLogGroup', { logGroupName: name, tags }],
      delete: ({ name }) => ['DeleteLogGroup', { logGroupName: name }],
    },
  });
}

export function logicalDestinations(
  cloud: AwsCloud,
): Fleet<DestinationDetails, DestinationDetails> {
  return new Fleet<DestinationDetails, DestinationDetails>(cloud, {
    ...common,
    kind: 'logs-destination',
    details: ({ admits = [cloud.world.home.account] }) => ({ admits }),
    identify({ name, ...place }) {
      const arn = cloud.arn('logs', place, `destination:${name}`);
      return { id: name, arn, endpoint: arn };
    },
    audits: {
      ...tagAudits,
      create: ({ name, tags }) => ['PutDestination', { destinationName: name, tags }],
      delete: ({ name }) => ['DeleteDestination', { destinationName: name }],
    },
  });
}
