import type { CloudWatchLogs, SubscriptionFilter } from '@aws-sdk/client-cloudwatch-logs';
import { pageOf, type Page } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import type { Handle } from './drivers.js';
import { awsError } from './errors.js';
import type { Simulated } from './fleet-model.js';
import { logGroups, logicalDestinations, NOT_FOUND } from './log-fleets.js';
import { filterStore, subscriptionOperations, subscriptionRates } from './log-subscriptions.js';
import type { Tool } from './service.js';

const PAGE_SIZE = 50;

export interface LogsFake {
  readonly groups: ReturnType<typeof logGroups>;
  readonly destinations: ReturnType<typeof logicalDestinations>;
  /** `PutSubscriptionFilter` and `DeleteSubscriptionFilter`, as another tool. */
  readonly call: Tool<CloudWatchLogs>;
  filters(group: Handle): readonly SubscriptionFilter[];
}

export function logsFake(cloud: AwsCloud): LogsFake {
  const groups = cloud.use(logGroups);
  const destinations = cloud.use(logicalDestinations);

  const call = cloud.serve<CloudWatchLogs>({
    sdkId: 'CloudWatch Logs',
    name: 'logs',
    admit: subscriptionRates(cloud),
    operations: {
      ...subscriptionOperations(cloud),
      DescribeLogGroups({ logGroupNamePrefix, nextToken }, call) {
        const { items, next } = sortedPage(groups.list(call), logGroupNamePrefix, nextToken);
        return {
          logGroups: items.map(({ name, arn, createdAt, logGroupClass }) => ({
            logGroupName: name,
            logGroupArn: arn,
            arn: `${arn}:*`,
            creationTime: createdAt,
            logGroupClass,
          })),
          nextToken: next,
        };
      },
      DescribeDestinations({ DestinationNamePrefix: prefix, nextToken }, call) {
        const { items, next } = sortedPage(destinations.list(call), prefix, nextToken);
        return {
          destinations: items.map(({ name, arn }) => ({ destinationName: name, arn })),
          nextToken: next,
        };
      },
      ListTagsForResource({ resourceArn = '' }, call) {
        const [, type, name] = /:(log-group|destination):([^:*]+)$/.exec(resourceArn) ?? [];
        if (!name) throw awsError('ValidationException', 'Invalid resourceArn');
        const fleet = type === 'log-group' ? groups : destinations;
        return { tags: fleet.one(call, name, NOT_FOUND).tags };
      },
    },
  });

  return {
    groups,
    destinations,
    call,
    filters: (group) => cloud.use(filterStore).get(group.ref, groups.current(group).serial) ?? [],
  };
}

function sortedPage<Item extends Simulated>(
  all: Item[],
  prefix: string | undefined,
  token: string | undefined,
): Page<Item> {
  const matching = all.filter(({ name }) => name.startsWith(prefix ?? ''));
  matching.sort((a, b) => (a.name < b.name ? -1 : 1));
  return pageOf(matching, token, PAGE_SIZE);
}
