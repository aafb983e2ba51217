import { expect, test } from '@jest/globals';
import type { ConfigInput } from '../../src/model/config.js';
import { DENIED, MINUTE, Scene, SECOND } from '../support/scene.js';
import { REFERENCE, Stacks } from './stacks.js';

const OTHER = '222222222222';

async function start(config?: ConfigInput) {
  const scene = await Scene.start(config);
  const database = (name: string, options = {}) =>
    scene.aws.rds.instances.create({ name, tags: { app: 'shop' }, delayMs: 0, ...options });
  return { scene, stacks: new Stacks(scene), database };
}

test('gives the attributes of a resource that exists, in both spellings', async () => {
  const { stacks, database } = await start();
  const { arn, endpoint } = database('orders');
  const answer = await stacks.ask('Create', REFERENCE, { Reference: arn });
  expect(answer).toMatchObject({
    Status: 'SUCCESS',
    Data: { endpoint, Endpoint: endpoint, Arn: arn, Name: 'orders', Kind: 'rds-instance' },
  });
  expect(answer.afterMs).toBeLessThan(SECOND);
});

test('waits until what its selector matches has been made and is ready', async () => {
  const { scene, stacks, database } = await start();
  const request = stacks.start('Create', REFERENCE, { reference: 'where:app=shop' });
  await scene.runFor(10 * MINUTE);
  const { endpoint } = database('orders', { delayMs: 6 * MINUTE });
  const answer = await stacks.answerTo(request);
  expect(answer).toMatchObject({ Status: 'SUCCESS', Data: { Endpoint: endpoint } });
  expect(answer.afterMs).toBeGreaterThan(16 * MINUTE);
  expect(answer.afterMs).toBeLessThan(19 * MINUTE);
});

test('waits an hour with few looks, and no running function between them', async () => {
  const { scene, stacks } = await start();
  const answer = await stacks.ask('Create', REFERENCE, { Reference: 'rds-instance/orders' });
  await scene.runUntilIdle();
  expect(answer.afterMs).toBeGreaterThan(58 * MINUTE);
  expect(stacks.answers).toHaveLength(1);
  expect(stacks.usage.invocations).toBeLessThan(60);
  expect(stacks.usage.ms).toBeLessThan(15 * SECOND);
});

test.each([10, 60, 600])('names what is missing before a ServiceTimeout of %i s', async (limit) => {
  const { stacks } = await start();
  const properties = { Reference: 'rds-instance/orders', ServiceTimeout: limit };
  expect(await stacks.ask('Create', REFERENCE, properties)).toMatchObject({
    Status: 'FAILED',
    Reason: expect.stringMatching(
      /^Gave up after \d+ s: "rds-instance\/orders" does not exist yet.$/,
    ),
  });
});

test('rides out a refused read, and names one that lasts', async () => {
  const { scene, stacks, database } = await start();
  const properties = { Reference: database('orders').arn, ServiceTimeout: 120 };
  scene.wire.injectOnce(({ service }) => service === 'rds', DENIED);
  expect((await stacks.ask('Create', REFERENCE, properties)).Status).toBe('SUCCESS');
  scene.wire.inject(({ service }) => (service === 'rds' ? DENIED : undefined));
  expect((await stacks.ask('Update', REFERENCE, properties)).Reason).toContain('AccessDenied');
});

test.each([
  [{}, 'Set the property `Reference`'],
  [{ Reference: ['a', 'b'] }, 'Set the property `Reference`'],
  [{ Reference: 'rds-instanse/orders' }, 'Did you mean "rds-instance/orders"?'],
  [{ Reference: 'where:app=shop kind=rds-instance' }, 'db:one, arn:'],
  [{ Reference: `arn:aws:rds:us-east-1:${OTHER}:db:one` }, 'under `shared`'],
])('fails at once on %j, and lets the rollback through', async (properties, reason) => {
  const { stacks, database } = await start();
  ['one', 'two'].forEach((name) => database(name));
  const failure = await stacks.ask('Create', REFERENCE, properties);
  expect(failure).toMatchObject({ Status: 'FAILED', Reason: expect.stringContaining(reason) });
  expect(failure.afterMs).toBeLessThan(5 * SECOND);
  const { PhysicalResourceId } = failure;
  expect(await stacks.ask('Delete', REFERENCE, properties, { PhysicalResourceId })).toMatchObject({
    Status: 'SUCCESS',
    PhysicalResourceId,
  });
});

test('reads another account only where `shared` allows, and selects at home', async () => {
  const shared = [`arn:aws:rds:*:${OTHER}:db:open`];
  const { stacks, database } = await start({ accounts: [OTHER], shared });
  const [open, closed] = ['open', 'closed'].map((name) => database(name, { account: OTHER }));
  const own = database('own');
  const ask = (Reference: string) => stacks.ask('Update', REFERENCE, { Reference });
  expect((await ask(open!.arn)).Data).toMatchObject({ Arn: open!.arn });
  expect(await ask(closed!.arn)).toMatchObject({ Status: 'FAILED' });
  expect((await ask('where:app=shop')).Data).toMatchObject({ Arn: own.arn });
  expect((await ask(`where:app=shop account=${OTHER}`)).Data).toMatchObject({ Arn: open!.arn });
});

test('keeps its physical ID through an update, a failed one and its rollback', async () => {
  const { stacks, database } = await start();
  const [blue, green] = [database('blue'), database('green')];
  const ask = (type: string, Reference: string) =>
    stacks.ask(type, REFERENCE, { Reference, ServiceTimeout: 60 });
  await ask('Create', blue.arn);
  await ask('Update', green.arn);
  await ask('Update', 'rds-instance/red');
  await ask('Update', green.arn);
  expect(stacks.answers.map(({ Data }) => Data?.Name)).toEqual([
    'blue',
    'green',
    undefined,
    'green',
  ]);
  expect(new Set(stacks.answers.map((answer) => answer.PhysicalResourceId)).size).toBe(1);
});
