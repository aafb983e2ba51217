import type { AwsAccess } from '../aws/access.js';
import { systemClock } from '../engine/ports.js';
import { configSchema, type ConfigInput, type Home, type Settings } from '../model/config.js';
import type { WorkerName } from '../topology.js';
import { AwsCloud } from './aws/cloud.js';
import { startFakes, type AwsFakes } from './aws/fakes.js';
import { connectAws } from './aws/sdk-bridge.js';
import { EventBus } from './event-bus.js';
import { GoogleCloud } from './gcp/index.js';
import { Process } from './process.js';
import { Random } from './random.js';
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

export interface SandboxOptions {
  readonly seed?: number;
  readonly home?: Partial<Home>;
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
  readonly settings: Settings;

  private readonly time: VirtualTime;
  private readonly cloud: AwsCloud;

  constructor(config: ConfigInput = {}, { seed = 1, home }: SandboxOptions = {}) {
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
    this.bus = new EventBus(this.world);
    this.cloud = new AwsCloud(this.world);
    this.aws = startFakes(this.cloud);
    this.gcp = new GoogleCloud(this.world);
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
    await this.complete(systemClock.sleep(ms));
  }

  dispose(): void {
    this.time.dispose();
  }
}
