import type { Draft, Expansion, Form, LinkType } from '../../engine/contracts/link-type.js';
import { canonicalName } from '../../model/dns-name.js';
import { isStatusReason, statusReason, type StatusReason } from '../../model/status.js';
import { quote } from '../../model/suggest.js';
import { fillTemplate, hasPlaceholders, withSample } from '../../model/template.js';
import { zoneRef } from '../zone-rules.js';
import { describeRecords, inspectName, recordFields, sameRecords } from './compare.js';
import { delegateForm, vetDelegation } from './delegate.js';
import { whyIncompatible } from './delegation.js';
import { desireRecords, PUBLISHABLE } from './desire.js';
import { dnsOffline, hasFixedDomain } from './offline.js';
import { dnsSchema, type DnsSpec } from './options.js';
import { allowedRules, rulesOfTarget } from './permission.js';
import { permitRecord, whyNoRouting } from './permit.js';
import { pooling } from './pool.js';
import { dnsLinkId, dnsScope, type DnsTarget, type DnsValue, type LiveSet } from './records.js';
import { setOf, usesRouting, withRouting } from './routing.js';
import { arrangeName } from './siblings.js';
import { describeUndeclared } from './undeclared.js';
import { validateForm, vetValidation } from './validate.js';
import { chooseZones, rulesToSearch } from './zone-choice.js';

/** Splits off the set. A Cloud DNS zone's ID has a slash, and may have a colon too. */
const ROUTED_ID = /^(dns:(?:\/?hostedzone\/)?\w+:[^:/]+):(.+)$/i;

const form: Form<DnsSpec, DnsTarget, DnsValue> = {
  keyword: 'dns',
  sampleName: 'db.example.com',
  carriers: 'any',
  schema: dnsSchema,
  defaultSource: 'carrier',
  accepts: (kind) => kind.attributes.some((attribute) => PUBLISHABLE.includes(attribute)),
  desire(spec, context) {
    const desire = desireRecords(spec, context);
    return 'value' in desire && usesRouting(spec) ? withRouting(spec, context, desire) : desire;
  },
  offline: dnsOffline,

  preview: (spec, { settings, claimant }) =>
    spec.names.map((template) => {
      const name = finalName(withSample(template, 'x'), spec);
      if (isStatusReason(name)) return name;
      const rules = allowedRules(
        name,
        rulesToSearch(name, spec.zone, settings),
        claimant,
        settings,
      );
      if (!hasPlaceholders(template)) {
        if (isStatusReason(rules)) return rules;
        return (usesRouting(spec) && whyNoRouting(name, rules)) || name;
      }
      const isRefused = isStatusReason(rules) && rules.reason === 'ClaimantNotAllowed';
      if (isRefused && hasFixedDomain(template, settings)) return rules;
      // A placeholder can supply the domain, so the name cannot be checked offline.
      return spec.wildcard && !template.startsWith('*.') ? `*.${template}` : template;
    }),

  async expand(spec, context) {
    const parts = [];
    for (const template of spec.names) parts.push(...(await expandName(template, spec, context)));
    return parts;
  },
};

export const dns: LinkType<DnsTarget, DnsValue, readonly LiveSet[]> = {
  name: 'dns',
  noun: 'record',
  forms: [form, validateForm, delegateForm],
  contestedRemedy: 'Remove the record from the other tool, or set mode=observe here.',
  id: dnsLinkId,
  scope: dnsScope,
  order: ({ name }) => `${name.split('.').reverse().join('.')}.`,
  container: zoneRef,
  permit: permitRecord,
  inspect: inspectName,
  vet(change) {
    const { grant } = change.target;
    return grant?.sort === 'delegation'
      ? vetDelegation(change, grant)
      : grant && vetValidation(change, grant);
  },
  whyIncompatible,
  familyOf: (id) => ROUTED_ID.exec(id)?.[1] ?? id,
  arrange: arrangeName,
  same: sameRecords,
  ...pooling,
  fields: recordFields,
  describe: describeRecords,
  parseName: canonicalName,
  isRecord: true,
  describeUndeclared,

  parseId(whole) {
    const [, text = whole, set] = ROUTED_ID.exec(whole) ?? [];
    const [, zone, typed = ''] = /^dns:(?:\/?hostedzone\/)?(.+):([^:]+)$/i.exec(text) ?? [];
    const name = canonicalName(typed);
    if (!zone || !name) return undefined;
    return `dns:${zone.includes('/') ? zone : zone.toUpperCase()}:${name}${set ? `:${set}` : ''}`;
  },
};

async function expandName(
  template: string,
  spec: DnsSpec,
  { sources: [source], settings, claimant, lookup, bound }: Expansion<DnsTarget>,
): Promise<(Draft<DnsTarget> | StatusReason)[]> {
  if (hasPlaceholders(template) && !source) return [];
  const text = source ? fillTemplate(template, source) : template;
  const name = isStatusReason(text) ? text : finalName(text, spec);
  if (isStatusReason(name)) return [name];
  const zones = await chooseZones({
    name,
    wanted: spec.zone,
    claimant,
    settings,
    lookup,
    bound: bound.filter((target) => target.name === name),
  });
  return zones.map((zone) => {
    if (isStatusReason(zone)) return zone;
    const target = { ...zone, name, set: setOf(spec) };
    // A claim that exists is kept, so that apply reports its link as denied.
    const isNew = !bound.some(
      (one) => dnsLinkId(one) === dnsLinkId(target) && one.set !== undefined,
    );
    const refusal =
      isNew && usesRouting(spec) && whyNoRouting(name, rulesOfTarget(target, settings));
    return refusal || { target };
  });
}

function finalName(text: string, { wildcard }: DnsSpec): string | StatusReason {
  const name = canonicalName(wildcard && !text.startsWith('*.') ? `*.${text}` : text);
  return (
    name ??
    statusReason(
      'InvalidName',
      `${quote(text)} is not a DNS name. Check the values of its placeholders.`,
    )
  );
}
