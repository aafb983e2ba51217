import { figure, seconds, type Row } from '../row.js';
import type { Run } from '../run.js';
import { ZONES } from '../testbed.js';

export const BACKLOG = 10_000;
/** A burst of 1,500 changes, and the other 8,500 at 100 a second. */
const LEAST_MS = 85_000;

export function backlog(run: Run): Promise<Row[]> {
  return run.onTestbed(async (testbed) => {
    await testbed.fileDatabases(BACKLOG);
    await testbed.converge();
    const { route53Calls, elapsedMs } = testbed;
    const ratio = elapsedMs / LEAST_MS;
    return [
      {
        work: '10,000 claims in the ledger, over two zones',
        target: '≤ 60 Route 53 calls; ≤ 1.25 × 85 s',
        measured: `${route53Calls.length} calls; ${seconds(elapsedMs)} (${figure(ratio, 2)} ×)`,
        holds: route53Calls.length <= 60 && ratio <= 1.25,
      },
    ];
  }, ZONES);
}
