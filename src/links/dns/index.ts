import type { Draft, Expansion, Form, LinkType } from '../../engine/contracts/link-type.js';
import { canonicalName } from '../../model/dns-name.js';
import { isStatusReason, statusReason, type StatusReason } from '../../model/status.js';
import { quote } from '../../model/suggest.js';
import { fillTemplate, hasPlaceholders, withSample } from '../../model/template.js';
import { zoneRef } from '../zone-rules.js';
import { describeRecords, inspectName, recordFields, sameRecords } from './compare.js';
import { desireRecords, PUBLISHABLE } from './desire.js';
import { dnsOffline, hasFixedDomain } from './offline.js';
import { dnsSchema, type DnsSpec } from './options.js';
import { allowedRules, permitRecord } from './permission.js';
import { pooling } from './pool.js';
import { dnsLinkId, dnsScope, type DnsTarget, type DnsValue, type LiveSet } from './records.js';
import { describeUndeclared } from './undeclared.js';
import { chooseZones, rulesToSearch } from './zone-choice.js';

const form: Form<DnsSpec, DnsTarget, DnsValue> = {
  keyword: 'dns',
  sampleName: 'db.example.com',
  carriers: 'any',
  schema: dnsSchema,
  defaultSource: 'carrier',
  accepts: (kind) => kind.attributes.some((attribute) => PUBLISHABLE.includes(attribute)),
  desire: desireRecords,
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
      if (!hasPlaceholders(template)) return isStatusReason(rules) ? rules : name;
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
  forms: [form],
  contestedRemedy: 'Remove the record from the other tool, or set mode=observe here.',
  id: dnsLinkId,
  scope: dnsScope,
  order: ({ name }) => `${name.split('.').reverse().join('.')}.`,
  container: zoneRef,
  permit: (target, settings, _value, claimant) => permitRecord(target, settings, claimant),
  inspect: inspectName,
  same: sameRecords,
  ...pooling,
  fields: recordFields,
  describe: describeRecords,
  parseName: canonicalName,
  describeUndeclared,

  parseId(text) {
    const [, zone, typed = ''] = /^dns:(?:\/?hostedzone\/)?(.+):([^:]+)$/i.exec(text) ?? [];
    const name = canonicalName(typed);
    if (!zone || !name) return undefined;
    return `dns:${zone.includes('/') ? zone : zone.toUpperCase()}:${name}`;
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
  return zones.map((zone) => (isStatusReason(zone) ? zone : { target: { ...zone, name } }));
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
