import { isDeepStrictEqual } from 'node:util';
import type { SubscriptionFilter } from '@aws-sdk/client-cloudwatch-logs';
import type { Outcome } from '../../engine/writer.js';
import type { LogsTarget, Subscription } from '../../links/logs.js';
import { verdict } from '../../model/status.js';
import { listSome } from '../../model/suggest.js';
import type { AwsAccess } from '../access.js';
import { parseArn } from '../arn.js';
import { logsSdk } from '../kinds/logs-family.js';
import { unlessNotFound } from '../not-found.js';
import { InvokePermission } from './invoke-permission.js';
import { logDeliveryRoleArn } from './logs-grants.js';
import { DONE, ONE_ATTEMPT, refused, STALE, type Steps } from './steps.js';

// CloudWatch Logs tries each destination, and reports all that it finds as one exception.
const CANNOT_INVOKE = /Could not execute the lambda function/i;
const CANNOT_DELIVER = /Could not deliver test message/i;
const NEEDS_ROLE = /Role ARN is required/i;

/** A log group's filters by name. It has none if it does not exist. */
export async function readFilters(
  aws: AwsAccess,
  target: LogsTarget,
): Promise<Map<string, Subscription>> {
  const { CloudWatchLogsClient, paginateDescribeSubscriptionFilters } = await logsSdk();
  const client = aws.client(CloudWatchLogsClient, target);
  const pages = paginateDescribeSubscriptionFilters({ client }, { logGroupName: target.group });
  const filters = new Map<string, Subscription>();
  const collect = async (): Promise<void> => {
    for await (const { subscriptionFilters = [] } of pages) {
      for (const one of subscriptionFilters) filters.set(one.filterName ?? '', normalised(one));
    }
  };
  await unlessNotFound(collect(), 'ResourceNotFoundException');
  return filters;
}

/** The API has no conditional write, so each of these looks once more just before. */
export class FilterWrite {
  private others: string[] = [];

  constructor(
    private readonly aws: AwsAccess,
    private readonly steps: Steps,
    private readonly target: LogsTarget,
  ) {}

  /** `done` if the filter is still as it was read. */
  async compare(expected: Subscription | undefined): Promise<Outcome> {
    const { aws, target } = this;
    const read = (): Promise<Map<string, Subscription>> => readFilters(aws, target);
    const now = await this.steps.read('logs:DescribeSubscriptionFilters', target.account, read);
    if (now.status !== 'read') return now;
    this.others = [...now.result.keys()];
    return isDeepStrictEqual(now.result.get(target.filter), expected) ? DONE : STALE;
  }

  async put({ destination, pattern }: Subscription): Promise<Outcome> {
    const { CloudWatchLogsClient, PutSubscriptionFilterCommand } = await logsSdk();
    const { account, group: logGroupName, filter: filterName } = this.target;
    const client = this.aws.client(CloudWatchLogsClient, this.target, ONE_ATTEMPT);
    const role = logDeliveryRoleArn(this.aws.settings, account);
    const input = { logGroupName, filterName, filterPattern: pattern, destinationArn: destination };
    const put = (roleArn?: string): Promise<unknown> =>
      client.send(new PutSubscriptionFilterCommand({ ...input, roleArn }));
    const isStream = ['kinesis', 'firehose'].includes(parseArn(destination)?.service ?? '');

    return this.steps.run({
      action: 'logs:PutSubscriptionFilter',
      account,
      // Only the refusal tells that a logical destination admits by organization.
      send: () =>
        put(isStream ? role : undefined).catch((error: Error) => {
          if (isStream || !NEEDS_ROLE.test(error.message)) throw error;
          return put(role);
        }),
      // A new permission takes a moment to count.
      passing: ({ message }) => CANNOT_INVOKE.test(message),
      explain: (error) => this.whyNotPut(error, destination, role),
    });
  }

  async delete(): Promise<Outcome> {
    const { CloudWatchLogsClient, DeleteSubscriptionFilterCommand } = await logsSdk();
    const { account, group: logGroupName, filter: filterName } = this.target;
    const client = this.aws.client(CloudWatchLogsClient, this.target, ONE_ATTEMPT);
    return this.steps.run({
      action: 'logs:DeleteSubscriptionFilter',
      account,
      send: () => client.send(new DeleteSubscriptionFilterCommand({ logGroupName, filterName })),
      explain: ({ name }) => (name === 'ResourceNotFoundException' ? DONE : undefined),
    });
  }

  private whyNotPut(error: Error, destination: string, role: string): Outcome | undefined {
    const { account, group } = this.target;
    const says = `CloudWatch Logs says: ${error.message}`;
    const service = parseArn(destination)?.service;
    if (error.name === 'LimitExceededException') {
      const message = `${group} can take no more subscription filters. Remove one of those that it has: ${listSome(this.others)}.`;
      return refused(verdict('QuotaFull', message));
    }
    if (error.name === 'ResourceNotFoundException') {
      const message = `The log group ${group} or ${destination} does not exist now. ${says}`;
      return refused(verdict('TargetNotFound', message));
    }
    if (CANNOT_INVOKE.test(error.message)) {
      const lacking = new InvokePermission(this.aws, this.target, destination).lacking();
      const message = `The function cannot be invoked yet. It must be active, and ${lacking} ${says}`;
      return refused(verdict('DestinationNotReady', message));
    }
    if (CANNOT_DELIVER.test(error.message)) {
      const needs =
        service === 'logs'
          ? 'Its owner must give it a working target.'
          : `It must be active, and ${role} must be allowed ${service}:PutRecord on it and the use of its key, if it has one.`;
      const message = `${destination} does not take records yet. ${needs} ${says}`;
      return refused(verdict('DestinationNotReady', message));
    }
    if (error.name === 'AccessDeniedException' && error.message.includes(':destination:')) {
      const message = `${destination} must exist, and its access policy must allow logs:PutSubscriptionFilter to ${account}. ${says}`;
      return refused(verdict('MissingPermission', message));
    }
    return undefined;
  }
}

/** The service fills in defaults, which must not look like a change. */
function normalised(filter: SubscriptionFilter): Subscription {
  const { distribution = 'ByLogStream', fieldSelectionCriteria, emitSystemFields = [] } = filter;
  const altered = [
    distribution !== 'ByLogStream' && `distribution=${distribution}`,
    filter.applyOnTransformedLogs && 'applyOnTransformedLogs=true',
    fieldSelectionCriteria && `fieldSelectionCriteria=${fieldSelectionCriteria}`,
    emitSystemFields.length > 0 && `emitSystemFields=${emitSystemFields.join(',')}`,
  ].filter((setting): setting is string => Boolean(setting));
  return {
    destination: filter.destinationArn ?? '',
    pattern: filter.filterPattern?.trim() ?? '',
    ...(altered.length > 0 && { altered }),
  };
}
