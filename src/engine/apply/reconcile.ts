import { statusReason } from '../../model/status.js';
import { groupBy } from '../../util/collect.js';
import { chunks, concurrently } from '../../util/concurrently.js';
import { errorText } from '../../util/error-text.js';
import { linkTypeNamed } from '../contracts/catalog.js';
import { hintMessage, wakeMessages } from '../contracts/messages.js';
import type { LinkState } from '../ledger/scope.js';
import type { Engine } from '../shared/context.js';
import { danglingClaim, unwatched, withMatch } from './dangling.js';
import { goalOf, isVacant, needsRead } from './goal.js';
import { failed, withoutChange } from './outcome.js';
import { inspect } from './ownership.js';
import { plan, type Conditions } from './planner.js';
import { report } from './report.js';
import { withCurrentRights } from './rights.js';
import { save, noteLanded } from './save.js';
import { arrangeSiblings, unblocked, withSuccessors } from './siblings.js';
import type { Turn } from './turn.js';
import { vet } from './vetting.js';
import { reserveWithdrawals } from './withdrawal-limit.js';
import { linkOf, type Planned, type Work } from './work.js';
import { write } from './write.js';

/** The most links that are reconciled at once. */
export const SLICE = 1000;
const IDS_PER_HINT = 100;

export interface Round {
  readonly scope: string;
  readonly states: readonly LinkState[];
  readonly actorOf: (link: string) => string | undefined;
  /** Called for each link that needs no more work, once its record is saved. */
  readonly onDone?: (link: string) => Promise<void>;
  readonly turn: Turn;
  /** A read that fails is reported on its links, rather than thrown for a quiet retry. */
  readonly reportsReadFailure: boolean;
}

export class ScopeReadError extends Error {
  override readonly name = 'ScopeReadError';
}

/** Reads, plans, writes and reports some links of one scope. Returns those that need more work. */
export async function reconcile(engine: Engine, round: Round): Promise<Set<string>> {
  const { catalog, settings, clock, ledger } = engine;
  const pauses = await ledger.pauses.current(round.scope);
  const works = round.states.flatMap((found): Work[] => {
    const pause = pauses.get(found.id);
    const state = pause ? { ...found, pause } : found;
    const basis = state.record?.value ?? state.claims.find(({ ended }) => ended === undefined);
    if (!basis) return [];
    const goal = goalOf(state, basis, linkTypeNamed(catalog, basis.type), settings, clock.now());
    return [{ state, goal, stored: state.record }];
  });

  // A link that may dangle, or that only has standbys, is read too: its status depends on its value.
  const reading = works.filter(
    ({ goal }) => needsRead(goal) || danglingClaim(goal, goal.record, settings) || isVacant(goal),
  );
  let live: Map<string, unknown> | undefined;
  try {
    if (reading.length > 0) live = await engine.writerFor(round.scope).read(reading.map(linkOf));
  } catch (error) {
    if (!round.reportsReadFailure) throw new ScopeReadError(errorText(error));
    const why = statusReason(
      'ReadFailed',
      `It cannot be read, and is tried again: ${errorText(error)}`,
    );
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
      work.result = failed({ ...released.record, matched: undefined }, why);
    }
  }
  for (const work of live ? reading : []) {
    const { state, goal } = work;
    work.read = { live: live?.get(state.id) };
    if (state.claims.length > 1 || goal.record.passedOver.length > 0)
      work.goal = goalOf(state, goal.record, goal.type, settings, clock.now(), work.read);
    noteLanded(work);
  }

  arrangeSiblings(engine, works);
  const planned = await planAll(
    engine,
    round,
    works.filter(({ result }) => !result),
  );
  for (const one of planned.filter(({ plan: { change } }) => !change))
    one.result = withoutChange(one.plan, clock.now());
  // Removals first, since they may make room for the rest.
  const adds = ({ plan: { change } }: Planned): number => Number(change?.to !== undefined);
  const changing = planned
    .filter(({ plan: { change } }) => change)
    .sort((a, b) => adds(a) - adds(b));
  await write(
    engine,
    round.scope,
    withSuccessors(await withCurrentRights(engine, changing)),
    round.turn,
  );
  return conclude(engine, round, works);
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
): Promise<Planned[]> {
  if (works.length === 0) return [];
  const conditions = await conditionsNow(engine);
  const planOne = (work: Work, overLimit?: boolean): Planned => {
    const { id, request } = work.state;
    const own = { ...conditions, overLimit, request: request?.value.action, actor: actorOf(id) };
    const { goal, read } = work;
    const made = plan(goal, read?.live, own);
    // After an operator's release, the link is no longer reported as dangling.
    const watched = own.request === 'release' ? unwatched(goal) : goal;
    const record = withMatch(watched, made.record, engine.settings, read);
    return Object.assign(work, { plan: { ...made, record } });
  };
  const planned = await vet(
    engine,
    works.map((work) => planOne(work)),
  );
  const limited = planned.filter(({ plan: { change } }) => change?.limited);
  const granted = await reserveWithdrawals(
    engine,
    limited.map(({ state }) => state.id),
  );
  for (const work of limited.filter(({ state }) => !granted.has(state.id))) planOne(work, true);
  return planned;
}

/** Whether the link is known not to exist, now that its write is over. */
function isAbsent({ goal, read, result, plan: made }: Work): boolean {
  if (!read || !result || result.record.owned) return false;
  // The link is no longer owned, so a planned deletion has succeeded.
  const deleted = made?.change !== undefined && made.change.to === undefined;
  return deleted || inspect(goal, result.record, read.live).current === undefined;
}

/** Publishes state changes before saving them, so a crash repeats an event rather than losing it. */
async function conclude(
  engine: Engine,
  { scope: name, states, onDone }: Round,
  works: readonly Work[],
): Promise<Set<string>> {
  const { ledger, settings, clock, bus, queues } = engine;
  const scope = ledger.scope(name);
  const dirty = new Set(
    works.filter(({ result }) => !result || result.retryIn === 0).map(({ state }) => state.id),
  );
  for (const id of unblocked(engine, works)) dirty.add(id);
  const reports = works.flatMap((work) =>
    work.result
      ? { work, ...report(work.goal, work.result, isAbsent(work), settings, clock.now()) }
      : [],
  );
  await bus.publish(reports.flatMap(({ changes }) => changes));
  for (const [delay, some] of groupBy(works, ({ result }) => result?.retryIn)) {
    if (delay)
      await retryLater(
        engine,
        name,
        some.map(({ state }) => state.id),
        delay,
      );
  }

  const reportOf = new Map(reports.map((one) => [one.work.state.id, one]));
  await concurrently(states, async ({ id, request }) => {
    const own = reportOf.get(id);
    if (own && !(await save(engine, own.work, own.record))) dirty.add(id);
    else if (own && request && !own.removing) {
      // The claims of an account that is no longer watched end with their link.
      if (request.value.action !== 'adopt')
        await queues.hints.send(wakeMessages(own.work.goal.record.holders));
      await scope.clearRequest(request);
      // The next round reports why the claim is denied, and may give the link to another.
      if (own.work.goal.revoked) dirty.add(id);
    }
    if (!dirty.has(id)) await onDone?.(id);
  });

  const removed = works.some((work) => work.plan?.change?.from !== undefined && isAbsent(work));
  if (removed && engine.writerFor(name).removalFreesRoom) {
    const full = [];
    for await (const { id, record } of scope.all()) {
      if (record?.value.rows.some(({ row }) => row.reason === 'QuotaFull')) full.push(id);
    }
    await retryLater(engine, name, full, 0);
  }
  return dirty;
}

function retryLater(
  { queues }: Engine,
  scope: string,
  links: readonly string[],
  delayMs: number,
): Promise<void> {
  return queues.hints.send(
    chunks(links, IDS_PER_HINT).map((ids) => hintMessage({ type: 'touched', scope, ids }, delayMs)),
  );
}
