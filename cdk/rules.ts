import { Token } from 'aws-cdk-lib';
import { CfnRule, type CfnRuleProps } from 'aws-cdk-lib/aws-events';
import type { Construct } from 'constructs';
import { globalRegion } from '../src/aws/clients.js';
import { rulePrefix } from '../src/aws/deployed-names.js';
import { eventRules, type EventRule } from '../src/event-rules.js';
import { watchedAccounts, watchedRegions, type Home, type Settings } from '../src/model/config.js';
import type { Place } from '../src/model/resource.js';

const MAX_RULE_NAME = 64;

/** The rules whose events arise in one place. Where that is not known yet, any might. */
export function rulesAt(settings: Settings, { account, region }: Place): EventRule[] {
  const among = (values: readonly string[], value: string): boolean =>
    Token.isUnresolved(value) || values.includes(value);
  const watched =
    among(watchedAccounts(settings), account) && among(watchedRegions(settings), region);
  const getsGlobal = among([globalRegion(settings.home.partition)], region);
  return eventRules(settings).filter(({ global, pattern }) => {
    const accounts = (pattern.account as string[] | undefined) ?? [account];
    return (global ? getsGlobal : watched) && among(accounts, account);
  });
}

export interface RuleProps extends Omit<CfnRuleProps, 'name' | 'state' | 'targets'> {
  readonly name: string;
  readonly target: Omit<CfnRule.TargetProperty, 'id'>;
}

// The L2 rule adds a statement to its queue's policy for each rule, and SQS allows only 20.
export function addRule(scope: Construct, home: Home, props: RuleProps): CfnRule {
  const { name, target, ...rest } = props;
  return new CfnRule(scope, name, {
    ...rest,
    name: (rulePrefix(home) + name).slice(0, MAX_RULE_NAME),
    state: 'ENABLED',
    targets: [{ id: 'latebind', ...target }],
  });
}
