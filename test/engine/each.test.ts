import { describe, expect, test } from '@jest/globals';
import { checkConfig } from '../../src/config/check.js';
import type { ConfigInput } from '../../src/model/config.js';
import { LAB, NEWCOMER, SHOP, startOrganization } from '../support/organization.js';
import { Scene } from '../support/scene.js';

const databases = (each: object = {}, dns = '@name@.example.com'): ConfigInput => ({
  links: { databases: { each: { kind: 'rds-instance', ...each }, dns } },
});
const PRODUCTION = databases({ where: { env: 'prod' }, except: { naming: 'own' } });

function create(scene: Scene, name: string, tags: Record<string, string> = {}, more = {}) {
  return scene.aws.rds.instances.create({ name, tags, delayMs: 0, ...more });
}

async function names(scene: Scene) {
  await scene.runUntilIdle();
  const rows = await scene.status();
  const claimed = rows.flatMap(({ id }) => id?.split(':')[2] ?? []);
  return claimed.filter((name) => scene.lookup(name).length > 0).sort();
}

test('names what exists at the deployment, and what events bring later', async () => {
  const scene = await Scene.start();
  create(scene, 'orders', { env: 'prod' });
  create(scene, 'test', { env: 'dev' });
  create(scene, 'special', { env: 'prod', naming: 'own' });
  await scene.runUntilIdle();
  await scene.redeploy(PRODUCTION);
  expect(await names(scene)).toEqual(['orders.example.com']);
  create(scene, 'users', { env: 'prod' });
  expect(await names(scene)).toEqual(['orders.example.com', 'users.example.com']);
});

test('also matches a resource that a selector already follows', async () => {
  const links = { api: { dns: 'api.example.com where:env=prod kind=rds-instance' } };
  const scene = await Scene.start({ links });
  create(scene, 'orders', { env: 'prod' });
  await scene.runUntilIdle();
  await scene.redeploy({ links: { ...links, ...PRODUCTION.links } });
  expect(await names(scene)).toEqual(['api.example.com', 'orders.example.com']);
});

test('follows the tags that `where` and `except` name, and the deletion of a match', async () => {
  const scene = await Scene.start(PRODUCTION);
  const { instances } = scene.aws.rds;
  const database = create(scene, 'orders', { env: 'prod' });
  const answers = async () => {
    await scene.runUntilIdle();
    return scene.lookup('orders.example.com').length;
  };
  expect(await answers()).toBe(1);
  instances.tag(database, { naming: 'own' });
  expect(await answers()).toBe(0);
  instances.untag(database, ['naming']);
  expect(await answers()).toBe(1);
  instances.untag(database, ['env']);
  expect(await answers()).toBe(0);
  instances.tag(database, { env: 'prod' });
  expect(await answers()).toBe(1);
  instances.delete(database);
  expect(await answers()).toBe(0);
});

test('is narrowed by name and region', async () => {
  const regions = ['us-east-1', 'eu-central-1'];
  const scene = await Scene.start({
    regions,
    ...databases({ name: 'shop-*', regions: [regions[1]] }),
  });
  create(scene, 'shop-a', {}, { region: regions[1] });
  create(scene, 'shop-b');
  create(scene, 'other', {}, { region: regions[1] });
  expect(await names(scene)).toEqual(['shop-a.example.com']);
});

test("stands beside a resource's own tags, which cannot switch it off", async () => {
  const scene = await Scene.start(databases());
  create(scene, 'orders', { 'latebind:dns': 'own.example.com' });
  create(scene, 'users', { 'latebind:dns': 'users.example.com mode=pause' });
  expect(await names(scene)).toEqual([
    'orders.example.com',
    'own.example.com',
    'users.example.com',
  ]);
});

test('ends its claims when it is removed, under the hourly limit', async () => {
  const scene = await Scene.start({ ...databases(), maxWithdrawalsPerHour: 1 });
  for (const name of ['a', 'b', 'c']) create(scene, name);
  await scene.runUntilIdle();
  await scene.redeploy({ maxWithdrawalsPerHour: 1 });
  expect(await names(scene)).toHaveLength(2);
  expect(await scene.states()).toEqual(['Denied/WithdrawalLimit', 'Denied/WithdrawalLimit']);
});

test('keeps its records when it is renamed, or replaces a tag', async () => {
  const scene = await Scene.start();
  const database = await scene.boundDatabase('orders', 'orders.example.com');
  const answers = scene.watch('orders.example.com');
  await scene.redeploy(databases());
  scene.aws.rds.instances.untag(database, ['latebind:dns']);
  await scene.runUntilIdle();
  await scene.redeploy({ links: { renamed: databases().links!.databases! } });
  expect(answers).toEqual([]);
  expect(await scene.states()).toEqual(['Ready/InSync']);
});

describe("has only a tag's rights", () => {
  test('so `claimants` applies', async () => {
    const { scene } = await startOrganization(() => databases());
    const [allowed, denied] = [SHOP, LAB].map((account) =>
      create(scene, `db${account}`, {}, { account }),
    );
    await scene.runUntilIdle();
    expect(await scene.states(allowed)).toEqual(['Ready/InSync']);
    expect(await scene.states(denied)).toEqual(['Denied/ClaimantNotAllowed']);
  });

  test("so a match's tag cannot give it the apex", async () => {
    const scene = await Scene.start(databases({}, '@tag:host@.com'));
    create(scene, 'orders', { host: 'example' });
    await scene.runUntilIdle();
    expect(await scene.states()).toEqual(['Denied/NameNotAllowed']);
  });

  test('so a selector cannot reach into another account, while `from=` can', async () => {
    const source = `arn:aws:rds:us-east-1:${LAB}:db:central`;
    const { scene } = await startOrganization(() => ({
      links: {
        selected: {
          each: { kind: 'rds-instance', accounts: [SHOP] },
          dns: `a.example.com where:role=central account=${LAB}`,
          'dns:named': `b.example.com from=${source}`,
        },
      },
    }));
    create(scene, 'central', { role: 'central' }, { account: LAB });
    create(scene, 'orders', {}, { account: SHOP });
    expect(await names(scene)).toEqual(['b.example.com']);
    expect(await scene.states()).toEqual(['Denied/SourceNotShared', 'Ready/InSync']);
  });
});

test("subscribes the Lambda log groups of an OU, with a new account's", async () => {
  const destination = 'arn:aws:logs:us-east-1:999999999999:destination:central';
  const { scene, organization, units } = await startOrganization(
    ({ production }) => ({
      logs: { destinations: [destination] },
      links: {
        logs: {
          each: { kind: 'logs-log-group', name: '/aws/lambda/*', accounts: [production] },
          logs: `from=${destination}`,
        },
      },
    }),
    ({ aws }) =>
      void aws.logs.destinations.create({
        name: 'central',
        account: '999999999999',
        admits: 'organization',
      }),
  );
  const group = (name: string, account: string, silent = false) =>
    scene.aws.logs.groups.create({ name, account, silent, delayMs: 0 }).arn;
  organization.addAccount({ id: NEWCOMER, unit: units.production, silent: true });
  const matches = [group('/aws/lambda/a', SHOP), group('/aws/lambda/b', NEWCOMER, true)];
  group('/ecs/c', SHOP);
  group('/aws/lambda/d', LAB);
  await scene.sweep();
  expect(await scene.status()).toMatchObject(
    matches.map((declaredBy) => ({ declaredBy, state: 'Ready', owned: true })),
  );
});

test.each([
  [{ each: { name: 'x' }, dns: 'a.example.com' }, 'each.kind', /Expected a kind/],
  [{ each: { kind: 'rds-instanse' }, dns: 'a.example.com' }, 'each', /Did you mean "rds-instance"/],
  [{ each: { kind: 'rds-instance', were: {} }, dns: 'a.example.com' }, 'each.were', /"where"/],
  [
    { each: { kind: 'rds-instance', accounts: SHOP }, dns: 'a.example.com' },
    'each.accounts',
    /list/,
  ],
  [{ each: 'rds-instance', dns: 'a.example.com' }, 'each', /keys with values/],
  [
    { each: { kind: 'rds-instance' }, on: 'rds-instance/a', dns: 'a.example.com' },
    'each',
    /Keep one/,
  ],
  [{ each: { kind: 'rds-instance' }, dns: 'a.example.com adopt=true' }, 'dns', /rights of a tag/],
  [{ each: { kind: 'rds-instance' }, logs: 'where:a=b' }, 'logs', /Give `each` that kind/],
])('refuses %j', (entry, field, message) => {
  expect(checkConfig({ links: { one: entry } }).faults).toEqual([
    { path: ['links', 'one', ...field.split('.')], message: expect.stringMatching(message) },
  ]);
});
