import { groupBy } from '../../util/collect.js';
import { familyOf } from '../contracts/catalog.js';
import type { ScopeMessage } from '../contracts/messages.js';
import type { Stored } from '../ledger/partition.js';
import type { Mark } from '../ledger/records.js';
import { WHOLE_SCOPE } from '../ledger/scope.js';
import type { Engine } from '../shared/context.js';
import { reconcile, ScopeReadError, SLICE, type Round } from './reconcile.js';
import { compareScope } from './compare.js';
import { triage } from './starvation.js';
import type { Turn } from './turn.js';

// Discover puts a mark on each link that needs work. In its turn, which is its share of an
// invocation, a scope works through those marks. One round reconciles one slice of them.

/** Throttling is usually brief, so this many failed reads are retried before status shows one. */
const QUIET_READ_FAILURES = 2;
/** The queue's delay and a little more. A scope that has waited longer is behind a backlog. */
const OVERDUE_MS = 6000;
/** The mark of a scope that has used up its turn and gone to the back of the queue. */
const YIELDED = '~yielded';
/** Shorter than the queue's visibility time, so a message redelivered after a crash is handled. */
const YIELD_MS = 60_000;

/** Asks the caller to enqueue the scope again. */
export interface Retry extends Pick<ScopeMessage, 'failedReads'> {
  /** Whether the scope got any time in this turn. */
  readonly started: boolean;
}

interface Terms extends Pick<Round, 'scope' | 'turn' | 'reportsReadFailure'> {
  readonly notifiedAt: number;
}

/** Reconciles the marked links of one scope. The caller must be the scope's only writer. */
export async function apply(
  engine: Engine,
  { scope, at, failedReads = 0 }: ScopeMessage,
  turn: Turn,
): Promise<Retry | undefined> {
  const { ledger, clock, log } = engine;
  const yielded = await ledger.scope(scope).markOf(YIELDED);
  // A scope's older messages would otherwise each get a turn before any other scope does.
  if (yielded && at < yielded.value.at && clock.now() < yielded.value.at + YIELD_MS) return;
  if (yielded) await ledger.scope(scope).unmark(yielded);
  const urgent = await ledger.urgentScopes.take(scope);
  const marks = await ledger.scope(scope).marks();
  const hasOlderMark = marks.some(({ value }) => value.at <= at);
  const next = marks.length === 0 ? 'drop' : triage(engine, { scope, at }, hasOlderMark);
  if (next === 'drop') return;
  if (next === 'requeue' || turn.isOver || givesWay(marks, urgent, at, clock.now()))
    return { started: false, failedReads };

  const reportsReadFailure = failedReads >= QUIET_READ_FAILURES;
  try {
    if (await drain(engine, marks, { scope, turn, notifiedAt: at, reportsReadFailure })) return;
  } catch (error) {
    if (!(error instanceof ScopeReadError)) throw error;
    log.warn('A scope could not be read', { scope, error: error.message });
    return { started: true, failedReads: failedReads + 1 };
  }
  await ledger.scope(scope).mark({ link: YIELDED });
  return { started: true };
}

/**
 * A FIFO queue has no priorities. So while a released address in another scope waits behind this
 * one, this one goes to the back of the queue.
 */
function givesWay(
  marks: readonly Stored<Mark>[],
  urgentSince: readonly number[],
  notifiedAt: number,
  now: number,
): boolean {
  return (
    urgentSince.some((since) => since >= notifiedAt && now > since + OVERDUE_MS) &&
    !marks.some(({ value }) => value.urgent)
  );
}

/** Works through the marks, one slice at a time. Returns true if none is left. */
async function drain(
  engine: Engine,
  first: readonly Stored<Mark>[],
  terms: Terms,
): Promise<boolean> {
  const { ledger, clock } = engine;
  const left = new Set<string>();
  let marks = first;
  let wasUrgent = false;
  for (;;) {
    const waiting = marks.filter(
      ({ value: { link } }) => link !== WHOLE_SCOPE && link !== YIELDED && !left.has(link),
    );
    if (waiting.length === 0) break;
    const slice = inTurn(waiting).slice(0, engine.writerFor(terms.scope).sliceSize ?? SLICE);
    // Released addresses come in waves. A whole slice of other work would hold up the next one.
    const isUrgent = slice[0]?.value.urgent === true;
    if (wasUrgent && !isUrgent) slice.splice(SLICE / 10);
    wasUrgent ||= isUrgent;
    for (const link of await applyMarked(engine, slice, terms)) left.add(link);
    if (slice.length === waiting.length) break;
    if (terms.turn.isEnding) return false;
    // The marks are read again, so that a link that has become urgent meanwhile goes first.
    const urgent = await ledger.urgentScopes.take(terms.scope);
    marks = await ledger.scope(terms.scope).marks();
    if (givesWay(marks, urgent, terms.notifiedAt, clock.now())) return false;
  }

  const whole = marks.find(({ value }) => value.link === WHOLE_SCOPE);
  if (!whole) return left.size === 0;
  return left.size === 0 && !terms.turn.isOver && compareScope(engine, whole, terms);
}

/** Released addresses go first. Otherwise accounts alternate, each in the listing's order. */
function inTurn(marks: readonly Stored<Mark>[]): Stored<Mark>[] {
  const urgent = marks.filter(({ value }) => value.urgent);
  const place = ({ value }: Stored<Mark>): string => value.order ?? value.link;
  const inOrder = (urgent.length > 0 ? urgent : marks).toSorted((a, b) =>
    place(a) < place(b) ? -1 : 1,
  );
  return [...groupBy(inOrder, ({ value }) => value.account).values()]
    .flatMap((ofAccount) => ofAccount.map((mark, index) => ({ mark, index })))
    .sort((a, b) => a.index - b.index)
    .map(({ mark }) => mark);
}

async function applyMarked(
  engine: Engine,
  marks: readonly Stored<Mark>[],
  terms: Terms,
): Promise<Set<string>> {
  const scope = engine.ledger.scope(terms.scope);
  const states = await scope.readSome(
    marks.map(({ value }) => value.link),
    (link) => familyOf(engine.catalog, link),
  );
  const markOf = new Map(marks.map((mark) => [mark.value.link, mark]));
  const dirty = await reconcile(engine, {
    ...terms,
    states,
    actorOf: (link) => markOf.get(link)?.value.actor,
    async onDone(link) {
      const mark = markOf.get(link);
      if (mark) await scope.unmark(mark);
    },
  });
  // A sibling is reconciled without a mark of its own.
  for (const link of dirty) if (!markOf.has(link)) await scope.mark({ link });
  return dirty;
}
