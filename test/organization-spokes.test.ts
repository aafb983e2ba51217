import { describe, expect, test } from '@jest/globals';
import { brokenEventPaths } from '../src/deploy/event-path/index.js';
import { checkSpoke } from '../src/deploy/event-path/spoke.js';
import { checkStackSetAccess } from '../src/deploy/stack-set-access.js';
import { LAB, NEWCOMER, SHOP, startOrganization } from './support/organization.js';
import { DENIED, type Scene } from './support/scene.js';

const MANAGEMENT = '999999999999';
const HUB = '111111111111';
const regions = ['us-east-1', 'eu-central-1'];

const startDelegated = (management?: string) =>
  startOrganization(
    (units) => ({ organization: { id: 'o-a1b2c3d4e5', units: [units.workloads], management } }),
    ({ aws: { organization } }) => {
      organization.management = MANAGEMENT;
      organization.addAccount({ id: MANAGEMENT });
      organization.delegatedAdministrators.add(HUB);
    },
  );

describe("a member's spoke", () => {
  const check = (scene: Scene, account: string) =>
    scene.complete(checkSpoke(scene.access('sweep'), account));

  test('is current once deployed, also in an account that joined later', async () => {
    const { scene, organization, units } = await startOrganization(() => ({ regions }));
    organization.addAccount({ id: NEWCOMER, unit: units.staging });
    expect((await check(scene, SHOP)).state).toBe('current');
    expect((await check(scene, NEWCOMER)).state).toBe('current');
  });

  test('is missing without its role', async () => {
    const { scene, organization } = await startOrganization();
    organization.withoutSpoke.add(SHOP);
    expect(await check(scene, SHOP)).toMatchObject({
      state: 'missing',
      remedy: expect.stringContaining(`Latebind-members --call-as SELF`),
    });
  });

  test.each([
    ['missing', 'a region', { regions }, /^eu-central-1: Rules missing/],
    ['outdated', 'a kind', { kinds: ['rds-instance', 'ec2-vpc'] }, /Rules missing: \S+ec2/],
    ['outdated', 'a permission', { parameters: ['/app/', '/more/'] }, /^us-east-1: Its roles/],
  ])('is %s if it lacks %s', async (state, _, change, message) => {
    const { scene, organization, config } = await startOrganization(() => ({
      kinds: ['rds-instance'],
      parameters: ['/app/'],
    }));
    organization.outdatedSpokes.set(SHOP, scene.settings);
    await scene.deploy({ config: { ...config, ...change } }).runUntilIdle();
    expect(await check(scene, SHOP)).toMatchObject({
      state,
      message: expect.stringMatching(message),
    });
    expect((await check(scene, LAB)).state).toBe('current');
  });

  test('is not called missing when a rule is disabled, or its rules cannot be read', async () => {
    const { scene } = await startOrganization();
    scene.aws.events.disableRule('rds', { account: SHOP });
    expect((await check(scene, SHOP)).state).toBe('disabled');
    scene.wire.inject(({ operation }) => (operation === 'ListRules' ? DENIED : undefined));
    await expect(check(scene, LAB)).rejects.toThrow();
  });
});

describe('access to StackSets', () => {
  const check = (scene: Scene) => scene.complete(checkStackSetAccess(scene.access('sweep')));

  test('needs trusted access', async () => {
    const { scene, organization } = await startOrganization();
    expect((await check(scene)).remedy).toBeUndefined();
    organization.trustedAccess = false;
    expect((await check(scene)).remedy).toContain('activate-organizations-access');
  });

  test('needs a member to be a delegated administrator', async () => {
    const { scene, organization } = await startDelegated(MANAGEMENT);
    expect((await check(scene)).remedy).toBeUndefined();
    organization.delegatedAdministrators.clear();
    expect((await check(scene)).remedy).toContain('register-delegated-administrator');
  });

  test('needs the config to name the management account', async () => {
    const { scene } = await startDelegated();
    expect((await check(scene)).remedy).toContain(`management\` to "${MANAGEMENT}"`);
  });
});

describe('membership events for a delegated administrator', () => {
  test.each([true, false])('arrive only if forwarded: %s', async (forwarded) => {
    const { scene, organization, units } = await startDelegated(MANAGEMENT);
    organization.forwardsMembership = forwarded;
    scene.database('db', 'db.example.com', { account: LAB });
    await scene.runUntilIdle();
    organization.moveAccount(LAB, units.production);
    await scene.runUntilIdle();
    expect(scene.lookup('db.example.com')).toHaveLength(Number(forwarded));
    await scene.sweep();
    expect(scene.lookup('db.example.com')).toHaveLength(1);
  });
});

describe("the alarm on members' trails and rules", () => {
  const HOUR = 3_600_000;
  const many = Array.from({ length: 60 }, (_, n) => String(500_000_000_000 + n));
  const start = (accounts: string[] = []) =>
    startOrganization(
      () => ({ alarms: true, kinds: ['rds-instance'] }),
      (scene, units) => {
        for (const id of accounts) scene.aws.organization.addAccount({ id, unit: units.staging });
      },
    );
  /** Sweeps, and returns how many faults that counted and whose rules it listed. */
  async function sweep(scene: Scene) {
    const [metrics, calls] = [scene.stack.metrics.length, scene.wire.calls.length];
    await scene.sweep();
    const counted = scene.stack.metrics
      .slice(metrics)
      .find(({ name }) => name === 'EventPathFaults');
    const listings = scene.wire.calls
      .slice(calls)
      .filter(({ operation }) => operation === 'ListRules');
    return {
      faults: counted?.value ?? 0,
      checked: new Set(listings.map(({ account }) => account)),
    };
  }

  test('checks a share of the members in turn, and the main stack each time', async () => {
    const { scene } = await start(many);
    const rounds = [await sweep(scene), await sweep(scene), await sweep(scene)];
    expect(rounds.map(({ checked }) => [checked.size, checked.has(HUB)])).toEqual(
      rounds.map(() => [26, true]),
    );
    expect(new Set(rounds.flatMap(({ checked }) => [...checked]))).toEqual(
      new Set([HUB, SHOP, LAB, ...many]),
    );
  });

  test('stays on from when it finds a fault until that is mended', async () => {
    const { scene } = await start(many);
    scene.aws.events.disableRule('rds', { account: SHOP });
    let counts = '';
    for (let round = 0; round < 7; round++) counts += (await sweep(scene)).faults;
    expect(counts).toMatch(/^0{0,2}1+$/);
    scene.aws.events.enableRule('rds', { account: SHOP });
    expect((await sweep(scene)).faults).toBe(0);
  });

  test('never counts a member that awaits its spoke', async () => {
    const { scene, organization, units } = await start();
    organization.withoutSpoke.add(NEWCOMER);
    organization.addAccount({ id: NEWCOMER, unit: units.staging });
    await scene.runUntilIdle();
    await scene.runFor(2 * HOUR);
    await sweep(scene);
    expect(scene.stack.metrics.filter(({ name }) => name === 'EventPathFaults')).toEqual([]);
  });

  test("counts a zone's account that the StackSet cannot reach, and says why", async () => {
    const { scene } = await startOrganization(
      () => ({ zones: [{ domain: 'example.com', account: NEWCOMER }] }),
      (scene, units) => scene.aws.organization.addAccount({ id: NEWCOMER, unit: units.outside }),
    );
    const [fault] = await scene.complete(brokenEventPaths(scene.access('sweep')));
    expect(fault).toMatch(/444444444444 .*reaches only the OUs.*under `accounts`/);
  });

  test('gives the StackSet an hour to update a spoke', async () => {
    const { scene, organization, config } = await start();
    organization.outdatedSpokes.set(SHOP, scene.settings);
    await scene.deploy({ config: { ...config, parameters: ['/app/'] } }).runUntilIdle();
    expect((await sweep(scene)).faults).toBe(0);
    await scene.runFor(HOUR);
    expect((await sweep(scene)).faults).toBe(1);
  });
});
