import { leadRow, stateOf, statusReason, type StatusReason } from '../../model/status.js';
import { sameJson } from '../../util/same-json.js';
import { MAX_RETRIES, retryDelay } from '../contracts/messages.js';
import type { Outcome } from '../contracts/writer.js';
import type { HistoryEntry } from '../ledger/history-records.js';
import type { LinkRecord } from '../ledger/records.js';
import { disown } from './goal.js';
import { isOpen, mayStillLand, withLanded } from './ownership.js';
import { inSync, type Plan } from './planner.js';

// Updates a link's record from the outcome of a write, without I/O.

export interface Result {
  readonly record: LinkRecord;
  readonly why?: StatusReason;
  /** When to look again, in milliseconds. At 0 the link stays dirty. */
  readonly retryIn?: number;
}

/** The next read usually explains a lost race or reply, so the first tries report no failure. */
const QUIET_ATTEMPTS = 2;
const OPEN_INTENT_MS = 120_000;

/** The record to store before the write, so that latebind recognises the write after a crash. */
export function withIntent(
  { record, change }: Plan,
  now: number,
  entry?: HistoryEntry,
): LinkRecord {
  const others = record.intents.filter(({ value }) => !sameJson(value, change?.to));
  const repeated = others.length < record.intents.length || undefined;
  const intent = { value: change?.to, at: now, repeated, repairs: change?.repairs, entry };
  const earlier = others.map((one) =>
    one.value === undefined ? { ...one, superseded: true } : one,
  );
  // A deletion is recognised by the absence of what it deletes, which may be less than was written.
  const deleted = record.owned && change?.to === undefined ? change?.from : undefined;
  return { ...record, written: deleted ?? record.written, intents: [...earlier, intent] };
}

export function withoutChange(plan: Plan, now: number): Result {
  const { record, why: state } = plan;
  const awaits = record.intents.some((intent) => mayStillLand(intent, now));
  const retryIn = plan.retryIn ?? (awaits ? OPEN_INTENT_MS : undefined);
  return { record: { ...record, attempts: undefined, refused: undefined }, why: state, retryIn };
}

/** `intended` is the record as it was stored before the write. */
export function afterWrite(
  planned: Plan,
  intended: LinkRecord,
  outcome: Outcome,
  now: number,
): Result {
  const { record } = planned;
  switch (outcome.status) {
    case 'done':
      return succeeded(planned, intended, now);
    case 'deferred':
      return { record, why: pending(record), retryIn: 0 };
    case 'refused':
      return failed(outcome.unavailable ? record : { ...record, refused: true }, outcome.why);
    case 'stale': {
      const message = `${record.id} keeps changing between latebind's read and its write. It is tried again.`;
      return tryAgain(record, statusReason('WriteRefused', message));
    }
    case 'unknown': {
      const message = `The write to ${record.id} was not confirmed, and is checked again: ${outcome.message}`;
      return tryAgain(intended, statusReason('WriteUnconfirmed', message));
    }
  }
}

/** Whether a refusal may end by itself. */
export function mayPass(why: StatusReason): boolean {
  return ['Failed', 'Waiting'].includes(stateOf(why));
}

export function failed(record: LinkRecord, why: StatusReason): Result {
  // A new `Waiting` refusal will soon be over, so it is retried even if no retries are left.
  const isNewWait = stateOf(why) === 'Waiting' && leadRow(record)?.reason !== why.reason;
  const before = isNewWait && record.attempts === MAX_RETRIES ? 0 : (record.attempts ?? 0);
  const attempts = Math.min(before + 1, MAX_RETRIES);
  const passing = mayPass(why) && attempts < MAX_RETRIES;
  return {
    record: { ...record, attempts },
    why,
    retryIn: passing ? retryDelay(attempts) : undefined,
  };
}

export function pending({ id }: LinkRecord): StatusReason {
  return statusReason('WritePending', `A change to ${id} is under way.`);
}

function tryAgain(record: LinkRecord, why: StatusReason): Result {
  const attempts = (record.attempts ?? 0) + 1;
  if (attempts > QUIET_ATTEMPTS) return failed(record, why);
  return { record: { ...record, attempts }, why: pending(record), retryIn: 0 };
}

function succeeded(
  { record: before, change, why: state }: Plan,
  intended: LinkRecord,
  now: number,
): Result {
  const { from, to } = change ?? {};
  // A change that only finishes an interrupted write also drops the intents that never landed.
  const finished = sameJson(from, to);
  const intents = finished
    ? before.intents.filter((intent) => isOpen(intent, true) && mayStillLand(intent, now))
    : intended.intents.filter((intent) => isOpen(intent, sameJson(intent.value, to)));
  const record = { ...before, intents };
  if (to === undefined) return withoutChange({ record: disown(record), why: state }, now);
  if (finished) return withoutChange({ record, why: state }, now);
  const written = { ...withLanded(record, to, intended.intents.slice(-1)), writtenAt: now };
  return withoutChange({ record: written, why: state ?? inSync(written) }, now);
}
