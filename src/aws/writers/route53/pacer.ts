import type { Clock } from '../../../engine/ports.js';

// Route 53's bucket of changes, which all tools in an account share.
const BURST = 1500;
const PER_SECOND = 100;

const MAX_BATCH = 1000;
const FIRST_PAUSE_MS = 250;
const MAX_PAUSE_MS = 8000;

/**
 * One process's estimate of an account's bucket of changes. Others draw on the bucket unseen, and
 * a throttled call does not say which limit it met, so the estimate is corrected by trying.
 */
export class Pacer {
  /** The most changes that the next batch should hold. */
  batchSize = MAX_BATCH;

  private tokens = BURST;
  private countedAt: number;
  private throttledInARow = 0;
  private pausedUntil = 0;

  constructor(private readonly clock: Clock) {
    this.countedAt = clock.now();
  }

  /** When a batch of this many changes should fit, in epoch milliseconds. */
  readyAt(changes: number): number {
    const refill = Math.ceil(((changes - this.tokens) / PER_SECOND) * 1000);
    return Math.max(this.countedAt + refill, this.pausedUntil);
  }

  /** The batch got past the limits, whether or not it was valid. */
  admitted(changes: number): void {
    const now = this.clock.now();
    const gained = ((now - this.countedAt) / 1000) * PER_SECOND;
    this.tokens = Math.min(BURST, this.tokens + gained) - changes;
    this.countedAt = now;
    this.throttledInARow = 0;
    this.batchSize = Math.min(MAX_BATCH, Math.ceil(this.batchSize * 1.25));
  }

  /** Once may be latebind's own second process. Twice, and the batch is too large to get a turn. */
  throttled(changes: number): void {
    const pause = Math.min(MAX_PAUSE_MS, FIRST_PAUSE_MS * 2 ** this.throttledInARow++);
    this.tokens = 0;
    this.countedAt = this.clock.now();
    this.pausedUntil = this.countedAt + pause * (1 + Math.random());
    if (this.throttledInARow > 1) this.batchSize = Math.ceil(changes / 2);
  }
}
