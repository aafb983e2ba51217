import { describe, expect, test } from '@jest/globals';
import { requestOnLink } from '../../src/engine/requests/requests.js';
import { collect } from '../../src/util/collect.js';
import { NEWCOMER, SHOP, startOrganization } from '../support/organization.js';
import { DAY, DENIED, isChange, MINUTE, Scene, ZONE } from '../support/scene.js';

const NAME = 'db.example.com';
const LINK = { id: `dns:${ZONE}:${NAME}`, scope: `route53:111111111111:${ZONE}` };
const DESTINATION = 'arn:aws:logs:us-east-1:999999999999:destination:central';
const KEPT = { state: 'Denied', reason: 'NotWatched', owned: true };

const database = ({ aws }: Scene) =>
  aws.rds.instances.create({ name: 'db', account: SHOP, tags: { app: 'a' }, delayMs: 0 });
const each = (unit: string) => ({
  each: { kind: 'rds-instance', accounts: [unit] },
  dns: '@name@.example.com',
});
const linkRows = async (scene: Scene) => (await scene.status()).filter(({ id }) => id);

/** Long enough for a record that nothing needs to expire. */
async function settle(scene: Scene) {
  await scene.runUntilIdle();
  await scene.runFor(2 * DAY);
  await scene.sweep();
}

describe.each([
  ['each.accounts', each],
  ['on', (unit: string) => ({ on: `rds-instance/db account=${unit}`, dns: NAME })],
  ['a selector', (unit: string) => ({ dns: `${NAME} where:app=a account=${unit}` })],
])('a record that comes from an OU in %s', (_, entry) => {
  async function withRecord() {
    const started = await startOrganization(({ workloads, production }) => ({
      kinds: ['rds-instance'],
      zones: [{ domain: 'example.com', claimants: [workloads] }],
      links: { one: entry(production) },
    }));
    const { scene, organization, units } = started;
    organization.addAccount({ id: NEWCOMER, unit: units.production });
    const source = database(scene);
    await scene.runUntilIdle();
    expect(await scene.states()).toEqual(['Ready/InSync']);
    return { ...started, source, value: scene.lookup(NAME) };
  }

  async function moved() {
    const started = await withRecord();
    started.organization.moveAccount(SHOP, started.units.staging);
    await settle(started.scene);
    return started;
  }

  test('stays when its account moves, and is Denied until that moves back', async () => {
    const { scene, organization, units, value } = await moved();
    expect(scene.lookup(NAME)).toEqual(value);
    expect(await linkRows(scene)).toMatchObject([KEPT]);
    organization.moveAccount(SHOP, units.production);
    await scene.runUntilIdle();
    expect(await scene.states()).toEqual(['Ready/InSync']);
  });

  test('still goes with its source after a move', async () => {
    const { scene, source } = await moved();
    scene.aws.rds.instances.delete(source);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([]);
  });

  test('can be removed after a move', async () => {
    const { scene } = await moved();
    await scene.complete(requestOnLink(scene.deps, LINK, 'remove'));
    await settle(scene);
    expect(scene.lookup(NAME)).toEqual([]);
    expect(await scene.states()).not.toContain('Denied/NotWatched');
  });

  test('stays when its account leaves, and names the command that removes it', async () => {
    const { scene, organization, value } = await withRecord();
    organization.removeAccount(SHOP);
    await settle(scene);
    expect(scene.lookup(NAME)).toEqual(value);
    expect(await linkRows(scene)).toMatchObject([
      { state: 'Denied', message: expect.stringContaining(`remove --account ${SHOP}`) },
    ]);
  });
});

test('a log group stays subscribed when its account moves, and a new one is not', async () => {
  const { scene, organization, units } = await startOrganization(
    ({ production }) => ({
      kinds: ['logs-log-group', 'logs-destination'],
      logs: { destinations: [DESTINATION] },
      links: {
        logs: {
          each: { kind: 'logs-log-group', accounts: [production] },
          logs: `from=${DESTINATION}`,
        },
      },
    }),
    ({ aws: { logs } }) => {
      logs.destinations.create({
        name: 'central',
        account: '999999999999',
        admits: 'organization',
      });
    },
  );
  const group = (name: string) => scene.aws.logs.groups.create({ name, account: SHOP, delayMs: 0 });
  const { arn } = group('old');
  await scene.runUntilIdle();
  organization.moveAccount(SHOP, units.staging);
  await scene.runUntilIdle();
  group('new');
  await settle(scene);
  expect(await scene.status()).toMatchObject([{ ...KEPT, declaredBy: arn }]);
});

test("a zone's selector keeps the VPC of an account that moves", async () => {
  const { scene, organization, units } = await startOrganization(
    ({ workloads, production }) => ({
      kinds: ['ec2-vpc'],
      zones: [{ domain: 'corp.internal', associate: [workloads] }],
      links: {
        vpcs: { on: 'arn:aws:route53:::hostedzone/ZCORP', vpcs: `where:a=b account=${production}` },
      },
    }),
    ({ aws }) =>
      void aws.route53.createZone('corp.internal', { id: 'ZCORP', visibility: 'private' }),
  );
  organization.addAccount({ id: NEWCOMER, unit: units.production });
  for (const account of [SHOP, NEWCOMER])
    scene.aws.ec2.vpcs.create({ account, delayMs: 0, tags: { a: 'b' } });
  await scene.runUntilIdle();
  organization.moveAccount(SHOP, units.staging);
  await settle(scene);
  expect(await scene.states()).toEqual(['Denied/NotWatched', 'Ready/InSync']);
});

test('an OU that replaces an ID deletes nothing while the organization cannot be listed', async () => {
  const scene = await Scene.start();
  const { organization } = scene.aws;
  const unit = organization.createUnit({ name: 'workloads' });
  organization.addAccount({ id: SHOP, unit });
  const listed = { accounts: [SHOP], zones: [{ domain: 'example.com', claimants: [SHOP] }] };
  database(scene);
  await scene.redeploy({ ...listed, links: { one: each(SHOP) } });
  scene.wire.inject(({ service }) => (service === 'organizations' ? DENIED : undefined));
  await scene.redeploy({
    ...listed,
    organization: { id: organization.id, units: [unit] },
    links: { one: each(unit) },
  });
  expect(scene.lookup(NAME)).toHaveLength(1);
  expect(await scene.status()).toMatchObject([KEPT]);
});

test.each([
  [
    'each.accounts',
    (ou: string) => ({ each: { kind: 'rds-instance', accounts: [ou] }, dns: NAME }),
  ],
  ['on', (ou: string) => ({ on: `rds-instance/db account=${ou}`, dns: NAME })],
  ['a selector', (ou: string) => ({ dns: `${NAME} where:app=a account=${ou}` })],
])('an account that left the OU in %s without an event supplies no value', async (_, entry) => {
  const { scene, organization, units } = await startOrganization(({ production }) => ({
    zones: [{ domain: 'example.com', claimants: [SHOP] }],
    links: { one: entry(production) },
  }));
  organization.moveAccount(SHOP, units.staging, { silent: true });
  scene.aws.rds.instances.create({ name: 'db', account: SHOP, tags: { app: 'a' }, delayMs: 0 });
  await scene.runUntilIdle();
  expect(scene.batches().length).toBe(0);
});

test('a pool loses a terminated member after a move, while no sweep gets through', async () => {
  const { scene, organization, units } = await startOrganization(({ workloads, production }) => ({
    kinds: ['ec2-instance'],
    zones: [{ domain: 'example.com', claimants: [workloads] }],
    links: {
      web: { each: { kind: 'ec2-instance', accounts: [production] }, dns: `${NAME} pool=true` },
    },
  }));
  const [stays, goes] = [1, 2].map(() => scene.aws.ec2.instances.create({ account: SHOP }));
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toHaveLength(2);
  scene.wire.inject((call) =>
    call.function === 'sweep' ? { type: 'crash', when: 'before' } : undefined,
  );
  organization.moveAccount(SHOP, units.staging);
  await scene.runFor(MINUTE);
  scene.aws.resources.delete(goes!, { delayMs: 0 });
  await scene.runFor(MINUTE);
  expect(scene.lookup(NAME)).toEqual([stays!.publicIp]);
});

test('remove also deletes what an earlier request creates afterwards', async () => {
  const { scene, organization } = await startOrganization();
  scene.wire.injectOnce(isChange, { type: 'lose-reply', lateByMs: 4 * MINUTE });
  scene.database('db', NAME, { account: SHOP });
  await scene.runFor(MINUTE);
  organization.removeAccount(SHOP);
  await scene.runFor(MINUTE);
  const answers = scene.watch(NAME);
  await scene.complete(requestOnLink(scene.deps, LINK, 'remove'));
  await scene.runUntilIdle();
  expect(answers).toEqual(['', expect.stringContaining('db.'), '']);
});

test('an account that has left is not called to forget a source', async () => {
  const { scene, organization, config } = await startOrganization(() => ({
    links: { one: { dns: `${NAME} from=arn:aws:rds:us-east-1:${SHOP}:db:absent` } },
  }));
  organization.removeAccount(SHOP);
  await scene.runUntilIdle();
  const since = scene.wire.calls.length;
  await scene.deploy({ config: { ...config, links: {} } }).runUntilIdle();
  await settle(scene);
  expect(scene.wire.calls.slice(since).filter(({ account }) => account === SHOP)).toEqual([]);
  const left = await collect(scene.deps.ledger.resources.all());
  expect(left.filter(({ value, expiring }) => value.ref.account === SHOP && !expiring)).toEqual([]);
});

test('remove deletes nothing in a zone with mode: observe', async () => {
  const { scene, organization, units, config } = await startOrganization();
  scene.database('db', NAME, { account: SHOP });
  await scene.runUntilIdle();
  const zones = [
    { domain: 'example.com', claimants: [units.production], mode: 'observe' as const },
  ];
  await scene.redeploy({ ...config, zones });
  organization.removeAccount(SHOP);
  await scene.runUntilIdle();
  await scene.complete(requestOnLink(scene.deps, LINK, 'remove'));
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toHaveLength(1);
});

test('a list of accounts without an organization keeps the rows of an account that is taken out', async () => {
  const zones = [{ domain: 'example.com', claimants: [SHOP] }];
  const scene = await Scene.start({ accounts: [SHOP], zones });
  scene.database('holder', NAME, { account: SHOP });
  await scene.runUntilIdle();
  scene.database('standby', NAME, { account: SHOP });
  await scene.runUntilIdle();
  await scene.redeploy({ zones: [{ domain: 'example.com' }] });
  await scene.sweep();
  expect(await linkRows(scene)).toHaveLength(2);
});

test('a record stays if its account moves out while apply is about to write it', async () => {
  const { scene, organization, units } = await startOrganization(({ workloads, production }) => ({
    zones: [{ domain: 'example.com', claimants: [workloads] }],
    links: { one: each(production) },
  }));
  const stop = scene.wire.inject(({ function: caller, service, writes }) => {
    if (caller !== 'apply' || service !== 'dynamodb' || !writes) return undefined;
    stop();
    organization.moveAccount(SHOP, units.staging);
    return { type: 'delay', ms: 30_000 };
  });
  const { endpoint } = database(scene);
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toEqual([endpoint]);
  expect(await linkRows(scene)).toMatchObject([KEPT]);
});
