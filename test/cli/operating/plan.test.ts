import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import type { PlannedChange } from '../../../src/cli/plan/make-plan.js';
import type { ConfigInput } from '../../../src/model/config.js';
import { DENIED, Scene, ZONE } from '../../support/scene.js';
import { folderWith } from '../run-command.js';
import { GCP, latebind, oneError, operatorWrites, stacksOf, TABLE } from './operator.js';

const SILENT = { silent: true, delayMs: 0 };

function configFile(config: ConfigInput = {}) {
  const text = stringify({ zones: [{ domain: 'example.com' }], ...config });
  return join(folderWith({ 'next.yaml': text }), 'next.yaml');
}

/** Plans, and checks that neither the cloud, the ledger nor a queue was written to. */
async function plan(scene: Scene, config?: ConfigInput, ...flags: string[]) {
  const ledger = scene.stack.table.items();
  const file = configFile(config ?? ({ ...scene.settings, home: undefined } as ConfigInput));
  const result = await latebind(scene, ['plan', '--config', file, ...flags]);
  expect(operatorWrites(scene)).toEqual([]);
  expect(scene.stack.table.items()).toEqual(ledger);
  return result;
}

async function changes(scene: Scene, config?: ConfigInput) {
  const { json } = await plan(scene, config, '--json');
  return json().changes.map(({ action, id, heldBy }: PlannedChange) =>
    [action, id.split(':').at(-1), ...heldBy].join(' '),
  );
}

test('it shows the targets that allowing a group would register', async () => {
  const scene = await Scene.start();
  const database = scene.aws.rds.instances.create({ name: 'orders', delayMs: 0 });
  const tags = { 'latebind:targets': 'from=rds-instance/orders port=5432' };
  const group = scene.aws.elbv2.targetGroups.create({ tags });
  await scene.runUntilIdle();

  const { stdout } = await plan(scene, { targetGroups: [group.arn] });

  expect(stdout).toContain(`targets:${group.arn}`);
  expect(stdout).toContain(`${scene.aws.network.addressesOf(database)[0]}:5432`);
});

test('before the first deployment, it shows what an observing config would write', async () => {
  const scene = Scene.undeployed({ mode: 'observe' });
  stacksOf(scene).clear();
  scene.aws.route53.createZone('example.com', { id: ZONE });
  scene.aws.route53.putRecord(ZONE, { name: 'www.example.com', type: 'A', values: ['192.0.2.1'] });
  const database = scene.database('db', 'db.example.com');
  scene.database('www', 'www.example.com');
  scene.database('slow', 'slow.example.com', { delayMs: 3_600_000 });

  const { code, stdout } = await plan(scene);

  expect(code).toBe(1);
  expect(stdout).toMatch(/no stack Latebind.*\n.*an empty ledger/);
  expect(stdout).toMatch(
    new RegExp(`^create +dns:ZEXAMPLE:db.example.com +observe +${database.endpoint}$`, 'm'),
  );
  expect(stdout).toMatch(
    /Conflict dns:ZEXAMPLE:www[^]*Waiting dns:ZEXAMPLE:slow|Waiting dns:ZEXAMPLE:slow[^]*Conflict dns:ZEXAMPLE:www/,
  );
  expect(stdout).toContain('1 to create.');
  expect(scene.records()).toHaveLength(1);
});

test('it foretells what the next sweep does', async () => {
  const scene = await Scene.start();
  const [deleted, untagged, retimed, replaced] = [
    'deleted',
    'untagged',
    'retimed',
    'replaced',
    'drifted',
    'same',
  ].map((name) => scene.database(name, `${name}.example.com`));
  await scene.runUntilIdle();
  const { resources, route53 } = scene.aws;
  scene.database('new', 'new.example.com', SILENT);
  const successor = scene.database('successor', 'replaced.example.com', SILENT);
  resources.delete(replaced!, SILENT);
  resources.delete(deleted!, SILENT);
  resources.untag(untagged!, ['latebind:dns'], SILENT);
  resources.tag(retimed!, { 'latebind:dns': 'retimed.example.com ttl=5' }, SILENT);
  route53.putRecord(
    ZONE,
    { name: 'drifted.example.com', type: 'CNAME', values: ['elsewhere.net'] },
    SILENT,
  );

  expect(await changes(scene)).toEqual([
    'remove deleted.example.com second-read',
    'update drifted.example.com',
    'create new.example.com',
    'update replaced.example.com second-read',
    'update retimed.example.com',
    'remove untagged.example.com second-read',
  ]);
  const { code, json } = await plan(scene, undefined, '--json');
  expect(code).toBe(0);
  expect(json().changes).toContainEqual(
    expect.objectContaining({
      from: replaced!.endpoint,
      to: successor.endpoint,
      declaredBy: successor.arn,
    }),
  );

  await scene.sweep();
  for (const { id, to } of json().changes)
    expect(scene.lookup(id.split(':').at(-1))).toEqual(to ? [to] : []);
  expect((await plan(scene)).stdout).toContain('No changes. 5 links already as declared.');
});

test("it follows a change that another declaration's search finds first", async () => {
  // With more regions than a batch holds, the first is swept before the last is listed.
  const regions = Array.from({ length: 11 }, (_, n) => `us-east-${n + 1}`);
  const region = regions.at(-1)!;
  const scene = await Scene.start({ regions, kinds: ['rds-instance'] });
  const source = scene.aws.rds.instances.create({ region, delayMs: 0 });
  await scene.boundDatabase('old', `old.example.com where:role=main region=${region}`);
  scene.aws.resources.tag(source, { role: 'main', app: 'shop' }, SILENT);
  scene.database('new', `new.example.com where:app=shop region=${region}`, SILENT);

  const planned = await changes(scene);

  await scene.sweep();
  expect(scene.records().map(({ name }) => name)).toEqual(['new.example.com', 'old.example.com']);
  expect(planned).toEqual(['create new.example.com', 'create old.example.com']);
});

test('a removal whose second read is already on its way is shown', async () => {
  const scene = await Scene.start();
  scene.aws.resources.untag(await scene.boundDatabase(), ['latebind:dns']);
  await scene.runFor(30_000);
  scene.stack.stop();
  expect(await changes(scene)).toEqual(['remove db.example.com second-read']);
});

test("it looks past the brake and a zone's mode, but not past a declaration's", async () => {
  const scene = await Scene.start({ zones: [{ domain: 'example.com', mode: 'observe' }] });
  await scene.boundDatabase();
  await scene.boundDatabase('watched', 'watched.example.com mode=observe');
  await scene.boundDatabase('paused', 'paused.example.com mode=pause');
  await scene.deps.ledger.updateControl('brake', () => ({ on: true, since: 0 }));
  expect(await changes(scene)).toEqual(['create db.example.com observe brake']);
  expect((await plan(scene)).stdout).toMatch(/mode: observe[^]*latebind brake off/);
});

test('a local config shows what deploying it would do', async () => {
  const entry = (name: string, words = '') => ({
    dns: `${name}.example.com from=rds-instance/db ${words}`,
  });
  const scene = await Scene.start({
    links: { old: entry('old'), kept: entry('kept', 'retain=true') },
  });
  const { endpoint } = await scene.boundDatabase();
  scene.aws.route53.putRecord(ZONE, {
    name: 'theirs.example.com',
    type: 'CNAME',
    ttl: 60,
    values: [endpoint],
  });
  await scene.runUntilIdle();
  expect(
    await changes(scene, {
      links: { theirs: entry('theirs', 'adopt=true'), added: entry('added') },
    }),
  ).toEqual([
    'create added.example.com',
    'release kept.example.com',
    'remove old.example.com',
    'adopt theirs.example.com',
  ]);
  const limited = await plan(scene, { maxWithdrawalsPerHour: 0 });
  expect([limited.code, limited.stdout]).toEqual([1, expect.stringContaining('sync --confirm')]);
});

test('every type of link is planned, in both clouds', async () => {
  const scene = Scene.undeployed({
    gcp: GCP,
    zones: [
      { domain: 'example.org', project: 'acme' },
      { domain: 'corp.internal', associate: ['111111111111'] },
    ],
    parameters: ['/app/'],
    logs: { destinations: ['arn:aws:lambda:*:*:function:ship'] },
    links: {
      api: { dns: 'api.example.org from=gcp-address/ip' },
      map: { 'url-map': 'projects/acme/global/urlMaps/web from=gcp-backend-service/shop' },
      job: {
        'scheduler-job': {
          name: 'projects/acme/locations/us-east1/jobs/j',
          from: 'projects/acme/topics/tick',
          schedule: '* * * * *',
          data: 'go',
        },
      },
      role: {
        'bucket-member':
          'assets role=roles/storage.objectViewer from=reader@acme.iam.gserviceaccount.com',
      },
    },
  });
  const { aws, gcp } = scene;
  const project = 'acme';
  gcp.zones.create({ project, name: 'main', domain: 'example.org' });
  gcp.addresses.create({ project, name: 'ip' });
  gcp.backendServices.create({ project, name: 'shop' });
  gcp.topics.create({ project, name: 'tick' });
  gcp.buckets.create({ project, name: 'assets' });
  gcp.serviceAccounts.create({ project, name: 'reader' });
  aws.route53.createZone('corp.internal', { visibility: 'private' });
  aws.ec2.vpcs.create({ tags: { 'latebind:zones': 'corp.internal' } });
  aws.rds.instances.create({ tags: { 'latebind:parameter': '/app/db' } });
  aws.lambda.functions.create({ name: 'ship' });
  aws.logs.groups.create({ name: '/app', tags: { 'latebind:logs': 'from=lambda-function/ship' } });
  await scene.runUntilIdle();

  const planned = (await plan(scene, undefined, '--json')).json().changes;

  await scene.deploy().runUntilIdle();
  const rows = await scene.status();
  expect(rows.map(({ state }) => state)).toEqual(Array(7).fill('Ready'));
  expect(planned).toMatchObject(rows.map(({ id, value }) => ({ action: 'create', id, to: value })));
});

test('what it cannot read makes the plan incomplete, and removes nothing', async () => {
  const scene = await Scene.start();
  await scene.boundDatabase();
  scene.wire.inject((call) => (call.service === 'rds' ? DENIED : undefined));
  const { code, stdout } = await plan(scene);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/incomplete.*\n.*AccessDenied[^]*No changes/),
  ]);
});

test('`table` names the ledger of a destroyed stack', async () => {
  const scene = await Scene.start();
  scene.aws.resources.tag(
    await scene.boundDatabase(),
    { 'latebind:dns': 'db.example.com ttl=5' },
    SILENT,
  );
  stacksOf(scene).clear();
  expect(await changes(scene, {})).toEqual([]);
  expect(await changes(scene, { table: TABLE })).toEqual(['update db.example.com']);
});

test('without a file it takes the deployed config, and without either it says so', async () => {
  const scene = await Scene.start();
  scene.database('db', 'db.example.com', SILENT);
  const start = process.cwd();
  process.chdir(folderWith());
  try {
    expect((await latebind(scene, 'plan')).stdout).toMatch(/the deployed config[^]*1 to create/);
    expect(await latebind(scene, 'plan --stack Other')).toMatchObject(
      oneError(/no stack Other.*latebind init/),
    );
    expect(await latebind(scene, 'plan --config missing.yaml')).toMatchObject(
      oneError(/Cannot read missing.yaml/),
    );
  } finally {
    process.chdir(start);
  }
});

test('it plans more links than one round writes', async () => {
  const scene = Scene.undeployed({
    kinds: ['ec2-instance'],
    zones: [{ domain: 'example.com', visibility: 'private' }],
  });
  scene.aws.route53.createZone('example.com', { visibility: 'private' });
  for (let n = 0; n < 1200; n++) scene.instance(`n${n}.example.com`, SILENT);
  expect(await changes(scene)).toHaveLength(1200);
});
