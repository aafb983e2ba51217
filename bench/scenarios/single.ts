import type { Row } from '../row.js';
import type { Run } from '../run.js';
import { ZONES } from '../testbed.js';

const FOREIGN_RECORDS = 9990;
const OTHER_ZONES = 99;

/** Cold is a new process and a ledger that has never seen the zone. */
export function single(run: Run): Promise<Row[]> {
  return run.onTestbed(async (testbed) => {
    const { route53 } = testbed.aws;
    const [{ id, domain }] = ZONES;
    const unseen = { silent: true };
    for (let made = 0; made < OTHER_ZONES; made++) route53.createZone(`z${made}.test`, unseen);
    for (let made = 0; made < FOREIGN_RECORDS; made++) {
      const name = `db-${testbed.world.random.text(12)}.${domain}`;
      route53.putRecord(id, { name, type: 'A', values: ['192.0.2.1'] }, unseen);
    }
    const callsForOne = async (): Promise<number> => {
      testbed.reset();
      testbed.addDatabase();
      await testbed.converge();
      return testbed.route53Calls.length;
    };
    const cold = await callsForOne();
    const warm = await callsForOne();
    return [
      {
        work: 'One new record in a zone of 9,990, among 100 zones',
        target: '≤ 4 Route 53 calls from cold, ≤ 2 warm',
        measured: `${cold} from cold, ${warm} warm`,
        holds: cold <= 4 && warm <= 2,
      },
    ];
  });
}
