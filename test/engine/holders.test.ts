import { describe, expect, test } from '@jest/globals';
import { systemClock } from '../../src/engine/contracts/ports.js';
import { Ledger } from '../../src/engine/ledger/ledger.js';
import { readSnapshot } from '../../src/engine/ledger/snapshot.js';
import { needsPerson } from '../../src/model/status.js';
import { deleteExpired } from '../support/expiry.js';
import { DAY, DENIED, MINUTE, Scene, SECOND, ZONE } from '../support/scene.js';

// Invariant 6: a copied tag never gets production's name.

const NAME = 'db.example.com';

describe('a replacement', () => {
  test.each([false, true])(
    'takes the name in one batch (create event lost: %s)',
    async (silent) => {
      const scene = await Scene.start();
      const old = await scene.boundDatabase();
      const next = scene.database('db2', NAME, { silent });
      await scene.runUntilIdle();
      expect(scene.lookup(NAME)).toEqual([old.endpoint]);

      const answers = scene.watch(NAME);
      scene.aws.resources.delete(old);
      await scene.runUntilIdle();
      expect(answers).toEqual([next.endpoint]);
      expect(await scene.status()).toMatchObject([
        { declaredBy: next.arn, state: 'Ready', owned: true },
      ]);
    },
  );

  test('of a load balancer, which is gone at once, takes the name too', async () => {
    const scene = await Scene.start();
    const { loadBalancers } = scene.aws.elbv2;
    const options = { tags: { 'latebind:dns': NAME }, delayMs: 0 };
    const old = loadBalancers.create(options);
    await scene.runUntilIdle();
    const next = loadBalancers.create({ ...options, silent: true });
    const answers = scene.watch(NAME);
    loadBalancers.delete(old);
    await scene.runUntilIdle();
    expect(answers).toEqual([next.endpoint]);
  });

  test.each([
    ['for a while takes the name', 25 * SECOND, true],
    ['at all does not keep the old record', DAY, false],
  ])('whose tags cannot be read %s', async (_, deniedMs, succeeds) => {
    const scene = await Scene.start();
    const { loadBalancers } = scene.aws.elbv2;
    const options = { tags: { 'latebind:dns': NAME }, delayMs: 0 };
    const old = loadBalancers.create(options);
    await scene.runUntilIdle();
    const next = loadBalancers.create({ ...options, silent: true });
    const until = Date.now() + deniedMs;
    scene.wire.inject(({ operation, at }) =>
      operation === 'DescribeTags' && at < until ? DENIED : undefined,
    );
    const answers = scene.watch(NAME);
    loadBalancers.delete(old);
    await scene.runFor(2 * MINUTE);
    expect(answers).toEqual([succeeds ? next.endpoint : '']);
  });

  test('that is rolled back changes nothing', async () => {
    const scene = await Scene.start();
    await scene.boundDatabase();
    const answers = scene.watch(NAME);
    const next = await scene.boundDatabase('db2');
    scene.aws.resources.delete(next);
    await scene.runUntilIdle();
    expect(answers).toEqual([]);
    expect(await scene.states()).toEqual(['Ready/InSync']);
  });

  test('that is still being created gets the name when it is ready', async () => {
    const scene = await Scene.start();
    const old = await scene.boundDatabase();
    const next = scene.database('db2', NAME, { delayMs: 10 * MINUTE });
    await scene.runFor(MINUTE);
    scene.aws.resources.delete(old);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([next.endpoint]);
  });

  test('stands by while the old resource is retained, until priority= cuts over', async () => {
    const scene = await Scene.start();
    const old = await scene.boundDatabase();
    const next = await scene.boundDatabase('db2');
    expect(await scene.status()).toMatchObject([
      { declaredBy: old.arn, state: 'Ready' },
      {
        declaredBy: next.arn,
        state: 'Standby',
        owned: false,
        message: expect.stringContaining('priority=1'),
      },
    ]);

    const answers = scene.watch(NAME);
    scene.aws.resources.tag(next, { 'latebind:dns': `${NAME} priority=1` });
    await scene.runUntilIdle();
    expect(await scene.states(old)).toEqual(['Standby/HeldByAnother']);
    scene.aws.resources.delete(next);
    await scene.runUntilIdle();
    expect(answers).toEqual([next.endpoint, old.endpoint]);
  });

  test('is one of two, so neither gets the name', async () => {
    const scene = await Scene.start();
    const old = await scene.boundDatabase();
    await scene.boundDatabase('db2');
    await scene.boundDatabase('db3');
    scene.aws.resources.delete(old);
    await scene.runUntilIdle();
    await scene.sweep();
    expect(scene.records()).toEqual([]);
    expect(await scene.states()).toEqual(['Standby/PassedOver', 'Standby/PassedOver']);
  });
});

describe('a month-old restore', () => {
  async function restored() {
    const scene = await Scene.start();
    const production = await scene.boundDatabase();
    const restore = scene.aws.rds.restore(production, { name: 'copy' });
    await scene.runFor(24 * DAY);
    return { scene, production, restore };
  }

  test('stays on standby when production goes, until its declaration changes', async () => {
    const { scene, production, restore } = await restored();
    scene.aws.resources.delete(production);
    await scene.runUntilIdle();
    const renamed = scene.aws.rds.rename(restore, 'copy2');
    await scene.runUntilIdle();
    await scene.sweep();
    expect(scene.records()).toEqual([]);
    expect(await scene.states()).toEqual(['Standby/PassedOver']);

    scene.aws.resources.tag(renamed, { 'latebind:dns': `${NAME} priority=1` });
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([renamed.endpoint]);
  });

  test('gets nothing from production having raised its own priority', async () => {
    const { scene, production } = await restored();
    scene.aws.resources.tag(production, { 'latebind:dns': `${NAME} priority=1` });
    await scene.runUntilIdle();
    scene.aws.resources.delete(production);
    await scene.runUntilIdle();
    expect(scene.records()).toEqual([]);
  });

  test("does not get the name when production's tag is removed", async () => {
    const { scene, production } = await restored();
    scene.aws.resources.untag(production, ['latebind:dns']);
    await scene.runUntilIdle();
    expect(scene.records()).toEqual([]);
    expect(await scene.states()).toEqual(['Standby/PassedOver']);
  });
});

describe("a second database that has carried production's tag for two days", () => {
  const needingPerson = ({ stack }: Scene) =>
    stack.metrics.findLast(({ name }) => name === 'LinksNeedingPerson')?.value;

  test('is told until when it would succeed, and then that it no longer will', async () => {
    const scene = await Scene.start();
    await scene.boundDatabase('orders');
    await scene.boundDatabase('orders-v2');
    const standby = async () => (await scene.status()).find(({ state }) => state === 'Standby');
    expect((await standby())?.message).toMatch(/goes before 2027-01-02T\S+, this claim takes over/);

    await scene.runFor(2 * DAY);
    await scene.sweep();
    expect((await standby())?.message).toMatch(/will no longer succeed.*priority=1/);
    expect(needingPerson(scene)).toBe(0);
  });

  test.each([
    ['dns', NAME, 'record'],
    ['parameter', '/app/db', 'link'],
  ])('needs a person once production is deleted (%s)', async (type, words, noun) => {
    const scene = await Scene.start({ parameters: ['/app'] });
    const key = `latebind:${type}`;
    const create = async (name: string) => {
      const made = scene.aws.rds.instances.create({ name, tags: { [key]: words }, delayMs: 0 });
      await scene.runUntilIdle();
      return made;
    };
    const values = () => [...scene.lookup(NAME), ...Object.values(scene.aws.ssm.parameters())];
    const [orders, next] = [await create('orders'), await create('orders-v2')];
    await scene.runFor(2 * DAY);
    scene.aws.resources.delete(orders);
    await scene.runUntilIdle();
    expect(values()).toEqual([]);
    expect(scene.stack.published.at(-1)).toMatchObject({ reason: 'PassedOver' });

    await scene.sweep();
    const rows = await scene.status();
    expect(rows.filter(needsPerson)).toMatchObject([{ declaredBy: next.arn, state: 'Standby' }]);
    expect(rows[0]?.message).toMatch(new RegExp(`is declared, but has no ${noun}.*priority=1`));
    expect(needingPerson(scene)).toBe(1);

    scene.aws.resources.tag(next, { [key]: `${words} priority=1` });
    await scene.runUntilIdle();
    await scene.sweep();
    expect(values()).toEqual([next.endpoint]);
    expect(needingPerson(scene)).toBe(0);
  });

  test('needs a person too while an entry holds the name for the deleted one', async () => {
    const scene = await Scene.start({ links: { db: { dns: `${NAME} from=rds-instance/orders` } } });
    const orders = scene.aws.rds.instances.create({ name: 'orders', delayMs: 0 });
    await scene.runUntilIdle();
    const next = await scene.boundDatabase('orders-v2');
    await scene.runFor(2 * DAY);
    scene.aws.resources.delete(orders);
    await scene.runUntilIdle();
    expect(scene.records()).toEqual([]);
    expect((await scene.status()).filter(needsPerson)).toMatchObject([
      { declaredBy: next.arn, message: expect.stringMatching(/has no record.*links\.db holds it/) },
    ]);
  });
});

test('an entry that was passed over shares the link once that has its value, and keeps it', async () => {
  const scene = await Scene.start();
  const production = await scene.boundDatabase();
  const other = scene.aws.rds.instances.create({ name: 'other', delayMs: 0 });
  await scene.redeploy({ links: { db: { dns: `${NAME} from=${other.arn}` } } });
  await scene.runFor(2 * DAY);
  scene.aws.resources.delete(production);
  await scene.runUntilIdle();
  expect(await scene.states()).toEqual(['Standby/PassedOver']);

  scene.aws.resources.tag(other, { 'latebind:dns': NAME });
  await scene.runUntilIdle();
  await scene.runFor(2 * DAY);
  scene.aws.resources.untag(other, ['latebind:dns']);
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toEqual([other.endpoint]);
  expect(await scene.status()).toMatchObject([
    { declaredBy: 'links.db', state: 'Ready', owned: true },
  ]);
});

test("a paused claim whose value someone else's record has is not passed over", async () => {
  const scene = await Scene.start();
  const paused = scene.aws.rds.instances.create({ name: 'paused', delayMs: 0 });
  scene.aws.route53.putRecord(ZONE, { name: NAME, type: 'CNAME', values: [paused.endpoint!] });
  const holder = await scene.boundDatabase();
  scene.aws.resources.tag(paused, { 'latebind:dns': `${NAME} mode=pause` });
  await scene.runFor(2 * DAY);
  scene.aws.resources.delete(holder);
  await scene.runUntilIdle();
  const { links } = await readSnapshot(new Ledger(scene.stack.table, systemClock));
  expect(links[0]?.record?.value).toMatchObject({
    holders: [expect.stringContaining('paused')],
    passedOver: [],
  });
});

test('a tag that is taken off one resource and then put on an older one moves the name', async () => {
  const scene = await Scene.start();
  const older = scene.aws.rds.instances.create({ name: 'older', delayMs: 0 });
  await scene.runFor(2 * DAY);
  const first = await scene.boundDatabase();
  const answers = scene.watch(NAME);
  scene.aws.resources.untag(first, ['latebind:dns']);
  await scene.runFor(20 * SECOND);
  scene.aws.resources.tag(older, { 'latebind:dns': NAME });
  await scene.runUntilIdle();
  expect(answers).toEqual([older.endpoint]);
});

test('the name stays with db through a blue/green switchover, and never passes to db-old1', async () => {
  const scene = await Scene.start();
  const blue = await scene.boundDatabase();
  const answers = scene.watch(NAME);
  const { current, retired } = scene.aws.rds.switchOver(blue);
  await scene.runUntilIdle();
  await scene.sweep();
  expect(answers).toEqual([]);
  expect(await scene.states(retired)).toEqual(['Standby/HeldByAnother']);

  scene.aws.resources.delete(current);
  await scene.runUntilIdle();
  await scene.sweep();
  expect(scene.records()).toEqual([]);
});

test('a retired database that holds a name of its own takes it along when it is renamed', async () => {
  const scene = await Scene.start();
  const { retired } = scene.aws.rds.switchOver(await scene.boundDatabase());
  await scene.runUntilIdle();
  scene.aws.resources.tag(retired, { 'latebind:dns': 'old.example.com' });
  await scene.runFor(2 * DAY);
  const answers = scene.watch('old.example.com');
  const renamed = scene.aws.rds.rename(retired, 'archive');
  await scene.runUntilIdle();
  expect(answers).toEqual([renamed.endpoint]);
});

test('a database that is renamed while its name is not allowed gets the name afterwards', async () => {
  const scene = await Scene.start();
  const database = await scene.boundDatabase();
  await scene.runFor(2 * DAY);
  await scene.redeploy({ zones: [{ domain: 'example.com', protect: [NAME] }] });
  const renamed = scene.aws.rds.rename(database, 'orders');
  await scene.runUntilIdle();
  await scene.redeploy({});
  expect(scene.lookup(NAME)).toEqual([renamed.endpoint]);
});

test('a database that is renamed while its name is protected keeps it from a newcomer', async () => {
  const scene = await Scene.start();
  const database = await scene.boundDatabase();
  await scene.redeploy({ zones: [{ domain: 'example.com', protect: [NAME] }] });
  const renamed = scene.aws.rds.rename(database, 'orders');
  await scene.runUntilIdle();
  const answers = scene.watch(NAME);

  // The sweep that follows the deployment is slow, so the newcomer's event comes first.
  const hurry = scene.wire.inject((call) =>
    call.function === 'sweep' ? { type: 'crash', when: 'before' } : undefined,
  );
  scene.deploy({ config: { zones: [{ domain: 'example.com' }] } });
  scene.database('newcomer', NAME);
  await scene.runFor(60_000);
  hurry();
  await scene.runUntilIdle();
  expect(answers).toEqual([renamed.endpoint]);
});

test('a database that is renamed while its tag has a typo takes its record along', async () => {
  const scene = await Scene.start();
  const database = await scene.boundDatabase();
  scene.aws.resources.tag(database, { 'latebind:dns': `${NAME} tll=30` });
  await scene.runUntilIdle();
  const answers = scene.watch(NAME);
  const renamed = scene.aws.rds.rename(database, 'orders');
  await scene.runUntilIdle();
  expect(answers).toEqual([renamed.endpoint]);

  scene.aws.resources.delete(renamed);
  await scene.runUntilIdle();
  expect(scene.records()).toEqual([]);
});

test('a database that is untagged and then renamed does not claim its old name again', async () => {
  const scene = await Scene.start();
  const database = await scene.boundDatabase();
  scene.aws.resources.untag(database, ['latebind:dns']);
  await scene.runFor(30 * SECOND);
  const renamed = scene.aws.rds.rename(database, 'orders');
  await scene.runUntilIdle();
  scene.aws.resources.tag(renamed, { 'latebind:dns': 'db.example.org' });
  await scene.runUntilIdle();
  expect(scene.records()).toEqual([]);
});

describe('a name that an entry shares with the tag of its source', () => {
  const entry = (name: string) => ({ links: { db: { dns: `${NAME} from=rds-instance/${name}` } } });

  test('passes to the replacement of that source', async () => {
    const scene = await Scene.start(entry('db'));
    const old = await scene.boundDatabase();
    const next = await scene.boundDatabase('db2');
    const answers = scene.watch(NAME);
    scene.aws.resources.delete(old);
    await scene.runUntilIdle();
    expect(answers).toEqual([next.endpoint]);
  });

  test("follows that source's rename, not an old copy, although the entry has a priority", async () => {
    const scene = await Scene.start({
      links: { db: { dns: `${NAME} from=rds-instance/db priority=1` } },
    });
    const database = await scene.boundDatabase();
    scene.database('restore', NAME, { createdAt: Date.now() - 30 * DAY });
    await scene.runUntilIdle();
    const answers = scene.watch(NAME);
    const renamed = scene.aws.rds.rename(database, 'orders');
    await scene.runUntilIdle();
    expect(answers).toEqual([renamed.endpoint]);
  });

  test("follows that source's rename while an edit of the entry waits for another source", async () => {
    const scene = await Scene.start(entry('db'));
    const database = await scene.boundDatabase();
    await scene.redeploy({ links: { db: { dns: `${NAME} from=${database.arn}-absent` } } });
    const answers = scene.watch(NAME);
    const renamed = scene.aws.rds.rename(database, 'orders');
    await scene.runUntilIdle();
    expect(answers).toEqual([renamed.endpoint]);
  });

  test("follows that source's rename, although its tag had been passed over", async () => {
    const scene = await Scene.start();
    const old = await scene.boundDatabase('old');
    const database = scene.database('db', NAME, { createdAt: Date.now() - 30 * DAY });
    await scene.runUntilIdle();
    scene.aws.resources.delete(old);
    await scene.runUntilIdle();
    expect(await scene.states()).toEqual(['Standby/PassedOver']);
    await scene.redeploy(entry('db'));
    const answers = scene.watch(NAME);
    const renamed = scene.aws.rds.rename(database, 'orders');
    await scene.runUntilIdle();
    expect(answers).toEqual([renamed.endpoint]);
  });

  test('has no standby passed over when that source is renamed while paused', async () => {
    const scene = await Scene.start({
      links: { db: { dns: `${NAME} from=rds-instance/db priority=2` } },
    });
    const database = await scene.boundDatabase();
    const standby = await scene.boundDatabase('standby', `${NAME} priority=1`);
    scene.aws.resources.tag(database, { 'latebind:dns': `${NAME} mode=pause` });
    await scene.runUntilIdle();
    const renamed = scene.aws.rds.rename(database, 'orders');
    await scene.runUntilIdle();
    scene.aws.resources.tag(renamed, { 'latebind:dns': NAME });
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([standby.endpoint]);
  });

  test('passes to a replacement that comes days after that source went', async () => {
    const scene = await Scene.start(entry('db'));
    scene.aws.resources.delete(await scene.boundDatabase());
    await scene.runFor(DAY);
    await scene.sweep();
    await scene.runFor(3 * DAY);
    await deleteExpired(scene);
    const next = await scene.boundDatabase('db2');
    expect(scene.lookup(NAME)).toEqual([next.endpoint]);
  });

  test('passes to the resource that the tag was moved to, once that source is deleted', async () => {
    const scene = await Scene.start(entry('db'));
    const old = await scene.boundDatabase();
    scene.aws.resources.untag(old, ['latebind:dns']);
    await scene.runUntilIdle();
    const next = await scene.boundDatabase('db2');
    scene.aws.resources.delete(old);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([next.endpoint]);
  });

  test('is not taken by a priority while that tag is paused', async () => {
    const scene = await Scene.start(entry('db'));
    const database = scene.aws.rds.instances.create({ name: 'db', delayMs: 0 });
    await scene.runUntilIdle();
    scene.aws.resources.tag(database, { 'latebind:dns': `${NAME} mode=pause` });
    await scene.runUntilIdle();
    await scene.boundDatabase('db2', `${NAME} priority=1`);
    expect(scene.lookup(NAME)).toEqual([database.endpoint]);
  });

  test.each([
    ['stays with the tag if its resource comes back', 'db'],
    ['goes with the entry if the resource is gone', 'other'],
  ])('while the entry is edited and its source is missed, it %s', async (_, last) => {
    const scene = await Scene.start(entry('db'));
    const [db, other] = ['db', 'other'].map((name) =>
      scene.aws.rds.instances.create({ name, delayMs: 0 }),
    );
    await scene.runUntilIdle();
    scene.aws.resources.tag(db!, { 'latebind:dns': NAME });
    await scene.runUntilIdle();
    const answers = scene.watch(NAME);
    scene.aws.resources.delete(db!, { silent: true, delayMs: 0 });
    scene.stack.orderSweep();
    await scene.runFor(30 * SECOND);
    scene.deploy({ config: { zones: [{ domain: 'example.com' }], ...entry('other') } });
    await scene.runFor(40 * SECOND);
    expect(answers).toEqual([]);
    if (last === 'db') scene.database('db', NAME);
    await scene.runUntilIdle();
    expect(answers).toEqual(last === 'db' ? [] : [other!.endpoint]);
  });

  test('stays with the tag when the entry turns to another source', async () => {
    const scene = await Scene.start(entry('db'));
    const database = scene.aws.rds.instances.create({ name: 'db', delayMs: 0 });
    scene.aws.rds.instances.create({ name: 'other', delayMs: 0 });
    await scene.runUntilIdle();
    scene.aws.resources.tag(database, { 'latebind:dns': NAME });
    await scene.runUntilIdle();
    await scene.redeploy(entry('other'));
    expect(scene.lookup(NAME)).toEqual([database.endpoint]);
    expect(await scene.states()).toEqual(['Ready/InSync', 'Standby/HeldByAnother']);
  });
});

test('a tie between standbys outlasts the rename of one, and ends with its deletion', async () => {
  const scene = await Scene.start({
    links: { db: { dns: `${NAME} from=rds-instance/db priority=1` } },
  });
  const source = scene.aws.rds.instances.create({ name: 'db', delayMs: 0 });
  await scene.runUntilIdle();
  const first = await scene.boundDatabase('a');
  const second = await scene.boundDatabase('b', `${NAME} ttl=30`);
  scene.aws.resources.delete(source);
  await scene.runUntilIdle();
  // The old name is missed before the new one has been read.
  const until = Date.now() + MINUTE;
  scene.wire.inject(({ service, input, at }) =>
    service === 'rds' && JSON.stringify(input).includes('"c"') && at < until ? DENIED : undefined,
  );
  const renamed = scene.aws.rds.rename(second, 'c');
  await scene.runUntilIdle();
  expect(scene.records()).toEqual([]);

  scene.aws.resources.delete(renamed);
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toEqual([first.endpoint]);
});

test('a claim whose value is live succeeds a paused holder that is deleted', async () => {
  const scene = await Scene.start();
  const live = scene.database('db', NAME);
  const record = { name: NAME, type: 'CNAME', ttl: 60 } as const;
  scene.aws.route53.putRecord(ZONE, { ...record, values: [live.endpoint] });
  await scene.runUntilIdle();
  const paused = await scene.boundDatabase('next', `${NAME} priority=1`);
  scene.aws.resources.tag(paused, { 'latebind:dns': `${NAME} mode=pause` });
  await scene.runUntilIdle();
  scene.aws.resources.delete(paused);
  await scene.runUntilIdle();
  expect(await scene.status()).toMatchObject([{ declaredBy: live.arn, reason: 'AlreadyCorrect' }]);
});

test('a sweep moves the record of a database that was renamed without an event', async () => {
  const scene = await Scene.start();
  const database = await scene.boundDatabase();
  await scene.runFor(24 * DAY);
  const renamed = scene.aws.rds.rename(database, 'orders', { silent: true });
  await scene.runUntilIdle();
  const answers = scene.watch(NAME);
  await scene.sweep();
  expect(answers).toEqual([renamed.endpoint]);
  expect(await scene.status()).toMatchObject([
    { declaredBy: renamed.arn, state: 'Ready', owned: true },
  ]);
});

test('equal claims that one sweep finds, pages apart, are a conflict until one goes', async () => {
  const scene = Scene.undeployed();
  scene.aws.route53.createZone('example.com', { id: 'ZEXAMPLE' });
  const first = scene.database('a', NAME);
  for (let index = 0; index < 250; index++)
    scene.aws.rds.instances.create({ name: `m${index}`, delayMs: 0 });
  const last = scene.database('z', NAME);
  await scene.deploy().runUntilIdle();
  expect(scene.records()).toEqual([]);
  expect(await scene.states()).toEqual(['Conflict/CompetingClaims', 'Conflict/CompetingClaims']);

  scene.aws.resources.delete(last);
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toEqual([first.endpoint]);
});

test('claims with the same value are all ready, and the link outlives the first', async () => {
  const scene = await Scene.start();
  const database = await scene.boundDatabase();
  await scene.redeploy({ links: { db: { dns: `${NAME} from=${database.arn}` } } });
  expect(await scene.states()).toEqual(['Ready/InSync', 'Ready/InSync']);
  const answers = scene.watch(NAME);
  scene.aws.resources.untag(database, ['latebind:dns']);
  await scene.runUntilIdle();
  expect(answers).toEqual([]);
  expect(await scene.status()).toMatchObject([{ declaredBy: 'links.db', owned: true }]);
});

test("a priority counts only within the holder's account", async () => {
  const other = '222222222222';
  const scene = await Scene.start({
    accounts: [other],
    zones: [{ domain: 'example.com', claimants: ['111111111111', other] }],
  });
  const holder = await scene.boundDatabase();
  const stranger = scene.database('db', `${NAME} priority=9`, { account: other });
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toEqual([holder.endpoint]);
  expect(await scene.states(stranger)).toEqual(['Standby/HeldByAnother']);
});

describe("a group's members", () => {
  test("cache nodes ignore their replication group's declaration, also as it changes and goes", async () => {
    const scene = await Scene.start();
    const { replicationGroups } = scene.aws.elasticache;
    const group = replicationGroups.create({
      name: 'cache',
      tags: { 'latebind:dns': 'a.example.com' },
    });
    await scene.runUntilIdle();
    await scene.sweep();
    replicationGroups.tag(group, { 'latebind:dns': 'b.example.com' }, { silent: true });
    await scene.sweep();
    expect(await scene.status()).toMatchObject([
      { declaredBy: group.arn, id: 'dns:ZEXAMPLE:b.example.com', state: 'Ready' },
    ]);
    replicationGroups.delete(group);
    await scene.runUntilIdle();
    await scene.sweep();
    expect(scene.records()).toEqual([]);
  });

  test("an Aurora instance ignores its cluster's declaration and keeps its own", async () => {
    const scene = await Scene.start();
    const tags = { 'latebind:dns': NAME };
    const cluster = scene.aws.rds.clusters.create({ name: 'aurora', tags });
    const member = scene.aws.rds.instances.create({
      name: 'aurora-1',
      cluster: 'aurora',
      delayMs: 0,
      tags: { ...tags, 'latebind:dns:own': 'one.example.com' },
    });
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([cluster.endpoint]);
    expect(scene.lookup('one.example.com')).toEqual([member.endpoint]);
    expect(await scene.states()).toEqual(['Ready/InSync', 'Ready/InSync']);
  });
});

test("a standby is told that it follows the tag that was removed from an entry's source", async () => {
  const scene = await Scene.start({ links: { db: { dns: `${NAME} from=rds-instance/db` } } });
  const database = await scene.boundDatabase();
  scene.aws.resources.untag(database, ['latebind:dns']);
  await scene.runUntilIdle();
  const next = await scene.boundDatabase('next');
  const row = (await scene.status()).find(({ declaredBy }) => declaredBy === next.arn);
  expect(row?.message).toContain('If the holder goes, this claim takes over.');
  scene.aws.resources.delete(database);
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toEqual([next.endpoint]);
});

test('a database that an `each` entry names keeps a protected name through a rename', async () => {
  const each = { kind: 'rds-instance', where: { env: 'prod' } };
  const links = { all: { each, dns: '@tag:app@.example.com' } };
  const scene = await Scene.start({ links });
  const tags = { env: 'prod', app: 'db' };
  const database = scene.aws.rds.instances.create({ name: 'db', tags, delayMs: 0 });
  await scene.runUntilIdle();
  await scene.redeploy({ links, zones: [{ domain: 'example.com', protect: [NAME] }] });
  const renamed = scene.aws.rds.rename(database, 'orders');
  await scene.runUntilIdle();
  const answers = scene.watch(NAME);
  // Without the deployment's sweep, the newcomer's claim is the first to be allowed.
  const stop = scene.wire.inject((call) =>
    call.function === 'sweep' ? { type: 'crash', when: 'before' } : undefined,
  );
  scene.deploy({ config: { zones: [{ domain: 'example.com' }], links } });
  scene.database('newcomer', NAME);
  await scene.runFor(MINUTE);
  stop();
  await scene.runUntilIdle();
  expect(answers).toEqual([renamed.endpoint]);
});

test("a fallback entry is told that it follows, after the tag of the holder's source has gone", async () => {
  const account = '222222222222';
  const arn = `arn:aws:rds:us-east-1:${account}:db:`;
  const links = {
    main: { dns: `${NAME} from=${arn}db priority=2` },
    spare: { dns: `${NAME} from=${arn}spare priority=1` },
  };
  const config = { accounts: [account], zones: [{ domain: 'example.com', claimants: [account] }] };
  const scene = await Scene.start(config);
  const spare = scene.aws.rds.instances.create({ name: 'spare', account, delayMs: 0 });
  const database = scene.database('db', NAME, { account });
  await scene.runUntilIdle();
  await scene.redeploy({ ...config, links });
  await scene.runFor(2 * DAY);
  scene.aws.resources.untag(database, ['latebind:dns']);
  await scene.runUntilIdle();
  const row = (await scene.status()).find(({ state }) => state === 'Standby');
  expect(row?.message).toContain('this claim takes over');
  scene.aws.resources.delete(database);
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toEqual([spare.endpoint]);
});

test('a database that an `each` entry names loses its record while listings are refused', async () => {
  const links = { all: { each: { kind: 'rds-instance' }, dns: '@name@.example.com' } };
  const scene = await Scene.start({ links });
  const database = scene.aws.rds.instances.create({ name: 'db', delayMs: 0 });
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toEqual([database.endpoint]);
  scene.wire.inject(({ operation, input }) =>
    operation === 'DescribeDBInstances' && !JSON.stringify(input).includes('db"')
      ? DENIED
      : undefined,
  );
  scene.aws.resources.delete(database, { delayMs: 0 });
  await scene.runFor(5 * MINUTE);
  expect(scene.records()).toEqual([]);
});

test('a record stays with the name if two databases swap, although the new one has a typo', async () => {
  const scene = await Scene.start();
  const first = await scene.boundDatabase();
  const answers = scene.watch(NAME);
  scene.aws.rds.rename(first, 'db-before');
  await scene.runFor(MINUTE);
  scene.database('db', `${NAME} tll=30`);
  await scene.runUntilIdle();
  expect(answers).toEqual([]);
  expect(scene.lookup(NAME)).toEqual([first.endpoint]);
  expect(await scene.states()).toContain('Standby/HeldByAnother');
});

test('a paused entry keeps a shared name through a rename, until it is pointed at the new one', async () => {
  const scene = await Scene.start();
  const database = scene.aws.rds.instances.create({
    name: 'db',
    tags: { role: 'main' },
    delayMs: 0,
  });
  const follows = { dns: `${NAME} where:role=main` };
  const pinTo = (name: string) =>
    scene.redeploy({
      links: { follows, pinned: { dns: `${NAME} from=rds-instance/${name} mode=pause` } },
    });
  await scene.redeploy({ links: { follows } });
  await pinTo('db');
  scene.aws.rds.rename(database, 'orders');
  await scene.runUntilIdle();
  await scene.sweep();
  expect(scene.lookup(NAME)).toEqual([expect.stringMatching(/^db\./)]);

  await pinTo('orders');
  await scene.redeploy({ links: { follows } });
  expect(scene.lookup(NAME)).toEqual([expect.stringMatching(/^orders\./)]);
});

test("a selector's dead value is deleted once no paused tag shares the link any more", async () => {
  const scene = await Scene.start({ links: { web: { dns: `${NAME} where:role=web` } } });
  const { instances } = scene.aws.ec2;
  const first = instances.create({ tags: { role: 'web' }, delayMs: 0 });
  await scene.runUntilIdle();
  expect(scene.records()).toHaveLength(1);
  const paused = { 'latebind:dns': `${NAME} mode=pause`, role: 'web' };
  scene.aws.resources.tag(first, paused);
  const second = instances.create({ tags: paused, delayMs: 0 });
  await scene.runUntilIdle();

  instances.delete(first);
  await scene.runUntilIdle();
  expect(scene.records()).toHaveLength(1);
  instances.delete(second);
  await scene.runUntilIdle();
  expect(scene.records()).toEqual([]);
});
