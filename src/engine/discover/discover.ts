import { canBeTakenOver } from '../../model/kind.js';
import { resourceKey } from '../../model/resource.js';
import { groupBy } from '../../util/collect.js';
import { concurrently } from '../../util/concurrently.js';
import type { Hint, HintOf } from '../contracts/hint.js';
import {
  accountOfDeclarer,
  accountOfHint,
  hintMessage,
  hintQueue,
  notifyScopes,
  sendToSweep,
} from '../contracts/messages.js';
import { isUnderWay } from '../ledger/records.js';
import { WHOLE_SCOPE } from '../ledger/scope.js';
import type { Engine } from '../shared/context.js';
import { refreshMembers } from '../shared/membership.js';
import { recordLinkCall, recordResourceCalls } from './calls.js';
import { hintsOfInterest } from './interest.js';
import { Pass } from './pass.js';
import { markClaims } from './publish.js';
import { distinctHints, dueHints, kindOf, readAll, type ReadHint } from './read-hints.js';

/** The ledger takes this many resources, declarers or marks in well under half the time-out. */
const MOST_AT_ONCE = 250;
const MEMBER_RECHECK_MS = 30_000;

/**
 * Reads what the hints name, saves the claims that result and notifies their scopes. It writes
 * nothing to the cloud. Work past `limit`, or not begun by `deadline`, goes back on the queue.
 */
export async function discover(
  engine: Engine,
  hints: readonly Hint[],
  deadline: number,
  limit = MOST_AT_ONCE,
): Promise<void> {
  const only = <Type extends Hint['type']>(...types: Type[]): HintOf<Type>[] =>
    hints.filter((hint): hint is HintOf<Type> => types.includes(hint.type as Type));

  await sendToSweep(engine, only('sweep'));
  await markTouched(engine, only('touched'));
  await readMembers(engine, only('member'));

  // One pass for each account or project, so that one that hangs delays nothing in another.
  const readHints = groupBy(only('resource', 'recheck', 'survey'), accountOfHint);
  const woken = groupBy(
    only('evaluate').flatMap(({ declarers }) => declarers),
    accountOfDeclarer,
  );
  const passes = [...new Set([...readHints.keys(), ...woken.keys()])].map(
    (account) => () =>
      runPass(engine, readHints.get(account) ?? [], woken.get(account) ?? [], { deadline, limit }),
  );
  await concurrently([() => recordResourceCalls(engine, only('resource')), ...passes], (run) =>
    run(),
  );
}

async function runPass(
  engine: Engine,
  readHints: readonly ReadHint[],
  woken: readonly string[],
  { deadline, limit }: { deadline: number; limit: number },
): Promise<void> {
  const pass = new Pass(engine, deadline);
  const { observer } = pass;
  const distinct = await distinctHints(engine, readHints);
  const postponed = distinct.splice(limit);
  try {
    const keys = distinct.flatMap((hint) => (hint.type === 'survey' ? [] : resourceKey(hint.ref)));
    const records = await engine.ledger.resources.getMany(keys);
    const due = dueHints(observer, await hintsOfInterest(engine, distinct, records), records);
    postponed.push(...(await readAll(engine, observer, due, records, deadline)));
  } finally {
    await pass.evaluateChanges(woken, limit);
  }
  await overtakeSweep(engine, [...observer.unchanged]);
  const byQueue = groupBy(postponed, (hint) =>
    hintQueue(
      engine,
      'deleted' in hint && hint.deleted && canBeTakenOver(kindOf(engine, hint), engine.settings),
    ),
  );
  for (const [queue, some] of byQueue) await queue.send(some.map((hint) => hintMessage(hint)));
}

/** Organizations may not show a change at once, so each account is read a second time. */
async function readMembers(engine: Engine, hints: readonly HintOf<'member'>[]): Promise<void> {
  if (!engine.settings.organization || hints.length === 0) return;
  const accountsOf = (some: typeof hints): string[] => [...new Set(some.map((one) => one.account))];
  await engine.queues.hints.send(
    accountsOf(hints.filter(({ recheck }) => !recheck)).map((account) =>
      hintMessage({ type: 'member', account, recheck: true }, MEMBER_RECHECK_MS),
    ),
  );
  await refreshMembers(engine, accountsOf(hints));
}

/** A sweep notifies apply only in its last step. A resource with an event must not wait for that. */
async function overtakeSweep(engine: Engine, keys: readonly string[]): Promise<void> {
  const { ledger } = engine;
  if (keys.length === 0 || !isUnderWay(await ledger.control('sweep'))) return;
  const declarers = [...(await ledger.declarers.getMany(keys)).values()];
  await markClaims(
    engine,
    declarers.flatMap(({ value }) => value.claims),
  );
}

/** Most writes to a zone are to names that nobody claims, and those notify no scope. */
async function markTouched(engine: Engine, hints: readonly HintOf<'touched'>[]): Promise<void> {
  const scopes: string[] = [];
  await concurrently(
    groupBy(hints, ({ scope }) => scope),
    async ([name, ofScope]) => {
      const scope = engine.ledger.scope(name);
      const areFew = ofScope.flatMap(({ ids = [] }) => ids).length <= MOST_AT_ONCE;
      await concurrently(ofScope, async ({ ids, actor, call }) => {
        const links =
          ids && areFew ? (await scope.records(ids)).map(({ id }) => id) : [WHOLE_SCOPE];
        await concurrently(links, async (link) => {
          await scope.mark({ link, actor });
          if (call && link !== WHOLE_SCOPE) await recordLinkCall(engine, link, call);
        });
        if (links.length > 0) scopes.push(name);
      });
    },
  );
  await notifyScopes(engine, scopes);
}
