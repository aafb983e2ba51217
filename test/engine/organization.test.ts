import { describe, expect, test } from '@jest/globals';
import { checkConfig } from '../../src/config/check.js';
import { requestOnLink, setBrake } from '../../src/engine/requests/requests.js';
import { LAB, NEWCOMER, SHOP, startOrganization } from '../support/organization.js';
import { DENIED, HOUR, isChange, SECOND, ZONE, type Scene } from '../support/scene.js';

const NAME = 'db.example.com';
const LINK = { id: `dns:${ZONE}:${NAME}`, scope: `route53:111111111111:${ZONE}` };

async function withRecord() {
  const started = await startOrganization();
  const database = started.scene.database('db', NAME, { account: SHOP });
  await started.scene.runUntilIdle();
  expect(await started.scene.states()).toEqual(['Ready/InSync']);
  return { ...started, database, value: started.scene.lookup(NAME) };
}

async function ask(scene: Scene, action: 'remove' | 'release') {
  await scene.complete(requestOnLink(scene.deps, LINK, action));
  await scene.runUntilIdle();
}

describe('rights by OU', () => {
  test('reach accounts in nested OUs, and no others', async () => {
    const { scene, organization, units } = await startOrganization();
    const nested = organization.createUnit({ name: 'eu', parent: units.production });
    organization.addAccount({ id: NEWCOMER, unit: nested });
    scene.database('a', 'a.example.com', { account: NEWCOMER });
    const other = scene.database('b', 'b.example.com', { account: LAB });
    await scene.runUntilIdle();
    expect(scene.lookup('a.example.com')).toHaveLength(1);
    expect(scene.lookup('b.example.com')).toEqual([]);
    expect(await scene.states(other)).toEqual(['Denied/ClaimantNotAllowed']);
  });

  test('do not reach an excluded account, which is never called', async () => {
    const { scene } = await startOrganization((units) => ({
      organization: { id: 'o-a1b2c3d4e5', units: [units.workloads], exclude: [SHOP] },
    }));
    scene.database('db', NAME, { account: SHOP });
    await scene.sweep();
    expect(await scene.states()).toEqual([]);
    expect(scene.wire.calls.filter(({ account }) => account === SHOP)).toEqual([]);
  });

  test('admit the VPCs of an OU to a private zone', async () => {
    const { scene } = await startOrganization(
      (units) => ({ zones: [{ domain: 'corp.internal', associate: [units.production] }] }),
      ({ aws }) => {
        aws.route53.createZone('corp.internal', { visibility: 'private' });
      },
    );
    const [admitted, refused] = [SHOP, LAB].map((account) =>
      scene.aws.ec2.vpcs.create({
        account,
        delayMs: 0,
        tags: { 'latebind:zones': 'corp.internal' },
      }),
    );
    await scene.runUntilIdle();
    expect(await scene.states(admitted)).toEqual(['Ready/InSync']);
    expect(await scene.states(refused)).toEqual(['Denied/AssociationNotAllowed']);
  });

  test('are read again before a write, so a move without an event stops it', async () => {
    const { scene, organization, units } = await startOrganization();
    organization.moveAccount(SHOP, units.staging, { silent: true });
    scene.database('db', NAME, { account: SHOP });
    await scene.runUntilIdle();
    expect(scene.batches()).toEqual([]);
    expect(new Set(await scene.states())).toEqual(new Set(['Denied/ClaimantNotAllowed']));
  });

  test('are current although another reader has saved the move and not yet announced it', async () => {
    const { scene, organization, units } = await startOrganization();
    organization.moveAccount(SHOP, units.staging, { silent: true });
    const { members } = scene.deps.ledger;
    const stored = (await members.get(SHOP))!;
    const moved = { ...stored.value, units: organization.unitsOf(SHOP), unsent: true };
    const stop = scene.wire.inject((call) => {
      if (call.function !== 'apply' || call.operation !== 'DescribeAccount') return undefined;
      stop();
      void members.replace(stored, moved);
      return undefined;
    });
    scene.database('db', NAME, { account: SHOP });
    await scene.runUntilIdle();
    expect(scene.batches()).toEqual([]);
  });

  test('are not taken from the ledger when it is the ledger that fails', async () => {
    const { scene, organization, units } = await startOrganization();
    organization.moveAccount(SHOP, units.staging, { silent: true });
    scene.wire.injectOnce(
      (call) => call.function === 'apply' && /"pk":"member.*"sk"/.test(JSON.stringify(call.input)),
      DENIED,
    );
    scene.database('db', NAME, { account: SHOP });
    await scene.runUntilIdle();
    expect(scene.wire.calls.filter(({ fault }) => fault)).toHaveLength(1);
    expect(scene.batches()).toEqual([]);
  });

  test('are confirmed for any number of accounts that write at once', async () => {
    const accounts = Array.from({ length: 40 }, (_, n) => String(500_000_000_000 + n));
    const { scene } = await startOrganization(
      () => ({ kinds: ['rds-instance'] }),
      (scene, units) => {
        for (const id of accounts) {
          scene.aws.organization.addAccount({ id, unit: units.production });
          scene.database('db', `${id}.example.com`, { account: id });
        }
      },
    );
    expect(await scene.states()).toEqual(accounts.map(() => 'Ready/InSync'));
  });
});

describe('an account that joins', () => {
  test('has what it already holds written within a minute', async () => {
    const { scene, organization, units } = await startOrganization();
    scene.database('db', NAME, { account: NEWCOMER, silent: true });
    organization.addAccount({ id: NEWCOMER, unit: units.production });
    await scene.runFor(60 * SECOND);
    expect(scene.lookup(NAME)).toHaveLength(1);
  });

  test('without an event is found by the next sweep', async () => {
    const { scene, organization, units } = await startOrganization();
    organization.addAccount({ id: NEWCOMER, unit: units.production, silent: true });
    scene.database('db', NAME, { account: NEWCOMER, silent: true });
    await scene.sweep();
    expect(scene.lookup(NAME)).toHaveLength(1);
  });

  test('without an event is also found by its own first event', async () => {
    const { scene, organization, units } = await startOrganization();
    organization.addAccount({ id: NEWCOMER, unit: units.production, silent: true });
    scene.database('db', NAME, { account: NEWCOMER });
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toHaveLength(1);
  });

  test('fails no sweep until its spoke exists, and does if that is deleted', async () => {
    const { scene, organization, units } = await startOrganization();
    const { ledger } = scene.deps;
    organization.withoutSpoke.add(NEWCOMER);
    organization.addAccount({ id: NEWCOMER, unit: units.production });
    scene.database('db', NAME, { account: NEWCOMER });
    await scene.sweep();
    expect((await ledger.control('sweep'))?.failures).toEqual([]);
    expect((await ledger.places.get(`${NEWCOMER}/us-east-1`))?.value.unreachable).toBe('denied');

    organization.withoutSpoke.clear();
    await scene.sweep();
    expect(scene.lookup(NAME)).toHaveLength(1);

    organization.withoutSpoke.add(NEWCOMER);
    await scene.sweep();
    expect((await ledger.control('sweep'))?.failures.join()).toContain(NEWCOMER);
    expect(scene.lookup(NAME)).toHaveLength(1);
  });
});

describe('an account that moves out of the claimants', () => {
  test('keeps its record, which is Denied until it moves back', async () => {
    const { scene, organization, units, value } = await withRecord();
    organization.moveAccount(SHOP, units.staging);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual(value);
    expect(new Set(await scene.states())).toEqual(new Set(['Denied/ClaimantNotAllowed']));

    organization.moveAccount(SHOP, units.production);
    await scene.runUntilIdle();
    expect(await scene.states()).toEqual(['Ready/InSync']);
  });

  test('still loses the record when its source is deleted', async () => {
    const { scene, organization, units, database } = await withRecord();
    organization.moveAccount(SHOP, units.staging);
    await scene.runUntilIdle();
    scene.aws.rds.instances.delete(database);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([]);
  });

  test('owns a record whose write was interrupted just before the move', async () => {
    const { scene, organization, units } = await startOrganization();
    scene.wire.injectOnce(isChange, { type: 'crash', when: 'after' });
    scene.database('db', NAME, { account: SHOP });
    await scene.runUntil(() => scene.lookup(NAME).length > 0);
    organization.moveAccount(SHOP, units.staging);
    await scene.runUntilIdle();
    expect(await scene.status()).toContainEqual(
      expect.objectContaining({ state: 'Denied', owned: true }),
    );
  });

  test('still loses the released addresses of a pool, and adds none', async () => {
    const { scene, organization, units } = await startOrganization();
    const member = () => scene.instance(`${NAME} pool=true`, { account: SHOP, public: true });
    const [leaving] = [member(), member()];
    await scene.runUntilIdle();
    const before = scene.lookup(NAME);
    organization.moveAccount(SHOP, units.staging);
    await scene.runUntilIdle();
    member();
    scene.aws.resources.delete(leaving);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toHaveLength(1);
    expect(before).toContain(scene.lookup(NAME)[0]);
    expect(new Set(await scene.states())).toEqual(new Set(['Denied/ClaimantNotAllowed']));
  });

  test('has its record deleted on request, and another claimant can then have the name', async () => {
    const { scene, organization, units } = await withRecord();
    organization.moveAccount(SHOP, units.staging);
    await scene.runUntilIdle();
    await ask(scene, 'remove');
    expect(scene.lookup(NAME)).toEqual([]);
    expect(new Set(await scene.states())).toEqual(new Set(['Denied/ClaimantNotAllowed']));

    organization.moveAccount(LAB, units.production);
    const other = scene.database('other', NAME, { account: LAB });
    await scene.runUntilIdle();
    expect(await scene.states(other)).toEqual(['Ready/InSync']);
  });
});

describe.each([
  ['leaves the organization', (scene: Scene) => scene.aws.organization.removeAccount(SHOP)],
  ['is closed', (scene: Scene) => scene.aws.organization.closeAccount(SHOP)],
  [
    'moves out of the watched OUs',
    ({ aws: { organization } }: Scene) => organization.moveAccount(SHOP, organization.root),
  ],
])('an account that %s', (_, depart) => {
  async function departed() {
    const started = await withRecord();
    depart(started.scene);
    await started.scene.runUntilIdle();
    return started;
  }

  test('is no longer called, and its record stays and needs a person', async () => {
    const { scene, value } = await departed();
    scene.wire.calls.length = 0;
    await scene.sweep();
    expect(scene.wire.calls.filter(({ account }) => account === SHOP)).toEqual([]);
    expect(scene.lookup(NAME)).toEqual(value);
    expect(await scene.status()).toMatchObject([
      {
        state: 'Denied',
        owned: true,
        message: expect.stringContaining(`remove --account ${SHOP}`),
      },
    ]);
    expect((await scene.deps.ledger.control('sweep'))?.failures).toEqual([]);
  });

  test('leaves nothing once its record is removed', async () => {
    const { scene } = await departed();
    await ask(scene, 'remove');
    expect(scene.lookup(NAME)).toEqual([]);
    expect(await scene.status()).toEqual([]);
  });

  test('gets its record again if it comes back after that', async () => {
    const { scene, organization, units, value } = await departed();
    await ask(scene, 'remove');
    await scene.runFor(HOUR);
    await scene.sweep();
    organization.addAccount({ id: SHOP, unit: units.production });
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual(value);
  });

  test('leaves only the record once that is released', async () => {
    const { scene, value } = await departed();
    await ask(scene, 'release');
    expect(scene.lookup(NAME)).toEqual(value);
    expect(await scene.status()).toEqual([]);
  });
});

describe('a request to remove', () => {
  test('is dropped for a link that is allowed', async () => {
    const { scene, organization, value } = await withRecord();
    await ask(scene, 'remove');
    organization.removeAccount(SHOP);
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual(value);
  });

  test('never deletes a protected name', async () => {
    const { scene, config, units, value } = await withRecord();
    const zones = [{ domain: 'example.com', claimants: [units.production], protect: [NAME] }];
    await scene.redeploy({ ...config, zones });
    await ask(scene, 'remove');
    expect(scene.lookup(NAME)).toEqual(value);
  });

  test('waits for the brake', async () => {
    const { scene, organization, value } = await withRecord();
    organization.removeAccount(SHOP);
    await scene.complete(setBrake(scene.deps, true));
    await scene.runUntilIdle();
    await ask(scene, 'remove');
    expect(scene.lookup(NAME)).toEqual(value);
    await scene.complete(setBrake(scene.deps, false));
    await scene.runUntilIdle();
    expect(scene.lookup(NAME)).toEqual([]);
  });
});

describe('a listing of the organization', () => {
  test('that is denied changes nothing, and writes go on', async () => {
    const { scene } = await withRecord();
    scene.wire.inject(({ service }) => (service === 'organizations' ? DENIED : undefined));
    scene.database('next', 'next.example.com', { account: SHOP });
    await scene.sweep();
    expect(await scene.states()).toEqual(['Ready/InSync', 'Ready/InSync']);
    expect((await scene.deps.ledger.control('sweep'))?.failures).toEqual([
      expect.stringMatching(/^Listing the organization: AccessDenied/),
    ]);
  });

  test('that breaks off changes nothing, not even for the pages that came', async () => {
    const { scene, organization, units } = await withRecord();
    for (let n = 0; n < 20; n++) organization.addAccount({ id: String(5e11 + n), silent: true });
    organization.moveAccount(SHOP, units.outside, { silent: true });
    scene.wire.inject(({ operation, input }) =>
      operation === 'ListAccounts' && (input as { NextToken?: string }).NextToken
        ? DENIED
        : undefined,
    );
    await scene.sweep();
    const members = await scene.deps.ledger.members.byId();
    expect(members.size).toBe(3);
    expect(members.get(SHOP)?.value.units).toContain(units.production);
  });

  test('that skips an account, because another left between its pages, keeps that account', async () => {
    const accounts = Array.from({ length: 20 }, (_, n) => String(5e11 + n));
    const { scene, organization } = await startOrganization(undefined, ({ aws }) => {
      for (const id of accounts) aws.organization.addAccount({ id });
    });
    const stop = scene.wire.inject(({ operation, input }) => {
      if (operation !== 'ListAccounts' || !(input as { NextToken?: string }).NextToken) return;
      organization.removeAccount(LAB, { silent: true });
      stop();
      return undefined;
    });
    await scene.sweep();
    const members = await scene.deps.ledger.members.byId();
    expect(accounts.map((id) => members.get(id)?.value.state)).toEqual(
      accounts.map(() => 'ACTIVE'),
    );
  });

  test('of another organization is refused', async () => {
    const { scene } = await startOrganization((units) => ({
      organization: { id: 'o-0000000000', units: [units.workloads] },
    }));
    expect((await scene.deps.ledger.control('sweep'))?.failures.join()).toContain('o-0000000000');
    expect((await scene.deps.ledger.members.byId()).size).toBe(0);
  });
});

test('an event is not believed about another account', async () => {
  const { scene } = await startOrganization();
  const { arn } = scene.database('db', NAME, { account: SHOP, silent: true });
  scene.wire.calls.length = 0;
  scene.world.emit({
    source: 'aws.tag',
    'detail-type': 'Tag Change on Resource',
    account: LAB,
    region: 'us-east-1',
    resources: [arn],
    detail: { service: 'rds', 'changed-tag-keys': ['latebind:dns'] },
  });
  await scene.runUntilIdle();
  expect(scene.stack.invocations.at(-1)?.function).toBe('discover');
  expect(scene.wire.calls.filter(({ account }) => account === SHOP)).toEqual([]);
});

test("a tag's selector over an OU does not have other accounts listed", async () => {
  const { scene, units } = await startOrganization();
  scene.wire.calls.length = 0;
  scene.instance(`${NAME} where:app=orders account=${units.workloads}`, { account: SHOP });
  await scene.runUntilIdle();
  expect(await scene.states()).toEqual(['Waiting/NoMatch']);
  expect(scene.wire.calls.filter(({ account }) => account === LAB)).toEqual([]);
});

describe("a config entry's selector", () => {
  const organization = { id: 'o-a1b2c3d4e5', units: ['r-ab12'] };

  test.each([
    [{ dns: `${NAME} where:app=orders` }, 'dns'],
    [{ dns: `${NAME} from=rds-instance/orders` }, 'dns'],
    [{ on: 'rds-instance/orders', dns: NAME }, 'on'],
  ])('must say where to look: %j', (entry, key) => {
    const config = { zones: [{ domain: 'example.com' }], links: { db: entry } };
    expect(checkConfig(config).faults).toBeUndefined();
    expect(checkConfig({ ...config, organization }).faults).toEqual([
      { path: ['links', 'db', key], message: expect.stringContaining('Add account=') },
    ]);
  });

  test('looks in the accounts of an OU, including those that join later', async () => {
    const { scene, organization, units } = await startOrganization(({ production }) => ({
      links: {
        db: { dns: `${NAME} where:app=orders kind=rds-instance account=${production}` },
        on: { on: `rds-instance/real account=${production}`, dns: 'on.example.com' },
      },
    }));
    const create = (name: string, account: string) =>
      scene.aws.rds.instances.create({ name, account, tags: { app: 'orders' }, delayMs: 0 });
    create('real', LAB);
    await scene.runUntilIdle();
    expect(await scene.states()).toEqual(['Waiting/CarrierNotFound', 'Waiting/NoMatch']);

    organization.addAccount({ id: NEWCOMER, unit: units.production });
    const { arn } = create('real', NEWCOMER);
    await scene.runUntilIdle();
    expect(await scene.status()).toMatchObject([
      { state: 'Ready', source: arn },
      { state: 'Ready', source: arn },
    ]);
  });
});
