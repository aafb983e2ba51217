import { MAPPINGS } from '../src/model/topology.js';
import { groupBy } from '../src/util/collect.js';
import { figure, type Row } from './row.js';
import { peak, sum, type Spending } from './statistics.js';
import type { MeteredCall } from './testbed.js';

interface Quota {
  readonly name: string;
  readonly limit: number;
  readonly windowSeconds: number;
  readonly unit: 'requests' | 'units';
  /** Where the limit comes from. */
  readonly basis: string;
  covers(call: MeteredCall): boolean;
  /** Tells apart the calls that draw on separate buckets. */
  bucketOf?(call: MeteredCall): string;
}

const perSecond = { windowSeconds: 1, unit: 'requests', basis: 'published' } as const;

const WITH_OWN_QUOTA = ['route53', 'ec2', 'dynamodb', 'sqs', 'events', 'sts', 'organizations'];

const isFifo = (part?: string): boolean =>
  MAPPINGS.find(({ queue }) => queue === part)?.fifo ?? true;

const QUOTAS: readonly Quota[] = [
  {
    name: 'Route 53, over all functions, with retries',
    limit: 50,
    windowSeconds: 10,
    unit: 'requests',
    basis: "half the account's rate",
    covers: ({ service }) => service === 'route53',
  },
  {
    ...perSecond,
    name: 'EC2, each operation',
    limit: 20,
    covers: ({ service }) => service === 'ec2',
    bucketOf: ({ operation, account, region }) => [operation, account, region].join(),
  },
  {
    ...perSecond,
    name: 'DynamoDB writes',
    limit: 4000,
    unit: 'units',
    basis: 'a new on-demand table',
    covers: ({ service, writes }) => service === 'dynamodb' && writes,
  },
  {
    ...perSecond,
    name: 'DynamoDB writes, each partition key',
    limit: 1000,
    unit: 'units',
    covers: ({ service, writes }) => service === 'dynamodb' && writes,
    bucketOf: ({ part = '' }) => part,
  },
  {
    ...perSecond,
    name: 'DynamoDB reads, each partition key',
    limit: 3000,
    unit: 'units',
    covers: ({ service, writes }) => service === 'dynamodb' && !writes,
    bucketOf: ({ part = '' }) => part,
  },
  {
    ...perSecond,
    name: 'DynamoDB reads',
    limit: 12_000,
    unit: 'units',
    basis: 'a new on-demand table',
    covers: ({ service, writes }) => service === 'dynamodb' && !writes,
  },
  {
    ...perSecond,
    name: 'SQS sends, each FIFO queue',
    limit: 300,
    covers: ({ service, part }) => service === 'sqs' && isFifo(part),
    bucketOf: ({ part = '' }) => part,
  },
  {
    ...perSecond,
    name: 'SQS sends, each standard queue',
    limit: 3000,
    basis: 'assumed',
    covers: ({ service, part }) => service === 'sqs' && !isFifo(part),
    bucketOf: ({ part = '' }) => part,
  },
  {
    ...perSecond,
    name: 'EventBridge',
    limit: 400,
    basis: 'the lowest of any region',
    covers: ({ service }) => service === 'events',
  },
  {
    ...perSecond,
    name: 'STS',
    limit: 300,
    basis: 'half the published rate',
    covers: ({ service }) => service === 'sts',
  },
  {
    ...perSecond,
    name: 'Organizations: ListAccounts',
    limit: 4,
    basis: 'half the published rate',
    covers: ({ operation }) => operation === 'ListAccounts',
  },
  {
    ...perSecond,
    name: 'Organizations: DescribeAccount',
    limit: 10,
    basis: 'half the published rate',
    covers: ({ operation }) => operation === 'DescribeAccount',
  },
  {
    ...perSecond,
    name: 'RDS and the other services, each',
    limit: 40,
    basis: 'assumed',
    covers: ({ service }) => !WITH_OWN_QUOTA.includes(service),
    bucketOf: ({ service, account, region }) => [service, account, region].join(),
  },
];

/** The peak of each quota over all the testbeds of a run. */
export function quotaRows(histories: readonly (readonly MeteredCall[])[]): Row[] {
  return QUOTAS.flatMap((quota) => {
    const { name, limit, windowSeconds, unit, basis } = quota;
    const buckets = histories.flatMap((calls) => [
      ...groupBy(
        calls.filter((call) => quota.covers(call)),
        (call) => quota.bucketOf?.(call) ?? '',
      ).values(),
    ]);
    if (buckets.length === 0) return [];
    const peaks = buckets.map((calls) =>
      peak(
        calls.flatMap((call) => spendingsOf(call, call[unit])),
        windowSeconds * 1000,
      ),
    );
    const most = Math.round(Math.max(...peaks));
    const total = sum(buckets.flat().map((call) => call[unit]));
    return {
      work: `Peak rate: ${name}`,
      target: `≤ ${figure(limit)} ${unit} in any ${windowSeconds} s (${basis})`,
      measured: `${figure(most)}, of ${figure(total)} in all`,
      holds: most <= limit,
    };
  });
}

/** A call's requests are spread evenly over the time that it took. */
function spendingsOf({ at, repliedAt, requests }: MeteredCall, amount: number): Spending[] {
  return Array.from({ length: requests }, (_, index) => ({
    at: at + ((repliedAt - at) * index) / requests,
    amount: amount / requests,
  }));
}
