import type { Clock } from '../engine/ports.js';
import type { Place } from '../model/resource.js';
import { WORKERS, type WorkerName } from '../topology.js';
import { SlidingWindows } from './sliding-windows.js';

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
/** The 20 a second that each of EC2's reads allows. Apply makes none. */
const EC2_CALL: Share = { windowMs: 1000, discover: 4, apply: 1, sweep: 4 };
/** An assumption: every other service bears 40 a second. If not, the SDK backs off. */
const ASSUMED: Share = { windowMs: 1000, discover: 8, apply: 2, sweep: 4 };

function quotaOf(sdkId: string, operation: string): { name: string; share: Share } {
  if (sdkId === 'Route 53') return { name: sdkId, share: ROUTE_53 };
  if (sdkId === 'Resource Groups Tagging API') return { name: sdkId, share: TAGGING };
  if (sdkId === 'EC2') return { name: operation, share: EC2_CALL };
  if (operation.includes('SubscriptionFilter'))
    return { name: operation, share: SUBSCRIPTION_CALL };
  return { name: sdkId, share: ASSUMED };
}

/** Keeps one process within its share of each quota. */
export class RateLimits {
  private readonly windows: SlidingWindows;

  constructor(
    private readonly worker: WorkerName,
    clock: Clock,
  ) {
    this.windows = new SlidingWindows(clock);
  }

  waitForTurn(sdkId: string, operation: string, { account, region }: Place): Promise<void> {
    const { name, share } = quotaOf(sdkId, operation);
    const allowance = { limit: share[this.worker], windowMs: share.windowMs };
    return this.windows.take(`${name}/${account}/${region}`, allowance);
  }
}
