import { expect, test } from '@jest/globals';
import { MINUTE, Scene, SECOND, ZONE } from '../support/scene.js';

const orders = [0, 1, 2, 3].map((zoneAt) => ({ zoneAt }));

test.each(orders)(
  'one pipeline makes a zone (step $zoneAt), a cache, a database and a load balancer',
  async ({ zoneAt }) => {
    const scene = Scene.undeployed();
    await scene.deploy().runUntilIdle();
    const { aws } = scene;
    const tags = (name: string) => ({ tags: { 'latebind:dns': `${name}.example.com` } });
    const steps: (() => unknown)[] = [
      () => aws.elasticache.clusters.create({ name: 'cache', ...tags('redis') }),
      () => aws.rds.instances.create({ name: 'db', ...tags('db') }),
      () => aws.elbv2.loadBalancers.create({ name: 'edge', type: 'network', ...tags('app') }),
    ];
    steps.splice(zoneAt, 0, () => aws.route53.createZone('example.com', { id: ZONE }));
    for (const step of steps) {
      step();
      await scene.runFor(5 * SECOND);
    }
    await scene.runFor(MINUTE);
    expect((await scene.status()).map(({ state }) => state)).toEqual([
      'Waiting',
      'Waiting',
      'Waiting',
    ]);
    expect(scene.records()).toEqual([]);

    await scene.runUntilIdle();
    const [cache, db, edge] = [
      aws.elasticache.clusters,
      aws.rds.instances,
      aws.elbv2.loadBalancers,
    ].map((fleet) => fleet.all()[0]!);
    expect(scene.records()).toMatchObject([
      { name: 'app.example.com', type: 'A', alias: { host: edge!.endpoint } },
      { name: 'db.example.com', type: 'CNAME', ttl: 60, values: [db!.endpoint] },
      { name: 'redis.example.com', type: 'CNAME', ttl: 60, values: [cache!.endpoint] },
    ]);
    expect(scene.batches()).toHaveLength(3);
    expect(await scene.status()).toContainEqual({
      id: 'dns:ZEXAMPLE:db.example.com',
      state: 'Ready',
      reason: 'InSync',
      message: expect.any(String),
      declaredBy: db!.arn,
      source: db!.arn,
      value: db!.endpoint,
      owned: true,
      since: expect.stringMatching(/^2027-01-01T00:0\d:/),
    });
    const changes = scene.stack.published.filter(({ id }) => id === 'dns:ZEXAMPLE:db.example.com');
    expect(changes.map(({ previousState, state }) => [previousState, state])).toEqual([
      [null, 'Waiting'],
      ['Waiting', 'Ready'],
    ]);

    for (const resource of [cache, db, edge]) aws.resources.delete(resource!);
    await scene.runUntilIdle();
    expect(scene.records()).toEqual([]);
    expect(await scene.status()).toEqual([]);
  },
);
