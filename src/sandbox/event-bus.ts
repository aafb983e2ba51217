import { globalRegion } from '../aws/clients.js';
import type { AwsEvent } from '../aws/kind.js';
import type { HintQueue } from '../deploy/event-path/deployed-rules.js';
import { deploymentPattern, eventRules, releaseRules } from '../deploy/event-rules.js';
import type { Queue } from '../engine/contracts/ports.js';
import { GCP_EVENT_PATTERN } from '../gcp/events.js';
import type { Settings } from '../model/config.js';
import { watchedAccounts, watchedRegions } from '../model/watched.js';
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

  private targetsOf: (event: AwsEvent) => Queue[] = () => [];

  constructor(
    private readonly world: World,
    private readonly isStopped: (event: AwsEvent, queue: HintQueue) => boolean = () => false,
  ) {}

  /** Installs the rules that this config deploys, in place of any earlier ones. */
  connect(settings: Settings, hints: Queue, releases?: Queue): void {
    const accepts = rulesOf(settings);
    const releasing = releaseRules(settings);
    this.targetsOf = (event) => {
      if (!accepts(event)) return [];
      const mayRelease =
        releases && releasing.some(({ pattern }) => matchesPattern(pattern, event));
      return [
        ...(this.isStopped(event, 'hints') ? [] : [hints]),
        ...(mayRelease && !this.isStopped(event, 'releases') ? [releases] : []),
      ];
    };
  }

  put(event: AwsEvent): void {
    const { random, clock } = this.world;
    const time = new Date(clock.now()).toISOString().replace(/\.\d+/, '');
    const envelope = { version: '0', id: random.uuid(), time, resources: [], ...event };
    this.emitted.push(envelope);
    const targets = this.targetsOf(envelope);
    if (targets.length === 0) return;

    const { project } = event.detail;
    const group = typeof project === 'string' ? project : event.account;
    const message = { body: JSON.stringify(envelope), group };
    for (const delay of this.deliveries(envelope)) {
      for (const target of targets) this.world.after(delay, () => void target.send([message]));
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
    (settings.organization !== undefined || accounts.includes(event.account)) &&
    rules.some(
      ({ pattern, global }) =>
        (global ? event.region === globalRegion(home.partition) : regions.includes(event.region)) &&
        matchesPattern(pattern, event),
    );
}
