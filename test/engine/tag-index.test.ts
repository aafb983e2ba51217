import { expect, test } from '@jest/globals';
import { requestSweep } from '../../src/engine/requests/requests.js';
import { awsKinds } from '../../src/registry/registry.js';
import { LAB, SHOP, startOrganization } from '../support/organization.js';
import { DAY, DENIED, HOUR, MINUTE, type Scene } from '../support/scene.js';

const NAME = 'db.example.com';

async function callsOfSweep(scene: Scene, account: string) {
  scene.wire.calls.length = 0;
  await scene.sweep();
  const calls = scene.wire.calls.filter((call) => call.account === account);
  return calls.map(({ operation }) => operation).filter((name) => name !== 'AssumeRole');
}

test('a place with nothing declared costs one call, whatever else is tagged there', async () => {
  const { scene } = await startOrganization(() => ({ kinds: ['rds-instance', 'ec2-instance'] }));
  scene.aws.rds.instances.create({ account: LAB, tags: { team: 'lab' }, delayMs: 0 });
  await scene.runUntilIdle();
  expect(await callsOfSweep(scene, LAB)).toEqual(['GetTagKeys']);
});

test.each(awsKinds.filter((kind) => !kind.isZone).map(({ name }) => name))(
  'the index finds a tagged %s whose events were lost',
  async (kind) => {
    const { scene } = await startOrganization(() => ({ kinds: ['default', kind] }));
    const tags = { 'latebind-dsn': NAME };
    scene.aws.resources.create(kind, { account: SHOP, tags, silent: true, delayMs: 0 });
    await scene.sweep();
    expect(await scene.states()).toEqual(['Invalid/InvalidKey']);
  },
);

test("the index finds a selector's match", async () => {
  const { scene } = await startOrganization(({ workloads }) => ({
    links: { db: { dns: `${NAME} where:app=orders account=${workloads}` } },
  }));
  const { instances } = scene.aws.rds;
  instances.create({ account: LAB, tags: { app: 'other' }, silent: true, delayMs: 0 });
  instances.create({ account: SHOP, tags: { app: 'orders' }, silent: true, delayMs: 0 });
  expect(await callsOfSweep(scene, LAB)).not.toContain('DescribeDBInstances');
  expect(scene.lookup(NAME)).toHaveLength(1);
});

test('what the ledger knows is read again, whatever the index says', async () => {
  const { scene } = await startOrganization();
  scene.aws.tagging.lagMs = 7 * DAY;
  const database = scene.database('db', NAME, { account: SHOP });
  await scene.runUntilIdle();
  await scene.sweep();
  expect(await scene.states()).toEqual(['Ready/InSync']);
  scene.aws.rds.instances.delete(database, { silent: true });
  await scene.runUntilIdle();
  await scene.sweep();
  expect(scene.lookup(NAME)).toEqual([]);
});

test('what the index misses is found within a day, by one full listing', async () => {
  const { scene } = await startOrganization();
  scene.aws.tagging.lagMs = 7 * DAY;
  scene.database('db', NAME, { account: SHOP, silent: true });
  const listings = [];
  for (let hour = 0; hour < 24; hour += 4) {
    await scene.runFor(4 * HOUR - MINUTE);
    listings.push(...(await callsOfSweep(scene, LAB)));
    await scene.runFor(MINUTE);
  }
  expect(scene.lookup(NAME)).toHaveLength(1);
  expect(listings.filter((name) => name === 'DescribeDBProxies')).toHaveLength(1);
});

test('a full sweep on request does not wait for that day', async () => {
  const { scene } = await startOrganization();
  scene.aws.tagging.lagMs = 7 * DAY;
  scene.database('db', NAME, { account: SHOP, silent: true });
  await scene.sweep();
  expect(scene.lookup(NAME)).toEqual([]);
  await scene.complete(requestSweep(scene.deps, 'request', false, true));
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toHaveLength(1);
});

test('if the index is denied, every kind is listed', async () => {
  const { scene } = await startOrganization();
  scene.wire.inject(({ operation }) => (operation === 'GetTagKeys' ? DENIED : undefined));
  scene.database('db', NAME, { account: SHOP, silent: true });
  await scene.sweep();
  expect(scene.lookup(NAME)).toHaveLength(1);
});

test('a kind that failed is listed at each sweep until it succeeds', async () => {
  let stop = () => {};
  const { scene } = await startOrganization(undefined, ({ wire }) => {
    stop = wire.inject(({ operation, account }) =>
      operation === 'DescribeDBProxies' && account === LAB ? DENIED : undefined,
    );
  });
  const failures = async () => (await scene.deps.ledger.control('sweep'))?.failures;
  await scene.sweep();
  expect(await failures()).toEqual([expect.stringContaining(`rds-proxy in ${LAB}`)]);
  stop();
  expect(await callsOfSweep(scene, LAB)).toContain('DescribeDBProxies');
  expect(await failures()).toEqual([]);
  expect(await callsOfSweep(scene, LAB)).not.toContain('DescribeDBProxies');
});

test('an account that does not answer is named, and delays no other for long', async () => {
  const { scene } = await startOrganization();
  scene.wire.inject(({ account }) => (account === LAB ? { type: 'delay', ms: HOUR } : undefined));
  scene.database('db', NAME, { account: SHOP, silent: true });
  scene.stack.orderSweep();
  await scene.runFor(MINUTE);
  expect(scene.lookup(NAME)).toHaveLength(1);
  expect((await scene.deps.ledger.control('sweep'))?.failures).toEqual([
    expect.stringContaining(`Sweeping in ${LAB}`),
    expect.stringContaining(`Sweeping in ${LAB}`),
  ]);
});
