import type { AwsAccess } from '../aws/access.js';
import { AUDIT_DETAIL_TYPE } from '../aws/event-selectors.js';
import type { AwsEvent } from '../aws/kind.js';
import type { HintQueue } from '../deploy/event-path/deployed-rules.js';
import { systemClock, type Item } from '../engine/contracts/ports.js';
import { Ledger } from '../engine/ledger/ledger.js';
import { readSnapshot } from '../engine/ledger/snapshot.js';
import { configSchema, type ConfigInput, type Home, type Settings } from '../model/config.js';
import type { StatusRow } from '../model/status.js';
import type { WorkerName } from '../model/topology.js';
import { AwsCloud } from './aws/cloud.js';
import { startFakes, type AwsFakes } from './aws/fakes.js';
import { connectAws } from './aws/sdk-bridge.js';
import { EventBus } from './event-bus.js';
import { GoogleCloud } from './gcp/index.js';
import { Process } from './process.js';
import { Random } from './random.js';
import { Stack } from './stack.js';
import { VirtualTime } from './virtual-time.js';
import { Wire } from './wire.js';
import type { World } from './world.js';

export const SANDBOX_HOME: Home = {
  account: '111111111111',
  region: 'us-east-1',
  partition: 'aws',
  stack: 'Latebind',
};

const START = Date.UTC(2027, 0, 1);
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const IDLE_LIMIT_MS = 6 * 3_600_000;

export interface SandboxOptions {
  readonly seed?: number;
  readonly home?: Partial<Home>;
  /** What an earlier stack left in the table. */
  readonly ledger?: Iterable<Item>;
}

export interface DeployOptions {
  /** Replaces the config. The table and the queues stay. */
  readonly config?: ConfigInput;
  /** Sweep every `sweepMinutes`. Off by default, so that a test shows what events alone do. */
  readonly scheduled?: boolean;
  /** False loses CloudFormation's event, and with it the sweep that follows a deployment. */
  readonly announced?: boolean;
}

/**
 * A simulated cloud on a virtual clock. It holds the process's timers, so dispose of one before
 * creating the next.
 */
export class Sandbox {
  readonly world: World;
  readonly wire = new Wire(systemClock);
  readonly bus: EventBus;
  readonly aws: AwsFakes;
  readonly gcp: GoogleCloud;
  readonly stack: Stack;
  settings: Settings;

  private readonly time: VirtualTime;
  private readonly cloud: AwsCloud;

  constructor(config: ConfigInput = {}, { seed = 1, home, ledger }: SandboxOptions = {}) {
    this.settings = { ...configSchema.parse(config), home: { ...SANDBOX_HOME, ...home } };
    this.time = new VirtualTime(START, seed);
    this.world = {
      home: this.settings.home,
      clock: systemClock,
      random: new Random(seed),
      wire: this.wire,
      after: (ms, action) => void setTimeout(action, ms),
      emit: (event) => this.bus.put(event),
    };
    this.bus = new EventBus(this.world, (event, queue) => this.isStopped(event, queue));
    this.cloud = new AwsCloud(this.world);
    this.aws = startFakes(this.cloud);
    this.gcp = new GoogleCloud(this.world);
    this.stack = new Stack(
      this.world,
      (caller, worker, settings, table) => ({
        aws: connectAws(this.cloud, caller, worker, settings, table),
        gcp: settings.gcp && this.gcp.connect(caller, settings),
      }),
      ledger,
    );
  }

  /** Until the first deployment, the cloud runs without latebind. */
  deploy({ config, scheduled = false, announced = true }: DeployOptions = {}): this {
    if (config) this.settings = { ...configSchema.parse(config), home: this.settings.home };
    this.bus.connect(this.settings, this.stack.queues.hints, this.stack.queues.releases);
    this.aws.organization.deploy(this.settings);
    this.aws.events.deploy(this.settings);
    this.stack.start(this.settings, scheduled);
    if (announced) this.stack.announceDeployment();
    return this;
  }

  /** A new process's access to AWS, to try a kind or a writer alone. Await it by `complete`. */
  access(worker: WorkerName = 'apply'): AwsAccess {
    return connectAws(this.cloud, new Process(worker), worker, this.settings);
  }

  /** Lets time pass until `work` has settled. */
  async complete<Result>(work: Promise<Result>): Promise<Result> {
    let settled = false;
    void Promise.allSettled([work]).then(() => (settled = true));
    if (await this.time.runUntil(() => settled)) return work;
    throw new Error('The work waits for something that the sandbox will never do.');
  }

  async runFor(ms: number): Promise<void> {
    for (let left = ms; left >= 0; left -= LONGEST_TIMER_MS) {
      await this.complete(systemClock.sleep(Math.min(left, LONGEST_TIMER_MS)));
    }
  }

  /** Lets time pass until `condition` holds, and throws if that takes longer than `limitMs`. */
  async runUntil(condition: () => boolean, limitMs = IDLE_LIMIT_MS): Promise<void> {
    const limit = Date.now() + limitMs;
    await this.time.runUntil(() => condition() || Date.now() > limit);
    if (Date.now() > limit || !condition()) {
      throw new Error(`The awaited state did not come within ${limitMs / 1000} s of virtual time.`);
    }
  }

  /** Until nothing is left to happen but scheduled sweeps and the polls of addresses. Other delayed messages are waited for. */
  runUntilIdle(limitMs?: number): Promise<void> {
    const isIdle = (): boolean => {
      const timers = this.time.pendingTimers - Number(this.stack.isScheduled);
      return timers === 0 || (timers === 1 && this.stack.onlyPolls);
    };
    return this.runUntil(isIdle, limitMs);
  }

  /** Sweeps now, and lets all that follows from it happen. */
  sweep(): Promise<void> {
    this.stack.orderSweep();
    return this.runUntilIdle();
  }

  /** What `latebind status` would show. */
  async status(): Promise<readonly StatusRow[]> {
    return (await readSnapshot(new Ledger(this.stack.table, systemClock))).rows;
  }

  dispose(): void {
    this.time.dispose();
  }

  private isStopped(event: AwsEvent, queue: HintQueue): boolean {
    const { cloudtrail, events, organization } = this.aws;
    if (this.settings.organization && !organization.forwards(event)) return true;
    const isUnlogged = event['detail-type'] === AUDIT_DETAIL_TYPE && !cloudtrail.logsWrites(event);
    return isUnlogged || events.stops(event, queue);
  }
}
