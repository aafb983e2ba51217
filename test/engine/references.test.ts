import { describe, expect, test } from '@jest/globals';
import { hintMessage } from '../../src/engine/contracts/messages.js';
import { DENIED, MINUTE, Scene } from '../support/scene.js';

const NAME = 'db.example.com';
const OTHER = '222222222222';
const arn = (name: string, account = '111111111111', region = 'us-east-1') =>
  `arn:aws:rds:${region}:${account}:db:${name}`;
const entry = (words: string) => ({ links: { db: { dns: `${NAME} ${words}` } } });
const plain = (scene: Scene, name: string, options = {}) =>
  scene.aws.rds.instances.create({ name, delayMs: 0, ...options });

test.each([`from=${arn('db')}`, 'from=rds-instance/db', 'where:app=shop'])(
  '%s waits, binds and goes with its source, by events alone',
  async (words) => {
    const scene = await Scene.start(entry(words));
    expect(await scene.status()).toMatchObject([
      { id: `dns:ZEXAMPLE:${NAME}`, state: 'Waiting', declaredBy: 'links.db' },
    ]);
    for (let life = 0; life < 2; life++) {
      const database = plain(scene, 'db', { tags: { app: 'shop' }, delayMs: 5 * MINUTE });
      await scene.runUntilIdle();
      expect(await scene.status()).toMatchObject([
        { state: 'Ready', source: database.arn, value: database.endpoint },
      ]);
      scene.aws.resources.delete(database);
      await scene.runUntilIdle();
      expect(scene.records()).toEqual([]);
    }
  },
);

test('a link follows a value that changes', async () => {
  const scene = await Scene.start(entry('where:role=web kind=ec2-instance'));
  const { ec2 } = scene.aws;
  const instance = ec2.instances.create({ tags: { role: 'web' } });
  await scene.runUntilIdle();
  const address = ec2.elasticIps.create();
  ec2.associate(address, instance);
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toEqual([address.publicIp]);
});

test('a source in a region that is not watched is found by the sweep', async () => {
  const scene = await Scene.start(entry(`from=${arn('db', undefined, 'eu-west-1')}`));
  const database = plain(scene, 'db', { region: 'eu-west-1' });
  await scene.runFor(5 * MINUTE);
  await scene.sweep();
  expect(scene.lookup(NAME)).toEqual([database.endpoint]);
});

test('removing an entry ends its claim, and renaming one changes nothing', async () => {
  const scene = await Scene.start(entry('from=rds-instance/db'));
  plain(scene, 'db');
  await scene.runUntilIdle();
  await scene.redeploy({ links: { renamed: entry('from=rds-instance/db').links.db } });
  expect(await scene.status()).toMatchObject([{ declaredBy: 'links.renamed', owned: true }]);
  expect(scene.batches()).toHaveLength(1);
  await scene.redeploy({});
  expect(scene.records()).toEqual([]);
});

test('an edit to a source that is not ready keeps the old one until it is', async () => {
  const scene = await Scene.start(entry('from=rds-instance/old'));
  const old = plain(scene, 'old');
  await scene.runUntilIdle();
  const answers = scene.watch(NAME);
  await scene.redeploy(entry('from=rds-instance/new'));
  expect(await scene.states()).toEqual(['Ready/InSync', 'Waiting/SourceNotFound']);
  expect(scene.lookup(NAME)).toEqual([old.endpoint]);
  const next = plain(scene, 'new', { delayMs: 5 * MINUTE });
  await scene.runUntilIdle();
  expect(answers).toEqual([next.endpoint]);
});

test('an edit that has to wait does not lift the retain=true of the claim that it keeps', async () => {
  const scene = await Scene.start(entry(`from=${arn('db')} retain=true`));
  const database = plain(scene, 'db');
  await scene.runUntilIdle();
  await scene.redeploy(entry(`from=${arn('absent')}`));
  await scene.redeploy({});
  expect(scene.lookup(NAME)).toEqual([database.endpoint]);
});

test('an entry that is removed and comes back with another source does not revive the old one', async () => {
  const scene = await Scene.start(entry(`from=${arn('db')}`));
  plain(scene, 'db');
  await scene.runUntilIdle();
  await scene.redeploy({});
  await scene.redeploy(entry(`from=${arn('absent')}`));
  expect(scene.records()).toEqual([]);
  expect(await scene.states()).toEqual(['Waiting/SourceNotFound']);
});

test('`on` acts as a tag on that resource, and waits for it', async () => {
  const scene = await Scene.start({ links: { db: { on: arn('db'), dns: NAME } } });
  expect(await scene.states()).toEqual(['Waiting/CarrierNotFound']);
  const database = plain(scene, 'db');
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toEqual([database.endpoint]);
  scene.aws.resources.delete(database);
  await scene.runUntilIdle();
  expect(scene.records()).toEqual([]);
  expect(await scene.states()).toEqual(['Waiting/CarrierNotFound']);
});

describe('a selector', () => {
  const tags = { app: 'shop' };

  test('with several matches, of any kinds, lists them and writes nothing', async () => {
    const scene = await Scene.start();
    const matches = [
      plain(scene, 'a', { tags }),
      scene.aws.elbv2.loadBalancers.create({ tags, delayMs: 0 }),
    ];
    await scene.redeploy(entry('where:app=shop'));
    const [row] = await scene.status();
    expect(row).toMatchObject({ state: 'Conflict', reason: 'AmbiguousSource' });
    for (const match of matches) expect(row?.message).toContain(match.arn);
    expect(scene.records()).toEqual([]);
  });

  test('keeps its source while that matches, and then moves in one batch', async () => {
    const scene = await Scene.start(entry('where:app=shop'));
    const first = plain(scene, 'b', { tags });
    await scene.runUntilIdle();
    const answers = scene.watch(NAME);
    const second = plain(scene, 'a', { tags });
    await scene.sweep();
    expect(answers).toEqual([]);
    scene.aws.resources.untag(first, ['app']);
    await scene.runUntilIdle();
    expect(answers).toEqual([second.endpoint]);
  });

  test('follows its source through two renames, although another matches', async () => {
    const scene = await Scene.start(entry('where:app=shop'));
    const first = plain(scene, 'b', { tags });
    await scene.runUntilIdle();
    plain(scene, 'a', { tags });
    const answers = scene.watch(NAME);
    const between = scene.aws.rds.rename(first, 'c');
    await scene.runFor(1.6 * MINUTE);
    const renamed = scene.aws.rds.rename(between, 'd');
    await scene.runUntilIdle();
    expect(answers).toEqual([renamed.endpoint]);
  });

  test('follows a rename whose new name no event has shown', async () => {
    const scene = await Scene.start(entry('where:app=shop'));
    const first = plain(scene, 'b', { tags });
    await scene.runUntilIdle();
    const answers = scene.watch(NAME);
    const renamed = scene.aws.rds.rename(first, 'c', { silent: true });
    await scene.runUntilIdle();
    await scene.deps.queues.hints.send([hintMessage({ type: 'resource', ref: first.ref })]);
    await scene.runUntilIdle();
    expect(answers).toEqual([renamed.endpoint]);
  });

  test.each([false, true])(
    'lets go of a deleted source while the listing is refused (event lost: %s)',
    async (silent) => {
      const scene = await Scene.start(entry('where:app=shop'));
      const database = plain(scene, 'db', { tags });
      await scene.runUntilIdle();
      scene.wire.inject(({ operation, input }) =>
        operation === 'DescribeDBInstances' && !JSON.stringify(input).includes('db"')
          ? DENIED
          : undefined,
      );
      scene.aws.resources.delete(database, { silent, delayMs: 0 });
      scene.stack.orderSweep();
      await scene.runFor(5 * MINUTE);
      expect(scene.records()).toEqual([]);
    },
  );

  test('follows a rename that is confirmed between its search and its read of the source', async () => {
    const scene = await Scene.start(entry('where:app=shop'));
    const first = plain(scene, 'b', { tags });
    await scene.runUntilIdle();
    const answers = scene.watch(NAME);
    const renamed = scene.aws.rds.rename(first, 'c');
    await scene.runFor(2 * MINUTE + 15_000);

    // A new match wakes the entry. That evaluation is slow, and the next one slower still.
    const delays = [25_000, MINUTE];
    const searched = new Set<number>();
    scene.wire.inject(({ operation, input, invocation }) => {
      const text = JSON.stringify(input);
      if (operation === 'Query' && text.includes('match#')) {
        searched.add(invocation);
        if (delays.length === 1) return { type: 'delay', ms: delays.shift()! };
      }
      const readsSource = operation === 'GetItem' && text.includes('rds-instance/b"');
      return readsSource && searched.has(invocation) && delays.length === 2
        ? { type: 'delay', ms: delays.shift()! }
        : undefined;
    });
    plain(scene, 'a', { tags });
    await scene.runUntilIdle();
    expect(delays).toEqual([]);
    expect(answers).toEqual([renamed.endpoint]);
  });

  test('that never matched, and is then mistyped, leaves only the fault to report', async () => {
    const scene = await Scene.start();
    const database = await scene.boundDatabase('db', `${NAME} where:app=shop`);
    scene.aws.resources.tag(database, { 'latebind:dns': `${NAME} where:app=shop tll=30` });
    await scene.runUntilIdle();
    expect(await scene.states()).toEqual(['Invalid/UnknownOption']);
  });

  test('withdraws its link when nothing matches any more', async () => {
    const scene = await Scene.start(entry('where:app=shop'));
    const database = plain(scene, 'db', { tags });
    await scene.runUntilIdle();
    scene.aws.resources.tag(database, { app: 'other' });
    await scene.runUntilIdle();
    expect(scene.records()).toEqual([]);
    expect(await scene.states()).toEqual(['Waiting/NoMatch']);
  });

  test('on a tag looks in its own account and region', async () => {
    const scene = await Scene.start({ accounts: [OTHER], regions: ['us-east-1', 'eu-west-1'] });
    plain(scene, 'far', { tags, region: 'eu-west-1' });
    plain(scene, 'foreign', { tags, account: OTHER });
    const near = plain(scene, 'near', { tags });
    scene.aws.ec2.vpcs.create({ tags: { 'latebind:dns': `${NAME} where:app=shop` } });
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([near.endpoint]);
  });

  test('does not bind while a place cannot be listed, and tries again by itself', async () => {
    const scene = await Scene.start({ accounts: [OTHER] });
    const database = plain(scene, 'db', { tags });
    const stop = scene.wire.inject(({ account }) => (account === OTHER ? DENIED : undefined));
    scene.deploy({
      config: { zones: [{ domain: 'example.com' }], accounts: [OTHER], ...entry('where:app=shop') },
    });
    await scene.runFor(MINUTE);
    expect(await scene.states()).toEqual(['Failed/ReadFailed']);
    stop();
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([database.endpoint]);
  });
});

describe('a tag that references another account', () => {
  test.each([
    [`from=${arn('db', OTHER)}`, { accounts: [OTHER] }, 'Denied/SourceNotShared'],
    [`where:app=shop account=${OTHER}`, { accounts: [OTHER] }, 'Denied/SourceNotShared'],
    [`from=${arn('db', OTHER)}`, { shared: ['*'] }, 'Denied/NotWatched'],
    [
      `from=${arn('db', OTHER)}`,
      { accounts: [OTHER], shared: [`arn:aws:rds:*:${OTHER}:db:*`] },
      'Ready/InSync',
    ],
  ])('%s under %j is %s', async (words, config, state) => {
    const scene = await Scene.start(config);
    plain(scene, 'db', { account: OTHER, tags: { app: 'shop' } });
    scene.aws.ec2.vpcs.create({ tags: { 'latebind:dns': `${NAME} ${words}` } });
    await scene.runUntilIdle();
    expect(await scene.states()).toEqual([state]);
    expect(scene.records()).toHaveLength(state === 'Ready/InSync' ? 1 : 0);
  });
});
