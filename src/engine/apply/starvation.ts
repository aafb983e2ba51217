import { LRUCache } from 'lru-cache';
import type { ScopeMessage } from '../contracts/messages.js';
import type { Engine } from '../shared/context.js';

/** The longest that a scope waits for its links to stop changing. */
const LONGEST_WAIT_MS = 10_000;
/** The queue's delay and a little more. After a longer gap, the scope was not kept waiting. */
const GAP_MS = 5000;

interface Wait {
  readonly since: number;
  readonly last: number;
  /** When this process last had the scope enqueued again. */
  readonly requeuedAt: number;
}

/** Each process keeps its own, which is enough: a busy scope's messages reach them all. */
const waits = new WeakMap<Engine, LRUCache<string, Wait>>();

/**
 * Decides what to do with a message. If every mark is newer than the message, the links are still
 * changing, and a later message does the work. Apply sends that message itself, because the process
 * that renewed a mark may have died before sending one. A pool that keeps changing renews its mark
 * for ever, so the wait has a limit.
 */
export function triage(
  engine: Engine,
  { scope, at }: ScopeMessage,
  hasOlderMark: boolean,
): 'work' | 'requeue' | 'drop' {
  const own = waits.get(engine) ?? new LRUCache({ max: 1000 });
  waits.set(engine, own);
  const [now, known] = [engine.clock.now(), own.get(scope)];
  const wait = known && now - known.last <= GAP_MS ? known : undefined;
  const since = wait?.since ?? now;
  if (hasOlderMark || now - since >= LONGEST_WAIT_MS) {
    own.delete(scope);
    return 'work';
  }
  const isFollowed = wait !== undefined && at < wait.requeuedAt && now - wait.requeuedAt <= GAP_MS;
  own.set(scope, { since, last: now, requeuedAt: isFollowed ? wait.requeuedAt : now });
  return isFollowed ? 'drop' : 'requeue';
}
