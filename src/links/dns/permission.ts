import type { Settings, ZoneRule } from '../../model/config.js';
import { departureMessage } from '../../model/organization.js';
import { statusReason, type StatusReason } from '../../model/status.js';
import { listSome } from '../../model/suggest.js';
import { isWatchedAccount } from '../../model/watched.js';
import { coveredDomain, isClaimant, ruleMeans } from '../zone-rules.js';
import type { DnsTarget } from './records.js';

/** The rules with the longest domain that covers a name. */
export function longestRules(name: string, rules: readonly ZoneRule[]): ZoneRule[] {
  // A rule that spells its domain out wins over a `*.` rule that covers the same one.
  const weight = (rule: ZoneRule): number =>
    (coveredDomain(rule, name)?.length ?? -Infinity) - (rule.domain.startsWith('*.') ? 0.5 : 0);
  const longest = Math.max(0, ...rules.map(weight));
  return rules.filter((rule) => weight(rule) === longest);
}

/** The config's rules for the zone and the name that a target asks for. */
export function rulesOfTarget(target: DnsTarget, settings: Settings): ZoneRule[] {
  const name = target.grant?.domain ?? target.name;
  const matching = settings.zones.filter((rule) => ruleMeans(rule, target, settings, name));
  return longestRules(name, matching);
}

/** The rules that allow the claimant to use the name, or the reason why none does. */
export function allowedRules(
  name: string,
  rules: readonly ZoneRule[],
  claimant: string | undefined,
  settings: Settings,
): ZoneRule[] | StatusReason {
  if (settings.zones.some(({ protect }) => protect.includes(name))) {
    return statusReason(
      'NameProtected',
      `${name} is listed under \`protect\`, so it is never touched.`,
    );
  }
  const refusals = rules.map((rule) => refusal(name, rule, claimant, settings));
  const allowed = rules.filter((_, index) => !refusals[index]);
  if (allowed.length > 0) return allowed;
  const named = settings.zones.map(({ domain, visibility }) =>
    visibility ? `${domain} if ${visibility}` : domain,
  );
  const domains = listSome([...new Set(named)]) || 'none';
  const message = `No configured zone fits ${name} (configured: ${domains}). Correct the name, or add its domain to \`zones\`.`;
  return refusals[0] ?? statusReason('NameNotAllowed', message);
}

function refusal(
  name: string,
  rule: ZoneRule,
  claimant: string | undefined,
  settings: Settings,
): StatusReason | undefined {
  if (claimant === undefined) return undefined;
  if (!isClaimant(claimant, rule, settings)) {
    const message = `${claimant} may not claim names in ${rule.domain}. Add it to that zone's \`claimants\`.`;
    const departure = !isWatchedAccount(claimant, settings) && departureMessage(claimant, settings);
    const remedy = ' If it still has a record there, `latebind remove` deletes that.';
    return statusReason(
      'ClaimantNotAllowed',
      departure || (settings.organization ? message + remedy : message),
    );
  }
  const apex = name === coveredDomain(rule, name) ? 'apex' : undefined;
  const special = name.startsWith('*.') ? 'wildcard' : apex;
  if (!special || rule.allow.includes(special)) return undefined;
  const message = `A tag may not claim the ${special} ${name}. Add \`allow: [${special}]\` to ${rule.domain} in the config.`;
  return statusReason('NameNotAllowed', message);
}
