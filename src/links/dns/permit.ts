import type { Settings, ZoneRule } from '../../model/config.js';
import { isStatusReason, statusReason, type StatusReason } from '../../model/status.js';
import { modeUnder } from '../zone-rules.js';
import { allowedRules, rulesOfTarget } from './permission.js';
import type { DnsTarget, DnsValue } from './records.js';
import { grantingRules } from './subtree.js';

export function permitRecord(
  target: DnsTarget,
  settings: Settings,
  value: DnsValue | undefined,
  claimant: string | undefined,
): 'write' | 'observe' | StatusReason {
  const { name, grant } = target;
  const own = rulesOfTarget(target, settings);
  // An NS set is dangerous to keep, so it may go whoever has lost the right to it.
  const endsDelegation =
    grant?.sort === 'delegation' && !value && own.some(({ allow }) => allow.includes(grant.sort));
  const rules =
    grant && !endsDelegation
      ? grantingRules(grant, own, claimant, settings)
      : allowedRules(name, own, endsDelegation ? undefined : claimant, settings);
  if (isStatusReason(rules)) return rules;
  const hasHealth = value?.some((set) => set.health !== undefined || set.healthCheck);
  const isRouted = target.set !== undefined || hasHealth;
  return (isRouted ? whyNoRouting(name, rules) : undefined) ?? modeUnder(rules, settings);
}

export function whyNoRouting(name: string, rules: readonly ZoneRule[]): StatusReason | undefined {
  if (rules.length > 0 && rules.every(({ project }) => project)) {
    const message = `${name} is in Cloud DNS, which keeps all routes of a name in one record. Routing options work only in Route 53.`;
    return statusReason('UnsupportedRecord', message);
  }
  if (rules.some(({ allow }) => allow.includes('routing') || allow.includes('shared-routing')))
    return undefined;
  const message = `Routing policies and health options are off for ${name}. Add \`allow: [routing]\` to ${rules[0]?.domain} in the config.`;
  return statusReason('NameNotAllowed', message);
}
