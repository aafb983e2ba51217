import { describe, expect, test } from '@jest/globals';
import { requestOnLink } from '../../../src/engine/requests/requests.js';
import type { ConfigInput } from '../../../src/model/config.js';
import { LINK, Stacks } from '../../cloudformation/stacks.js';
import { DENIED, MINUTE, Scene, SECOND, ZONE } from '../../support/scene.js';
import { GCP } from '../../gcp/writers/harness.js';
import { cloudDns } from './providers.js';

const [A, B] = ['111111111111', '222222222222'];
const SHOP = 'shop.example.com';
const TAGS = { 'latebind:validate': 'true' };

type Rule = NonNullable<ConfigInput['zones']>[number];

function start(rule: Partial<Rule> = {}, { zones = [], ...config }: ConfigInput = {}) {
  return Scene.start({
    accounts: [B],
    regions: ['us-east-1', 'eu-central-1'],
    kinds: ['rds-instance'],
    zones: [
      { domain: 'example.com', claimants: [A, B], allow: ['certificates', 'mail'], ...rule },
      ...zones,
    ],
    ...config,
  });
}

function request(scene: Scene, domains: string[], options = {}) {
  return scene.aws.acm.certificates.create({
    account: B,
    domains,
    tags: TAGS,
    delayMs: 0,
    ...options,
  });
}

function validates(scene: Scene, domain = SHOP) {
  const { name, value } = scene.aws.acm.recordFor(domain, B);
  return scene.lookup(name).join() === value;
}

async function settled(scene: Scene) {
  await scene.runUntilIdle();
  return scene.states();
}

describe('a certificate', () => {
  test('in another account gets one record for a name and its wildcard, once ACM offers it', async () => {
    const scene = await start();
    const certificate = request(scene, [SHOP, `*.${SHOP}`], { delayMs: 20 * SECOND });
    await scene.runFor(15 * SECOND);
    expect(await scene.states()).toEqual(['Waiting/SourceNotReady']);
    await scene.runFor(20 * SECOND);
    const { name, value } = scene.aws.acm.recordFor(SHOP, B);
    expect(scene.records()).toEqual([{ name, type: 'CNAME', ttl: 300, values: [value] }]);

    scene.aws.acm.certificates.setStatus(certificate, 'ISSUED');
    await scene.sweep();
    expect(await scene.status()).toMatchObject([{ id: `dns:${ZONE}:${name}`, state: 'Ready' }]);
    expect(scene.batches()).toHaveLength(1);
  });

  test('is validated in Cloud DNS too', async () => {
    const zones = [
      { domain: 'example.com', project: 'acme', claimants: [B], allow: ['certificates' as const] },
    ];
    const scene = Scene.undeployed({ gcp: GCP, accounts: [B], kinds: ['rds-instance'], zones });
    const zone = cloudDns.createZone(scene, 'example.com');
    await scene.deploy().runUntilIdle();
    request(scene, [SHOP]);
    await scene.runUntilIdle();
    const { name, value } = scene.aws.acm.recordFor(SHOP, B);
    expect(zone.lookup(name)).toEqual([value]);
  });

  test('is not validated in a private zone of the same name', async () => {
    const scene = await start();
    const hidden = scene.aws.route53.createZone('example.com', { visibility: 'private' });
    request(scene, [SHOP]);
    await scene.runUntilIdle();
    expect([validates(scene), scene.records(hidden)]).toEqual([true, []]);
  });

  test('with an ECDSA key and no event is found by the sweep', async () => {
    const scene = await start();
    request(scene, [SHOP], { keyAlgorithm: 'EC_prime256v1', silent: true });
    await scene.sweep();
    expect(validates(scene)).toBe(true);
  });

  test('needs no tag if an `each` entry matches it', async () => {
    const links = { all: { each: { kind: 'acm-certificate' }, validate: true as const } };
    const scene = await start({}, { links });
    request(scene, [SHOP], { tags: {} });
    await scene.runUntilIdle();
    expect(validates(scene)).toBe(true);
  });

  test('is not held up by one of its names that is not allowed', async () => {
    const scene = await start();
    request(scene, [SHOP, 'shop.example.org']);
    expect(await settled(scene)).toEqual(['Denied/NameNotAllowed', 'Ready/InSync']);
  });

  test.each(['EMAIL', 'IMPORTED', 'PRIVATE'])('that is %s is Invalid', async (validation) => {
    const scene = await start();
    request(scene, [SHOP], { validation });
    expect(await settled(scene)).toEqual(['Invalid/UnsupportedRecord']);
  });

  test('whose validation timed out needs a person', async () => {
    const scene = await start();
    const certificate = request(scene, [SHOP]);
    await scene.runUntilIdle();
    scene.aws.acm.certificates.setStatus(certificate, 'VALIDATION_TIMED_OUT');
    await scene.sweep();
    expect(await scene.states()).toContain('Failed/SourceFailed');
  });

  test.each([
    ['true from=rds-instance/a', 'InvalidOption'],
    ['true where:a=b', 'InvalidOption'],
    ['true retain=true', 'InvalidOption'],
    ['true zone=private', 'InvalidOption'],
    ['false', 'InvalidName'],
    [SHOP, 'InvalidName'],
  ])('tagged "%s" is Invalid', async (value, reason) => {
    const scene = await start();
    request(scene, [SHOP], { tags: { 'latebind:validate': value } });
    expect(await settled(scene)).toEqual([`Invalid/${reason}`]);
  });

  test('is not even read until a zone allows certificates', async () => {
    const scene = await start({ allow: [] });
    request(scene, [SHOP]);
    await scene.sweep();
    expect(scene.wire.calls.filter(({ service }) => service === 'acm')).toEqual([]);
  });
});

describe('a grant of a name and all below it is denied', () => {
  test.each<[string, Partial<Rule>, Rule[], string, RegExp]>([
    [
      'without `certificates`',
      { allow: ['mail'] },
      [{ domain: 'example.org', allow: ['certificates'] }],
      SHOP,
      /allow: \[certificates\]/,
    ],
    ['to an account that is no claimant', { claimants: [A] }, [], SHOP, /may not claim/],
    ['at the apex without `apex`', {}, [], 'example.com', /apex/],
    [
      'above a protected name',
      { allow: ['certificates', 'apex'], protect: ['www.example.com'] },
      [],
      'example.com',
      /every name below it, but www.example.com/,
    ],
    [
      "above another team's domain",
      {},
      [{ domain: `pay.${SHOP}`, claimants: [A] }],
      SHOP,
      /every name below it.*pay\.shop/,
    ],
  ])('%s', async (_, rule, zones, domain, message) => {
    const scene = await start(rule, { zones });
    request(scene, [domain]);
    await scene.runUntilIdle();
    expect(await scene.status()).toMatchObject([
      { state: 'Denied', message: expect.stringMatching(message) },
    ]);
    expect(scene.records()).toEqual([]);
  });

  test("above another account's record, until that has gone", async () => {
    const scene = await start();
    const database = await scene.boundDatabase('db', `db.${SHOP}`);
    const certificate = request(scene, [SHOP]);
    await scene.runUntilIdle();
    expect(await scene.states(certificate)).toEqual(['Denied/NameInUse']);
    scene.aws.resources.delete(database);
    await scene.runUntilIdle();
    await scene.sweep();
    expect(validates(scene)).toBe(true);
  });

  test.each([
    [A, 'example.com', 'Denied/NameInUse'],
    [A, `internal.${SHOP}`, 'Denied/NameInUse'],
    [B, 'example.com', 'Ready/InSync'],
  ])('by a record of %s in the private zone %s: %s', async (account, domain, state) => {
    const scene = await start(
      {},
      { zones: [{ domain, visibility: 'private', claimants: [A, B] }] },
    );
    const zone = scene.aws.route53.createZone(domain, { visibility: 'private' });
    scene.database('db', `db.internal.${SHOP} zone=private`, { account });
    await scene.runUntilIdle();
    expect(scene.records(zone)).toHaveLength(1);
    const certificate = request(scene, [SHOP]);
    await scene.runUntilIdle();
    expect(await scene.states(certificate)).toEqual([state]);
  });

  test('at a foreign record, unless the account is the only claimant', async () => {
    for (const [claimants, expected] of [
      [[A, B], false],
      [[B], true],
    ] as const) {
      const scene = await start({ claimants: [...claimants] });
      scene.aws.route53.putRecord(ZONE, { name: SHOP, type: 'A', values: ['192.0.2.1'] });
      request(scene, [SHOP]);
      await scene.runUntilIdle();
      expect(validates(scene)).toBe(expected);
    }
  });

  test("but not for the account's own records, or for names beside it", async () => {
    const scene = await start();
    scene.database('own', `db.${SHOP}`, { account: B });
    for (const name of ['shop-old', 'shopping', 'z']) scene.database(name, `${name}.example.com`);
    await scene.runUntilIdle();
    request(scene, [SHOP]);
    await scene.runUntilIdle();
    expect(validates(scene)).toBe(true);
  });

  test('but not to a config entry, which only `protect` stops', async () => {
    const on = `acm-certificate/${SHOP} account=${B}`;
    for (const [protect, expected] of [
      [[], true],
      [[`www.${SHOP}`], false],
    ] as const) {
      const scene = await start(
        { claimants: [A], protect: [...protect] },
        { links: { shop: { on, validate: 'true' } } },
      );
      await scene.boundDatabase('db', `db.${SHOP}`);
      request(scene, [SHOP], { tags: {} });
      await scene.runUntilIdle();
      expect(validates(scene)).toBe(expected);
    }
  });
});

describe('a validation record', () => {
  test('stays until an untagged certificate in an unwatched region has gone too', async () => {
    const scene = await start();
    const { certificates } = scene.aws.acm;
    const tagged = request(scene, [SHOP]);
    const other = request(scene, [`*.${SHOP}`], { tags: {}, region: 'ap-south-1' });
    request(scene, [SHOP], { tags: {}, account: A });
    await scene.runUntilIdle();
    certificates.delete(tagged);
    expect(await settled(scene)).toEqual(['Ready/StillNeeded']);
    await scene.runFor(20 * MINUTE);
    await scene.sweep();
    expect(validates(scene)).toBe(true);

    certificates.delete(other);
    await scene.sweep();
    expect([scene.records(), await scene.status()]).toEqual([[], []]);
  });

  test('is repaired even if another account has since taken a name below it', async () => {
    const scene = await start();
    request(scene, [SHOP]);
    await scene.runUntilIdle();
    await scene.boundDatabase('db', `db.${SHOP}`);
    scene.aws.route53.deleteRecord(ZONE, scene.aws.acm.recordFor(SHOP, B).name);
    await scene.runUntilIdle();
    expect(validates(scene)).toBe(true);
  });

  test('stays when only the tag is removed, and uses up no withdrawal', async () => {
    const scene = await start({}, { maxWithdrawalsPerHour: 1 });
    const certificate = request(scene, [SHOP]);
    const database = await scene.boundDatabase();
    scene.aws.resources.untag(certificate, Object.keys(TAGS));
    await scene.runUntilIdle();
    scene.aws.resources.untag(database, ['latebind:dns']);
    expect(await settled(scene)).toEqual(['Ready/StillNeeded']);
    expect(validates(scene)).toBe(true);
  });

  test('does not hold up the deletion of the custom resource that asked for it', async () => {
    const scene = await start();
    const stacks = new Stacks(scene);
    const entry = { On: request(scene, [SHOP], { tags: {}, account: A }).arn, Validate: true };
    const { PhysicalResourceId, Data } = await stacks.ask('Create', LINK, entry);
    expect(Data?.State).toBe('Ready');
    const { Status } = await stacks.ask('Delete', LINK, entry, { PhysicalResourceId });
    expect([Status, scene.records().length]).toEqual(['SUCCESS', 1]);
  });

  test('stays while a region cannot be read, until an operator removes it', async () => {
    const scene = await start();
    const certificate = request(scene, [SHOP]);
    await scene.runUntilIdle();
    scene.wire.inject(({ region }) => (region === 'ap-south-1' ? DENIED : undefined));
    scene.aws.resources.delete(certificate);
    expect(await settled(scene)).toEqual(['Failed/UsageUnknown']);
    expect(validates(scene)).toBe(true);

    const [{ id }] = (await scene.status()) as [{ id: string }];
    await scene.complete(
      requestOnLink(scene.deps, { id, scope: `route53:${A}:${ZONE}` }, 'remove'),
    );
    expect([await settled(scene), scene.records()]).toEqual([[], []]);
  });
});

describe('a mail identity', () => {
  test("gets its three DKIM records, in its region's signing zone, and loses them with it", async () => {
    const scene = await start({}, { regions: ['eu-south-1'] });
    const identity = scene.aws.ses.identities.create({
      name: SHOP,
      tags: TAGS,
      region: 'eu-south-1',
    });
    await scene.runUntilIdle();
    expect(scene.records().map(({ name, values }) => [name, values])).toEqual(
      ['a', 'b', 'c']
        .map((letter) => letter.repeat(15) + identity.serial)
        .map((token) => [
          `${token}._domainkey.${SHOP}`,
          [`${token}.dkim.eu-south-1.amazonses.com`],
        ]),
    );
    scene.aws.resources.delete(identity);
    await scene.runUntilIdle();
    expect(scene.records()).toEqual([]);
  });

  test.each([{ name: SHOP, ownKey: true }, { name: 'orders@example.com' }])(
    '%j is Invalid',
    async (options) => {
      const scene = await start();
      scene.aws.ses.identities.create({ ...options, tags: TAGS });
      expect(await settled(scene)).toEqual(['Invalid/UnsupportedRecord']);
    },
  );
});
