import { seconds, type Row } from '../row.js';
import type { Run } from '../run.js';

const SAMPLES = 50;
const CONFIG = { targetGroups: ['arn:aws:elasticloadbalancing:*:*:targetgroup/*'] };

/** Each failover comes at a random time between two polls. */
export function targets(run: Run): Promise<Row[]> {
  return run.onTestbed(
    async (testbed) => {
      const { rds, elbv2 } = testbed.aws;
      const database = rds.instances.create({ name: 'orders', delayMs: 0 });
      const tags = { 'latebind:targets': 'from=rds-instance/orders' };
      const group = elbv2.targetGroups.create({ port: 5432, tags });
      const delays: number[] = [];
      while (delays.length < SAMPLES) {
        await testbed.converge();
        await testbed.runFor(testbed.world.random.between(0, 60_000));
        testbed.reset();
        const [address] = rds.failOver(database);
        await testbed.runUntil(() => elbv2.targets(group).join() === `${address}:5432`);
        delays.push(Date.now() - testbed.startedAt);
      }
      const longest = Math.max(...delays);
      return [
        {
          work: "A failover's event → the new target registered and the old one deregistered",
          target: '≤ 30 s',
          measured: `${seconds(longest)}, the longest of ${SAMPLES}`,
          holds: longest <= 30_000,
        },
      ];
    },
    undefined,
    CONFIG,
  );
}
