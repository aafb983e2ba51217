import type { Clock } from '../engine/ports.js';
import { GcpError } from './errors.js';

const FAILURES_IN_A_ROW = 3;
const PAUSE_MS = 30_000;

interface Trouble {
  readonly failures: number;
  readonly last: string;
  readonly pausedUntil: number;
}

/**
 * Refuses calls to a service that is down. The functions that read Google also serve AWS links,
 * which must not queue behind one time-out after another.
 */
export class Breaker {
  private readonly troubles = new Map<string, Trouble>();

  constructor(private readonly clock: Clock) {}

  check(service: string): void {
    const trouble = this.troubles.get(service);
    if (!trouble || trouble.pausedUntil <= this.clock.now()) return;
    throw new GcpError(`${trouble.last} Calls to it are paused for ${PAUSE_MS / 1000} s.`, {
      reason: 'paused',
      sent: false,
    });
  }

  succeeded(service: string): void {
    this.troubles.delete(service);
  }

  /** One failure is enough if it kept the caller waiting. */
  failed(service: string, error: GcpError, slow: boolean): void {
    const failures = (this.troubles.get(service)?.failures ?? 0) + 1;
    const pausedUntil = slow || failures >= FAILURES_IN_A_ROW ? this.clock.now() + PAUSE_MS : 0;
    this.troubles.set(service, { failures, last: error.message, pausedUntil });
  }
}
