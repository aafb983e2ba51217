import { stateOf, type StatusReason } from '../../model/status.js';
import { concurrently } from '../../util/concurrently.js';
import { errorText } from '../../util/error-text.js';
import { sameJson } from '../../util/same-json.js';
import type { Outcome } from '../contracts/writer.js';
import type { Engine } from '../shared/context.js';
import { writeEntry } from './entries.js';
import { afterWrite, failed, mayPass, withIntent } from './outcome.js';
import { save, noteOutcome } from './save.js';
import type { Turn } from './turn.js';
import { linkOf, type Planned } from './work.js';

const LOG_LINES = {
  done: 'Wrote a link',
  refused: 'A write was refused',
  stale: 'A link changed after it was read, and was not written',
  unknown: 'A write was not confirmed',
} as const;

/** Makes the planned changes, and gives each its result. */
export async function write(
  engine: Engine,
  scope: string,
  planned: readonly Planned[],
  turn: Turn,
): Promise<void> {
  const refusals = await send(engine, scope, planned, turn);

  // A refused addition never blocks a removal. The status still shows the refusal.
  const blocked = [...refusals].filter(([work, why]) => fallsBack(work, why));
  for (const [work, why] of blocked) {
    const { record, fallback } = work.plan;
    work.plan = { record, why, change: fallback };
    work.result = { record, why, retryIn: 0 };
  }
  const removals = blocked.map(([work]) => work);
  await send(engine, scope, removals, turn);
  for (const [work, why] of blocked) {
    if (work.result?.retryIn === 0) continue;
    const { attempts } = work.plan.record;
    // The members that were removed may have made room for those that were refused.
    const shrank =
      work.goal.type.inParts && sameJson(work.result?.record.written, work.plan.change?.to);
    if (work.result && shrank && why.reason === 'QuotaFull') {
      work.result = { ...work.result, retryIn: 0 };
      continue;
    }
    work.result &&= failed({ ...work.result.record, attempts }, why);
  }
}

/** Resolvers cache a missing name, so a link is not deleted after just one temporary refusal. */
function fallsBack({ plan: { fallback, record } }: Planned, why: StatusReason): boolean {
  // `latebind plan` refuses every change as `Drifted`. That is no refusal by the cloud.
  if (!fallback || stateOf(why) === 'Drifted') return false;
  return fallback.to !== undefined || record.refused === true || !mayPass(why);
}

/** Stores the intents and writes. Returns the changes that were refused, with the reasons. */
async function send(
  engine: Engine,
  scope: string,
  planned: readonly Planned[],
  turn: Turn,
): Promise<Map<Planned, StatusReason>> {
  const { ledger, clock, log, metrics } = engine;
  const refusals = new Map<Planned, StatusReason>();
  if (!turn.mayWrite) return refusals;
  const stored = await concurrently(planned, async (work) => {
    const now = clock.now();
    const intended = withIntent(work.plan, now, writeEntry(work, now));
    return (await save(engine, work, intended, now)) ? [{ work, intended }] : [];
  });
  const begun = stored.flat();
  if (begun.length === 0) return refusals;

  // The pauses are read after the intents are stored, and `latebind pause` does the reverse. So
  // either the write is held back, or the command learns that it is under way.
  const held = heldBack(planned, await ledger.pauses.current(scope));
  const going = begun.filter(({ work }) => !held.has(work));
  const changes = going.map(({ work }) => {
    const { from, to } = work.plan.change ?? {};
    return { ...linkOf(work), live: work.read?.live, from, to, batch: work.goal.batch };
  });
  let outcomes = new Map<string, Outcome>();
  let lost: Outcome = { status: 'unknown', message: 'The writer gave no outcome.' };
  try {
    if (changes.length > 0)
      outcomes = await engine.writerFor(scope).write(changes, turn.startWriting());
  } catch (error) {
    lost = { status: 'unknown', message: errorText(error) };
  }
  for (const { work, intended } of begun) {
    const { id } = work.state;
    const outcome: Outcome = held.has(work) ? { status: 'deferred' } : (outcomes.get(id) ?? lost);
    if (outcome.status !== 'unknown')
      noteOutcome(work, intended.intents.at(-1), outcome.status === 'done');
    work.result = afterWrite(work.plan, intended, outcome, clock.now());
    if (outcome.status === 'deferred') continue;
    if (outcome.status === 'refused' && !outcome.unavailable) refusals.set(work, outcome.why);
    const [from, to] = [work.plan.change?.from, work.plan.change?.to].map((value) =>
      value === undefined ? null : work.goal.type.describe(value),
    );
    const declaredBy = work.goal.election.holders[0]?.declaredBy;
    const fields = { link: id, from, to, declaredBy, outcome };
    log[outcome.status === 'done' ? 'info' : 'warn'](LOG_LINES[outcome.status], fields);
  }
  const done = [...outcomes.values()].filter(({ status }) => status === 'done').length;
  if (done > 0) metrics.record('LinksWritten', done);
  return refusals;
}

/** The changes to paused links, and those that must be made together with one. */
function heldBack(planned: readonly Planned[], pauses: ReadonlyMap<string, unknown>): Set<Planned> {
  const paused = planned.filter(({ state }) => pauses.has(state.id));
  const batches = new Set(paused.flatMap(({ goal }) => goal.batch ?? []));
  return new Set([...paused, ...planned.filter(({ goal }) => batches.has(goal.batch ?? ''))]);
}
