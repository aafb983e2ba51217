import { globalRegion } from '../aws/clients.js';
import type { AwsEvent } from '../aws/kind.js';
import type { Queue } from '../engine/ports.js';
import { deploymentPattern, eventRules } from '../event-rules.js';
import { GCP_EVENT_PATTERN } from '../gcp/events.js';
import { watchedAccounts, watchedRegions, type Settings } from '../model/config.js';
import { matchesPattern } from './event-pattern.js';
import type { World } from './world.js';

const USUAL_DELAY_MS = 1000;

/** The default buses of all accounts and regions, with a spoke in each one that is watched. */
export class EventBus {
  /** Every event that was emitted, whether or not a rule wanted it. */
  readonly emitted: AwsEvent[] = [];
  /**
   * The delay of each copy of a matched event, in milliseconds. None loses it, two double it, and
   * unequal ones reorder events.
   */
  deliveries: (event: AwsEvent) => readonly number[] = () => [USUAL_DELAY_MS];

  private route: { accepts: (event: AwsEvent) => boolean; target: Queue } | undefined;

  constructor(private readonly world: World) {}

  /** Installs the rules that this config deploys, in place of any earlier ones. */
  connect(settings: Settings, target: Queue): void {
    this.route = { accepts: rulesOf(settings), target };
  }

  put(event: AwsEvent): void {
    const { random, clock } = this.world;
    const time = new Date(clock.now()).toISOString().replace(/\.\d+/, '');
    const envelope = { version: '0', id: random.uuid(), time, resources: [], ...event };
    this.emitted.push(envelope);
    if (!this.route?.accepts(envelope)) return;

    const { target } = this.route;
    const body = JSON.stringify(envelope);
    for (const delay of this.deliveries(envelope)) {
      this.world.after(delay, () => void target.send([{ body }]));
    }
  }
}

function rulesOf(settings: Settings): (event: AwsEvent) => boolean {
  const { home, zones } = settings;
  const ofMainStack = [
    deploymentPattern(settings),
    ...(settings.gcp?.pushAccount ? [GCP_EVENT_PATTERN] : []),
  ];
  const rules = [
    ...eventRules(settings),
    ...ofMainStack.map((pattern) => ({ pattern, global: false })),
  ];
  const accounts = [...watchedAccounts(settings), ...zones.flatMap(({ account }) => account ?? [])];
  const regions = [home.region, ...watchedRegions(settings)];
  return (event) =>
    accounts.includes(event.account) &&
    rules.some(
      ({ pattern, global }) =>
        (global ? event.region === globalRegion(home.partition) : regions.includes(event.region)) &&
        matchesPattern(pattern, event),
    );
}
