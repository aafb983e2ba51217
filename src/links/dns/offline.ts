import type { OfflineRules } from '../../engine/contracts/offline-rules.js';
import type { Settings } from '../../model/config.js';
import { canonicalName, isWithin } from '../../model/dns-name.js';
import { isStatusReason, statusReason } from '../../model/status.js';
import { hasPlaceholders, withSample } from '../../model/template.js';
import { baseDomain, coveredDomain, providerOf } from '../zone-rules.js';
import { PUBLISHABLE } from './desire.js';
import type { DnsSpec } from './options.js';
import { allowedRules } from './permission.js';
import type { DnsTarget } from './records.js';
import { setOf } from './routing.js';
import { rulesToSearch } from './zone-choice.js';

const BOTH = ['private', 'public'] as const;

export const dnsOffline: OfflineRules<DnsSpec, DnsTarget> = {
  possibleLinks: ({ names, wildcard, zone }, { settings }) =>
    names.flatMap((name) =>
      (zone === 'both' ? BOTH : [zone]).map((choice) => {
        const targets = possibleTargets(wildcard ? `*.${name}` : name, choice, settings);
        return () => targets;
      }),
    ),

  whyUnfit({ pool }, kind, use) {
    const offered = kind.attributes.filter((attribute) => PUBLISHABLE.includes(attribute));
    if (use && !offered.includes(use)) {
      const message = `use=${use} does not fit the kind ${kind.name}. Use one of: ${offered.join(', ')}.`;
      return statusReason('UnsupportedRecord', message);
    }
    if (!pool || offered.some((attribute) => attribute.includes('ip'))) return undefined;
    const message = `pool=true needs IP addresses, and the kind ${kind.name} has a host name. Remove pool=.`;
    return statusReason('UnsupportedRecord', message);
  },

  whyNoTarget(name, { zone }, settings, claimant) {
    if (zone === 'both' && !hasPlaceholders(name)) {
      const lacking = BOTH.find((choice) => rulesToSearch(name, choice, settings).length === 0);
      const message = `No ${lacking} zone is configured for ${name}. Remove zone=both, or add one to \`zones\`.`;
      return lacking && statusReason('NameNotAllowed', message);
    }
    if (zone) return undefined;
    const rules = allowedRules(name, rulesToSearch(name, undefined, settings), claimant, settings);
    if (isStatusReason(rules)) return undefined;
    if (!BOTH.every((one) => rules.some(({ visibility }) => visibility === one))) return undefined;
    const message = `${name} fits a public and a private zone. Choose with zone=private, zone=public or zone=both.`;
    return statusReason('AmbiguousZone', message);
  },

  compete: ({ spec: a }, { spec: b }) =>
    (setOf(a) ?? setOf(b)) === (setOf(b) ?? setOf(a)) &&
    (a.zone === b.zone || [a, b].some(({ zone }) => !zone || zone === 'both')),

  valueOptions: ({ type, pool }) => [type, pool],
  isPooled: ({ pool }) => pool === true,
  sharingAdvice: 'For IP addresses, pool=true shares it.',
  nameTemplates: ({ names }) => names,
};

function possibleTargets(
  typed: string,
  choice: string | undefined,
  settings: Settings,
): DnsTarget[] {
  const name = canonicalName(typed) ?? typed;
  const rules = rulesToSearch(name, choice, settings);
  return (rules.length > 0 ? rules : [undefined]).flatMap((rule) => {
    // A rule that names its zone may cover only a part of it, so the rule's domain is no apex.
    const domain = rule && (rule.zone ? canonicalName(rule.zone) : coveredDomain(rule, name));
    const known = rule?.visibility ?? BOTH.find((one) => one === choice);
    return (known ? [known] : (['public', 'private'] as const)).map((visibility) => ({
      provider: rule ? providerOf(rule) : 'route53',
      account: '',
      zone: '',
      domain: domain ?? '',
      visibility,
      name,
    }));
  });
}

/** Whether a template's name falls under the same entries of `zones`, whatever fills it. */
export function hasFixedDomain(template: string, { zones }: Settings): boolean {
  const [, fixed = ''] = /\.([^ ]+)$/.exec(withSample(template, ' ')) ?? [];
  const tail = canonicalName(fixed);
  const domains = zones.map(baseDomain);
  return tail !== undefined && !domains.some((domain) => domain !== tail && isWithin(domain, tail));
}
