import { describe, expect, test } from '@jest/globals';
import type { Handle } from '../../src/sandbox/aws/drivers.js';
import { awsError } from '../../src/sandbox/aws/errors.js';
import { ApiError } from '../../src/sandbox/gcp/endpoint.js';
import type { Call } from '../../src/sandbox/wire.js';
import { cloudDns, startWith } from '../links/dns/providers.js';
import { DENIED, isChange, MINUTE, Scene, SECOND, ZONE } from '../support/scene.js';

const NAME = 'web.example.com';
const POOL = `${NAME} pool=true`;

const members = (scene: Scene, count: number) =>
  Array.from({ length: count }, () => scene.instance(POOL));
const addresses = (instances: ReturnType<typeof members>) =>
  instances.map(({ publicIp }) => publicIp!);
const mentions = (text: string) => (call: Call) =>
  call.writes && call.service !== 'dynamodb' && JSON.stringify(call.input).includes(text);

async function tally(scene: Scene) {
  const counts: Record<string, number> = {};
  for (const state of await scene.states()) counts[state] = (counts[state] ?? 0) + 1;
  return counts;
}

describe('a pool', () => {
  test('of 900 holds 400 addresses, present members first', async () => {
    const scene = await Scene.start({ kinds: ['ec2-instance'] });
    const first = members(scene, 20);
    await scene.runUntilIdle();
    members(scene, 880);
    await scene.runUntilIdle();
    const full = scene.lookup(NAME);
    expect(full).toHaveLength(400);
    expect(full).toEqual(expect.arrayContaining(addresses(first)));
    expect(await tally(scene)).toEqual({ 'Ready/InSync': 400, 'Conflict/QuotaFull': 500 });

    for (const instance of first) scene.aws.resources.delete(instance);
    await scene.runUntilIdle();
    const after = scene.lookup(NAME);
    expect(after).toHaveLength(400);
    expect(full.filter((address) => !after.includes(address)).sort()).toEqual(
      addresses(first).sort(),
    );
    expect(await tally(scene)).toEqual({ 'Ready/InSync': 400, 'Conflict/QuotaFull': 480 });
  }, 240_000);

  test('in Cloud DNS holds 100, and lets the next one in when a member leaves', async () => {
    const { scene, zone } = await startWith(cloudDns);
    const [leaver] = members(scene, 100);
    await scene.runUntilIdle();
    const next = scene.instance(POOL);
    await scene.runUntilIdle();
    scene.instance(POOL);
    await scene.runUntilIdle();
    expect(await scene.states(next)).toEqual(['Conflict/QuotaFull']);

    scene.aws.resources.delete(leaver!);
    await scene.runUntilIdle();
    expect(zone.lookup(NAME)).toContain(next.publicIp);
    expect(await tally(scene)).toEqual({ 'Ready/InSync': 100, 'Conflict/QuotaFull': 1 });
  });

  test('of 400 with addresses of both families loses its members too', async () => {
    const scene = await Scene.start({ kinds: ['ec2-instance'] });
    const [leaver] = Array.from({ length: 402 }, () => scene.instance(POOL, { dualStack: true }));
    await scene.runUntilIdle();
    const present = scene.aws.ec2.instances.current(leaver!);
    expect(scene.lookup(NAME)).toContain(present.publicIp);
    scene.aws.resources.delete(present);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toHaveLength(800);
    expect(scene.lookup(NAME)).not.toContain(present.publicIp);
    expect(await tally(scene)).toEqual({ 'Ready/InSync': 400, 'Conflict/QuotaFull': 1 });
  }, 240_000);

  test('loses a member although the newcomer is refused', async () => {
    const scene = await Scene.start();
    const [leaver, stayer] = members(scene, 2);
    await scene.runUntilIdle();
    const newcomer = scene.instance(POOL);
    const refused = mentions(`"${newcomer.publicIp}"`);
    const error = awsError('InvalidChangeBatch', '[Cannot have more than 2 records in a RRSet]');
    const allow = scene.wire.inject((call) =>
      isChange(call) && refused(call) ? { type: 'refuse', error } : undefined,
    );
    await scene.runFor(MINUTE);
    scene.aws.resources.delete(leaver!);
    await scene.runFor(30 * SECOND);
    expect(scene.lookup(NAME)).toEqual(addresses([stayer!]));

    allow();
    await scene.sweep();
    expect(scene.lookup(NAME).sort()).toEqual(addresses([stayer!, newcomer]).sort());
  });

  test("loses a member although someone else's record keeps the newcomer out", async () => {
    const scene = await Scene.start();
    const [leaver, stayer] = members(scene, 2);
    await scene.runUntilIdle();
    scene.aws.route53.putRecord(ZONE, { name: NAME, type: 'AAAA', values: ['2001:db8::1'] });
    scene.instance(POOL, { dualStack: true });
    await scene.runUntilIdle();
    scene.aws.resources.delete(leaver!);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME).sort()).toEqual([...addresses([stayer!]), '2001:db8::1'].sort());
  });
});

describe.each([
  ['dns', NAME, 'ChangeResourceRecordSets'],
  ['parameter', '/app/db', 'PutParameter'],
])('a replacement whose %s link is refused', (type, words, operation) => {
  async function replaced() {
    const scene = await Scene.start({ parameters: ['/app'] });
    const options = { tags: { [`latebind:${type}`]: words }, delayMs: 0 };
    const old = scene.aws.rds.instances.create({ name: 'old', ...options });
    await scene.runUntilIdle();
    const next = scene.aws.rds.instances.create({ name: 'next', ...options });
    await scene.runUntilIdle();
    const adds = (call: Call) => call.operation === operation && mentions(next.endpoint!)(call);
    const values = () => [...scene.lookup(NAME), ...Object.values(scene.aws.ssm.parameters())];
    return { scene, old, next, adds, values };
  }

  test('does not keep the value of the deleted source there', async () => {
    const { scene, old, next, adds, values } = await replaced();
    const allow = scene.wire.inject((call) => (adds(call) ? DENIED : undefined));
    scene.aws.resources.delete(old);
    await scene.runFor(MINUTE);
    expect(values()).toEqual([]);
    await scene.runFor(2 * MINUTE);
    expect(await scene.states()).toEqual(['Failed/MissingPermission']);

    allow();
    await scene.runUntilIdle();
    expect(values()).toEqual([next.endpoint]);
  });

  test('once leaves no gap, and the log tells the refusal from the write', async () => {
    const { scene, old, next, adds, values } = await replaced();
    const seen = new Set<string>();
    scene.wire.afterWrite(() => seen.add(values().join()));
    scene.wire.injectOnce(adds, DENIED);
    scene.stack.logs.length = 0;
    scene.aws.resources.delete(old);
    await scene.runUntilIdle();
    expect([...seen]).toEqual([old.endpoint, next.endpoint]);
    expect(scene.stack.logs.filter(({ fields }) => fields?.outcome)).toMatchObject([
      { level: 'warn', message: 'A write was refused' },
      { level: 'info', message: 'Wrote a link' },
    ]);
  });
});

describe("a renamed database's record in Cloud DNS is never blank", () => {
  const THROTTLED = new ApiError(429, 'rateLimitExceeded', 'Slow down.');
  const FORBIDDEN = new ApiError(403, 'forbidden', 'No.');

  test.each([
    ['is throttled twice', [THROTTLED, THROTTLED]],
    ['is throttled, and then refused once', [THROTTLED, FORBIDDEN]],
  ])('if its change %s', async (_, errors) => {
    const { scene, zone } = await startWith(cloudDns);
    const database = await scene.boundDatabase('db', NAME);
    const seen = new Set<string>();
    scene.wire.afterWrite(() => seen.add(zone.lookup(NAME).join()));
    for (const error of errors)
      scene.wire.injectOnce(({ operation }) => operation === 'dns.changes.create', {
        type: 'refuse',
        error,
      });
    const renamed = scene.aws.rds.rename(database, 'orders');
    await scene.runUntilIdle();
    expect([...seen]).toEqual([database.endpoint, renamed.endpoint]);
  });
});

test("an instance's released address goes although its next one is refused", async () => {
  const scene = await Scene.start();
  const { ec2 } = scene.aws;
  const instance = scene.instance(NAME);
  await scene.runUntilIdle();
  scene.wire.inject((call) => (isChange(call) && mentions('CREATE')(call) ? DENIED : undefined));
  scene.bus.deliveries = () => [];
  ec2.stop(instance);
  await scene.runUntilIdle();
  ec2.start(instance);
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toHaveLength(1);
  scene.stack.orderSweep();
  await scene.runFor(2 * MINUTE);
  expect(scene.records()).toEqual([]);
});

test('a refused change takes nothing down while the old source lives', async () => {
  const scene = await Scene.start();
  const old = await scene.boundDatabase('old', NAME);
  scene.wire.inject((call) => (isChange(call) && mentions('CREATE')(call) ? DENIED : undefined));
  await scene.boundDatabase('next', `${NAME} priority=1`);
  expect(scene.lookup(NAME)).toEqual([old.endpoint]);
});

test('a retained record stays if its successor is refused, and then goes', async () => {
  const scene = await Scene.start();
  const first = await scene.boundDatabase('first', `${NAME} retain=true`);
  const stop = scene.wire.inject((call) => (isChange(call) ? DENIED : undefined));
  const next = await scene.boundDatabase('next', NAME);
  scene.aws.resources.untag(first, ['latebind:dns']);
  await scene.runUntilIdle();
  expect(await scene.states()).toEqual(['Failed/MissingPermission']);
  stop();
  scene.aws.resources.delete(next, { delayMs: 0 });
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toEqual([first.endpoint]);
  expect(await scene.states()).toEqual([]);
});

/** An entry succeeds `first`, is refused, and loses its source. latebind still owns the record. */
async function succeedWithoutWriting(scene: Scene, first: Handle) {
  const stop = scene.wire.inject((call) => (isChange(call) ? DENIED : undefined));
  const next = scene.aws.rds.instances.create({ name: 'next', delayMs: 0 });
  await scene.redeploy({ links: { web: { dns: `${NAME} from=rds-instance/next priority=1` } } });
  scene.aws.resources.untag(first, ['latebind:dns']);
  await scene.runUntilIdle();
  stop();
  scene.aws.resources.delete(next, { delayMs: 0 });
  await scene.runUntilIdle();
  return next;
}

test('an entry that is refused a retained record, and loses its source, still gets it later', async () => {
  const scene = await Scene.start();
  const first = await scene.boundDatabase('first', `${NAME} retain=true`);
  const next = await succeedWithoutWriting(scene, first);
  await scene.sweep();
  expect(scene.lookup(NAME)).toEqual([first.endpoint]);
  expect(await scene.states()).toEqual(['Waiting/SourceNotFound']);
  scene.aws.rds.instances.create({ name: 'next', delayMs: 0 });
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toEqual([next.endpoint]);
});

test.each(['retain=true', 'mode=observe'])(
  'a record with %s stays if its name is declared anew, for a source that does not exist',
  async (option) => {
    const scene = await Scene.start();
    const first = await scene.boundDatabase('first', NAME);
    scene.aws.resources.tag(first, { 'latebind:dns': `${NAME} ${option}` });
    await scene.runUntilIdle();
    await succeedWithoutWriting(scene, first);

    for (const source of ['missing', 'later']) {
      scene.aws.resources.tag(first, { 'latebind:dns': `${NAME} from=rds-instance/${source}` });
      await scene.runUntilIdle();
      await scene.sweep();
      expect(scene.lookup(NAME)).toEqual([first.endpoint]);
      expect(await scene.states()).toEqual(Array(2).fill('Waiting/SourceNotFound'));
    }

    await scene.redeploy({});
    await scene.sweep();
    expect(scene.lookup(NAME)).toEqual([first.endpoint]);
    expect(await scene.status()).toMatchObject([{ id: `dns:${ZONE}:${NAME}`, owned: false }]);
  },
);

test('a retained record stays although its successor once lost that same value', async () => {
  const entry = (name: string) => ({
    links: { web: { dns: `${NAME} from=rds-instance/${name}` } },
  });
  const scene = await Scene.start(entry('blue'));
  const { instances } = scene.aws.rds;
  const first = instances.create({ name: 'blue', delayMs: 0 });
  instances.create({ name: 'green', delayMs: 0 });
  await scene.runUntilIdle();
  instances.delete(first);
  await scene.runUntilIdle();
  await scene.redeploy(entry('green'));
  const blue = await scene.boundDatabase('blue', `${NAME} priority=1 retain=true`);

  const stop = scene.wire.inject((call) => (isChange(call) ? DENIED : undefined));
  scene.aws.resources.untag(blue, ['latebind:dns']);
  await scene.runUntilIdle();
  await scene.redeploy({});
  stop();
  await scene.sweep();
  expect(scene.lookup(NAME)).toEqual([blue.endpoint]);
});
