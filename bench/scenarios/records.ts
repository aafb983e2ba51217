import type { ConfigInput } from '../../src/model/config.js';
import { seconds, type Row } from '../row.js';
import type { Run } from '../run.js';
import { percentile } from '../statistics.js';
import { ZONES } from '../testbed.js';

const [ZONE] = ZONES;
const SAMPLES = 100;
const LONGEST_OFFER_MS = 60_000;
const CONFIG: ConfigInput = {
  zones: [{ domain: ZONE.domain, allow: ['certificates', 'routing'] }],
};

/** ACM sends no event when it offers a record, so this is found by polling. */
export function certificates(run: Run): Promise<Row[]> {
  return run.onTestbed(
    async (testbed) => {
      const { acm } = testbed.aws;
      const delays: number[] = [];
      while (delays.length < SAMPLES) {
        const domain = `site-${delays.length}.${ZONE.domain}`;
        const { name, value } = acm.recordFor(domain);
        const delayMs = testbed.world.random.between(1000, LONGEST_OFFER_MS);
        testbed.reset();
        acm.certificates.create({
          domains: [domain],
          tags: { 'latebind:validate': 'true' },
          delayMs,
        });
        testbed.expect(ZONE, name, value);
        await testbed.converge();
        delays.push(testbed.elapsedMs - delayMs);
      }
      const p95 = percentile(delays, 95);
      const work = "ACM offers a certificate's record → it is written";
      return [
        { work, target: 'p95 ≤ 15 s', measured: `p95 ${seconds(p95)}`, holds: p95 <= 15_000 },
      ];
    },
    [ZONE],
    CONFIG,
  );
}

export function weights(run: Run): Promise<Row[]> {
  return run.onTestbed(
    async (testbed) => {
      const { elbv2, route53 } = testbed.aws;
      const name = `app.${ZONE.domain}`;
      const tags = (set: string, weight: number): Record<string, string> => ({
        'latebind:dns': `${name} weight=${weight} set=${set}`,
      });
      elbv2.loadBalancers.create({ tags: tags('blue', 90) });
      const green = elbv2.loadBalancers.create({ tags: tags('green', 10) });
      await testbed.converge();
      testbed.deploy({ announced: false }).reset();
      elbv2.loadBalancers.tag(green, tags('green', 50));
      await testbed.converge();

      const isChanged = route53
        .zone(ZONE.id)
        .sets.at(`${name}.`)
        .some(({ Weight }) => Weight === 50);
      const calls = testbed.route53Calls.filter(({ writes }) => writes).length;
      return [
        {
          work: 'A weight is changed in a tag, with every function cold',
          target: '≤ 10 s, in one change call',
          measured: `${seconds(testbed.elapsedMs)}, in ${calls}`,
          holds: isChanged && calls === 1 && testbed.elapsedMs <= 10_000,
        },
      ];
    },
    [ZONE],
    CONFIG,
  );
}
