import { LRUCache } from 'lru-cache';
import type { Engine } from '../shared/context.js';

/** The longest that a scope waits for its links to stop changing. */
const LONGEST_WAIT_MS = 10_000;
/** The queue's delay and a little more. After a longer gap, the scope was not kept waiting. */
const GAP_MS = 5000;

/** Each process keeps its own, which is enough: a busy scope's messages reach them all. */
const waits = new WeakMap<Engine, LRUCache<string, { since: number; last: number }>>();

/**
 * Whether a message is due. One that is older than every mark leaves the work to a later message.
 * But each change of a pool renews its one mark, so a pool that keeps changing waits only so long.
 */
export function isDue(engine: Engine, scope: string, hasOlderMark: boolean): boolean {
  const own = waits.get(engine) ?? new LRUCache({ max: 1000 });
  waits.set(engine, own);
  const [now, wait] = [engine.clock.now(), own.get(scope)];
  const since = wait && now - wait.last <= GAP_MS ? wait.since : now;
  const due = hasOlderMark || now - since >= LONGEST_WAIT_MS;
  if (due) own.delete(scope);
  else own.set(scope, { since, last: now });
  return due;
}
