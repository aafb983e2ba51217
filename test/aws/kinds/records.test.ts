import { describe, expect, test } from '@jest/globals';
import { awsKinds } from '../../../src/aws/kinds/index.js';
import type { Simulated } from '../../../src/sandbox/aws/fleet-model.js';
import { kindBench } from '../kind-bench.js';

const TAGS = { 'latebind:dns': 'app.example.com' };
const ALIASED = [
  'elbv2-load-balancer',
  'cloudfront-distribution',
  'apigateway-domain',
  'ec2-vpc-endpoint',
  'global-accelerator',
  'cognito-user-pool',
  's3-website',
];
const WITH_ADDRESS = awsKinds.filter(
  ({ defaultAttribute }) => !['id', 'name', 'arn', 'brokers'].includes(defaultAttribute),
);

async function deployed() {
  const { aws, sandbox } = kindBench({
    regions: ['us-east-1', 'us-west-2'],
    zones: [{ domain: 'example.com' }],
  });
  const zone = aws.route53.createZone('example.com');
  await sandbox.deploy().runUntilIdle();
  return { aws, sandbox, records: () => aws.route53.records(zone) };
}

function recordFor({ ref, endpoint, publicIp }: Simulated<{ publicIp?: string }>) {
  const name = 'app.example.com';
  if (ALIASED.includes(ref.kind)) return { name, type: 'A', alias: { host: endpoint } };
  if (ref.kind === 'ecs-task') return { name, type: 'A', values: [endpoint] };
  return { name, type: publicIp ? 'A' : 'CNAME', values: [publicIp ?? endpoint] };
}

const PARTICULAR: Record<string, object> = {
  'ecs-task': { tags: { 'latebind:dns': 'app.example.com use=private-ip' } },
  's3-website': { name: 'app.example.com' },
};

describe.each(WITH_ADDRESS.map(({ name }) => name))('through the real handlers, %s', (kind) => {
  test('gets its record and loses it again, by events alone', async () => {
    const { aws, sandbox, records } = await deployed();
    const one = aws.resources.create(kind, { tags: TAGS, ...PARTICULAR[kind] }) as Simulated;
    await sandbox.runUntilIdle();
    expect(records()).toMatchObject([recordFor(one)]);
    expect(await sandbox.status()).toMatchObject([{ state: 'Ready', declaredBy: one.arn }]);

    aws.resources.delete(one);
    await sandbox.runUntilIdle();
    expect(records()).toEqual([]);
    expect(await sandbox.status()).toEqual([]);
  });

  test('gets its record and loses it again, by sweeps alone', async () => {
    const { aws, sandbox, records } = await deployed();
    const one = aws.resources.create(kind, {
      tags: TAGS,
      silent: true,
      ...PARTICULAR[kind],
    }) as Simulated;
    await sandbox.runUntilIdle();
    await sandbox.sweep();
    expect(records()).toMatchObject([recordFor(one)]);

    aws.resources.untag(one, Object.keys(TAGS), { silent: true });
    await sandbox.sweep();
    expect(records()).toEqual([]);
  });
});

describe('a record follows, with no sweep,', () => {
  const READY = { tags: TAGS, delayMs: 0 };

  test('an instance through a stop, a start and the coming and going of an Elastic IP', async () => {
    const { aws, sandbox, records } = await deployed();
    const one = aws.ec2.instances.create(READY);
    const address = aws.ec2.elasticIps.create();
    const steps = [
      () => undefined,
      () => aws.ec2.stop(one),
      () => aws.ec2.start(one),
      () => aws.ec2.associate(address, one),
      () => aws.ec2.disassociate(address),
    ];
    for (const step of steps) {
      step();
      await sandbox.runUntilIdle();
      const { publicIp } = aws.ec2.instances.current(one);
      expect(records().flatMap(({ values }) => values)).toEqual(publicIp ? [publicIp] : []);
    }
  });

  test('a replication group to the endpoint that encryption gives it', async () => {
    const { aws, sandbox, records } = await deployed();
    const group = aws.elasticache.replicationGroups.create(READY);
    await sandbox.runUntilIdle();
    aws.elasticache.modify(group, { tls: true });
    await sandbox.runUntilIdle();
    expect(records()).toMatchObject([{ values: [expect.stringMatching(/^master\./)] }]);
  });

  test.each(['instances', 'clusters'] as const)(
    'one of the RDS %s to its new name',
    async (fleet) => {
      const { aws, sandbox, records } = await deployed();
      const db = aws.rds[fleet].create({ ...READY, instances: 1 });
      await sandbox.runUntilIdle();
      const renamed = aws.rds.rename(db, 'orders');
      await sandbox.runUntilIdle();
      expect(records()).toMatchObject([{ values: [renamed.endpoint] }]);
    },
  );
});
