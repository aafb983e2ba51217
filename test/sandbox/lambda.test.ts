import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { systemClock as clock } from '../../src/engine/contracts/ports.js';
import { WORKERS, type WorkerName } from '../../src/model/topology.js';
import { LambdaFunction, type Handler, type Invocation } from '../../src/sandbox/lambda.js';
import { VirtualTime } from '../../src/sandbox/virtual-time.js';

let time: VirtualTime;
let invocations: Invocation[];
let batches: string[];
beforeEach(() => {
  time = new VirtualTime(0, 1);
  invocations = [];
  batches = [];
});
afterEach(() => time.dispose());

const runOut = () => time.runUntil(() => false);
const messages = (...bodies: string[]) => bodies.map((body) => ({ body, group: body[0] }));

function deployed(
  name: WorkerName,
  handler: Handler,
  { concurrencyQuota = 1000, ...settings } = {},
) {
  const worker = { ...WORKERS[name], ...settings, function: name };
  const lambda = new LambdaFunction(worker, clock, { invocations, concurrencyQuota, running: 0 });
  lambda.deploy(() => (batch) => {
    batches.push(batch.map(({ body }) => body).join(' '));
    return handler(batch);
  });
  return lambda;
}

it.each([
  [0, ['a', 'b', 'c'], 501],
  [1, ['a b', 'c'], 20_501],
])('with a window of %d s, makes the batches %j', async (batchWindowSeconds, expected, firstAt) => {
  const { queue } = deployed('discover', async () => [], { batchWindowSeconds });
  for (const [body, at] of Object.entries({ a: 100, b: 19_000, c: 21_000 })) {
    setTimeout(() => queue.send([{ body }]), at);
  }
  await runOut();
  expect(batches).toEqual(expected);
  expect(invocations[0]).toMatchObject({ cold: true, startedAt: firstAt });
  expect(invocations[1]).toMatchObject({ cold: false });
});

it("hands a batch back to the queue while the account's quota is used up", async () => {
  const { queue } = deployed('discover', () => clock.sleep(5000).then(() => []), {
    concurrencyQuota: 1,
  });
  await queue.send(Array(20).fill({ body: 'x' }));
  await runOut();
  expect(invocations.map(({ batch }) => batch[0]!.receives)).toEqual([1, 2]);
});

it('runs no more invocations at once than are deployed', async () => {
  const { batchSize, maxConcurrency } = WORKERS.discover;
  const { queue } = deployed('discover', () => clock.sleep(5000).then(() => []));
  await queue.send(Array(batchSize * 10).fill({ body: 'x' }));
  await runOut();

  const runningAt = (at: number) =>
    invocations.filter((one) => one.startedAt <= at && at < one.endedAt!);
  expect(Math.max(...invocations.map((one) => runningAt(one.startedAt).length))).toBe(
    maxConcurrency,
  );
  expect(invocations).toHaveLength(10);
  expect(queue.size).toBe(0);
});

it('retries only the failed message, until it is a dead letter', async () => {
  const { queue } = deployed('apply', async (batch) =>
    batch.filter(({ body }) => body === 'bad').map(({ id }) => id),
  );
  await queue.send(messages('bad', 'good'));
  await runOut();
  expect(batches).toEqual(['bad good', ...Array(WORKERS.apply.maxReceives - 1).fill('bad')]);
  expect(queue.deadLetters).toMatchObject([{ body: 'bad' }]);
});

it.each<[string, () => Promise<string[]>]>([
  ['threw', () => Promise.reject(new Error('broken'))],
  ['returned', async () => ['unknown-id']],
  ['timed-out', () => new Promise(() => {})],
])(
  'blocks the group of an invocation that %s until its message is visible again',
  async (outcome, first) => {
    const { queue } = deployed('apply', async () => (batches.length === 1 ? first() : []));
    await queue.send(messages('a1'));
    setTimeout(() => queue.send(messages('a2', 'b1')), 10_000);
    await runOut();

    expect(batches).toEqual(['a1', 'b1', 'a1 a2']);
    expect(invocations[0]?.outcome).toBe(outcome);
    expect(invocations[2]?.startedAt).toBeGreaterThan(WORKERS.apply.visibilitySeconds * 1000);
  },
);
