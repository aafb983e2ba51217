import type { ResourceRecordSet } from '@aws-sdk/client-route-53';
import { describe, expect, test } from '@jest/globals';
import { checkConfig } from '../../../src/config/check.js';
import { dns } from '../../../src/links/dns/index.js';
import type { ConfigInput } from '../../../src/model/config.js';
import type { Handle } from '../../../src/sandbox/aws/drivers.js';
import { latebind } from '../../cli/operating/operator.js';
import { GCP } from '../../gcp/writers/harness.js';
import { DAY, DENIED, isChange, MINUTE, Scene, SECOND, ZONE } from '../../support/scene.js';

const [A, B] = ['111111111111', '222222222222'];
const APP = 'app.example.com';
const CHECK = '11111111-2222-3333-4444-555555555555';

type Allow = NonNullable<NonNullable<ConfigInput['zones']>[number]['allow']>;

function start(allow: Allow = ['routing'], config: ConfigInput = {}) {
  return Scene.start({
    accounts: [B],
    regions: ['us-east-1', 'eu-central-1'],
    kinds: ['rds-instance', 'elbv2-load-balancer'],
    zones: [{ domain: 'example.com', claimants: [A, B], allow }],
    ...config,
  });
}

async function add(scene: Scene, kind: string, options: string, more = {}) {
  const tags = { 'latebind:dns': `${APP} ${options}` };
  const made = scene.aws.resources.create(kind, { tags, delayMs: 0, ...more });
  await scene.runUntilIdle();
  return made;
}
const balancer = (scene: Scene, options = '', more = {}) =>
  add(scene, 'elbv2-load-balancer', options, more);
const database = (scene: Scene, options = '', more = {}) =>
  add(scene, 'rds-instance', options, more);

function retag(scene: Scene, handle: Handle, options: string) {
  scene.aws.resources.tag(handle, { 'latebind:dns': `${APP} ${options}` });
  return scene.runUntilIdle();
}

const setsOf = (scene: Scene) => scene.aws.route53.zone(ZONE).sets.at(`${APP}.`);
const namesOf = (scene: Scene) =>
  setsOf(scene)
    .map(({ SetIdentifier = 'simple' }) => SetIdentifier)
    .sort();

/** From now on, the name's sets after each of latebind's batches. */
function watch(scene: Scene) {
  const seen: string[] = [];
  scene.wire.afterWrite((call) => isChange(call) && seen.push(namesOf(scene).join(' ')));
  return seen;
}

function putForeign(scene: Scene, set: Partial<ResourceRecordSet>, value = 'theirs.example.net') {
  const ResourceRecordSet = {
    Name: APP,
    Type: 'CNAME' as const,
    TTL: 300,
    ResourceRecords: [{ Value: value }],
    ...set,
  };
  scene.aws.route53.change(ZONE, [{ Action: 'CREATE', ResourceRecordSet }]);
}

test('a change of policy that lands after it was taken back leaves the name no gap', async () => {
  const scene = await start();
  const one = await database(scene, 'weight=3 set=c');
  const seen = watch(scene);
  const landsAt = Date.now() + 220 * SECOND;
  scene.wire.inject((call) =>
    isChange(call) && call.at < landsAt ? { type: 'delay', ms: landsAt - call.at } : undefined,
  );
  scene.aws.resources.tag(one, { 'latebind:dns': `${APP} failover=primary` });
  await scene.runFor(7 * SECOND);
  await retag(scene, one, 'weight=3 set=c');
  expect(seen).toEqual(['primary', 'c']);
});

test('a set whose successor cannot be written still goes with its old source', async () => {
  const scene = await start();
  await database(scene, 'failover=primary');
  const old = await database(scene, 'failover=secondary');
  scene.aws.resources.untag(old, ['latebind:dns']);
  await scene.runFor(5 * SECOND);
  await balancer(scene, 'failover=secondary');
  await scene.runFor(DAY);
  await scene.sweep();
  expect(namesOf(scene)).toEqual(['primary', 'secondary']);
  scene.aws.resources.delete(old);
  await scene.runUntilIdle();
  await scene.sweep();
  expect(namesOf(scene)).toEqual(['primary']);
});

describe('a simple name', () => {
  test('becomes a weighted one in one batch, takes a second set, and goes back', async () => {
    const scene = await start(undefined, { maxWithdrawalsPerHour: 0 });
    const blue = await balancer(scene);
    const seen = watch(scene);
    await retag(scene, blue, 'weight=90 set=blue');
    const green = await balancer(scene, 'weight=10 set=green');
    expect(
      setsOf(scene)
        .map(({ Weight }) => Weight)
        .sort(),
    ).toEqual([10, 90]);
    expect(await scene.status()).toMatchObject(
      ['blue', 'green'].map((set) => ({ id: `dns:${ZONE}:${APP}:${set}`, state: 'Ready' })),
    );
    await scene.sweep();

    scene.aws.resources.delete(green);
    await scene.runUntilIdle();
    await retag(scene, blue, 'weight=90 set=red');
    await retag(scene, blue, '');
    expect(seen).toEqual(['blue', 'blue green', 'blue', 'red', 'simple']);
    expect(await scene.states()).toEqual(['Ready/InSync']);
  });

  test("keeps another's routed claim waiting, until its holder converts it", async () => {
    const scene = await start();
    const blue = await balancer(scene);
    const green = await balancer(scene, 'weight=10 set=green');
    expect(await scene.states(green)).toEqual(['Standby/HeldByAnother']);
    const seen = watch(scene);
    await retag(scene, blue, 'weight=90 set=blue');
    expect([seen.at(-1), seen.includes('')]).toEqual(['blue green', false]);
  });

  test('is converted in one batch even if its own write was never confirmed', async () => {
    const scene = await start();
    const seen = watch(scene);
    scene.wire.injectOnce(isChange, { type: 'crash', when: 'after' });
    const holder = scene.database('db', APP);
    await scene.runUntil(() => seen.length > 0);
    await retag(scene, holder, 'weight=1 set=a');
    expect(seen).toEqual(['simple', 'a']);
  });

  test.each([A, B])('is converted although a new copy in %s stands by', async (account) => {
    const scene = await start();
    const blue = await database(scene);
    await scene.runFor(10 * MINUTE);
    const copy = await database(scene, '', { account });
    const seen = watch(scene);
    await retag(scene, blue, 'weight=90 set=blue');
    await scene.sweep();
    expect(seen).toEqual(['blue']);
    expect(await scene.states(copy)).toEqual(['Standby/PassedOver']);
  });

  test('is converted in one batch by an entry that is renamed at the same time', async () => {
    const dns = `${APP} from=rds-instance/orders`;
    const scene = await start(['routing'], { links: { app: { dns } } });
    await database(scene, '', { name: 'orders', tags: {} });
    const seen = watch(scene);
    await scene.redeploy({
      zones: [{ domain: 'example.com', allow: ['routing'] }],
      links: { blue: { dns: `${dns} weight=1 set=blue` } },
    });
    expect(seen).toEqual(['blue']);
  });

  test('is converted in one batch by a tag under another key', async () => {
    const scene = await start();
    const blue = await database(scene);
    const seen = watch(scene);
    scene.aws.resources.untag(blue, ['latebind:dns']);
    scene.aws.resources.tag(blue, { 'latebind:dns:blue': `${APP} weight=1 set=blue` });
    await scene.runUntilIdle();
    expect(seen).toEqual(['blue']);
  });

  test('follows two sets of one source that end together', async () => {
    const scene = await start();
    const tags = {
      'latebind:dns:a': `${APP} weight=1 set=a`,
      'latebind:dns:b': `${APP} weight=1 set=b`,
    };
    const both = await database(scene, '', { tags });
    scene.aws.resources.untag(both, Object.keys(tags));
    await retag(scene, both, '');
    expect(namesOf(scene)).toEqual(['simple']);
  });

  test('converts to geolocation only by geo=default', async () => {
    const scene = await start();
    const holder = await balancer(scene);
    const seen = watch(scene);
    await retag(scene, holder, 'geo=DE');
    await scene.sweep();
    expect(await scene.states()).toEqual(['Conflict/MixedPolicies', 'Ready/StillNeeded']);
    await retag(scene, holder, 'geo=default');
    await balancer(scene, 'geo=us-ca');
    await balancer(scene, 'geo=continent:eu');
    expect(seen).toEqual(['default', 'US-CA default', 'US-CA continent:EU default']);
    expect(setsOf(scene).map(({ GeoLocation }) => GeoLocation)).toEqual(
      expect.arrayContaining([
        { CountryCode: '*' },
        { ContinentCode: 'EU' },
        { CountryCode: 'US', SubdivisionCode: 'CA' },
      ]),
    );
  });

  test('stays if the conversion is not allowed, or its new source is not ready', async () => {
    const scene = await start([]);
    const holder = await database(scene);
    await retag(scene, holder, 'weight=1 set=a');
    expect(await scene.states()).toEqual(['Denied/NameNotAllowed', 'Ready/InSync']);

    const open = await start();
    const other = await database(open);
    const seen = watch(open);
    await retag(open, other, 'weight=1 set=a from=rds-instance/later');
    expect(seen).toEqual([]);
    open.aws.rds.instances.create({ name: 'later' });
    await open.runUntilIdle();
    expect(seen).toEqual(['a']);
  });

  test('is not restored while another set remains, and the set stays', async () => {
    const scene = await start();
    const blue = await balancer(scene, 'weight=90 set=blue');
    await balancer(scene, 'weight=10 set=green');
    await retag(scene, blue, '');
    expect(await scene.states(blue)).toEqual(['Conflict/MixedPolicies', 'Ready/StillNeeded']);
    expect(namesOf(scene)).toEqual(['blue', 'green']);
  });
});

test('a change of weight is one batch', async () => {
  const scene = await start();
  const blue = await balancer(scene, 'weight=90 set=blue');
  const before = scene.batches().length;
  await retag(scene, blue, 'weight=0 set=blue');
  expect([setsOf(scene)[0]?.Weight, scene.batches().length - before]).toEqual([0, 1]);
});

test("another account's set needs shared-routing", async () => {
  for (const [allow, state] of [
    ['routing', 'Denied/NameInUse'],
    ['shared-routing', 'Ready/InSync'],
  ] as const) {
    const scene = await start(['routing', allow]);
    await balancer(scene, 'weight=90 set=blue');
    const theirs = await balancer(scene, 'weight=255 set=mine', { account: B });
    expect(await scene.states(theirs)).toEqual([state]);
    expect(namesOf(scene)).toHaveLength(allow === 'routing' ? 1 : 2);
  }
});

test.each<[Allow, string, string[]]>([
  [['routing'], 'deleted', ['secondary']],
  [['routing'], 'untagged', ['secondary']],
  [['shared-routing'], 'deleted', ['primary', 'secondary']],
])("with %j, another account's standby for a %s primary leaves %j", async (allow, how, left) => {
  const scene = await start(allow);
  const primary = await database(scene, 'failover=primary');
  await database(scene, 'failover=secondary');
  await scene.runFor(10 * MINUTE);
  await database(scene, 'failover=primary', { account: B });
  if (how === 'deleted') scene.aws.resources.delete(primary);
  else scene.aws.resources.untag(primary, ['latebind:dns']);
  await scene.runUntilIdle();
  await scene.sweep();
  expect(namesOf(scene)).toEqual(left);
});

test('a copied tag stands by', async () => {
  const scene = await start();
  await database(scene, 'weight=90 set=blue');
  expect(await scene.states(await database(scene, 'weight=90 set=blue'))).toEqual([
    'Standby/HeldByAnother',
  ]);
});

test('a failover pair has target health, and loses a deleted primary', async () => {
  const scene = await start();
  const primary = await balancer(scene, 'failover=primary');
  await balancer(scene, 'failover=secondary', { region: 'eu-central-1' });
  expect(setsOf(scene)).toMatchObject(
    ['PRIMARY', 'SECONDARY'].map((Failover) => ({
      Failover,
      AliasTarget: { EvaluateTargetHealth: true },
    })),
  );
  scene.aws.resources.delete(primary);
  await scene.runUntilIdle();
  expect(namesOf(scene)).toEqual(['secondary']);
});

describe.each([0, 10 * MINUTE])('two holders that edit their tags %i ms apart', (pause) => {
  test.each([
    ['failover=primary', 'failover=secondary'],
    ['failover=primary set=a', 'failover=secondary set=b'],
    ['weight=1 set=a', 'weight=1 set=b'],
  ])('go from "%s" and "%s" to the reverse pair', async (one, other) => {
    const scene = await start();
    const [a, b] = [await database(scene, one), await database(scene, other)];
    await scene.runFor(2 * DAY);
    const seen = watch(scene);
    const keepsSet = (options: string) => (/^failover.*( set=.)/.exec(options) ?? [])[1] ?? '';
    scene.aws.resources.tag(a, { 'latebind:dns': `${APP} failover=secondary${keepsSet(one)}` });
    await scene.runFor(pause);
    await retag(scene, b, `failover=primary${keepsSet(other)}`);
    expect(await scene.states()).toEqual(['Ready/InSync', 'Ready/InSync']);
    const primary = setsOf(scene).find(({ Failover }) => Failover === 'PRIMARY');
    expect(primary?.ResourceRecords?.[0]?.Value).toContain(b.ref.id);
    expect(seen).not.toContain('');
  });
});

test('a second set for one region stands by, until the first is gone', async () => {
  const scene = await start();
  const first = await balancer(scene, 'latency=true set=a');
  await balancer(scene, 'latency=true set=b', { region: 'eu-central-1' });
  const second = await balancer(scene, 'latency=true set=c');
  expect(await scene.states(second)).toEqual(['Standby/HeldByAnother']);
  scene.aws.resources.untag(first, ['latebind:dns']);
  await scene.runUntilIdle();
  expect(setsOf(scene).map(({ SetIdentifier, Region }) => [SetIdentifier, Region])).toEqual([
    ['b', 'eu-central-1'],
    ['c', 'us-east-1'],
  ]);
});

test('another policy, or a CNAME beside addresses, is a Conflict for the newcomer', async () => {
  const scene = await start();
  await balancer(scene, 'weight=1 set=a');
  for (const newcomer of [
    await balancer(scene, 'failover=primary'),
    await database(scene, 'weight=1 set=b'),
    await balancer(scene),
  ]) {
    expect(await scene.states(newcomer)).toEqual(['Conflict/MixedPolicies']);
  }
  expect(namesOf(scene)).toEqual(['a']);
});

test('weighted sets share the lowest TTL, for as long as it is asked for', async () => {
  const scene = await start();
  const ttls = () => setsOf(scene).map(({ TTL }) => TTL);
  await database(scene, 'weight=1 set=a ttl=300');
  const short = await database(scene, 'weight=1 set=b ttl=5');
  expect(ttls()).toEqual([5, 5]);
  await scene.sweep();
  scene.aws.resources.untag(short, ['latebind:dns']);
  await scene.runUntilIdle();
  expect(ttls()).toEqual([300]);
  expect(scene.wire.calls.filter((call) => isChange(call) && call.outcome !== 'done')).toEqual([]);
});

describe("beside someone else's sets", () => {
  const WEIGHTED = { SetIdentifier: 'theirs', Weight: 5 };

  test('a tag adds none, and a config entry does, with their TTL', async () => {
    const links = { own: { dns: `${APP} weight=1 set=own from=rds-instance/own` } };
    const scene = await start(undefined, { links });
    putForeign(scene, WEIGHTED);
    expect(await scene.states(await database(scene, 'weight=1 set=a'))).toEqual([
      'Conflict/ForeignValue',
    ]);
    scene.aws.rds.instances.create({ name: 'own', delayMs: 0 });
    await scene.runUntilIdle();
    expect(setsOf(scene)).toMatchObject([{ SetIdentifier: 'own', TTL: 300 }, WEIGHTED]);
  });

  test('a set can be adopted by its name, and keeps its health check', async () => {
    const scene = await start();
    putForeign(scene, WEIGHTED);
    putForeign(scene, { SetIdentifier: 'old', Weight: 5, HealthCheckId: CHECK });
    const { arn } = await database(scene, 'weight=7 set=old');
    expect(await scene.states()).toEqual(['Conflict/ForeignValue']);
    expect((await latebind(scene, `adopt ${APP} --yes`)).code).toBe(0);
    await scene.runUntilIdle();
    expect(await scene.status()).toMatchObject([{ state: 'Ready', owned: true, source: arn }]);
    expect(setsOf(scene)).toMatchObject([{ Weight: 7, HealthCheckId: CHECK, TTL: 300 }, WEIGHTED]);
  });

  test('a page that ends inside them hides none', async () => {
    const scene = await start(undefined, {
      links: Object.fromEntries(
        ['a', 'app'].map((name) => [
          name,
          { dns: `${name}.example.com weight=1 set=z from=rds-instance/own` },
        ]),
      ),
    });
    for (let n = 0; n < 290; n++)
      scene.aws.route53.putRecord(ZONE, {
        name: `ab${n}.example.com`,
        type: 'A',
        values: ['192.0.2.1'],
      });
    for (let n = 0; n < 20; n++) putForeign(scene, { SetIdentifier: `s${n}`, Weight: 1 });
    scene.aws.rds.instances.create({ name: 'own', delayMs: 0 });
    await scene.runUntilIdle();
    await scene.sweep();
    expect([await scene.states(), setsOf(scene).length]).toEqual([
      ['Ready/InSync', 'Ready/InSync'],
      21,
    ]);
    expect(scene.batches()).toHaveLength(1);
  });
});

test('health options are written, and taken back with the option', async () => {
  const scene = await start();
  const health = () =>
    setsOf(scene).map((set) => [set.AliasTarget?.EvaluateTargetHealth, set.HealthCheckId]);
  const holder = await balancer(scene, `health=true health-check=${CHECK}`);
  expect(health()).toEqual([[true, CHECK]]);
  await retag(scene, holder, '');
  expect(health()).toEqual([[false, undefined]]);
  await retag(scene, holder, 'weight=1 set=a health=false');
  await scene.sweep();
  expect([health(), await scene.states()]).toEqual([[[false, undefined]], ['Ready/InSync']]);
  expect(scene.batches()).toHaveLength(3);
});

test.each([
  ['weight=1', /Add set=/],
  ['latency=true', /Add set=/],
  ['weight=256 set=a', /0 to 255/],
  ['set=a', /needs weight=/],
  ['weight=1 set=a failover=primary', /one routing policy/],
  ['weight=1 set=@name@', /no template/],
  ['weight=1 set=a pool=true', /one source/],
  ['geo=EU', /continent:EU/],
  ['health-check=mine', /health check's ID/],
])('"%s" is refused', (options, message) => {
  const links = { app: { dns: `${APP} from=rds-instance/a ${options}` } };
  expect(
    checkConfig({ zones: [{ domain: 'example.com', allow: ['routing'] }], links }).faults,
  ).toMatchObject([{ message: expect.stringMatching(message) }]);
});

test('routing is refused in Cloud DNS', () => {
  const zones = [{ domain: 'example.com', project: 'acme', allow: ['routing'] }];
  const links = { app: { dns: `${APP} from=rds-instance/a failover=primary` } };
  expect(checkConfig({ gcp: GCP, zones, links }).faults).toMatchObject([
    { message: expect.stringContaining('only in Route 53') },
  ]);
});

test("a routed link's ID keeps its set as it is written", () => {
  expect(dns.parseId!('dns:/hostedzone/zexample:App.Example.com.:continent:EU', {} as never)).toBe(
    `dns:${ZONE}:${APP}:continent:EU`,
  );
});

test("a set that was edited to another's name and policy takes its place in one batch", async () => {
  const scene = await Scene.start({ zones: [{ domain: 'example.com', allow: ['routing'] }] });
  const first = scene.database('first', 'app.example.com weight=9 set=a');
  await scene.runUntilIdle();
  const second = scene.database('second', 'app.example.com weight=2 set=b');
  await scene.runUntilIdle();
  scene.aws.resources.tag(second, { 'latebind:dns': 'app.example.com latency=true set=a' });
  await scene.runUntilIdle();
  const before = scene.batches().length;

  scene.aws.resources.delete(first);
  await scene.runUntilIdle();

  expect(scene.batches()).toHaveLength(before + 1);
  expect(scene.records()).toMatchObject([{ values: [second.endpoint] }]);
});

test("a set that takes another's place never leaves the name blank, even after a crash", async () => {
  const scene = await Scene.start({ zones: [{ domain: 'example.com', allow: ['routing'] }] });
  const first = await scene.boundDatabase('first', `${APP} weight=9 set=a`);
  const second = await scene.boundDatabase('second', `${APP} weight=2 set=b`);
  scene.aws.resources.tag(second, { 'latebind:dns': `${APP} latency=true set=a` });
  await scene.runUntilIdle();
  const answers = scene.watch(APP);

  scene.wire.injectOnce(isChange, { type: 'crash', when: 'before' });
  scene.aws.resources.delete(first);
  await scene.runUntilIdle();

  expect(answers).toEqual([second.endpoint]);
});

test('a set is not kept for the edit of a holder that never wrote it', async () => {
  const scene = await start();
  await database(scene, 'weight=1 set=other');
  const first = await database(scene, 'weight=1 set=a');
  // An alias cannot stand beside the other CNAME, so this successor is never written.
  const next = await balancer(scene, 'weight=1 set=a');
  scene.aws.resources.untag(first, ['latebind:dns']);
  await scene.runUntilIdle();
  expect(namesOf(scene)).toEqual(['a', 'other']);

  await retag(scene, next, '');
  scene.aws.resources.delete(first);
  await scene.runUntilIdle();
  await scene.sweep();
  expect(namesOf(scene)).toEqual(['other']);
});

test.each([
  { option: '', end: 'untagged', edit: '' },
  { option: '', end: 'untagged', edit: 'failover=primary' },
  { option: ' retain=true', end: 'deleted', edit: '' },
])(
  'a holder that never wrote its set is edited in one batch: %j',
  async ({ option, end, edit }) => {
    const scene = await start();
    const first = await database(scene, `weight=1 set=a${option}`);
    const stop = scene.wire.inject((call) => (isChange(call) ? DENIED : undefined));
    const next = await database(scene, 'weight=1 set=a');
    if (end === 'deleted') scene.aws.resources.delete(first);
    else scene.aws.resources.untag(first, ['latebind:dns']);
    await scene.runUntilIdle();
    await retag(scene, next, edit);
    const answers = scene.watch(APP);
    stop();
    await scene.sweep();
    expect(answers).toEqual([next.endpoint]);
  },
);

test('a set whose takeover was written just before a crash is edited in one batch', async () => {
  const scene = await start();
  const first = await database(scene, 'weight=1 set=a');
  const next = await database(scene, 'weight=1 set=a');
  scene.wire.injectOnce(isChange, { type: 'crash', when: 'after' });
  scene.aws.resources.delete(first);
  while (scene.lookup(APP)[0] !== next.endpoint) await scene.runFor(SECOND);

  const seen = watch(scene);
  await retag(scene, next, 'failover=primary');
  expect(seen).toEqual(['primary']);
});
