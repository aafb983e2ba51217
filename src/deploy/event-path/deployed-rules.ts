import { inboxName } from '../../aws/deployed-names.js';
import { GCP_EVENT_PATTERN } from '../../gcp/events.js';
import type { Settings } from '../../model/config.js';
import type { Place } from '../../model/resource.js';
import {
  deploymentPattern,
  releaseRules,
  type EventPattern,
  type EventRule,
} from '../event-rules.js';
import { hasSpokes, isHome, ruleName, rulesAt } from '../spokes.js';

export const DEFAULT_BUS = 'default';

export type HintQueue = 'hints' | 'releases';

export interface DeployedRule {
  readonly name: string;
  readonly description: string;
  readonly bus: string;
  /** Absent for the sweep's rule, which has a schedule instead. */
  readonly pattern?: EventPattern;
  /** The queue that it targets. Absent for a spoke's rules, which target the main stack's bus. */
  readonly queue?: HintQueue;
  /** The path of the event's field that becomes the message group, for fair queuing. */
  readonly groupBy?: string;
}

/** The main stack's rules, under their short names. `services` are the rules for its own place. */
export function mainRules(settings: Settings, services: readonly EventRule[]): DeployedRule[] {
  const inbox = hasSpokes(settings) ? inboxName(settings.home) : undefined;
  const aws = { bus: DEFAULT_BUS, queue: 'hints', groupBy: '$.account' } as const;
  const google = { ...aws, groupBy: '$.detail.project' };
  const own = { bus: DEFAULT_BUS, queue: 'hints' } as const;

  const rules: DeployedRule[] = [
    ...services.map(({ name, pattern }) => ({
      ...aws,
      name,
      pattern,
      description: `What aws.${name} reports`,
    })),
    { ...own, name: 'sweep', description: 'Starts a sweep' },
    {
      ...own,
      name: 'deployed',
      pattern: deploymentPattern(settings),
      description: 'Starts a sweep when this stack has been deployed',
    },
  ];
  if (settings.gcp?.pushAccount) {
    rules.push({
      ...google,
      name: 'gcp',
      pattern: GCP_EVENT_PATTERN,
      description: "Google's audit logs",
    });
  }
  if (inbox) {
    const pattern = { source: [{ prefix: 'aws.' }] };
    rules.push({
      ...aws,
      bus: inbox,
      name: 'spokes',
      pattern,
      description: 'What the spokes forward',
    });
  }
  for (const { name, released, pattern } of releaseRules(settings)) {
    const isGoogle = pattern.source === GCP_EVENT_PATTERN.source;
    const rule: DeployedRule = {
      ...(isGoogle ? google : aws),
      queue: 'releases',
      name,
      pattern,
      description: `What may release ${released}`,
    };
    rules.push(rule);
    if (inbox && !isGoogle) rules.push({ ...rule, bus: inbox, name: `spoke-${name}` });
  }
  return rules;
}

/** Every rule that this config deploys in one place, under its full name. */
export function deployedRules(
  settings: Settings,
  place: Place,
): Omit<DeployedRule, 'description'>[] {
  const { home } = settings;
  const services = rulesAt(settings, place);
  const rules = isHome(home, place)
    ? mainRules(settings, services)
    : services.map((rule) => ({ ...rule, bus: DEFAULT_BUS }));
  return rules.map((rule) => ({ ...rule, name: ruleName(home, rule.name) }));
}
