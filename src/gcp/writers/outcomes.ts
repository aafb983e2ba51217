import { refused, STALE, unavailable } from '../../engine/contracts/outcomes.js';
import type { Outcome } from '../../engine/contracts/writer.js';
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

/** Whether Google rejected the request itself, as opposed to being down or busy. */
export function isObjection(error: unknown): boolean {
  if (!(error instanceof GcpError) || error.throttled || error.barrier) return false;
  return [400, 403, 404, 409, 412].includes(error.status ?? 0);
}
