import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { Process } from '../../src/sandbox/process.js';
import { Sandbox, SANDBOX_HOME } from '../../src/sandbox/sandbox.js';
import { Store } from '../../src/sandbox/store.js';
import type { Fault } from '../../src/sandbox/wire.js';

const place = { account: SANDBOX_HOME.account, region: SANDBOX_HOME.region };
const request = { ...place, service: 'test', operation: 'Put', input: {}, writes: true };

let sandbox: Sandbox;
let caller: Process;
let story: string[];
beforeEach(() => {
  sandbox = new Sandbox();
  caller = new Process('apply');
  story = [];
  sandbox.wire.afterWrite(() => story.push('told'));
});
afterEach(() => sandbox.dispose());

function put() {
  const start = Date.now();
  const note = (what: string) => story.push(`${what} ${Date.now() - start}`);
  sandbox.wire
    .call(caller, request, () => note('effect'))
    .then(
      () => note('reply'),
      (error: Error) => note(error.name),
    );
}

it.each<[Fault | undefined, string[], string]>([
  [undefined, ['effect 10', 'told', 'reply 20'], 'done'],
  [{ type: 'refuse', error: new RangeError() }, ['RangeError 20'], 'failed'],
  [{ type: 'lose-reply' }, ['effect 10', 'told', 'TimeoutError 20'], 'done'],
  [{ type: 'lose-reply', lateByMs: 500 }, ['TimeoutError 20', 'effect 510', 'told'], 'done'],
  [{ type: 'delay', ms: 500 }, ['effect 510', 'told', 'reply 520'], 'done'],
  [{ type: 'crash', when: 'before' }, [], 'never-sent'],
  [{ type: 'crash', when: 'after' }, ['effect 10', 'told'], 'done'],
])('plays out the fault %j', async (fault, expected, outcome) => {
  sandbox.wire.inject(() => fault);
  put();
  await sandbox.runFor(1000);
  expect(story).toEqual(expected);
  expect(sandbox.wire.calls).toMatchObject([{ ...request, function: 'apply', outcome }]);
});

it("lands a dead process's write in flight, but starts no other", async () => {
  put();
  caller.crash();
  put();
  await sandbox.runFor(1000);
  expect(story).toEqual(['effect 10', 'told']);
});

it('shows the past to a stale read', async () => {
  const store = new Store<string>(sandbox.world.clock);
  const get = () =>
    sandbox.complete(
      sandbox.wire.call(caller, { ...request, writes: false }, (asOf) =>
        store.get({ ...place, asOf }, 'a'),
      ),
    );
  store.set(place, 'a', 'old');
  await sandbox.runFor(5000);
  store.set(place, 'a', 'new');

  sandbox.wire.injectOnce(() => true, { type: 'stale', ms: 2000 });
  expect([await get(), await get()]).toEqual(['old', 'new']);
});
