import { stateOf, type StateChange, type StatusRow, type Verdict } from '../model/status.js';

type Facts = Pick<StatusRow, 'id' | 'declaredBy' | 'source' | 'value' | 'owned'>;

/** A status row that keeps its `since` while its state lasts, and the change to announce if not. */
export function nextRow(
  previous: StatusRow | undefined,
  { id, declaredBy, source, value, owned }: Facts,
  verdict: Verdict,
  now: number,
): { row: StatusRow; change?: StateChange } {
  const state = stateOf(verdict);
  const { reason, message } = verdict;
  const unchanged = previous?.state === state;
  const since = unchanged ? previous.since : new Date(now).toISOString();
  const row = { id, state, reason, message, declaredBy, source, value, owned, since };
  return unchanged ? { row } : { row, change: { ...row, previousState: previous?.state ?? null } };
}
