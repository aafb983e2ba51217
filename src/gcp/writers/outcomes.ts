import { DEFERRED, refused, STALE, unavailable } from '../../engine/contracts/outcomes.js';
import type { Clock } from '../../engine/contracts/ports.js';
import type { Change, Outcome } from '../../engine/contracts/writer.js';
import { GcpError, isNotFound } from '../errors.js';

// Calls spell a reason `resourceNotReady`, and operations `RESOURCE_NOT_READY`.
const BUSY = /resource_?not_?ready|operation_?in_?progress/i;
const QUOTA = /quota/i;

/** What the failure of a call that writes means for its link. */
export function failedWrite(error: unknown): Outcome {
  if (!(error instanceof GcpError)) throw error;
  const { status, reason = '', message } = error;
  if (!error.sent || error.throttled) return unavailable('WriteRefused', message);
  if (error.barrier) return refused('WriteRefused', message);
  if (status === undefined || status >= 500 || status === 408 || status === 499) {
    return { status: 'unknown', message };
  }
  if (BUSY.test(reason)) return refused('DestinationNotReady', message);
  if (status === 409 || status === 412) return STALE;
  if (isNotFound(error)) return refused('TargetNotFound', message);
  if (status === 403 && !QUOTA.test(reason)) {
    const remedy = 'Switch this type of link on for the project in the infra/gcp module.';
    return refused('MissingPermission', `${message} ${remedy}`);
  }
  return refused('WriteRefused', message);
}

/** The read just before a write failed, so nothing was written. */
export function failedRead(error: unknown): Outcome {
  if (!(error instanceof GcpError)) throw error;
  return (isObjection(error) ? refused : unavailable)('ReadFailed', error.message);
}

/**
 * The result of a call. `divisible` means that only one of its changes may have caused the failure.
 */
export interface Attempt {
  readonly outcome: Outcome;
  readonly divisible?: boolean;
}

/** Whether Google rejected the request itself, as opposed to being down or busy. */
export function isObjection(error: unknown): boolean {
  if (!(error instanceof GcpError) || error.throttled || error.barrier) return false;
  return [400, 403, 404, 409, 412].includes(error.status ?? 0);
}

/**
 * Sends atomic batches in order, and splits a refused batch until the faulty change is isolated.
 */
export async function writeBatches<Item extends Pick<Change, 'id'>>(
  batches: readonly (readonly Item[])[],
  { clock, deadline }: { readonly clock: Clock; readonly deadline: number },
  send: (batch: readonly Item[]) => Promise<Attempt>,
): Promise<Map<string, Outcome>> {
  const outcomes = new Map<string, Outcome>();
  const waiting = [...batches];
  for (let batch = waiting.shift(); batch; batch = waiting.shift()) {
    const attempt: Attempt = clock.now() < deadline ? await send(batch) : { outcome: DEFERRED };
    const half = Math.floor(batch.length / 2);
    if (attempt.divisible && half > 0) waiting.unshift(batch.slice(0, half), batch.slice(half));
    else for (const { id } of batch) outcomes.set(id, attempt.outcome);
  }
  return outcomes;
}
