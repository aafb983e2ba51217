import { errorText, verdict } from '../../model/status.js';
import { linkTypeNamed } from '../catalog.js';
import { chunks, concurrently } from '../concurrently.js';
import type { Engine } from '../context.js';
import { sameJson, type Stored } from '../ledger/partition.js';
import type { LinkRecord } from '../ledger/records.js';
import type { LinkState } from '../ledger/scope.js';
import { hintMessage } from '../messages.js';
import type { Link, Outcome } from '../writer.js';
import { goalOf, needsRead, type Goal } from './goal.js';
import { afterWrite, failed, withIntent, withoutChange, type Result } from './outcome.js';
import { knownValues } from './ownership.js';
import { plan, type Conditions, type Plan } from './planner.js';
import { report } from './report.js';
import { reserveWithdrawals } from './withdrawal-limit.js';

/** The most changes that go to a writer at once. */
export const SLICE = 1000;
const IDS_PER_HINT = 100;

export interface Round {
  readonly scope: string;
  readonly states: readonly LinkState[];
  readonly actorOf: (link: string) => string | undefined;
  readonly deadline: number;
  /** A read that fails is reported on its links, rather than thrown for a quiet retry. */
  readonly reportsReadFailure: boolean;
}

export class ScopeReadError extends Error {
  override readonly name = 'ScopeReadError';
}

interface Work {
  readonly state: LinkState;
  readonly goal: Goal;
  stored: Stored<LinkRecord> | undefined;
  /** Absent while the link is left for another round. */
  result?: Result;
}

type Planned = Work & { readonly plan: Plan; readonly live: unknown };

/** Reads, plans, writes and reports some links of one scope. Gives those that are still dirty. */
export async function reconcile(engine: Engine, round: Round): Promise<Set<string>> {
  const { catalog, settings, clock } = engine;
  const works = round.states.flatMap((state): Work[] => {
    const basis = state.record?.value ?? state.claims.find(({ ended }) => ended === undefined);
    if (!basis) return [];
    const goal = goalOf(state, basis, linkTypeNamed(catalog, basis.type), settings, clock.now());
    return [{ state, goal, stored: state.record }];
  });

  const reading = works.filter(({ goal }) => needsRead(goal));
  let live = new Map<string, unknown>();
  try {
    if (reading.length > 0) live = await engine.writerFor(round.scope).read(reading.map(linkOf));
  } catch (error) {
    if (!round.reportsReadFailure) throw new ScopeReadError(errorText(error));
    const why = verdict('ReadFailed', `It cannot be read, and is tried again: ${errorText(error)}`);
    // An operator's release needs no read.
    for (const work of reading.filter(({ state }) => state.request?.value.action !== 'release')) {
      work.result = failed(work.goal.record, why);
    }
    for (const work of reading.filter(({ result }) => !result)) {
      const released = plan(
        { ...work.goal, aim: { to: 'release' } },
        undefined,
        await conditionsNow(engine),
      );
      work.result = failed(released.record, why);
    }
  }

  const planned = await planAll(
    engine,
    round,
    works.filter(({ result }) => !result),
    live,
  );
  for (const one of planned.filter(({ plan: { change } }) => !change))
    one.result = withoutChange(one.plan, clock.now());
  const changing = planned.filter(({ plan: { change } }) => change);
  if (clock.now() < round.deadline) await write(engine, round, changing.slice(0, SLICE));
  return conclude(engine, round.scope, works);
}

function linkOf({ goal: { record } }: Work): Link {
  const { id, target, intents } = record;
  return { id, target, written: knownValues(record), unsettled: intents.length > 0 };
}

async function conditionsNow({ ledger, clock }: Engine): Promise<Conditions> {
  const [brake, confirmation] = await Promise.all([
    ledger.control('brake'),
    ledger.control('confirmation'),
  ]);
  return { now: clock.now(), brake: brake?.on ?? false, confirmedAt: confirmation?.at };
}

async function planAll(
  engine: Engine,
  { actorOf }: Round,
  works: readonly Work[],
  live: ReadonlyMap<string, unknown>,
): Promise<Planned[]> {
  if (works.length === 0) return [];
  const conditions = await conditionsNow(engine);
  const planOne = (work: Work, overLimit?: boolean): Planned => {
    const { id, request } = work.state;
    const own = { ...conditions, overLimit, request: request?.value.action, actor: actorOf(id) };
    return Object.assign(work, { plan: plan(work.goal, live.get(id), own), live: live.get(id) });
  };
  const planned = works.map((work) => planOne(work));
  const limited = planned.filter(({ plan: { change } }) => change?.limited);
  const granted = await reserveWithdrawals(
    engine,
    limited.map(({ state }) => state.id),
  );
  for (const work of limited.filter(({ state }) => !granted.has(state.id))) planOne(work, true);
  return planned;
}

async function write(
  engine: Engine,
  { scope, deadline }: Round,
  planned: readonly Planned[],
): Promise<void> {
  const { ledger, clock, log, metrics } = engine;
  const { links } = ledger.scope(scope);
  const stored = await concurrently(planned, async (work) => {
    const intended = await links.replace(work.stored, withIntent(work.plan, clock.now()));
    work.stored = intended ?? work.stored;
    return intended ? [{ work, intended: intended.value }] : [];
  });
  const begun = stored.flat();
  if (begun.length === 0) return;

  const changes = begun.map(({ work }) => {
    const { from, to } = work.plan.change ?? {};
    return { ...linkOf(work), live: work.live, from, to };
  });
  let outcomes = new Map<string, Outcome>();
  let lost: Outcome = { status: 'unknown', message: 'The writer gave no outcome.' };
  try {
    outcomes = await engine.writerFor(scope).write(changes, deadline);
  } catch (error) {
    lost = { status: 'unknown', message: errorText(error) };
  }
  for (const { work, intended } of begun) {
    const { id } = work.state;
    const outcome = outcomes.get(id) ?? lost;
    work.result = afterWrite(work.plan, intended, outcome, clock.now());
    if (outcome.status === 'deferred') continue;
    const [from, to] = [work.plan.change?.from, work.plan.change?.to].map((value) =>
      value === undefined ? null : work.goal.type.describe(value),
    );
    const declaredBy = work.goal.election.holders[0]?.declaredBy;
    log.info('Wrote a link', { link: id, from, to, declaredBy, outcome });
  }
  const done = [...outcomes.values()].filter(({ status }) => status === 'done').length;
  if (done > 0) metrics.record('LinksWritten', done);
}

/** Announces before it stores, so a crash repeats a change of state rather than losing it. */
async function conclude(
  engine: Engine,
  name: string,
  works: readonly Work[],
): Promise<Set<string>> {
  const { ledger, settings, clock, bus, queues } = engine;
  const scope = ledger.scope(name);
  const dirty = new Set(
    works.filter(({ result }) => !result || result.retryIn === 0).map(({ state }) => state.id),
  );
  const reports = works.flatMap((work) =>
    work.result
      ? { work, ...report(work.goal, work.state.claims, work.result, settings, clock.now()) }
      : [],
  );
  await bus.publish(reports.flatMap(({ changes }) => changes));

  await concurrently(reports, async ({ work: { state, stored }, record }) => {
    const saved =
      sameJson(record, stored?.value) ||
      (record
        ? await scope.links.replace(stored, record)
        : stored && (await scope.links.remove(stored)));
    if (!saved) dirty.add(state.id);
    else if (state.request) await scope.clearRequest(state.request);
  });

  const retries = new Map<number, string[]>();
  for (const { state, result } of works) {
    const delay = result?.retryIn;
    if (delay)
      retries
        .set(delay, retries.get(delay) ?? [])
        .get(delay)
        ?.push(state.id);
  }
  await queues.hints.send(
    [...retries].flatMap(([delay, links]) =>
      chunks(links, IDS_PER_HINT).map((ids) =>
        hintMessage({ type: 'touched', scope: name, ids }, delay),
      ),
    ),
  );
  return dirty;
}
