import type { Request } from '../src/sandbox/wire.js';
import type { Usage } from './usage.js';

// Assumed, not measured: there is no cloud to measure.

const OF_SERVICE_MS: Readonly<Record<string, number>> = {
  dynamodb: 6,
  sqs: 20,
  events: 20,
  route53: 150,
};
const CHANGE_MS = 400;
const OTHER_MS = 100;
/** DynamoDB sends a full page, which is 256 units, in about 50 ms. */
const MS_PER_READ_UNIT = 0.2;

/** The round trip of one request. */
export function latencyOf({ service, operation }: Request): number {
  if (operation === 'ChangeResourceRecordSets') return CHANGE_MS;
  return OF_SERVICE_MS[service] ?? OTHER_MS;
}

/** What a large call takes beyond one round trip. Its requests count as sent one after another. */
export function extraLatencyOf(request: Request, { requests, units }: Usage): number {
  const transfer = request.service === 'dynamodb' && !request.writes ? units * MS_PER_READ_UNIT : 0;
  return (requests - 1) * latencyOf(request) + Math.floor(transfer);
}
