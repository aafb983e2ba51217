import { expect, test } from '@jest/globals';
import { awsError } from '../../src/sandbox/aws/errors.js';
import { Random } from '../../src/sandbox/random.js';
import type { Fault } from '../../src/sandbox/wire.js';
import { HOUR, MINUTE, Scene } from '../support/scene.js';

// Random histories of one target group, under faults. TARGET_SEEDS=500 runs more of them.

const SEEDS = Number(process.env.TARGET_SEEDS ?? 8);
const STEPS = 14;
const KEY = 'latebind:targets';
const DECLARATIONS = ['from=rds-instance/orders', 'where:app=web', undefined];
const FAULTS: Fault[] = [
  { type: 'refuse', error: awsError('Throttling', 'Rate exceeded') },
  { type: 'refuse', error: awsError('AccessDenied', 'Not authorized.', 403) },
  { type: 'lose-reply' },
  { type: 'lose-reply', lateByMs: 20_000 },
  { type: 'crash', when: 'before' },
  { type: 'crash', when: 'after' },
];

test.each(Array.from({ length: SEEDS }, (_, index) => index + 1))(
  'history %i deregisters no foreign target, and leaves none of its own behind',
  async (seed) => {
    const targetGroups = ['arn:aws:elasticloadbalancing:*:*:targetgroup/*'];
    const scene = await Scene.start(
      { targetGroups, kinds: ['rds-instance', 'ec2-instance'] },
      { seed },
    );
    scene.expectsDeadLetters = true;
    const { rds, ec2, elbv2, network, resources } = scene.aws;
    const random = new Random(seed);
    const pick = <Item>(items: readonly Item[]) => items[Math.floor(random.next() * items.length)]!;
    const database = rds.instances.create({ name: 'orders', delayMs: 0 });
    let declared = DECLARATIONS[seed % 2];
    const group = elbv2.targetGroups.create({ tags: { [KEY]: declared! } });

    const foreign: string[] = [];
    const registerByHand = (address: string) => {
      elbv2.register(group, `${address}:80`);
      foreign.push(`${address}:80`);
      return address;
    };
    const launch = () => ec2.instances.create({ tags: { app: 'web' } });
    const silently = () => ({ silent: random.next() < 0.3 });
    const steps = [
      launch,
      () => registerByHand(launch().privateIp),
      () =>
        ec2.instances
          .all()
          .slice(0, 1)
          .forEach((one) => resources.delete(one, silently())),
      () => rds.failOver(database, silently()),
      () => rds.failOver(database),
      () =>
        network.move(
          database,
          [registerByHand(`10.9.0.${foreign.length}`), `10.8.0.${foreign.length}`].slice(
            0,
            pick([1, 2]),
          ),
        ),
      () => {
        declared = pick(DECLARATIONS);
        if (declared) resources.tag(group, { [KEY]: declared });
        else resources.untag(group, [KEY]);
      },
    ];

    const lost = new Set<string>();
    scene.wire.afterWrite(({ operation }) => {
      if (operation !== 'DeregisterTargets') return;
      for (const one of foreign) if (!elbv2.targets(group).includes(one)) lost.add(one);
    });
    const stop = scene.wire.inject(({ operation }) =>
      /egisterTargets|TargetHealth|Resolve/.test(operation) && random.next() < 0.3
        ? pick(FAULTS)
        : undefined,
    );
    scene.deploy({ scheduled: true });
    for (let step = 0; step < STEPS; step++) {
      pick(steps)();
      await scene.runFor(pick([1000, 10_000, MINUTE, 5 * MINUTE]));
    }
    stop();
    // An edit takes effect only once its selector has a match.
    launch();
    await scene.runFor(1.5 * HOUR);

    const machines = ec2.instances.all().map(({ privateIp }) => privateIp);
    const wanted = !declared
      ? []
      : declared.startsWith('from')
        ? network.addressesOf(database)
        : machines;
    expect([...lost]).toEqual([]);
    expect(elbv2.targets(group)).toEqual(
      [...new Set([...foreign, ...wanted.map((one) => `${one}:80`)])].sort(),
    );
  },
);
