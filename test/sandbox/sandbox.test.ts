import { afterEach, expect, it } from '@jest/globals';
import { awsError } from '../../src/sandbox/aws/errors.js';
import { Sandbox, type DeployOptions } from '../../src/sandbox/sandbox.js';
import type { Call } from '../../src/sandbox/wire.js';

const config = { zones: [{ domain: 'example.com' }] };
const MINUTE = 60_000;

let sandbox: Sandbox;
afterEach(() => sandbox.dispose());

async function start(options?: DeployOptions, seed = 1) {
  sandbox = new Sandbox(config, { seed });
  sandbox.aws.route53.createZone('example.com', { id: 'Z1' });
  await sandbox.deploy(options).runUntilIdle();
}

const createDatabase = (name: string, options = {}) =>
  sandbox.aws.rds.instances.create({
    name,
    tags: { 'latebind:dns': `${name}.example.com` },
    ...options,
  });
const lookup = (name: string) => sandbox.aws.route53.lookup('Z1', `${name}.example.com`);

it('runs the real handlers from an event to a record, and back', async () => {
  await start();
  const database = createDatabase('db');
  await sandbox.runFor(20_000);
  expect(await sandbox.status()).toMatchObject([{ state: 'Waiting' }]);

  await sandbox.runUntilIdle();
  expect(lookup('db')).toEqual([expect.stringMatching(/^db\..*rds\.amazonaws\.com$/)]);
  expect(sandbox.stack.published.at(-1)).toMatchObject({
    state: 'Ready',
    previousState: 'Waiting',
  });

  sandbox.aws.rds.instances.delete(database);
  await sandbox.runUntilIdle();
  expect(lookup('db')).toEqual([]);
  expect(sandbox.stack.logs.filter(({ level }) => level === 'error')).toEqual([]);
});

it.each([true, false])('mends a lost event only if sweeps are scheduled: %s', async (scheduled) => {
  await start({ scheduled });
  createDatabase('db', { silent: true });
  await sandbox.runFor(20 * MINUTE);
  expect(lookup('db')).toHaveLength(scheduled ? 1 : 0);
});

it('acts on a new config when it is deployed, with the ledger that it had', async () => {
  await start({ config: { ...config, mode: 'observe' } });
  createDatabase('db');
  await sandbox.runUntilIdle();
  expect(await sandbox.status()).toMatchObject([{ state: 'Drifted' }]);

  await sandbox.deploy({ config }).runUntilIdle();

  expect(lookup('db')).toHaveLength(1);
  expect(sandbox.stack.published.at(-1)).toMatchObject({
    state: 'Ready',
    previousState: 'Drifted',
  });
});

it('starts a new process after a crash, and delivers its message again', async () => {
  await start();
  sandbox.wire.injectOnce(({ operation }) => operation === 'ChangeResourceRecordSets', {
    type: 'crash',
    when: 'after',
  });
  createDatabase('db');
  await sandbox.runUntilIdle();

  const applies = sandbox.stack.invocations.filter((one) => one.function === 'apply');
  const crash = applies.findIndex(({ outcome }) => outcome === 'crashed');
  expect(applies.slice(crash, crash + 2)).toMatchObject([
    { outcome: 'crashed' },
    { outcome: 'returned', cold: true },
  ]);
  expect(await sandbox.status()).toMatchObject([{ state: 'Ready', owned: true }]);
});

it('dead-letters messages during an outage of an hour', async () => {
  await start();
  const error = awsError('InternalServerError', 'Down', 500);
  const end = sandbox.wire.inject(({ service }) =>
    service === 'dynamodb' ? { type: 'refuse', error } : undefined,
  );
  createDatabase('db');
  await sandbox.runFor(60 * MINUTE);
  end();
  expect(sandbox.stack.deadLetters).not.toEqual([]);

  await sandbox.sweep();
  expect(lookup('db')).toHaveLength(1);
});

it('replays a history exactly from its seed, with retries and their jitter', async () => {
  async function history(seed: number) {
    await start({}, seed);
    const { random } = sandbox.world;
    const error = awsError('Throttling', 'Rate exceeded');
    sandbox.wire.latency = () => random.between(2, 200);
    sandbox.wire.inject(({ service }) =>
      service !== 'dynamodb' && random.next() < 0.2 ? { type: 'refuse', error } : undefined,
    );
    for (const name of ['a', 'b', 'c']) createDatabase(name);
    await sandbox.runFor(30 * MINUTE);
    // The ledger's inputs hold random version numbers, which decide nothing.
    const inputOf = ({ service, input }: Call) => service !== 'dynamodb' && input;
    return JSON.stringify(sandbox.wire.calls.map((call) => ({ ...call, input: inputOf(call) })));
  }
  const histories = [];
  for (const seed of [7, 7, 8]) {
    if (histories.length > 0) sandbox.dispose();
    histories.push(await history(seed));
  }
  expect(histories[1] === histories[0]).toBe(true);
  expect(histories[2] === histories[0]).toBe(false);
});

it('says so when what is awaited never comes', async () => {
  await start({ scheduled: true });
  await expect(sandbox.runUntil(() => false, MINUTE)).rejects.toThrow('within 60 s');
});

it('runs for longer than one timer can wait', async () => {
  await start();
  const end = Date.now() + 60 * 24 * 60 * MINUTE;
  await sandbox.runFor(end - Date.now());
  expect(Date.now()).toBe(end);
});
