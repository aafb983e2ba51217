import type { Clock } from '../engine/ports.js';
import type { Place } from '../model/resource.js';
import { WORKERS, type WorkerName } from '../topology.js';

/**
 * The attempts that one process of each function may make in any window, to one account and
 * region. At most 4 discover, 2 apply and 1 sweep run at once, which gives the totals below.
 */
interface Share extends Record<WorkerName, number> {
  readonly windowMs: number;
}

const ROUTE_53: Share = {
  windowMs: 10_000,
  discover: WORKERS.discover.route53Budget,
  apply: WORKERS.apply.route53Budget,
  sweep: WORKERS.sweep.route53Budget,
};
/** 4 of the 5 a second that each of the three calls allows. Only apply makes them. */
const SUBSCRIPTION_CALL: Share = { windowMs: 1000, discover: 1, apply: 2, sweep: 1 };
/** 14 of 15 a second. */
const TAGGING: Share = { windowMs: 1000, discover: 2, apply: 1, sweep: 4 };
/** An assumption: every other service bears 40 a second. If not, the SDK backs off. */
const ASSUMED: Share = { windowMs: 1000, discover: 8, apply: 2, sweep: 4 };

function quotaOf(sdkId: string, operation: string): { name: string; share: Share } {
  if (sdkId === 'Route 53') return { name: sdkId, share: ROUTE_53 };
  if (sdkId === 'Resource Groups Tagging API') return { name: sdkId, share: TAGGING };
  if (operation.includes('SubscriptionFilter'))
    return { name: operation, share: SUBSCRIPTION_CALL };
  return { name: sdkId, share: ASSUMED };
}

/** Keeps one process within its share of each quota, by sliding windows. */
export class RateLimits {
  /** For each quota, the latest turns that were given out, some perhaps in the future. */
  private readonly turns = new Map<string, number[]>();

  constructor(
    private readonly worker: WorkerName,
    private readonly clock: Clock,
  ) {}

  async waitForTurn(sdkId: string, operation: string, place: Place): Promise<void> {
    const { name, share } = quotaOf(sdkId, operation);
    const key = `${name}/${place.account}/${place.region}`;
    const turns = this.turns.get(key) ?? [];
    this.turns.set(key, turns);

    const now = this.clock.now();
    const leaving = turns.length < share[this.worker] ? undefined : turns.shift();
    const turn = leaving === undefined ? now : Math.max(now, leaving + share.windowMs + 1);
    turns.push(turn);
    if (turn > now) await this.clock.sleep(turn - now);
  }
}
