import type { AwsEvent } from '../aws/kind.js';
import type { World } from './world.js';

/** The default buses of all accounts and regions. */
export class EventBus {
  /** Every event that was emitted, whether or not a rule wanted it. */
  readonly emitted: AwsEvent[] = [];

  constructor(private readonly world: World) {}

  put(event: AwsEvent): void {
    const { random, clock } = this.world;
    const time = new Date(clock.now()).toISOString().replace(/\.\d+/, '');
    const envelope = { version: '0', id: random.uuid(), time, resources: [], ...event };
    this.emitted.push(envelope);
  }
}
