import { describe, expect, test } from '@jest/globals';
import { hintMessage, wakeMessages } from '../../src/engine/contracts/messages.js';
import { LedgerFormatError } from '../../src/engine/ledger/ledger.js';
import { awsError } from '../../src/sandbox/aws/errors.js';
import { DAY, DENIED, HOUR, isChange, MINUTE, Scene, SECOND, ZONE } from '../support/scene.js';

const NAME = 'db.example.com';

describe('invariant 7: a stale read never overwrites a newer one, and no wake-up is lost', () => {
  test('a slow reader loses to a later event, also to one that changed nothing', async () => {
    const scene = await Scene.start();
    const database = await scene.boundDatabase();
    const isCommit = ({ operation, input }: { operation: string; input: unknown }) =>
      /put/i.test(operation) && JSON.stringify(input).includes('"pk":"resource#');
    scene.wire.injectOnce(isCommit, { type: 'delay', ms: MINUTE });
    scene.aws.resources.tag(database, { 'latebind:dns': 'other.example.com' }, { silent: true });
    scene.stack.orderSweep();
    await scene.runFor(20 * SECOND);
    scene.aws.resources.tag(database, { 'latebind:dns': NAME });
    await scene.runUntilIdle();
    expect(scene.wire.calls.filter(({ fault }) => fault)).toHaveLength(1);
    expect(scene.batches()).toHaveLength(1);
  });

  test('a read that shows the tags from before two edits does not undo them', async () => {
    const scene = await Scene.start();
    await scene.boundDatabase();
    const other = await scene.boundDatabase('other', 'other.example.com');
    scene.aws.resources.tag(other, { 'latebind:dns': 'other.example.com ttl=5' });
    await scene.runFor(2 * SECOND);
    scene.aws.resources.tag(other, { 'latebind:dns': `${NAME} priority=1`, owner: 'shop' });
    await scene.runFor(7 * SECOND);
    expect(scene.lookup(NAME)).toEqual([other.endpoint]);
    const batches = scene.batches().length;
    scene.wire.injectOnce(({ service }) => service === 'rds', { type: 'stale', ms: 15 * SECOND });
    await scene.runUntilIdle();
    expect(scene.wire.calls.filter(({ fault }) => fault)).toHaveLength(1);
    expect(scene.batches()).toHaveLength(batches);
  });

  describe('a stale read does not undo an edit', () => {
    async function edited(act = {}) {
      const scene = await Scene.start();
      const database = await scene.boundDatabase();
      await scene.runFor(MINUTE);
      scene.aws.resources.tag(database, { 'latebind:dns': `${NAME} ttl=5` }, act);
      return { scene, database };
    }
    async function batchesAfterStaleRead(scene: Scene) {
      scene.wire.injectOnce(({ service }) => service === 'rds', { type: 'stale', ms: MINUTE });
      await scene.runUntilIdle();
      return scene.batches().length;
    }

    test("if the edit's event comes after an older one", async () => {
      const { scene, database } = await edited({ silent: true });
      const event = (eventAt: number) =>
        scene.deps.queues.hints.send([
          hintMessage({ type: 'resource', ref: database.ref, eventAt }),
        ]);
      const editedAt = Date.now();
      await scene.runFor(2 * SECOND);
      await event(editedAt - MINUTE);
      await scene.runFor(7 * SECOND);
      await event(editedAt);
      expect(await batchesAfterStaleRead(scene)).toBe(2);
    });

    test('if a later event is not about tags', async () => {
      const { scene, database } = await edited();
      await scene.runFor(7 * SECOND);
      scene.bus.put({
        source: 'aws.rds',
        'detail-type': 'RDS DB Instance Event',
        account: database.ref.account,
        region: database.ref.region,
        detail: { SourceArn: database.arn, Message: 'Backing up DB instance' },
      });
      expect(await batchesAfterStaleRead(scene)).toBe(2);
    });
  });

  test.each([
    [2, 0],
    [8, 8],
  ])('an edit that is taken back after %i s leaves a gap of %i s at most', async (after, gap) => {
    const scene = await Scene.start();
    const database = await scene.boundDatabase();
    scene.aws.resources.tag(database, { 'latebind:dns': 'other.example.com' });
    let absent = 0;
    for (let second = 0; second < 40; second++) {
      if (second === after) scene.aws.resources.tag(database, { 'latebind:dns': NAME });
      await scene.runFor(SECOND);
      if (scene.lookup(NAME).length === 0) absent++;
    }
    expect(absent).toBeLessThanOrEqual(gap);
    expect(scene.records()).toMatchObject([{ name: NAME }]);
  });

  test('a slow reader takes no match from a search that was registered again meanwhile', async () => {
    const scene = await Scene.start();
    const create = () => scene.aws.rds.instances.create({ tags: { app: 'a' }, delayMs: 0 });
    const [database] = [create(), create()];
    await scene.redeploy({ links: { db: { dns: `${NAME} where:app=a kind=rds-instance` } } });
    const { ledger, queues } = scene.deps;
    const { id } = (await ledger.searches.covering(database.ref))[0]!;
    await ledger.searches.unregister((await ledger.searches.get(id))!);
    const isCommit = ({ operation, input }: { operation: string; input: unknown }) =>
      /put/i.test(operation) && JSON.stringify(input).includes('"pk":"resource#');
    scene.wire.injectOnce(isCommit, { type: 'delay', ms: 5 * SECOND });
    await queues.hints.send([hintMessage({ type: 'resource', ref: database.ref })]);
    await scene.runFor(2 * SECOND);
    await queues.hints.send(wakeMessages(['config/db']));
    await scene.runFor(6 * SECOND);
    expect(scene.wire.calls.filter(({ fault }) => fault)).toHaveLength(1);
    expect(await ledger.matches(id).list()).toHaveLength(2);
  });

  test('a mark that is renewed by a process which then dies is still worked on', async () => {
    const scene = await Scene.start();
    const database = scene.database('db', NAME);
    await scene.runFor(3 * SECOND);
    const scope = scene.deps.ledger.scope(`route53:111111111111:${ZONE}`);
    const link = `dns:${ZONE}:${NAME}`;
    expect(await scope.markOf(link)).toBeDefined();
    await scope.mark({ link });
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([database.endpoint]);
  });

  test('a read that came too early is followed by another', async () => {
    const scene = await Scene.start();
    const database = scene.aws.rds.instances.create({ name: 'db', delayMs: 0 });
    await scene.runUntilIdle();
    const until = Date.now() + 5 * SECOND;
    scene.wire.inject(({ at, service }) =>
      service === 'rds' && at < until ? { type: 'stale', ms: 8 * SECOND } : undefined,
    );
    scene.aws.resources.tag(database, { 'latebind:dns': NAME });
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([database.endpoint]);
  });

  test.each(['before', 'after'] as const)(
    'a crash %s any one call loses nothing, with no sweep',
    async (when) => {
      for (let crashAt = 0, crashed = true; crashed; crashAt++) {
        const scene = Scene.undeployed({ kinds: ['rds-instance', 'ec2-vpc'] });
        scene.deploy({ announced: false });
        let calls = 0;
        scene.wire.inject(() => (calls++ === crashAt ? { type: 'crash', when } : undefined));
        const database = scene.database('db', NAME, { delayMs: 15 * SECOND });
        await scene.runFor(8 * SECOND);
        scene.aws.route53.createZone('example.com', { id: ZONE });
        await scene.runUntilIdle();
        expect([crashAt, scene.lookup(NAME), await scene.states()]).toEqual([
          crashAt,
          [database.endpoint],
          ['Ready/InSync'],
        ]);
        scene.aws.resources.delete(database, { delayMs: 10 * MINUTE });
        await scene.runUntilIdle();
        expect([crashAt, scene.records(), await scene.status()]).toEqual([crashAt, [], []]);
        crashed = calls > crashAt;
      }
    },
  );

  test('doubled and reordered events give one write', async () => {
    const scene = await Scene.start();
    scene.bus.deliveries = () => [90 * SECOND, SECOND, 20 * MINUTE];
    const database = await scene.boundDatabase();
    expect(scene.lookup(NAME)).toEqual([database.endpoint]);
    expect(scene.batches()).toHaveLength(1);
  });
});

describe('invariant 8: one bad link never blocks another', () => {
  test('of ten names in one batch, nine are written and one is reported', async () => {
    const scene = await Scene.start();
    scene.aws.route53.protect(ZONE, 'db3.example.com', 'CNAME');
    for (let index = 0; index < 10; index++) scene.database(`db${index}`, `db${index}.example.com`);
    await scene.runUntilIdle();
    expect(scene.records()).toHaveLength(9);
    expect((await scene.status()).filter(({ state }) => state !== 'Ready')).toMatchObject([
      { id: `dns:${ZONE}:db3.example.com`, state: 'Failed', owned: false },
    ]);
  });

  test('a zone that denies access fails only its own links', async () => {
    const scene = await Scene.start({
      zones: [{ domain: 'example.com' }, { domain: 'example.org' }],
    });
    scene.aws.route53.createZone('example.org', { id: 'ZOTHER' });
    await scene.runUntilIdle();
    scene.wire.inject(({ operation, input }) =>
      operation === 'ListResourceRecordSets' && JSON.stringify(input).includes('ZOTHER')
        ? DENIED
        : undefined,
    );
    await scene.boundDatabase('db', `${NAME} db.example.org`);
    expect(await scene.states()).toEqual(['Failed/ReadFailed', 'Ready/InSync']);
  });

  test('bad messages are logged and dropped, and their batch goes on', async () => {
    const scene = await Scene.start();
    const bodies = [
      ' ',
      '{',
      'null',
      '[]',
      '{"latebind":{"type":"x"}}',
      '{"source":"aws.s3","detail":{}}',
    ];
    await scene.stack.queues.hints.send(bodies.map((body) => ({ body })));
    const database = await scene.boundDatabase();
    expect(scene.lookup(NAME)).toEqual([database.endpoint]);
    expect(scene.stack.logs.filter(({ message }) => message === 'Dropped a message')).toHaveLength(
      bodies.length,
    );
  });

  test('a hint that always fails is the only dead letter of its batch', async () => {
    const scene = await Scene.start();
    scene.expectsDeadLetters = true;
    const error = awsError(
      'ValidationException',
      'Item size has exceeded the maximum allowed size',
    );
    scene.wire.inject(({ service, writes, input }) =>
      service === 'dynamodb' && writes && JSON.stringify(input).includes('poison')
        ? { type: 'refuse', error }
        : undefined,
    );
    scene.database('poison', 'bad.example.com');
    const database = await scene.boundDatabase();
    expect(scene.lookup(NAME)).toEqual([database.endpoint]);
    expect(scene.stack.deadLetters.length).toBeGreaterThan(0);
    expect(scene.stack.deadLetters.every(({ body }) => body.includes('poison'))).toBe(true);
  });

  test('200 events at once converge under throttling, and no other zone is listed', async () => {
    const scene = await Scene.start();
    scene.aws.route53.createZone('example.org', { id: 'ZOTHER' });
    const error = awsError('Throttling', 'Rate exceeded');
    let calls = 0;
    scene.wire.inject(({ service }) =>
      ['rds', 'route53'].includes(service) && calls++ % 5 < 3
        ? { type: 'refuse', error }
        : undefined,
    );
    for (let index = 0; index < 200; index++)
      scene.database(`db${index}`, `db${index}.example.com`);
    await scene.runUntilIdle();
    expect(await scene.states()).toEqual(Array(200).fill('Ready/InSync'));
    const listings = scene.wire.calls.filter(
      ({ operation }) => operation === 'ListResourceRecordSets',
    );
    expect(JSON.stringify(listings)).not.toContain('ZOTHER');
  });
});

describe('invariant 9: a converged system writes nothing', () => {
  test('a sweep writes nothing to the cloud, and nothing for any link to the ledger', async () => {
    const scene = await Scene.start({ zones: [{ domain: 'example.com', allow: ['wildcard'] }] });
    for (let index = 0; index < 5; index++) scene.database(`db${index}`, `db${index}.example.com`);
    scene.database('wild', 'app.example.com wildcard=true');
    scene.database('bad', 'oops');
    scene.instance('web.example.com pool=true', { dualStack: true });
    scene.aws.elbv2.loadBalancers.create({
      name: 'Mixed-Case',
      tags: { 'latebind:dns': 'lb.example.com' },
    });
    await scene.runUntilIdle();
    const before = scene.wire.calls.length;
    const published = scene.stack.published.length;
    await scene.sweep();
    const writes = scene.wire.calls
      .slice(before)
      .filter(({ writes, service }) => writes && service !== 'sqs');
    const others = writes.filter(
      ({ input }) => !/"pk":"(control|dirty#|sweep#)/.test(JSON.stringify(input)),
    );
    expect(others).toEqual([]);
    expect(scene.stack.published).toHaveLength(published);
  });

  test('its own write does not wake it', async () => {
    const scene = await Scene.start();
    await scene.boundDatabase();
    const wrote = scene.wire.calls.find(isChange)!;
    expect(
      scene.bus.emitted.some(({ detail }) => detail.eventName === 'ChangeResourceRecordSets'),
    ).toBe(true);
    expect(
      scene.wire.calls.filter(({ service, at }) => service === 'route53' && at > wrote.at),
    ).toEqual([]);
  });
});

test('invariant 11: waiting is short invocations, every 10 s at first, and ends after a day', async () => {
  const scene = await Scene.start();
  scene.database('db', NAME, { delayMs: 3 * DAY });
  const readsIn = async (ms: number) => {
    const before = scene.wire.calls.length;
    await scene.runFor(ms);
    return scene.wire.calls.slice(before).filter(({ service }) => service === 'rds').length;
  };
  expect(await readsIn(10 * MINUTE)).toBeGreaterThanOrEqual(50);
  await scene.runFor(HOUR);
  expect(await readsIn(10 * MINUTE)).toBeLessThanOrEqual(10);
  await scene.runFor(DAY);
  expect(await readsIn(HOUR)).toBe(0);
  expect(
    Math.max(...scene.stack.invocations.map(({ startedAt, endedAt }) => endedAt! - startedAt)),
  ).toBeLessThan(5 * SECOND);
});

test('a ledger of a later release is refused by name, and left as it is', async () => {
  const format = { pk: 'meta', sk: 'format', version: 1, data: '{"format":3}' };
  const scene = Scene.undeployed({}, { ledger: [format] });
  scene.expectsDeadLetters = true;
  await scene.deploy().runUntilIdle();
  await expect(scene.status()).rejects.toThrow(new LedgerFormatError(3));
  expect(scene.wire.calls.filter(({ writes }) => writes)).toEqual([]);
});
