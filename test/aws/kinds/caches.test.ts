import { expect, test } from '@jest/globals';
import { HOUR, kindBench } from '../kind-bench.js';

const TAGS = { 'latebind:dns': 'redis.example.com' };
const READY = { name: 'sessions', tags: TAGS, delayMs: 0 };

test.each([
  'elasticache-cluster',
  'elasticache-replication-group',
  'elasticache-serverless-cache',
  'memorydb-cluster',
])('a new %s is pending, and its tags are not asked for', async (kind) => {
  const { aws, sandbox, read } = kindBench();
  const cache = (await read(aws.resources.create(kind, { tags: TAGS })))!;
  expect(cache).toMatchObject({ phase: 'pending', tags: undefined });
  expect(cache.attributes.endpoint).toBeUndefined();
  expect(sandbox.wire.calls).toHaveLength(1);
});

test.each([
  ['redis', /\.0001\./, '6379'],
  ['valkey', /\.0001\./, '6379'],
  ['memcached', /\.cfg\./, '11211'],
] as const)('a %s cluster gives the endpoint that clients use', async (engine, host, port) => {
  const { aws, read } = kindBench();
  const cluster = await read(aws.elasticache.clusters.create({ ...READY, engine }));
  expect(cluster!.attributes).toMatchObject({ endpoint: expect.stringMatching(host), port });
});

test('a replication group gives its primary and reader endpoints', async () => {
  const { aws, read } = kindBench();
  const group = aws.elasticache.replicationGroups.create(READY);
  expect((await read(group))!.attributes).toMatchObject({
    endpoint: group.endpoint,
    reader: expect.stringMatching(/^sessions-ro\./),
  });
});

test('in cluster mode it gives its configuration endpoint, never with a port', async () => {
  const { aws, read } = kindBench();
  const group = aws.elasticache.replicationGroups.create({ ...READY, clusterMode: true });
  expect((await read(group))!.attributes).toMatchObject({
    endpoint: 'sessions.c11111.clustercfg.us-east-1.cache.amazonaws.com',
    port: '6379',
    reader: undefined,
  });
});

test("its nodes carry the group's tags, and name the group", async () => {
  const { aws, list } = kindBench();
  const group = aws.elasticache.replicationGroups.create(READY);
  const node = { group: group.ref, tags: TAGS };
  expect(await list('elasticache-cluster')).toMatchObject([node, node]);
});

test('while encryption is turned on it stays ready and settles, with unreadable tags', async () => {
  const { aws, sandbox, read, delivered } = kindBench();
  const group = aws.elasticache.replicationGroups.create({ ...READY, silent: true });
  aws.elasticache.modify(group, { tls: true });

  expect(delivered()).toMatchObject([{ hints: [{ type: 'resource', ref: group.ref }] }]);
  expect(await read(group)).toMatchObject({
    phase: 'ready',
    settling: true,
    tags: undefined,
    tls: false,
    attributes: { endpoint: group.endpoint },
  });
  await sandbox.runFor(HOUR);
  expect(await read(group)).toMatchObject({
    tags: TAGS,
    tls: true,
    attributes: { endpoint: expect.stringMatching(/^master\./) },
  });
});

test.each(['clusters', 'replicationGroups'] as const)(
  'the tags of %s are unreadable if a change starts between the two calls',
  async (fleet) => {
    const { aws, sandbox, read } = kindBench();
    const cache = aws.elasticache[fleet].create(READY);
    sandbox.wire.inject(({ operation }) => {
      if (operation === 'ListTagsForResource') aws.elasticache.modify(cache);
      return undefined;
    });
    expect(await read(cache)).toMatchObject({ phase: 'ready', tags: undefined });
  },
);

test('a read is right while the Tagging API lags or remembers the deleted', async () => {
  const { aws, read, list } = kindBench();
  aws.elasticache.clusters.delete(aws.elasticache.clusters.create({ tags: TAGS }), { delayMs: 0 });
  aws.tagging.lagMs = HOUR;
  const cluster = aws.elasticache.clusters.create(READY);

  expect((await list(cluster.ref.kind)).map(({ tags }) => tags)).toEqual([{}]);
  expect((await read(cluster))!.tags).toEqual(TAGS);
});
