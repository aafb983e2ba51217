import type { Handle } from '../../src/sandbox/aws/drivers.js';
import { seconds, type Row } from '../row.js';
import type { Run } from '../run.js';
import { ZONES } from '../testbed.js';

const [ZONE] = ZONES;
const NAME = `web.${ZONE.domain}`;
const TASKS = 200;
/** The service scheduler starts up to 500 tasks a minute. */
const LAUNCH_EVERY_MS = 120;
/** Assumed: how long a task takes to run, and its predecessor to be stopped after that. */
const START_MS = [30_000, 60_000] as const;
const STOP_MS = [5000, 15_000] as const;

/** A deployment with ECS's defaults: up to twice the tasks, and an old one stops once a new one runs. */
export function tasks(run: Run): Promise<Row[]> {
  return run.onTestbed(
    async (testbed) => {
      const { aws, world, wire } = testbed;
      const tags = { 'latebind:dns': `${NAME} pool=true use=private-ip` };
      const start = (delayMs: number): Handle & { privateIp: string } =>
        aws.ecs.tasks.create({ service: 'web', tags, delayMs });
      const old = Array.from({ length: TASKS }, () => start(0));
      await testbed.converge();
      testbed.reset();

      let fewest = aws.route53.lookup(ZONE.id, NAME).length;
      let stalestMs = 0;
      const stoppedAt = new Map<string, number>();
      wire.afterWrite(({ service }) => {
        if (service !== 'route53') return;
        const published = aws.route53.lookup(ZONE.id, NAME);
        fewest = Math.min(fewest, published.length);
        for (const [address, at] of stoppedAt) {
          stalestMs = Math.max(stalestMs, Date.now() - at);
          if (!published.includes(address)) stoppedAt.delete(address);
        }
      });
      const addresses: string[] = [];
      for (const task of old) {
        const startMs = world.random.between(...START_MS);
        addresses.push(start(startMs).privateIp);
        world.after(startMs + world.random.between(...STOP_MS), () => {
          stoppedAt.set(task.privateIp, Date.now());
          aws.resources.delete(task);
        });
        await testbed.runFor(LAUNCH_EVERY_MS);
      }
      testbed.expect(ZONE, NAME, addresses.sort().join());
      await testbed.converge();
      const calls = testbed.route53Calls.length;
      return [
        {
          work: `A rolling replacement of ${TASKS} ECS tasks in one pool`,
          target: '≤ 40 calls; never an empty set',
          measured: `${calls} calls; never fewer than ${fewest} addresses; a stopped task left after at most ${seconds(stalestMs)}`,
          holds: calls <= 40 && fewest > 0,
        },
      ];
    },
    undefined,
    { kinds: ['default', 'ecs-task'] },
  );
}
