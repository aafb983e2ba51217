import type { Clock, Table } from '../engine/contracts/ports.js';
import type { Place } from '../model/resource.js';
import { WORKERS, type WorkerName } from '../model/topology.js';
import { SharedTurns } from './shared-turns.js';
import { SlidingWindows } from './sliding-windows.js';

// latebind takes at most half of an API's rate, in each account and region. The other half is for
// the account's own tools.

/**
 * The attempts that one process of each function may make in any window. At most 4 discover,
 * 2 apply and 1 sweep work in one account and region at once, which gives the totals below.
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
/** 20 of the 40 that each of EC2's reads allows in 2 s. Apply makes none. */
const EC2_CALL: Share = { windowMs: 2000, discover: 4, apply: 1, sweep: 4 };
/** For the services that publish no rate. If this is too high, the SDK backs off. */
const ASSUMED: Share = { windowMs: 1000, discover: 6, apply: 2, sweep: 8 };

/**
 * An API whose rate is too low to divide among processes, with the calls a second for each function
 * as a whole. Only one apply process works in an account and region at a time. Discover's processes
 * coordinate through the ledger.
 */
interface SlowApi extends Partial<Record<WorkerName, number>> {
  /** Matches `<the client's serviceId>:<operation>`. */
  readonly calls: RegExp;
  /** The operations share one quota. */
  readonly together?: boolean;
}

const OF_FIVE = { discover: 1.5, sweep: 1 };
const OF_TEN = { discover: 3, sweep: 2 };
const OF_FIFTEEN = { discover: 4, sweep: 3 };

const SLOW_APIS: readonly SlowApi[] = [
  { calls: /^Lambda:GetPolicy$/, apply: 7 },
  { calls: /^Lambda:(?!GetFunction$)/, together: true, discover: 3, apply: 2, sweep: 2 },
  { calls: /^Kinesis:DescribeStreamSummary$/, discover: 6, sweep: 4 },
  { calls: /^(Kinesis|Firehose):/, ...OF_FIVE },
  { calls: /^CloudWatch Logs:.*SubscriptionFilter/, apply: 2 },
  { calls: /^CloudWatch Logs:DescribeLogGroups$/, ...OF_TEN },
  { calls: /^CloudWatch Logs:/, ...OF_FIVE },
  { calls: /^ACM:/, discover: 2, apply: 1, sweep: 1 },
  { calls: /^SESv2:/, together: true, discover: 0.3, sweep: 0.2 },
  { calls: /^API Gateway:/, together: true, ...OF_TEN },
  // Both processes of apply may call Organizations at once.
  { calls: /^Organizations:DescribeAccount$/, discover: 2, apply: 3, sweep: 2 },
  { calls: /^Organizations:ListAccounts$/, apply: 2, sweep: 4 },
  { calls: /^Organizations:/, discover: 0.5, apply: 0.5, sweep: 1 },
  { calls: /^Resource Groups Tagging API:/, ...OF_FIFTEEN },
];

/** Keeps one process within its share of each quota. */
export class RateLimits {
  private readonly windows: SlidingWindows;
  private readonly shared: SharedTurns | undefined;

  /** Without `table`, a discover process assumes that it is the only one. */
  constructor(
    private readonly worker: WorkerName,
    clock: Clock,
    table?: Table,
  ) {
    this.windows = new SlidingWindows(clock);
    this.shared = table && worker === 'discover' ? new SharedTurns(table, clock) : undefined;
  }

  waitForTurn(sdkId: string, operation: string, { account, region }: Place): Promise<void> {
    const call = `${sdkId}:${operation}`;
    const keyFor = (quota: string): string => `${quota}/${account}/${region}`;
    const slow = SLOW_APIS.find(({ calls }) => calls.test(call));
    if (slow) {
      const key = keyFor(slow.together ? sdkId : call);
      const windowMs = Math.ceil(1000 / (slow[this.worker] ?? 1));
      return this.shared?.take(key, windowMs) ?? this.windows.take(key, { limit: 1, windowMs });
    }
    const share = sdkId === 'Route 53' ? ROUTE_53 : sdkId === 'EC2' ? EC2_CALL : ASSUMED;
    const allowance = { limit: share[this.worker], windowMs: share.windowMs };
    return this.windows.take(keyFor(share === EC2_CALL ? call : sdkId), allowance);
  }
}
