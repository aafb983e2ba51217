import { seconds, type Row } from '../row.js';
import type { Run } from '../run.js';
import { percentile } from '../statistics.js';

const SAMPLES = 200;
const LONGEST_CREATION_MS = 30 * 60_000;

export async function readiness(run: Run): Promise<Row[]> {
  return [
    await measure(run, 'the service announces it', true, 7),
    await measure(run, 'found by polling alone', false, 14),
  ];
}

/** One database at a time, so that no record is written by another's scope message. */
function measure(run: Run, how: string, announced: boolean, target: number): Promise<Row> {
  return run.onTestbed(async (testbed) => {
    const { deliveries } = testbed.bus;
    testbed.bus.deliveries = (event) =>
      announced || event['detail-type'].includes('CloudTrail') ? deliveries(event) : [];
    const delays: number[] = [];
    while (delays.length < SAMPLES) {
      const creationMs = testbed.world.random.between(1000, LONGEST_CREATION_MS);
      testbed.reset();
      testbed.addDatabase(creationMs);
      await testbed.converge();
      delays.push(testbed.elapsedMs - creationMs);
    }
    const p95 = percentile(delays, 95);
    return {
      work: `Endpoint ready → record written; ${how}`,
      target: `p95 ≤ ${target} s`,
      measured: `p95 ${seconds(p95)}, median ${seconds(percentile(delays, 50))}`,
      holds: p95 <= target * 1000,
    };
  });
}
