import { describe, expect, test } from '@jest/globals';
import { requestOnLink, setBrake } from '../../src/engine/requests/requests.js';
import { HOUR, isChange, MINUTE, Scene, ZONE } from '../support/scene.js';

const NAME = 'db.example.com';
const LINK = { id: `dns:${ZONE}:${NAME}`, scope: `route53:111111111111:${ZONE}` };
const foreign = (host = 'elsewhere.example.net', ttl = 300) => ({
  name: NAME,
  type: 'CNAME' as const,
  ttl,
  values: [host],
});

describe('invariant 1: only what latebind made or adopted is changed', () => {
  test("someone else's record is a conflict, and outlives the claim", async () => {
    const scene = await Scene.start();
    scene.aws.route53.putRecord(ZONE, foreign());
    const database = await scene.boundDatabase();
    expect(await scene.status()).toMatchObject([
      { state: 'Conflict', reason: 'ForeignValue', owned: false },
    ]);
    scene.aws.resources.delete(database);
    await scene.runUntilIdle();
    expect(scene.records()).toEqual([foreign()]);
  });

  test('the conflict ends by itself when that record goes', async () => {
    const scene = await Scene.start();
    scene.aws.route53.putRecord(ZONE, foreign());
    const database = await scene.boundDatabase();
    scene.aws.route53.deleteRecord(ZONE, NAME);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([database.endpoint]);
  });

  test('a foreign record with the right value is ready, and stays foreign', async () => {
    const scene = await Scene.start();
    const database = scene.database('db', NAME);
    scene.aws.route53.putRecord(ZONE, foreign(database.endpoint));
    await scene.runUntilIdle();
    expect(await scene.status()).toMatchObject([
      { state: 'Ready', reason: 'AlreadyCorrect', owned: false },
    ]);
    scene.aws.resources.delete(database);
    await scene.runUntilIdle();
    expect(scene.records()).toEqual([foreign(database.endpoint)]);
  });

  test("a foreign AAAA record beside latebind's A record is left alone", async () => {
    const scene = await Scene.start();
    const instance = scene.instance(NAME);
    await scene.runUntilIdle();
    const other = { name: NAME, type: 'AAAA' as const, ttl: 5, values: ['2001:db8::1'] };
    scene.aws.route53.putRecord(ZONE, other);
    await scene.sweep();
    scene.aws.resources.delete(instance);
    await scene.runUntilIdle();
    expect(scene.records()).toEqual([other]);
  });

  test('an operator adopts a record, and releases it again', async () => {
    const scene = await Scene.start();
    scene.aws.route53.putRecord(ZONE, foreign());
    const database = await scene.boundDatabase();
    await requestOnLink(scene.deps, LINK, 'adopt');
    await scene.runUntilIdle();
    expect(scene.records()).toEqual([foreign(database.endpoint, 60)]);

    await requestOnLink(scene.deps, LINK, 'release');
    await scene.runUntilIdle();
    expect(await scene.status()).toMatchObject([{ state: 'Ready', owned: false }]);
    scene.aws.resources.delete(database);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([database.endpoint]);
  });

  test.each([
    ['its entry is removed', true],
    ['its source is deleted', false],
  ])('when %s, an adopted record stays: %s', async (_, stays) => {
    const scene = await Scene.start();
    scene.aws.route53.putRecord(ZONE, foreign());
    const database = scene.aws.rds.instances.create({ name: 'db', delayMs: 0 });
    await scene.redeploy({ links: { db: { dns: `${NAME} from=rds-instance/db adopt=true` } } });
    expect(scene.lookup(NAME)).toEqual([database.endpoint]);
    if (stays) await scene.redeploy({});
    else scene.aws.resources.delete(database);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual(stays ? [database.endpoint] : []);
  });

  test('adopt=true takes nothing over while its source is absent', async () => {
    const scene = await Scene.start();
    scene.aws.route53.putRecord(ZONE, foreign());
    await scene.redeploy({ links: { db: { dns: `${NAME} from=rds-instance/db adopt=true` } } });
    await scene.redeploy({});
    expect(scene.records()).toEqual([foreign()]);
  });
});

describe('invariant 2: intent is stored before the write', () => {
  test.each([
    { type: 'crash', when: 'after' },
    { type: 'crash', when: 'before' },
    { type: 'lose-reply' },
    { type: 'lose-reply', lateByMs: 2000 },
  ] as const)('after %j the record is still its own', async (fault) => {
    const scene = await Scene.start();
    scene.wire.injectOnce(isChange, fault);
    const database = await scene.boundDatabase();
    expect(await scene.status()).toMatchObject([{ state: 'Ready', reason: 'InSync', owned: true }]);
    scene.aws.resources.delete(database);
    await scene.runUntilIdle();
    expect(scene.records()).toEqual([]);
  });

  test('a write that lands after its claim has ended is withdrawn', async () => {
    const scene = await Scene.start();
    scene.wire.injectOnce(isChange, { type: 'lose-reply', lateByMs: 5 * MINUTE });
    const database = scene.database('db', NAME);
    await scene.runUntil(() => scene.wire.calls.some(isChange));
    scene.aws.resources.delete(database);
    await scene.runUntilIdle();
    expect(scene.batches().length).toBeGreaterThan(0);
    expect(scene.records()).toEqual([]);
    expect(await scene.status()).toEqual([]);
  });

  test('a write that lands after its own retry, and after the withdrawal, is withdrawn again', async () => {
    const scene = await Scene.start();
    scene.wire.injectOnce(isChange, { type: 'lose-reply', lateByMs: 5 * MINUTE });
    const database = scene.database('db', NAME);
    await scene.runUntil(() => scene.lookup(NAME).length > 0);
    const answers = scene.watch(NAME);
    scene.aws.resources.delete(database);
    await scene.runUntilIdle();
    expect(answers).toEqual(['', database.endpoint, '']);
  });

  test('an open intent on a name that is no longer allowed is not looked at for ever', async () => {
    const scene = await Scene.start();
    const stop = scene.wire.inject((call) =>
      isChange(call) ? { type: 'crash', when: 'before' } : undefined,
    );
    const database = scene.database('db', NAME);
    await scene.runUntil(() => scene.wire.calls.some(isChange));
    stop();
    scene.aws.resources.delete(database);
    scene.deploy({ config: { zones: [{ domain: 'example.com', protect: [NAME] }] } });
    await scene.runFor(HOUR);
    const invocations = scene.stack.invocations.length;
    await scene.runFor(HOUR);
    expect(scene.stack.invocations).toHaveLength(invocations);
    expect(await scene.states()).toEqual(['Denied/NameProtected']);
  });

  test('a refusal clears the intent, so an equal record made afterwards is foreign', async () => {
    const scene = await Scene.start();
    const database = scene.database('db', NAME);
    const stop = scene.wire.inject((call) => {
      if (!isChange(call)) return undefined;
      stop();
      scene.aws.route53.putRecord(ZONE, foreign(database.endpoint, 60));
      return undefined;
    });
    await scene.runUntilIdle();
    expect(await scene.status()).toMatchObject([{ reason: 'AlreadyCorrect', owned: false }]);
  });
});

describe('invariant 3: writes compare and swap', () => {
  test('a record that changes between the read and the deletion is not deleted', async () => {
    const scene = await Scene.start();
    const database = await scene.boundDatabase();
    const stop = scene.wire.inject((call) => {
      if (!isChange(call)) return undefined;
      stop();
      scene.aws.route53.putRecord(ZONE, foreign(), { silent: true });
      return undefined;
    });
    scene.aws.resources.delete(database);
    await scene.runUntilIdle();
    expect(scene.records()).toEqual([foreign()]);
    expect(await scene.status()).toEqual([]);
  });

  test('a change of record type never leaves the name blank', async () => {
    const scene = await Scene.start();
    const balancer = scene.aws.elbv2.loadBalancers.create({ tags: { 'latebind:dns': NAME } });
    await scene.runUntilIdle();
    const answers = scene.watch(NAME);
    scene.aws.resources.tag(balancer, { 'latebind:dns': `${NAME} type=cname` });
    await scene.runUntilIdle();
    expect(answers).toEqual([balancer.endpoint]);
    expect(scene.records()).toMatchObject([{ type: 'CNAME' }]);
  });

  test('what is left of its records goes, when someone has deleted a part', async () => {
    const scene = await Scene.start();
    const instance = scene.instance(NAME, { dualStack: true });
    await scene.runUntilIdle();
    scene.aws.route53.deleteRecord(ZONE, NAME, 'AAAA', { silent: true });
    scene.aws.resources.delete(instance);
    await scene.runUntilIdle();
    expect(scene.records()).toEqual([]);
  });
});

describe('invariant 10: drift is repaired, without a fight', () => {
  const actor = 'arn:aws:sts::111111111111:assumed-role/terraform/ci';

  async function contested() {
    const scene = await Scene.start();
    const database = await scene.boundDatabase();
    for (let round = 0; round < 4; round++) {
      expect(scene.lookup(NAME)).toEqual([database.endpoint]);
      scene.aws.route53.putRecord(ZONE, foreign(database.endpoint, 900), { actor });
      await scene.runFor(MINUTE);
    }
    return { scene, database };
  }

  test('after three repairs in an hour it stops for an hour, and names the other writer', async () => {
    const { scene } = await contested();
    await scene.sweep();
    expect(scene.records()).toMatchObject([{ ttl: 900 }]);
    expect(await scene.status()).toMatchObject([
      { state: 'Contested', message: expect.stringContaining(actor) },
    ]);
    await scene.runFor(HOUR);
    await scene.sweep();
    expect(scene.records()).toMatchObject([{ ttl: 60 }]);
    expect(await scene.states()).toEqual(['Ready/InSync']);
  });

  test('a repair counts although its reply was lost', async () => {
    const scene = await Scene.start();
    const database = await scene.boundDatabase();
    for (let round = 0; round < 4; round++) {
      scene.wire.injectOnce(isChange, { type: 'lose-reply' });
      scene.aws.route53.putRecord(ZONE, foreign(database.endpoint, 900), { actor });
      await scene.runFor(MINUTE);
    }
    expect(await scene.states()).toEqual(['Contested/AnotherWriter']);
  });

  test('adopt=true takes back a record that another type replaced, three times an hour', async () => {
    const scene = await Scene.start({
      links: { db: { dns: `${NAME} from=rds-instance/db adopt=true` } },
    });
    const { endpoint } = scene.aws.rds.instances.create({ name: 'db', delayMs: 0 });
    await scene.runUntilIdle();
    const answers = scene.watch(NAME);
    for (let round = 0; round < 4; round++) {
      scene.aws.route53.deleteRecord(ZONE, NAME, 'CNAME');
      scene.aws.route53.putRecord(ZONE, { name: NAME, type: 'A', values: ['192.0.2.1'] });
      await scene.runFor(MINUTE);
    }
    expect(answers).toEqual([endpoint, endpoint, endpoint]);
    expect(await scene.states()).toEqual(['Contested/AnotherWriter']);
  });

  test('a contested record still goes with its source', async () => {
    const { scene, database } = await contested();
    scene.aws.resources.delete(database);
    await scene.runUntilIdle();
    expect(scene.records()).toEqual([]);
  });

  test('a deletion without an event is repaired by the sweep', async () => {
    const scene = await Scene.start();
    const database = await scene.boundDatabase();
    scene.aws.route53.deleteRecord(ZONE, NAME, undefined, { silent: true });
    await scene.sweep();
    expect(scene.lookup(NAME)).toEqual([database.endpoint]);
  });
});

describe('modes', () => {
  test('retain=true holds while the edit that drops it cannot take effect', async () => {
    const entry = (words: string) => ({ links: { db: { dns: `${NAME} ${words}` } } });
    const scene = await Scene.start(entry('from=rds-instance/db retain=true'));
    const database = scene.aws.rds.instances.create({ name: 'db', delayMs: 0 });
    await scene.runUntilIdle();
    await scene.redeploy(entry('from=rds-instance/next'));
    scene.aws.resources.delete(database);
    await scene.runUntilIdle();
    await scene.sweep();
    expect(scene.lookup(NAME)).toEqual([database.endpoint]);

    const next = scene.aws.rds.instances.create({ name: 'next', delayMs: 0 });
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([next.endpoint]);
  });

  test.each(['mode=pause', 'mode=observe', 'retain=true'])(
    'with %s the record outlives its source',
    async (option) => {
      const scene = await Scene.start();
      const database = await scene.boundDatabase();
      scene.aws.resources.tag(database, { 'latebind:dns': `${NAME} ${option}` });
      await scene.runUntilIdle();
      scene.aws.resources.delete(database);
      await scene.runUntilIdle();
      await scene.sweep();
      expect(scene.lookup(NAME)).toEqual([database.endpoint]);
      expect(await scene.states()).toEqual(option === 'mode=observe' ? ['Conflict/Dangling'] : []);
    },
  );

  test('a creation that lands after the record was made with another TTL, and deleted, is deleted too', async () => {
    const scene = await Scene.start();
    scene.wire.injectOnce(isChange, { type: 'delay', ms: 2.5 * MINUTE });
    const database = scene.database('db', NAME);
    await scene.runUntil(() => scene.wire.calls.some(isChange));
    scene.aws.resources.tag(database, { 'latebind:dns': `${NAME} ttl=30` });
    await scene.runFor(MINUTE);
    expect(scene.records()).toMatchObject([{ name: NAME, ttl: 30 }]);
    scene.aws.resources.tag(database, { 'latebind:dns': 'other.example.com' });
    await scene.runFor(HOUR);
    expect(scene.records()).toMatchObject([{ name: 'other.example.com' }]);
  });

  test('an entry that has lost its source does not adopt for a tag with the same value', async () => {
    const entry = (words = '') => ({ links: { db: { dns: `${NAME} where:app=a ${words}` } } });
    const scene = await Scene.start(entry());
    scene.aws.route53.putRecord(ZONE, foreign());
    const tags = { app: 'a', 'latebind:dns': NAME };
    const database = scene.aws.rds.instances.create({ tags, delayMs: 0 });
    await scene.runUntilIdle();
    scene.aws.resources.delete(database);
    await scene.runUntilIdle();
    scene.database(database.ref.id, NAME);
    await scene.runUntilIdle();
    await scene.redeploy(entry('adopt=true'));
    expect(scene.records()).toEqual([foreign()]);
  });

  test('a record that a successor only observes is reported as dangling once that is untagged', async () => {
    const scene = await Scene.start();
    const old = await scene.boundDatabase();
    await scene.runFor(MINUTE);
    const next = await scene.boundDatabase('next', `${NAME} mode=observe`);
    scene.aws.resources.delete(old);
    await scene.runUntilIdle();
    expect(await scene.states()).toEqual(['Drifted/ValueDiffers']);
    scene.aws.resources.untag(next, ['latebind:dns']);
    await scene.runUntilIdle();
    await scene.runFor(HOUR);
    await scene.sweep();
    expect(scene.lookup(NAME)).toEqual([old.endpoint]);
    expect(await scene.states()).toEqual(['Conflict/Dangling']);
  });

  test.each([
    ['mode=pause', 'Paused/Paused'],
    ['mode=observe', 'Drifted/ValueDiffers'],
  ])('%s neither creates nor repairs', async (option, state) => {
    const scene = await Scene.start();
    const database = await scene.boundDatabase();
    scene.aws.resources.tag(database, { 'latebind:dns': `${NAME} new.example.com ${option}` });
    await scene.runUntilIdle();
    scene.aws.route53.putRecord(ZONE, foreign());
    await scene.sweep();
    expect(scene.records()).toEqual([foreign()]);
    expect(await scene.states()).toEqual([state, state]);
  });

  test.each([
    { mode: 'observe' as const },
    { zones: [{ domain: 'example.com', mode: 'observe' as const }] },
  ])(
    'the config %j reports a record that dangles, and removes it when it writes again',
    async (config) => {
      const scene = await Scene.start();
      const database = await scene.boundDatabase();
      await scene.redeploy(config);
      scene.aws.resources.delete(database);
      await scene.boundDatabase('other', 'other.example.com');
      expect(scene.batches()).toHaveLength(1);
      expect(await scene.states()).toEqual(['Drifted/ValueDiffers', 'Drifted/ValueDiffers']);
      await scene.redeploy({});
      expect(scene.records()).toMatchObject([{ name: 'other.example.com' }]);
    },
  );

  test('the brake stops all writes, and loses none however long it is on', async () => {
    const scene = await Scene.start();
    const database = await scene.boundDatabase();
    await setBrake(scene.deps, true);
    scene.aws.resources.delete(database);
    await scene.boundDatabase('other', 'other.example.com');
    await scene.runFor(100 * HOUR);
    await scene.sweep();
    expect(scene.records()).toMatchObject([{ name: NAME }]);
    expect(await scene.states()).toEqual(['Waiting/BrakeOn', 'Waiting/BrakeOn']);
    await setBrake(scene.deps, false);
    await scene.runUntilIdle();
    expect(scene.records()).toMatchObject([{ name: 'other.example.com' }]);
  });
});

test('a new link that a stale read does not show yet is still deleted', async () => {
  const scene = await Scene.start({ parameters: ['/app'] });
  const tags = { 'latebind:parameter': '/app/old' };
  const database = scene.aws.rds.instances.create({ tags, delayMs: 0 });
  while (!scene.aws.ssm.parameters()['/app/old']) await scene.runFor(100);

  scene.wire.injectOnce(({ service }) => service === 'ssm', { type: 'stale', ms: MINUTE });
  scene.aws.resources.tag(database, { 'latebind:parameter': '/app/new' });
  await scene.runUntilIdle();
  expect(scene.aws.ssm.parameters()).toEqual({ '/app/new': database.endpoint });
});

test('a new record that someone replaces as its claim ends is theirs at once', async () => {
  const scene = await Scene.start();
  const database = scene.database('db', NAME);
  while (scene.records().length === 0) await scene.runFor(100);
  scene.aws.resources.tag(database, { 'latebind:dns': 'other.example.com' });
  await scene.runFor(100);
  scene.aws.route53.putRecord(ZONE, foreign());
  await scene.runFor(12_000);
  expect(scene.lookup('other.example.com')).toEqual([database.endpoint]);

  scene.database('next', NAME);
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toEqual(foreign().values);
});
