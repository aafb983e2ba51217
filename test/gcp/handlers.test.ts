import { afterEach, describe, expect, test } from '@jest/globals';
import type { ConfigInput } from '../../src/model/config.js';
import type { GoogleCloud } from '../../src/sandbox/gcp/index.js';
import { Sandbox } from '../../src/sandbox/sandbox.js';
import { GCP } from './fixtures.js';

// Google resources feed a Route 53 zone, through the deployed functions.

const project = 'acme';
const NAME = 'web.example.com';
const ADDRESS = 'projects/acme/global/addresses/web';
const LABELS = { 'latebind-dns': 'web_example_com' };

let sandbox: Sandbox;
let cloud: GoogleCloud;
let zone: string;

afterEach(() => sandbox.dispose());

/** `source` is what follows `from=` in the one link of the config. */
function configFor(source?: string, more: ConfigInput = {}): ConfigInput {
  return {
    gcp: { ...GCP, projects: [project, 'other'] },
    zones: [{ domain: 'example.com', claimants: [project, '111111111111'] }],
    links: source ? { web: { dns: `${NAME} from=${source}` } } : {},
    ...more,
  };
}

function prepare(config: ConfigInput, visibility: 'public' | 'private' = 'public'): void {
  sandbox = new Sandbox(config);
  cloud = sandbox.gcp;
  zone = sandbox.aws.route53.createZone('example.com', { visibility });
}

const deploy = (config?: ConfigInput) => sandbox.deploy({ config }).runUntilIdle();
const lookup = (name = NAME) => sandbox.aws.route53.lookup(zone, name);
const states = async () =>
  (await sandbox.status()).map(({ state, reason }) => `${state} ${reason}`);

async function eventually(name = NAME): Promise<string[]> {
  await sandbox.runUntilIdle();
  return lookup(name);
}

/** What the name has pointed at after each write from now on. */
function history(): string[][] {
  const seen: string[][] = [];
  sandbox.wire.afterWrite(({ service }) => service === 'route53' && seen.push(lookup()));
  return seen;
}

describe('an address that is yet to be reserved', () => {
  test('is waited for, published, followed and withdrawn', async () => {
    prepare(configFor(ADDRESS));
    await deploy();
    expect(await states()).toEqual(['Waiting SourceNotFound']);

    cloud.addresses.create({ project, name: 'web', ip: '203.0.113.7' });
    expect(await eventually()).toEqual(['203.0.113.7']);
    expect(await sandbox.status()).toMatchObject([
      { state: 'Ready', source: ADDRESS, owned: true },
    ]);

    const seen = history();
    cloud.addresses.delete(ADDRESS);
    cloud.addresses.create({ project, name: 'web', ip: '203.0.113.8' });
    await sandbox.runUntilIdle();
    expect(seen).toEqual([['203.0.113.8']]);

    cloud.addresses.delete(ADDRESS);
    expect(await eventually()).toEqual([]);
  });

  test('is found by the sweep where nothing is pushed', async () => {
    prepare(configFor(ADDRESS, { gcp: { ...GCP, pushAccount: undefined } }));
    await deploy();
    cloud.addresses.create({ project, name: 'web', ip: '203.0.113.7' });
    expect(await eventually()).toEqual([]);

    await sandbox.sweep();
    expect(lookup()).toEqual(['203.0.113.7']);
  });
});

test('every spelling of one resource is one link, which is written once', async () => {
  prepare(configFor());
  const { id, selfLink } = cloud.addresses.get(
    cloud.addresses.create({ project, name: 'web', ip: '203.0.113.7' }),
  );
  const seen = history();

  for (const spelling of [
    ADDRESS,
    selfLink,
    selfLink.replace('/v1/', '/beta/'),
    `//compute.googleapis.com/${ADDRESS}`,
    ADDRESS.replace(project, cloud.server.projectNumber(project)),
    selfLink.replace(/web$/, id),
    'gcp-address/web',
  ]) {
    await deploy(configFor(spelling));
    expect([spelling, await sandbox.status()]).toMatchObject([
      spelling,
      [{ id: `dns:${zone}:${NAME}`, state: 'Ready', source: ADDRESS }],
    ]);
  }
  expect(seen).toEqual([['203.0.113.7']]);
});

describe('labels', () => {
  test('declare a name and its options, also when they come after the resource', async () => {
    prepare(configFor());
    await deploy();
    const uri = cloud.addresses.create({ project, name: 'web', ip: '203.0.113.7' });
    await sandbox.runUntilIdle();

    cloud.addresses.setLabels(uri, { ...LABELS, 'latebind-dns_ttl': '30' });
    await sandbox.runUntilIdle();
    expect(sandbox.aws.route53.records(zone)).toMatchObject([
      { name: NAME, type: 'A', ttl: 30, values: ['203.0.113.7'] },
    ]);

    cloud.addresses.setLabels(uri, {});
    expect(await eventually()).toEqual([]);
  });

  test('that swap one option for another are an edit, which counts at once', async () => {
    prepare(configFor());
    await deploy();
    const labels = { ...LABELS, 'latebind-dns_ttl': '30' };
    const uri = cloud.addresses.create({ project, name: 'web', labels });
    await sandbox.runUntilIdle();
    cloud.addresses.setLabels(uri, { ...LABELS, 'latebind-dns_priority': '1' });
    await sandbox.runFor(9000);
    expect(sandbox.aws.route53.records(zone)).toMatchObject([{ ttl: 60 }]);
  });

  test('of a project that may not claim the zone are denied', async () => {
    prepare(configFor());
    cloud.addresses.create({ project: 'other', name: 'web', labels: LABELS });
    await deploy();

    expect(await states()).toEqual(['Denied ClaimantNotAllowed']);
    expect(lookup()).toEqual([]);
  });

  test.each([
    ['forwardingRules', 'public', /^198\./],
    ['instances', 'public', /^198\./],
    ['instances', 'private', /^10\./],
    ['sqlInstances', 'public', /^198\./],
    ['sqlInstances', 'private', /^10\./],
    ['redisInstances', 'private', /^10\./],
    ['clusters', 'public', /^198\./],
    ['clusters', 'private', /^10\./],
  ] as const)(
    'on %s give a %s zone an address, until the resource goes',
    async (type, visibility, address) => {
      prepare(configFor(), visibility);
      await deploy();

      const uri = cloud[type].create({ project, name: 'web', labels: LABELS });
      expect(await eventually()).toEqual([expect.stringMatching(address)]);

      cloud[type].delete(uri);
      expect(await eventually()).toEqual([]);
      expect(await states()).toEqual([]);
    },
  );

  test("an instance's name goes with its public address, and returns with the next", async () => {
    prepare(configFor());
    const uri = cloud.instances.create({ project, name: 'web', labels: LABELS });
    await deploy();

    cloud.instances.stop(uri);
    expect(await eventually()).toEqual([]);

    cloud.instances.start(uri);
    expect(await eventually()).toEqual([
      cloud.instances.get(uri).networkInterfaces[0].accessConfigs![0]!.natIP,
    ]);
  });

  test.each([
    [
      'a range',
      () => cloud.addresses.create({ project, name: 'web', labels: LABELS, prefixLength: 22 }),
      /range/,
    ],
    [
      'an outgoing address',
      () =>
        cloud.sqlInstances.create({
          project,
          name: 'web',
          labels: LABELS,
          addresses: ['OUTGOING'],
        }),
      /outgoing/,
    ],
    [
      'a private address',
      () => cloud.redisInstances.create({ project, name: 'web', labels: LABELS }),
      /private-ip|public-ip/,
    ],
  ])('never put %s in a public zone, and say why', async (_, create, message) => {
    prepare(configFor());
    create();
    await deploy();

    expect(lookup()).toEqual([]);
    expect(await sandbox.status()).toMatchObject([{ message: expect.stringMatching(message) }]);
  });
});

describe.each([
  ['gke-service', 'createService'],
  ['gke-ingress', 'createIngress'],
] as const)('%s/shop/web', (kind, create) => {
  const name = 'shop/web';
  const source = `${kind}/${name}`;

  test('is waited for, outlives a re-creation, follows its IP and is withdrawn', async () => {
    prepare(configFor(source));
    await deploy();
    expect(await states()).toEqual(['Waiting SourceNotFound']);
    const seen = history();

    const balancer = cloud.gke[create]({ project, name, ip: '203.0.113.7' });
    await sandbox.runUntilIdle();
    balancer.recreate({ gapMs: 60_000 });
    await sandbox.runUntilIdle();
    balancer.recreate({ ip: '203.0.113.8' });
    await sandbox.runUntilIdle();
    balancer.delete();
    await sandbox.runUntilIdle();

    expect(seen).toEqual([['203.0.113.7'], ['203.0.113.8'], []]);
  });

  test.each([
    ['project=other', { project: 'other' }],
    ['region=europe-west1', { region: 'europe-west1' }],
    ['network=prod', { network: 'prod' }],
  ])('in two clusters is a conflict until %s narrows it', async (option, elsewhere) => {
    prepare(configFor(source), 'private');
    cloud.gke[create]({ project, name, region: 'us-east1' });
    const second = cloud.gke[create]({
      project,
      name,
      region: 'us-east1',
      cluster: 'second',
      ...elsewhere,
    });
    await deploy();
    expect(await sandbox.status()).toMatchObject([
      { state: 'Conflict', message: expect.stringContaining(option) },
    ]);
    expect(lookup()).toEqual([]);

    await deploy(configFor(`${source} ${option}`));
    expect(lookup()).toEqual([second.ip]);
  });

  test("in two clusters of one place never gets the other cluster's address by a re-creation", async () => {
    prepare(configFor(source));
    const blue = cloud.gke[create]({ project, name, cluster: 'blue' });
    await deploy();
    const seen = history();

    const green = cloud.gke[create]({ project, name, cluster: 'green' });
    await sandbox.runUntilIdle();
    expect(await states()).toEqual(['Conflict AmbiguousSource']);
    blue.recreate({ gapMs: 60_000 });
    await sandbox.runUntilIdle();
    expect(seen).toEqual([]);

    blue.delete();
    expect(await eventually()).toEqual([green.ip]);
  });
});

test.each([
  ['a 403', () => cloud.forbid(project)],
  ['a project that is not found', () => cloud.loseProject(project)],
  ['an outage', () => cloud.outage()],
  [
    'a partial listing',
    () => {
      cloud.forwardingRules.unreachable.add('regions/us-east1');
      return () => cloud.forwardingRules.unreachable.clear();
    },
  ],
])('%s deletes nothing, and is visible', async (_, start) => {
  prepare(configFor('gke-service/shop/web'));
  cloud.gke.createService({ project, name: 'shop/web' });
  cloud.forwardingRules.create({
    project,
    name: 'api',
    region: 'us-east1',
    labels: { 'latebind-dns': 'api_example_com' },
  });
  await deploy();
  const before = sandbox.aws.route53.records(zone);
  expect(before).toHaveLength(2);

  const end = start();
  await sandbox.sweep();
  await sandbox.sweep();
  expect(sandbox.aws.route53.records(zone)).toEqual(before);
  expect(await states()).toContain('Failed ReadFailed');

  end();
  await sandbox.sweep();
  expect(await states()).toEqual(['Ready InSync', 'Ready InSync']);
});

describe('a Google outage delays no AWS link', () => {
  /** The virtual time that a database's record takes, while Google resources change too. */
  async function timeToLink(down: boolean, by: 'event' | 'sweep'): Promise<number> {
    prepare(configFor('gke-service/shop/web'));
    await deploy();
    if (down) cloud.outage();
    cloud.server.auditDelay = () => 0;
    const start = Date.now();
    const churn = setInterval(
      () => cloud.gke.createService({ project, name: `shop/at-${Date.now()}` }),
      500,
    );
    const tags = { 'latebind:dns': 'db.example.com' };
    sandbox.aws.resources.create('rds-instance', { tags, delayMs: 0, silent: by === 'sweep' });
    if (by === 'sweep') sandbox.stack.orderSweep();

    await sandbox.runUntil(() => lookup('db.example.com').length > 0);
    clearInterval(churn);
    return Date.now() - start;
  }

  test.each(['event', 'sweep'] as const)('that is found by %s', async (by) => {
    const usual = await timeToLink(false, by);
    sandbox.dispose();
    expect(await timeToLink(true, by)).toBeLessThan(usual + 2000);
  });
});

test('a stale read after a repeated delivery does not undo the edit of a label', async () => {
  prepare(configFor());
  const address = cloud.addresses.create({ project, name: 'web', labels: LABELS });
  await deploy();
  await sandbox.runFor(60_000);
  const since = sandbox.bus.emitted.length;
  cloud.addresses.setLabels(address, { 'latebind-dns': 'www_example_com' });
  await sandbox.runUntil(() => lookup('www.example.com').length > 0);
  const seen = history();
  const isRead = ({ operation }: { operation: string }) => operation.endsWith('Addresses.get');
  sandbox.wire.injectOnce(isRead, { type: 'stale', ms: 60_000 });
  sandbox.bus.put({ ...sandbox.bus.emitted[since]!, time: new Date().toISOString() });
  await sandbox.runUntilIdle();
  expect(seen).toEqual([]);
});
