import { isWatchedAccount } from '../../model/watched.js';
import { arnOf } from '../arn.js';
import { defineKind } from '../define-kind.js';
import { request } from '../event-paths.js';
import type { AwsKind } from '../kind.js';
import { OUTSIDE_COMMON_SET } from '../tags.js';
import { logs, logsTagEvents, logsTags } from './logs-family.js';

export const logsDestination: AwsKind = defineKind({
  name: 'logs-destination',
  api: logs,
  arn: { resource: /^destination:([^:*]+)$/ },
  readsAnywhere: true,
  attributes: ['id', 'name', 'arn'],
  defaultAttribute: 'arn',
  examples: ['arn:aws:logs:us-east-1:111111111111:destination:central'],
  cloudFormation: ['AWS::Logs::Destination'],
  terraform: ['aws_cloudwatch_log_destination'],
  refusedInTags: OUTSIDE_COMMON_SET,
  events: [
    { calls: ['PutDestination', 'DeleteDestination'], paths: [request('destinationName')] },
    logsTagEvents,
  ],

  list: {
    call: 'DescribeDestinations',
    items: (page) => page.destinations,
    key: 'destinationName',
  },
  async read(aws, ref) {
    // Other accounts may subscribe to a destination but not read it, so it is assumed to exist.
    if (!isWatchedAccount(ref.account, aws.settings)) return { destinationName: ref.id };
    const input = { DestinationNamePrefix: ref.id };
    for await (const { destinations } of logs.pages(aws, ref, 'DescribeDestinations', input)) {
      const found = destinations?.find(({ destinationName }) => destinationName === ref.id);
      if (found) return found;
    }
    return undefined;
  },
  tags: logsTags,

  describe: ({ destinationName: id }, place, { settings }) => ({
    id,
    arn: arnOf(settings, 'logs', place, `destination:${id}`),
    tags: isWatchedAccount(place.account, settings) ? undefined : {},
  }),
});
