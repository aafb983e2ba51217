import { expect, test } from '@jest/globals';
import { accountOfFailure } from '../../src/engine/sweep/failures.js';
import type { Call } from '../../src/sandbox/wire.js';
import { DENIED, MINUTE, Scene, SECOND, ZONE } from '../support/scene.js';

const [GOOD, BAD] = ['222222222222', '333333333333'];
const CONFIG = {
  accounts: [GOOD, BAD],
  kinds: ['rds-instance'],
  zones: [{ domain: 'example.com', claimants: [GOOD, BAD] }],
};
const SILENT = { silent: true };

const lastSweep = async ({ deps }: Scene) => (await deps.ledger.control('sweep'))!;
const mentions =
  (text: string) =>
  ({ input }: Call) =>
    JSON.stringify(input).includes(text);
const readsIn = (account: string) => (call: Call) =>
  call.function === 'sweep' && call.service === 'rds' && call.account === account;

test('places are read side by side', async () => {
  const scene = await Scene.start(CONFIG);
  scene.wire.latency = ({ service }) => (service === 'rds' ? 10 * SECOND : 20);
  await scene.sweep();
  const { startedAt, finishedAt } = await lastSweep(scene);
  expect(finishedAt! - startedAt).toBeLessThan(20 * SECOND);
});

test('a place that cannot be read holds back only conclusions about itself', async () => {
  const scene = await Scene.start(CONFIG);
  const databases = [GOOD, BAD].map((account) =>
    scene.database('db', `old-${account}.example.com`, { account }),
  );
  await scene.runUntilIdle();
  for (const database of databases) scene.aws.resources.delete(database, SILENT);
  scene.database('new', 'new.example.com', { account: GOOD, ...SILENT });
  scene.wire.inject(({ account }) => (account === BAD ? DENIED : undefined));
  await scene.sweep();
  expect(scene.records().map(({ name }) => name)).toEqual([
    'new.example.com',
    `old-${BAD}.example.com`,
  ]);
  expect((await lastSweep(scene)).failures).toEqual([expect.stringContaining(`in ${BAD} (`)]);
});

test('rival claims in a quick place and a slow place meet before either is written', async () => {
  const scene = await Scene.start(CONFIG);
  for (const account of [GOOD, BAD]) scene.database('db', 'db.example.com', { account, ...SILENT });
  scene.wire.inject((call) => (readsIn(BAD)(call) ? { type: 'delay', ms: 14_000 } : undefined));
  await scene.sweep();
  expect(await scene.states()).toEqual(Array(2).fill('Conflict/CompetingClaims'));
  expect(scene.batches()).toEqual([]);
});

test('an event does not wait for a sweep that has already seen its resource', async () => {
  const scene = await Scene.start(CONFIG);
  scene.wire.injectOnce(({ input }) => JSON.stringify(input).includes(`"sk":"${BAD}/us-east-1"`), {
    type: 'delay',
    ms: 4 * MINUTE,
  });
  scene.bus.deliveries = () => [20 * SECOND];
  const { endpoint } = scene.database('db', 'db.example.com', { account: GOOD });
  scene.stack.orderSweep();
  await scene.runFor(40 * SECOND);
  expect((await lastSweep(scene)).finishedAt).toBeUndefined();
  expect(scene.lookup('db.example.com')).toEqual([endpoint]);
});

test('a place that never reports is given up at the next sweep, and named', async () => {
  const scene = await Scene.start(CONFIG);
  const { endpoint } = scene.database('db', 'db.example.com', { account: GOOD, ...SILENT });
  // It dies after the places in its batch have reported.
  const crash = { type: 'crash', when: 'before' } as const;
  scene.wire.inject((call) =>
    readsIn(BAD)(call)
      ? { type: 'delay', ms: 5 * SECOND }
      : JSON.stringify(call.input).includes(`"sk":"${BAD}/us-east-1"`)
        ? crash
        : undefined,
  );
  scene.stack.orderSweep();
  await scene.runFor(12 * MINUTE);
  scene.stack.orderSweep();
  await scene.runFor(MINUTE);
  expect(scene.lookup('db.example.com')).toEqual([endpoint]);
  expect(JSON.stringify(scene.stack.logs)).toContain(`Sweeping in ${BAD} (us-east-1)`);
});

test('a place that is slow but alive is not given up', async () => {
  const scene = await Scene.start(CONFIG);
  scene.wire.injectOnce(mentions(`"prefix":"${BAD}/us-east-1/`), { type: 'delay', ms: 8 * MINUTE });
  scene.stack.orderSweep();
  await scene.runFor(7 * MINUTE);
  expect((await lastSweep(scene)).finishedAt).toBeUndefined();
  await scene.sweep();
  expect(scene.stack.logs.filter(({ level }) => level === 'error')).toEqual([]);
});

test('a sweep that is ordered during another follows it', async () => {
  const scene = await Scene.start(CONFIG);
  scene.wire.injectOnce(readsIn(BAD), { type: 'delay', ms: 10 * SECOND });
  scene.stack.orderSweep();
  await scene.runFor(5 * SECOND);
  const { endpoint } = scene.database('db', 'db.example.com', { account: GOOD, ...SILENT });
  await scene.sweep();
  expect(scene.lookup('db.example.com')).toEqual([endpoint]);
});

test('a sweep whose start fails halfway starts again', async () => {
  const scene = await Scene.start(CONFIG);
  const { endpoint } = scene.database('db', 'db.example.com', { account: GOOD, ...SILENT });
  scene.wire.injectOnce((call) => call.writes && mentions('"sk":"sweep"')(call), {
    type: 'lose-reply',
  });
  await scene.sweep();
  expect(scene.lookup('db.example.com')).toEqual([endpoint]);
});

test('no function scans the table', async () => {
  const scene = await Scene.start(CONFIG);
  await scene.boundDatabase();
  await scene.sweep();
  expect(scene.wire.calls.map(({ operation }) => operation)).not.toContain('Scan');
});

test('a sweep with many failures records one for every account, and reports them apart from its own end', async () => {
  const spokes = ['2', '3', '4', '5', '6'].map((digit) => digit.repeat(12));
  const scene = await Scene.start({ accounts: spokes });
  scene.wire.inject(({ account }) => (spokes.includes(account) ? DENIED : undefined));
  await scene.sweep();

  const { total, failures } = (await scene.deps.ledger.control('sweep'))!;
  expect(new Set(failures.map(accountOfFailure))).toEqual(new Set(spokes));
  expect(failures.length).toBeLessThan(total / 2);
  const completed = scene.stack.metrics.filter(({ name }) => name === 'SweepsCompleted');
  expect(completed.map(({ value }) => value)).toEqual([1, 1]);
  const failed = scene.stack.metrics.filter(({ name }) => name === 'SweepFailures');
  expect(failed.map(({ value }) => value)).toEqual([failures.length]);
});

test('a first sweep writes nothing before every place has reported', async () => {
  const scene = Scene.undeployed(CONFIG);
  scene.aws.route53.createZone('example.com', { id: ZONE });
  for (const account of [GOOD, BAD]) scene.database('db', 'db.example.com', { account });
  scene.wire.inject((call) => {
    if (readsIn(BAD)(call)) return { type: 'delay', ms: 14 * SECOND };
    // Finding the zone wakes the declarer, and discover has time to evaluate it first.
    const saves = call.function === 'sweep' && JSON.stringify(call.input).includes('"declarer#');
    return saves && call.writes ? { type: 'delay', ms: 2 * SECOND } : undefined;
  });
  await scene.runFor(MINUTE);
  await scene.deploy().runUntilIdle();
  expect(await scene.states()).toEqual(Array(2).fill('Conflict/CompetingClaims'));
  expect(scene.batches()).toEqual([]);
});

test('rival claims still meet if their places take several minutes', async () => {
  const scene = await Scene.start(CONFIG);
  for (const [account, ms] of [
    [GOOD, 3 * MINUTE],
    [BAD, 4 * MINUTE],
  ] as const) {
    scene.database('db', 'db.example.com', { account, ...SILENT });
    scene.wire.injectOnce(mentions(`"prefix":"${account}/us-east-1/`), { type: 'delay', ms });
  }
  await scene.sweep();
  expect(await scene.states()).toEqual(Array(2).fill('Conflict/CompetingClaims'));
});

test('a place that fails to report once delays the sweep by seconds', async () => {
  const scene = await Scene.start(CONFIG);
  scene.wire.injectOnce(mentions(`"sk":"place/${BAD}/`), DENIED);
  const { endpoint } = scene.database('db', 'db.example.com', { account: GOOD, ...SILENT });
  scene.stack.orderSweep();
  await scene.runFor(30 * SECOND);
  expect(scene.lookup('db.example.com')).toEqual([endpoint]);
});

test.each([
  ['a renamed entry, whose claim cannot be copied', { a: 'x' }, { b: 'x' }, '|claim|config/b"'],
  ['a renamed and edited entry', { a: 'x' }, { b: 'x z' }, '"sk":"config/b"'],
  ['an entry that existed', { a: 'x', b: 'y' }, { b: 'X y' }, '"sk":"config/b"'],
])('a name is not deleted while it cannot be moved to %s', async (_, before, after, failing) => {
  const scene = await Scene.start();
  const { arn, endpoint } = scene.aws.rds.instances.create({ name: 'db', delayMs: 0 });
  const declare = (entries: object) => {
    const links = Object.entries(entries).map(([key, names]) => [
      key,
      { dns: `${names.replace(/\w+/g, '$&.example.com')} from=${arn}` },
    ]);
    return scene.redeploy({ links: Object.fromEntries(links) });
  };
  await declare(before);
  const mend = scene.wire.inject((call) =>
    call.writes && mentions(failing)(call) ? DENIED : undefined,
  );
  await declare(after);
  expect(scene.lookup('x.example.com')).toEqual([endpoint]);
  mend();
  await scene.sweep();
  expect(scene.lookup('x.example.com')).toEqual([endpoint]);
  expect(new Set((await scene.status()).map(({ declaredBy }) => declaredBy))).toEqual(
    new Set(['links.b']),
  );
});

test('entries that take longer than one invocation go on in the next', async () => {
  const scene = await Scene.start({ kinds: ['rds-instance'] });
  scene.wire.recording = false;
  scene.wire.latency = ({ service }) => (service === 'dynamodb' ? 4 * SECOND : 20);
  const { arn } = scene.aws.rds.instances.create({ name: 'db', delayMs: 0, ...SILENT });
  const links = Array.from({ length: 600 }, (_, n) => [
    `e${n}`,
    { dns: `e${n}.example.com from=${arn}` },
  ]);
  scene.deploy({
    config: {
      kinds: ['rds-instance'],
      zones: CONFIG.zones.map(({ domain }) => ({ domain })),
      links: Object.fromEntries(links),
    },
  });
  const cursors = new Set();
  for (let sweep; !sweep?.finishedAt || cursors.size < 2; await scene.runFor(20 * SECOND)) {
    sweep = await lastSweep(scene);
    cursors.add(sweep.nextEntry);
    expect(Date.now() - sweep.startedAt).toBeLessThan(30 * MINUTE);
  }
  scene.wire.latency = () => 20;
  await scene.runUntilIdle();
  expect(scene.records()).toHaveLength(600);
});

test('new selectors share their listings', async () => {
  const scene = await Scene.start({ kinds: ['rds-instance'] });
  const links = Array.from({ length: 200 }, (_, n) => [
    `e${n}`,
    { dns: `e${n}.example.com where:app=${n}` },
  ]);
  const { endpoint } = scene.aws.rds.instances.create({
    tags: { app: '150' },
    delayMs: 0,
    ...SILENT,
  });
  await scene.redeploy({ kinds: ['rds-instance'], links: Object.fromEntries(links) });
  expect(scene.lookup('e150.example.com')).toEqual([endpoint]);
  expect(scene.wire.calls.filter(({ service }) => service === 'rds').length).toBeLessThan(50);
});
