import type { EventBridge, Rule } from '@aws-sdk/client-eventbridge';
import { inboxName } from '../../aws/deployed-names.js';
import type { AwsEvent } from '../../aws/kind.js';
import {
  DEFAULT_BUS,
  deployedRules,
  type HintQueue,
} from '../../deploy/event-path/deployed-rules.js';
import type { EventPattern } from '../../deploy/event-rules.js';
import { rolesFingerprint } from '../../deploy/grants.js';
import { isHome, ruleName, spokePlaces } from '../../deploy/spokes.js';
import type { Settings } from '../../model/config.js';
import type { Place } from '../../model/resource.js';
import { matchesPattern } from '../event-pattern.js';
import { pageOf } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import { organizationFake } from './organization.js';

const RULES_PER_PAGE = 10;

export type FakeRule = Rule & Place & { readonly queue?: HintQueue };

/**
 * The rules of the main stack and its spokes. A driver takes a rule's full name or its last part,
 * such as `rds`, and a place: by default, the stack's account and region.
 */
export interface EventRulesFake {
  readonly rules: FakeRule[];
  /** As with CloudFormation, a rule that was disabled by hand stays so. */
  deploy(settings: Settings): void;
  disableRule(name: string, place?: Partial<Place>): void;
  enableRule(name: string, place?: Partial<Place>): void;
  deleteRule(name: string, place?: Partial<Place>): void;
  /** Whether a rule that should carry the event to this queue is disabled or deleted. */
  stops(event: AwsEvent, queue: HintQueue): boolean;
}

export function eventRulesFake(cloud: AwsCloud): EventRulesFake {
  const { home } = cloud.world;
  const rules: FakeRule[] = [];
  /** They stay known, since what they would have matched is lost. */
  const deleted: FakeRule[] = [];

  const organization = cloud.use(organizationFake);
  /** The rules of an organization's members, by account. They are made when first asked for. */
  const ofMembers = new Map<string, { settings: Settings; rules: FakeRule[] }>();

  const listOf = (account: string): FakeRule[] => {
    const settings = organization.stackInstance(account);
    if (!settings) return rules;
    const last = ofMembers.get(account);
    if (last?.settings === settings) return last.rules;
    const Description = rolesFingerprint(settings);
    const made = rulesIn(spokePlaces(settings, [account]), settings, last?.rules ?? []).map(
      (rule) => ({ ...rule, Description }),
    );
    ofMembers.set(account, { settings, rules: made });
    return made;
  };
  const at = ({ account = home.account, region = home.region }: Partial<Place> = {}): FakeRule[] =>
    listOf(account).filter((rule) => rule.account === account && rule.region === region);
  const named = (name: string, place?: Partial<Place>): FakeRule => {
    const rule = at(place).find(({ Name }) => Name === name || Name === ruleName(home, name));
    if (rule) return rule;
    const names = at(place).map(({ Name }) => Name);
    throw new Error(
      `No rule "${name}" is deployed there. There is: ${names.join(', ') || 'none'}.`,
    );
  };

  cloud.serve<EventBridge>({
    sdkId: 'EventBridge',
    name: 'events',
    operations: {
      ListRules({ NamePrefix = '', EventBusName = DEFAULT_BUS, NextToken }, call) {
        const found = at(call).filter(
          (rule) => rule.EventBusName === EventBusName && rule.Name?.startsWith(NamePrefix),
        );
        const { items, next } = pageOf(found, NextToken, RULES_PER_PAGE);
        return { Rules: items, NextToken: next };
      },
    },
  });

  return {
    rules,
    deploy(settings) {
      rules.splice(0, Infinity, ...rulesIn([home, ...spokePlaces(settings)], settings, rules));
      deleted.length = 0;
    },
    disableRule: (name, place) => void (named(name, place).State = 'DISABLED'),
    enableRule: (name, place) => void (named(name, place).State = 'ENABLED'),
    deleteRule(name, place) {
      const rule = named(name, place);
      const list = listOf(rule.account);
      deleted.push(...list.splice(list.indexOf(rule), 1));
    },
    stops(event, queue) {
      const lastBus = isHome(home, event) ? DEFAULT_BUS : inboxName(home);
      const isOnItsWay = (rule: FakeRule): boolean =>
        isHome(home, rule)
          ? rule.EventBusName === lastBus && rule.queue === queue
          : rule.account === event.account && rule.region === event.region;
      const standing = [...rules, ...(ofMembers.get(event.account)?.rules ?? [])];
      return [...deleted, ...standing.filter(({ State }) => State === 'DISABLED')]
        .filter(isOnItsWay)
        .some(
          ({ EventPattern: text }) =>
            !!text && matchesPattern(JSON.parse(text) as EventPattern, event),
        );
    },
  };
}

function rulesIn(
  places: readonly Place[],
  settings: Settings,
  earlier: readonly FakeRule[],
): FakeRule[] {
  return places.flatMap(({ account, region }) => {
    const here = earlier.filter((rule) => rule.account === account && rule.region === region);
    return deployedRules(settings, { account, region }).map(({ name, bus, pattern, queue }) => ({
      account,
      region,
      queue,
      Name: name,
      EventBusName: bus,
      EventPattern: pattern && JSON.stringify(pattern),
      State: here.find(({ Name }) => Name === name)?.State ?? 'ENABLED',
    }));
  });
}
