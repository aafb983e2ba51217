import { describe, expect, test } from '@jest/globals';
import { checkSpoke } from '../src/deploy/event-path/spoke.js';
import { checkStackSetAccess } from '../src/deploy/stack-set-access.js';
import { LAB, NEWCOMER, SHOP, startOrganization } from './support/organization.js';
import { DENIED, type Scene } from './support/scene.js';

const MANAGEMENT = '999999999999';
const HUB = '111111111111';
const regions = ['us-east-1', 'eu-central-1'];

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
  const startDelegated = (management?: string) =>
    startOrganization(
      (units) => ({ organization: { id: 'o-a1b2c3d4e5', units: [units.workloads], management } }),
      ({ aws: { organization } }) => {
        organization.management = MANAGEMENT;
        organization.addAccount({ id: MANAGEMENT });
        organization.delegatedAdministrators.add(HUB);
      },
    );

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
