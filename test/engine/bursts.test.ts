import { expect, test } from '@jest/globals';
import type { Call } from '../../src/sandbox/wire.js';
import { DENIED, Scene } from '../support/scene.js';

const isRead = ({ operation }: Call) => operation === 'DescribeDBInstances';
const isBurstRead = (call: Call) => isRead(call) && JSON.stringify(call.input).includes('Filters');

function createMany(scene: Scene, count: number) {
  return Array.from({ length: count }, (_, n) => scene.database(`db${n}`, `db${n}.example.com`));
}

test('a burst of events is read by the batch, not by the resource', async () => {
  const scene = await Scene.start();
  const before = scene.wire.calls.length;
  createMany(scene, 200);
  await scene.runUntilIdle();
  expect(scene.records()).toHaveLength(200);
  expect(scene.wire.calls.slice(before).filter(isRead).length).toBeLessThan(25);
});

test('a read of many that is refused gives way to single reads', async () => {
  const scene = await Scene.start();
  scene.wire.inject((call) => (isBurstRead(call) ? DENIED : undefined));
  createMany(scene, 5);
  await scene.runUntilIdle();
  expect(scene.wire.calls.filter(isBurstRead)).not.toHaveLength(0);
  expect(await scene.states()).toEqual(Array(5).fill('Ready/InSync'));
});

test('a resource is not taken for missing because a read of many leaves it out', async () => {
  const scene = await Scene.start();
  const databases = createMany(scene, 3);
  await scene.runUntilIdle();
  const published = scene.stack.published.length;
  scene.wire.inject((call) => (isBurstRead(call) ? { type: 'stale', ms: 3_600_000 } : undefined));
  for (const database of databases) scene.aws.resources.tag(database, { team: 'shop' });
  await scene.runUntilIdle();
  expect(scene.stack.published).toHaveLength(published);
});

test('the first sweep after events finds nothing to note for any link', async () => {
  const scene = await Scene.start();
  createMany(scene, 1);
  await scene.runUntilIdle();
  const filed = scene.stack.table.items().filter(({ pk }) => pk === 'declarer');
  await scene.sweep();
  expect(filed).toHaveLength(1);
  expect(scene.stack.table.items().filter(({ pk }) => pk === 'declarer')).toEqual(filed);
});
