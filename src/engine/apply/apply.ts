import { concurrently } from '../concurrently.js';
import type { Engine } from '../context.js';
import type { Stored } from '../ledger/partition.js';
import type { Mark } from '../ledger/records.js';
import { WHOLE_SCOPE } from '../ledger/scope.js';
import { ring, type Ring } from '../messages.js';
import { reconcile, ScopeReadError, SLICE, type Round } from './reconcile.js';

/** Throttling comes and goes; a scope that fails this often in a row shows it on its links. */
const QUIET_READ_FAILURES = 2;

type Terms = Pick<Round, 'scope' | 'deadline' | 'reportsReadFailure'>;

/**
 * Drains one scope's dirty marks. Its caller must be the scope's only writer. It starts no write
 * after `deadline`, and rings again for whatever is left.
 */
export async function apply(engine: Engine, rung: Ring, deadline: number): Promise<void> {
  const { scope, at, failedReads = 0 } = rung;
  const marks = await engine.ledger.scope(scope).marks();
  if (!marks.some(({ value }) => value.at <= at)) return;

  const terms = { scope, deadline, reportsReadFailure: failedReads >= QUIET_READ_FAILURES };
  try {
    if (!(await drain(engine, marks, terms))) await ring(engine, [scope]);
  } catch (error) {
    if (!(error instanceof ScopeReadError)) throw error;
    engine.log.warn('A scope could not be read', { scope, error: error.message });
    await ring(engine, [scope], failedReads + 1);
  }
}

/** Whether nothing of what was marked is left. */
async function drain(
  engine: Engine,
  first: readonly Stored<Mark>[],
  terms: Terms,
): Promise<boolean> {
  const { ledger, clock } = engine;
  const left = new Set<string>();
  let marks = first;
  for (;;) {
    const waiting = marks.filter(
      ({ value }) => value.link !== WHOLE_SCOPE && !left.has(value.link),
    );
    if (waiting.length === 0) break;
    if (clock.now() >= terms.deadline) return false;
    const slice = nextSlice(waiting);
    for (const link of await applyMarked(engine, slice, terms)) left.add(link);
    if (slice.length === waiting.length) break;
    // Read again, so that what has become urgent meanwhile goes first.
    marks = await ledger.scope(terms.scope).marks();
  }

  const whole = marks.find(({ value }) => value.link === WHOLE_SCOPE);
  if (!whole) return left.size === 0;
  return left.size === 0 && clock.now() < terms.deadline && applyWhole(engine, whole, terms);
}

function nextSlice(marks: readonly Stored<Mark>[]): Stored<Mark>[] {
  const urgent = marks.filter(({ value }) => value.urgent);
  const place = ({ value }: Stored<Mark>): string => value.order ?? value.link;
  return [...(urgent.length > 0 ? urgent : marks)]
    .sort((a, b) => (place(a) < place(b) ? -1 : 1))
    .slice(0, SLICE);
}

async function applyMarked(
  engine: Engine,
  marks: readonly Stored<Mark>[],
  terms: Terms,
): Promise<Set<string>> {
  const scope = engine.ledger.scope(terms.scope);
  const states = await concurrently(marks, ({ value }) => scope.read(value.link));
  const actors = new Map(marks.map(({ value }) => [value.link, value.actor]));
  const dirty = await reconcile(engine, { ...terms, states, actorOf: (link) => actors.get(link) });
  await concurrently(
    marks.filter(({ value }) => !dirty.has(value.link)),
    (mark) => scope.unmark(mark),
  );
  return dirty;
}

async function applyWhole(engine: Engine, mark: Stored<Mark>, terms: Terms): Promise<boolean> {
  const scope = engine.ledger.scope(terms.scope);
  const states = await scope.readAll();
  const dirty = await reconcile(engine, { ...terms, states, actorOf: () => mark.value.actor });
  await concurrently(dirty, (link) => scope.mark({ link }));
  await scope.unmark(mark);
  return dirty.size === 0;
}
