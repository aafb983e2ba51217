import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import type { Finding } from '../../../src/cli/doctor/finding.js';
import type { StatusRow } from '../../../src/model/status.js';
import { LAB, NEWCOMER, SHOP, startOrganization } from '../../support/organization.js';
import { DENIED, Scene, ZONE } from '../../support/scene.js';
import { folderWith } from '../run-command.js';
import { latebind, oneError, operatorCalls, operatorWrites, stacksOf } from './operator.js';

const HUB = '111111111111';
const NAME = 'db.example.com';
const idOf = (name: string) => `dns:${ZONE}:${name}`;
const like = (pattern: RegExp) => expect.stringMatching(pattern);
const many = (count: number) => Array.from({ length: count }, (_, n) => String(5e11 + n));

/** SHOP has a record. LAB may not claim its name, and has a tag that is wrong. */
async function withRecords() {
  const started = await startOrganization();
  const { scene } = started;
  const database = scene.database('db', NAME, { account: SHOP });
  scene.database('lab', 'lab.example.com', { account: LAB });
  scene.database('typo', 'typo.example.com tll=1', { account: LAB });
  await scene.runUntilIdle();
  return { ...started, database, value: scene.lookup(NAME) };
}

async function states(scene: Scene, line: string) {
  const { links } = (await latebind(scene, `${line} --json`)).json();
  return (links as StatusRow[]).map(({ state }) => state).sort();
}

describe('status', () => {
  test('filters by account, nested OU, zone and state', async () => {
    const { scene, units } = await withRecords();
    expect(await states(scene, `status --account ${SHOP}`)).toEqual(['Ready']);
    expect(await states(scene, `status --ou ${units.staging}`)).toEqual(['Denied', 'Invalid']);
    expect(await states(scene, `status --ou ${units.workloads}`)).toHaveLength(3);
    expect(await states(scene, `status --account ${SHOP},${LAB} --state invalid`)).toEqual([
      'Invalid',
    ]);
    expect(await states(scene, `status --account ${SHOP} --zone example.org`)).toEqual([]);
    expect((await latebind(scene, `status --account ${SHOP}`)).code).toBe(0);
    expect((await latebind(scene, `status --account ${LAB}`)).code).toBe(1);
  });

  test("reads one account's links without a scan, and many with one", async () => {
    const { scene } = await withRecords();
    const count = (wanted: string) =>
      operatorCalls(scene).filter(({ operation }) => operation === wanted).length;
    await latebind(scene, `status --account ${SHOP}`);
    expect(count('Scan')).toBe(0);

    for (let n = 0; n < 21; n++) {
      const names = Array.from({ length: 10 }, (_, m) => `n${n}-${m}.example.com`);
      scene.database(`more-${n}`, names.join(' '), { account: SHOP });
    }
    await scene.runUntilIdle();
    scene.wire.calls.length = 0;
    expect(await states(scene, `status --account ${SHOP}`)).toEqual(Array(211).fill('Ready'));
    expect(count('Query')).toBeLessThan(20);

    const shown = async (flags: string) => (await latebind(scene, `status${flags}`)).stdout;
    expect((await shown('')).match(/^Ready/gm)).toHaveLength(98);
    expect(await shown('')).toMatch(/113 more not shown.*--limit all[^]*213 claims/);
    expect((await shown(' --limit all')).match(/^Ready/gm)).toHaveLength(211);
  }, 60_000);

  test.each([
    ['--ou ou-ab12-99999999', /no account in ou-ab12-99999999/],
    ['--ou production', /OU's ID/],
    ['--account 12345', /12 digits/],
    ['--limit 0', /above 0/],
  ])('refuses %s', async (flags, cause) => {
    const { scene } = await startOrganization();
    expect(await latebind(scene, `status ${flags}`)).toMatchObject({
      code: 2,
      stderr: like(cause),
    });
  });

  test('names the accounts that were not reached, apart from those that await a spoke', async () => {
    const { scene, organization, units } = await startOrganization();
    organization.withoutSpoke.add(NEWCOMER);
    organization.addAccount({ id: NEWCOMER, unit: units.production });
    await scene.sweep();
    expect(await latebind(scene, 'status')).toMatchObject({
      code: 0,
      stdout: like(/first spoke.*444444444444/),
    });

    organization.withoutSpoke.add(LAB);
    await scene.sweep();
    const { code, json } = await latebind(scene, 'status --json');
    expect([code, json().accounts]).toMatchObject([
      1,
      { unreachable: [{ account: LAB, cause: 'denied' }], awaitingSpoke: [{ account: NEWCOMER }] },
    ]);
    expect((await latebind(scene, 'status')).stdout).toContain(`refused the spoke role: ${LAB}`);
    expect((await latebind(scene, `status --account ${SHOP}`)).code).toBe(0);

    organization.removeAccount(LAB);
    await scene.sweep();
    expect((await latebind(scene, 'status --json')).json().accounts.unreachable).toEqual([]);
  });
});

describe('remove', () => {
  test('deletes a denied link once that is confirmed, and not before', async () => {
    const { scene, organization, units, value } = await withRecords();
    organization.moveAccount(SHOP, units.staging);
    await scene.runUntilIdle();
    const declined = await latebind(scene, `remove ${NAME}`, { terminal: true, stdin: 'n\n' });
    expect(declined).toMatchObject({ code: 2, stdout: like(/It is deleted/) });
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual(value);

    const result = await latebind(scene, `remove ${NAME}`, { terminal: true, stdin: 'y\n' });
    expect(result).toMatchObject({ code: 0, stdout: like(/latebind removed dns:/) });
    expect(scene.lookup(NAME)).toEqual([]);
    expect(await latebind(scene, `remove ${NAME} --yes`)).toMatchObject({
      code: 0,
      stdout: like(/nothing to do/),
    });
  });

  test('refuses a link that is allowed, protected or braked, and asks for nothing', async () => {
    const { scene, organization, config, units, value } = await withRecords();
    expect(await latebind(scene, `remove ${NAME} --yes`)).toMatchObject(
      oneError(/is Ready.*only a Denied/),
    );
    await scene.redeploy({
      ...config,
      zones: [{ domain: 'example.com', claimants: [units.production], protect: [NAME] }],
    });
    expect(await latebind(scene, `remove ${NAME} --yes`)).toMatchObject(oneError(/protect/));
    expect(operatorWrites(scene)).toEqual([]);

    await scene.redeploy(config);
    organization.removeAccount(SHOP);
    await scene.runUntilIdle();
    await latebind(scene, 'brake on');
    expect(await latebind(scene, `remove ${NAME} --yes`)).toMatchObject(oneError(/brake is on/));
    await latebind(scene, 'brake off');
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual(value);
  });

  test('says who gets the name next', async () => {
    const { scene, organization, units, value } = await withRecords();
    organization.addAccount({ id: NEWCOMER, unit: units.production });
    const { arn } = scene.database('next', NAME, { account: NEWCOMER });
    await scene.runUntilIdle();
    organization.removeAccount(SHOP);
    await scene.runUntilIdle();
    const { code, json } = await latebind(scene, `remove --account ${SHOP} --yes --json`);
    expect([code, json().links]).toMatchObject([0, [{ done: true, successor: arn }]]);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toHaveLength(1);
    expect(scene.lookup(NAME)).not.toEqual(value);
  });

  test("--account deletes a departed account's records, and releases what is inside it", async () => {
    const { scene, organization } = await startOrganization((units) => ({
      zones: [{ domain: 'example.com', claimants: [units.workloads] }],
      parameters: ['/app/'],
    }));
    const tags = { 'latebind:dns': NAME, 'latebind:parameter': '/app/db' };
    scene.aws.rds.instances.create({ name: 'db', account: SHOP, tags, delayMs: 0 });
    scene.database('lab', 'lab.example.com', { account: LAB });
    await scene.runUntilIdle();
    organization.removeAccount(SHOP);
    await scene.runUntilIdle();

    const { code, stderr, json } = await latebind(scene, `remove --account ${SHOP} --yes --json`);
    expect([code, stderr]).toEqual([0, like(/cannot be deleted from outside/)]);
    expect(json().links).toMatchObject([
      { id: idOf(NAME), action: 'remove', successor: null, done: true },
      { id: like(/^parameter:/), action: 'release', done: true },
    ]);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([]);
    expect(await scene.status()).toMatchObject([{ id: idOf('lab.example.com'), state: 'Ready' }]);
    expect((await latebind(scene, `remove --account ${SHOP}`)).stdout).toContain('owns no link');
  });

  test("--account also finds a config entry's link whose source has left", async () => {
    const from = `arn:aws:rds:us-east-1:${SHOP}:db:db`;
    const { scene, organization } = await startOrganization(() => ({
      links: { db: { dns: `${NAME} from=${from}` } },
    }));
    scene.aws.rds.instances.create({ name: 'db', account: SHOP, delayMs: 0 });
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toHaveLength(1);
    organization.closeAccount(SHOP);
    await scene.runUntilIdle();
    expect((await latebind(scene, `remove --account ${SHOP} --yes`)).code).toBe(0);
    expect(scene.lookup(NAME)).toEqual([]);
  });

  test('reports a deletion that the cloud refuses', async () => {
    const { scene, organization, value } = await withRecords();
    organization.removeAccount(SHOP);
    await scene.runUntilIdle();
    scene.wire.inject(({ operation }) =>
      operation === 'ChangeResourceRecordSets' ? DENIED : undefined,
    );
    expect(await latebind(scene, `remove ${NAME} --yes`)).toMatchObject({
      code: 1,
      stdout: like(/could not remove[^]*Failed/),
    });
    expect(scene.lookup(NAME)).toEqual(value);
  });

  test('release --account leaves the records in place', async () => {
    const { scene, organization, value } = await withRecords();
    organization.removeAccount(SHOP);
    await scene.runUntilIdle();
    expect((await latebind(scene, `release --account ${SHOP} --yes`)).code).toBe(0);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual(value);
    expect(await states(scene, `status --account ${SHOP}`)).toEqual([]);
  });

  test.each(['remove', `remove ${NAME} --account ${SHOP}`])('"%s" is an error', async (line) => {
    const { scene } = await startOrganization();
    expect(await latebind(scene, line)).toMatchObject(oneError(/names, or --account/));
  });
});

describe('an each entry', () => {
  async function withEach() {
    const started = await startOrganization(({ production }) => ({
      links: {
        'all.databases': {
          each: { kind: 'rds-instance', accounts: [production], where: { env: 'prod' } },
          dns: '@name@.example.com',
        },
      },
    }));
    const create = (name: string, account: string, env: string) =>
      started.scene.aws.rds.instances.create({ name, account, tags: { env }, delayMs: 0 }).arn;
    const arns = { match: create('db', SHOP, 'prod'), other: create('lab', LAB, 'test') };
    await started.scene.runUntilIdle();
    return { ...started, ...arns };
  }

  test('shows in explain and graph', async () => {
    const { scene, match } = await withEach();
    for (const subject of [NAME, match, 'links.all.databases', `--account ${SHOP}`]) {
      const { code, json } = await latebind(scene, `explain ${subject} --json`);
      expect([code, json().links]).toMatchObject([
        0,
        [{ id: idOf(NAME), claims: [{ each: 'links.all.databases', sourceNow: 'ready' }] }],
      ]);
    }
    expect((await latebind(scene, `explain ${match}`)).stdout).toMatch(
      /`each` entry links.all.databases[^]*links.all.databases matches it/,
    );
    expect((await latebind(scene, 'graph')).stdout).toContain('|"Ready, by links.all.databases"|');
    expect((await latebind(scene, `explain ${NAME} --account ${LAB} --json`)).json().links).toEqual(
      [],
    );
  });

  test('says why it does not match a resource', async () => {
    const { scene, other } = await withEach();
    expect((await latebind(scene, `explain ${other} --json`)).json().each).toMatchObject([
      { matches: false, message: like(/333333333333 is not in each.accounts; it has "env=test"/) },
    ]);
  });

  test('is planned for every account of an OU', async () => {
    const accounts = many(20);
    const { scene, config, units } = await startOrganization(
      () => ({ kinds: ['rds-instance'] }),
      ({ aws }, { production }) => {
        for (const id of accounts) {
          aws.organization.addAccount({ id, unit: production });
          aws.rds.instances.create({ name: `db${id}`, account: id, delayMs: 0 });
        }
      },
    );
    const each = { kind: 'rds-instance', accounts: [units.production] };
    const next = { ...config, links: { all: { each, dns: '@name@.example.com' } } };
    const file = join(folderWith({ 'next.yaml': stringify(next) }), 'next.yaml');
    const { code, json } = await latebind(scene, `plan --config ${file} --json`);
    expect([code, json().changes]).toMatchObject([
      0,
      accounts.map((id) => ({ action: 'create', id: idOf(`db${id}.example.com`) })),
    ]);
    expect(operatorWrites(scene)).toEqual([]);
  }, 60_000);
});

test('before the first deployment, plan covers what it can read and names the rest', async () => {
  const scene = Scene.undeployed();
  const { organization } = scene.aws;
  organization.addAccount({ id: SHOP });
  scene.aws.route53.createZone('example.com', { id: ZONE });
  scene.aws.rds.instances.create({ name: 'db', delayMs: 0 });
  stacksOf(scene).clear();
  const config = {
    organization: { id: organization.id, units: [organization.root] },
    zones: [{ domain: 'example.com', claimants: [organization.root] }],
    links: { all: { each: { kind: 'rds-instance' }, dns: '@name@.example.com' } },
  };
  const file = join(folderWith({ 'first.yaml': stringify(config) }), 'first.yaml');
  expect((await latebind(scene, `plan --config ${file} --json`)).json()).toMatchObject({
    changes: [{ action: 'create', id: idOf(NAME) }],
    failures: [],
    accounts: { awaitingSpoke: [{ account: SHOP }] },
  });
  expect((await latebind(scene, `plan --config ${file}`)).stdout).toMatch(
    /222222222222.*\n.*missing from this plan/,
  );
});

test('resolve looks in the accounts of an OU', async () => {
  const { scene, units } = await startOrganization();
  const create = (account: string) =>
    scene.aws.rds.instances.create({ name: 'db', account, delayMs: 0 });
  const [{ arn }] = [create(SHOP), create(LAB)];
  await scene.runUntilIdle();
  const { json } = await latebind(
    scene,
    `resolve rds-instance/db account=${units.production} --json`,
  );
  expect(json().arn).toBe(arn);
});

test('sync --full lists the kinds that the tag index does not point to', async () => {
  const { scene } = await startOrganization();
  const listings = async (line: string) => {
    scene.wire.calls.length = 0;
    expect((await latebind(scene, line)).code).toBe(0);
    return scene.wire.calls.filter((call) => call.account === SHOP && call.service === 'rds');
  };
  expect(await listings('sync')).toEqual([]);
  expect(await listings('sync --full')).not.toEqual([]);
});

test('selftest leaves out the members that it has no profile for', async () => {
  const { scene } = await startOrganization(() => ({ parameters: ['/latebind-selftest/'] }));
  expect((await latebind(scene, 'selftest --yes --json')).json().places).toMatchObject([
    { account: HUB, result: 'passed' },
  ]);
  expect(
    (await latebind(scene, `selftest --account ${SHOP} --yes --json`)).json().places,
  ).toMatchObject([{ result: 'untested', errors: [like(/--with-profile/)] }]);
});

describe('doctor', () => {
  async function doctor(scene: Scene, flags = '') {
    const { code, json } = await latebind(
      scene,
      `doctor --json --state note,problem,unchecked${flags}`,
    );
    const lines = (json().checks as Finding[]).map(
      (one) => `${one.result} ${one.check} ${one.accounts?.join() ?? one.subject}: ${one.message}`,
    );
    return [code, ...lines];
  }

  test('sums up many members, and names those whose spoke is missing or out of date', async () => {
    const accounts = many(60);
    const { scene, organization, config, units } = await startOrganization(
      () => ({ kinds: ['rds-instance'] }),
      ({ aws }, { production }) => {
        for (const id of accounts) aws.organization.addAccount({ id, unit: production });
      },
    );
    const sound = await latebind(scene, 'doctor');
    expect(sound).toMatchObject({
      code: 0,
      stdout: like(/spokes 62 accounts: The spoke is up to date/),
      stderr: like(/50 of 62/),
    });
    expect(sound.stdout.split('\n').length).toBeLessThan(20);

    organization.outdatedSpokes.set(LAB, scene.settings);
    for (const id of accounts.slice(0, 2)) organization.withoutSpoke.add(id);
    await scene.redeploy({ ...config, parameters: ['/app/'] });
    const missing = like(/^problem spokes 500000000000,500000000001: The spoke is missing/);
    const outdated = like(/^problem spokes 333333333333: The spoke is out of date/);
    expect(await doctor(scene)).toEqual([1, outdated, missing]);
    expect(await doctor(scene, ` --ou ${units.staging}`)).toEqual([1, outdated]);
    expect(await doctor(scene, ` --zone ${ZONE}`)).toEqual([1, missing]);
    expect(await doctor(scene, ` --account ${SHOP}`)).toEqual([0]);
    expect(await latebind(scene, `doctor --account ${NEWCOMER}`)).toMatchObject(
      oneError(/does not watch/),
    );
  }, 60_000);

  test("does not take the caller's own lack of rights for missing spokes", async () => {
    const { scene, organization } = await startOrganization();
    organization.withoutSpoke.add(SHOP).add(LAB);
    expect(await doctor(scene)).toEqual([0, like(/^unchecked spokes 222222222222,333333333333/)]);
    await scene.sweep();
    expect(await doctor(scene)).toEqual([1, like(/^problem spokes 222222222222,333333333333/)]);
  });

  test('says if the organization cannot be listed, or StackSets has no access', async () => {
    const { scene, organization } = await startOrganization();
    organization.trustedAccess = false;
    scene.wire.inject(({ operation }) => (operation === 'ListAccounts' ? DENIED : undefined));
    await scene.sweep();
    expect(await doctor(scene)).toEqual([
      1,
      like(/^problem organization o-a1b2c3d4e5: The deployment could not list it.*AccessDenied/),
      like(/^problem organization StackSets: .*no trusted access/),
    ]);
  });

  test("finds an empty OU, a zone's account outside the OUs, and the management account", async () => {
    const [management, dns] = ['999999999999', '888888888888'];
    const { scene } = await startOrganization(
      (units) => ({
        organization: {
          id: 'o-a1b2c3d4e5',
          units: [units.workloads, 'ou-ab12-99999999'],
          management,
        },
        zones: [{ domain: 'example.com', account: dns, claimants: [units.outside] }],
      }),
      ({ aws: { organization } }, units) => {
        organization.management = management;
        organization.delegatedAdministrators.add(HUB);
        organization.addAccount({ id: management });
        organization.addAccount({ id: dns, unit: units.outside });
      },
    );
    expect((await doctor(scene)).filter((line) => /^\w+ organization/.test(String(line)))).toEqual([
      like(/^note .*ou-ab12-99999999: .*contains no active account/),
      like(/^note .*`claimants` of example.com, but none of its accounts is watched/),
      like(/^problem organization 888888888888: It holds the zone example.com/),
      like(/^note organization 999999999999: StackSets skip/),
    ]);
  });

  test('notes a trail that is billed twice', async () => {
    const { scene } = await startOrganization(() => ({ trail: true }));
    const trail = (Name: string) => ({
      account: HUB,
      Name,
      TrailARN: `arn:aws:cloudtrail:us-east-1:${HUB}:trail/${Name}`,
      HomeRegion: 'us-east-1',
      IsMultiRegionTrail: true,
      IncludeGlobalServiceEvents: true,
      IsLogging: true,
      EventSelectors: [{ ReadWriteType: 'WriteOnly' as const, IncludeManagementEvents: true }],
    });
    scene.aws.cloudtrail.setTrails(HUB, [trail('own')]);
    expect(await doctor(scene)).toEqual([0]);
    scene.aws.cloudtrail.setTrails(HUB, [trail('own'), trail('audit')]);
    expect(await doctor(scene)).toEqual([
      0,
      like(/^note trail .*own and audit log the same writes/),
    ]);
  });
});
