import type { Row } from '../row.js';
import type { Run } from '../run.js';
import { sum } from '../statistics.js';
import type { MeteredCall } from '../testbed.js';

const OWN_SERVICES = ['dynamodb', 'sqs'];

export async function sweep(run: Run): Promise<Row[]> {
  const few = await convergedSweep(run, 10);
  const many = await convergedSweep(run, 1000);
  return [
    {
      work: 'A sweep over 1,000 converged RDS instances',
      target: '≤ 8 Route 53 calls; no write to the cloud, none per link to the ledger',
      measured: `${many.route53} calls; ${many.cloudWrites} writes to the cloud; ${many.ledgerWrites} to the ledger (${few.ledgerWrites} for 10 links)`,
      // A longer sweep saves its progress once or twice more.
      holds:
        many.route53 <= 8 && many.cloudWrites === 0 && many.ledgerWrites <= few.ledgerWrites + 2,
    },
    {
      work: 'The same sweep, other services',
      target: 'By page: one more call for each 100 instances',
      measured: `${many.others} calls for all kinds (${few.others} for 10 links)`,
      holds: many.others <= few.others + 9,
    },
  ];
}

interface SweepCost {
  readonly route53: number;
  readonly others: number;
  readonly cloudWrites: number;
  readonly ledgerWrites: number;
}

function convergedSweep(run: Run, links: number): Promise<SweepCost> {
  return run.onTestbed(async (testbed) => {
    await testbed.queueDatabases(links);
    await testbed.converge();
    testbed.reset();
    testbed.stack.orderSweep();
    await testbed.converge();

    const count = (matches: (call: MeteredCall) => boolean): number =>
      sum(testbed.calls.filter(matches).map(({ requests }) => requests));
    return {
      route53: testbed.route53Calls.length,
      others: count(({ service }) => ![...OWN_SERVICES, 'route53'].includes(service)),
      cloudWrites: count(({ service, writes }) => writes && !OWN_SERVICES.includes(service)),
      ledgerWrites: count(({ service, writes }) => writes && service === 'dynamodb'),
    };
  });
}
