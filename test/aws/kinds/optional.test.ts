import { describe, expect, test } from '@jest/globals';
import { RegionInfo } from 'aws-cdk-lib/region-info';
import { WEBSITE_ZONES, websiteHost } from '../../../src/aws/kinds/s3-website-hosts.js';
import { eventRules } from '../../../src/deploy/event-rules.js';
import { grantsIn } from '../../../src/deploy/grants.js';
import type { ConfigInput } from '../../../src/model/config.js';
import { Scene } from '../../support/scene.js';

const NAME = 'app.example.com';
const named = (options = '') => ({ tags: { 'latebind:dns': `${NAME} ${options}`.trim() } });

async function watching(kind: string, config: ConfigInput = {}) {
  const scene = await Scene.start({ kinds: ['default', kind], parameters: ['/app/'], ...config });
  const settled = async () => {
    await scene.runUntilIdle();
    return scene.lookup(NAME);
  };
  return { scene, settled, ...scene.aws };
}

test('a config that names none of them has no permission and no rule for them', () => {
  const { settings } = Scene.undeployed();
  const deployed = JSON.stringify([
    grantsIn(settings, settings.home.account, 'read'),
    eventRules(settings),
  ]);
  expect(deployed).not.toMatch(
    /\b(ecs|eks|kafka|s3|nat)\b|NatGateway|accelerator|beanstalk|cognito/,
  );
});

describe("a service's tasks", () => {
  const TASK = { service: 'web', ...named('pool=true use=private-ip') };

  test('are a pool while they run and are not unhealthy', async () => {
    const { ecs, resources, settled } = await watching('ecs-task');
    const [a, b] = [ecs.tasks.create(TASK), ecs.tasks.create({ ...TASK, cluster: 'other' })];
    expect(await settled()).toEqual([a.privateIp, b.privateIp]);
    resources.setStatus(a, 'UNHEALTHY');
    expect(await settled()).toEqual([b.privateIp]);
    resources.setStatus(a, undefined);
    expect(await settled()).toEqual([a.privateIp, b.privateIp]);
  });

  test('leave the pool when they are asked to stop, and never leave it empty in a replacement', async () => {
    const { scene, ecs, resources, settled } = await watching('ecs-task');
    const old = ecs.tasks.create(TASK);
    await settled();
    const answers = scene.watch(NAME);
    const next = ecs.tasks.create(TASK);
    await scene.runFor(35_000);
    resources.delete(old, { delayMs: 120_000 });
    await scene.runFor(20_000);
    expect(answers.at(-1)).toBe(next.privateIp);
    expect(answers).not.toContain('');
  });

  test('are published while they still keep changing', async () => {
    const { scene, ecs } = await watching('ecs-task');
    for (let second = 0; second < 30; second++) {
      ecs.tasks.create({ ...TASK, delayMs: 0 });
      await scene.runFor(1000);
    }
    expect(scene.lookup(NAME).length).toBeGreaterThanOrEqual(10);
  });

  test('are targets of a group in their VPC', async () => {
    const targetGroups = ['arn:aws:elasticloadbalancing:*:*:targetgroup/*'];
    const { ecs, elbv2, resources, settled } = await watching('ecs-task', { targetGroups });
    const group = elbv2.targetGroups.create({ tags: { 'latebind:targets': 'where:app=web' } });
    const task = { service: 'web', tags: { app: 'web' } };
    const [a, b] = [ecs.tasks.create(task), ecs.tasks.create(task)];
    ecs.tasks.create({ ...task, vpc: 'vpc-0123' });
    await settled();
    expect(elbv2.targets(group)).toEqual([`${a.privateIp}:80`, `${b.privateIp}:80`]);
    resources.delete(a);
    await settled();
    expect(elbv2.targets(group)).toEqual([`${b.privateIp}:80`]);
  });
});

test('a regional NAT gateway has no one address to publish', async () => {
  const { ec2, settled } = await watching('ec2-nat-gateway');
  ec2.natGateways.create({ regional: true, ...named() });
  expect(await settled()).toEqual([]);
});

test.each([
  [{ brokers: 2 }, '', 'b-1.HOST:9094,b-2.HOST:9094'],
  [{ brokers: 2, iam: true }, '', 'b-1.HOST:9098,b-2.HOST:9098'],
  [{ brokers: 2, iam: true }, ' format=@brokers-tls@', 'b-1.HOST:9094,b-2.HOST:9094'],
  [{ brokers: 12 }, '', [1, 2, 3, 4, 5, 6].map((id) => `b-${id}.HOST:9094`).join()],
  [{ brokers: 0 }, '', 'boot.HOST:9098'],
])('the broker list of %j%s is written once', async (options, words, list) => {
  const { scene, msk, ssm, settled } = await watching('msk-cluster');
  const { endpoint } = msk.clusters.create({
    ...options,
    tags: { 'latebind:parameter': `/app/kafka${words}` },
  });
  await settled();
  await scene.sweep();
  expect(ssm.parameters()).toEqual({ '/app/kafka': list.replaceAll('HOST', endpoint) });
  expect(scene.wire.calls.filter(({ operation }) => operation === 'PutParameter')).toHaveLength(1);
});

describe('an accelerator', () => {
  test('with two address families is aliased for both, by the sweep where us-west-2 is not watched', async () => {
    const { scene, globalAccelerator } = await watching('global-accelerator');
    globalAccelerator.accelerators.create({ dualStack: true, ...named() });
    await scene.sweep();
    const alias = { host: expect.stringContaining('.dualstack.'), zoneId: 'Z2BJ6XQ5FK7U4H' };
    expect(scene.records()).toMatchObject([
      { type: 'A', alias },
      { type: 'AAAA', alias },
    ]);
  });

  test("is found by an organization's sweep, although the tag index does not show it", async () => {
    const organization = { id: 'o-a1b2c3d4e5', units: ['r-ab12'] };
    const { scene, globalAccelerator } = await watching('global-accelerator', { organization });
    globalAccelerator.accelerators.create({ silent: true, ...named() });
    await scene.sweep();
    expect(scene.records()).toHaveLength(1);
  });
});

test('a record follows its Beanstalk environment through a swap of host names', async () => {
  const { beanstalk, settled } = await watching('beanstalk-environment');
  const [blue, green] = [beanstalk.environments.create(named()), beanstalk.environments.create()];
  expect(await settled()).toEqual([blue.endpoint]);
  beanstalk.swap(blue, green);
  expect(await settled()).toEqual([green.endpoint]);
});

test("a user pool's record comes and goes with its custom domain", async () => {
  const { scene, cognito, settled } = await watching('cognito-user-pool');
  const pool = cognito.userPools.create(named());
  for (const hasDomain of [true, false]) {
    await settled();
    cognito.setDomain(pool, hasDomain);
    await settled();
    expect(scene.records()).toMatchObject(hasDomain ? [{ alias: { host: pool.endpoint } }] : []);
  }
});

describe('a bucket', () => {
  test('has its record while it is a website', async () => {
    const { scene, s3, settled } = await watching('s3-website');
    const bucket = s3.buckets.create({ name: NAME, ...named() });
    const alias = { host: 's3-website-us-east-1.amazonaws.com', zoneId: 'Z3AQBSTGFYJSTF' };
    for (const isWebsite of [true, false]) {
      await settled();
      s3.setWebsite(bucket, isWebsite);
      await settled();
      expect(scene.records()).toMatchObject(isWebsite ? [{ alias }] : []);
    }
  });

  test('gets no name but its own, which a stranger could serve', async () => {
    const { scene, s3, settled } = await watching('s3-website');
    s3.buckets.create({ name: 'assets', isWebsite: true, ...named() });
    await settled();
    expect(scene.records()).toEqual([]);
    expect(await scene.states()).toEqual(['Invalid/UnsupportedRecord']);
  });

  test('has the hosts and zones that the CDK knows', () => {
    for (const [region, zoneId] of Object.entries(WEBSITE_ZONES)) {
      const { partition, s3StaticWebsiteEndpoint, s3StaticWebsiteHostedZoneId } =
        RegionInfo.get(region);
      expect([websiteHost(region, partition!), zoneId]).toEqual([
        s3StaticWebsiteEndpoint,
        s3StaticWebsiteHostedZoneId,
      ]);
    }
  });
});
