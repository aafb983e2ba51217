import { statusReason, type Reason } from '../../model/status.js';
import type { Change, Link, Outcome } from './writer.js';

// What the writers of every cloud build their results from.

export const DONE: Outcome = { status: 'done' };
export const STALE: Outcome = { status: 'stale' };
export const DEFERRED: Outcome = { status: 'deferred' };

export function refused(reason: Reason, message: string): Outcome {
  return { status: 'refused', why: statusReason(reason, message) };
}

export function unavailable(reason: Reason, message: string): Outcome {
  return { status: 'refused', why: statusReason(reason, message), unavailable: true };
}

/** For the APIs that write one link at a time. */
export async function oneByOne<Item extends Pick<Link, 'id'>>(
  changes: readonly Item[],
  write: (change: Item) => Promise<Outcome>,
): Promise<Map<string, Outcome>> {
  const outcomes = new Map<string, Outcome>();
  for (const change of changes) outcomes.set(change.id, await write(change));
  return outcomes;
}

/** Removals go first, because they are more urgent and can free quota for additions. */
export function removalsFirst<Item extends Pick<Change, 'to'>>(changes: readonly Item[]): Item[] {
  return changes.toSorted((a, b) => Number(a.to !== undefined) - Number(b.to !== undefined));
}
