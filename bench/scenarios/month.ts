import { addBills, MONTH_MS, standingBill, workBill } from '../bill.js';
import { figure, type Row } from '../row.js';
import type { Run } from '../run.js';
import { sum } from '../statistics.js';

const LINKS = 100;
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const CREATION_MS = 6 * 60_000;

/** A month in which each database is created, hours after the last, and all are swept throughout. */
export function month(run: Run): Promise<Row[]> {
  return run.onTestbed(async (testbed) => {
    for (let made = 0; made < LINKS; made++) {
      testbed.world.after(made * HOUR_MS, () => testbed.addDatabase(CREATION_MS));
    }
    await testbed.runFor(LINKS * HOUR_MS);
    await testbed.converge();
    const creations = workBill(testbed, 1);

    testbed.deploy({ scheduled: true, announced: false });
    // The day begins and ends between two sweeps.
    await testbed.runFor(testbed.settings.sweepMinutes * 30_000);
    testbed.reset();
    await testbed.runFor(DAY_MS);
    await testbed.converge();

    const bill = addBills([standingBill(testbed), creations, workBill(testbed, MONTH_MS / DAY_MS)]);
    const total = sum(Object.values(bill));
    const items = Object.entries(bill).map(([item, usd]) => `${item} ${figure(usd, 2)}`);
    return [
      {
        work: 'Monthly bill for 100 links in one region',
        target: '< 3 USD',
        measured: `${figure(total, 2)} USD: ${items.join(', ')}`,
        holds: total < 3,
      },
    ];
  });
}
