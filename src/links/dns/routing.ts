import { z } from 'zod';
import type { Desire, DesireContext } from '../../engine/contracts/link-type.js';
import { flag, oneOf, parsedBy, wholeNumber } from '../../model/options.js';
import { GLOBAL } from '../../model/resource.js';
import { statusReason } from '../../model/status.js';
import { hasPlaceholders } from '../../model/template.js';
import type { DnsTarget, DnsValue, RecordSet, Routing } from './records.js';

// The options of `dns` that choose one of Route 53's routing policies.

const CONTINENTS = ['AF', 'AN', 'AS', 'EU', 'NA', 'OC', 'SA'];
/** Route 53 refuses to evaluate a distribution's health. */
export const CLOUDFRONT = /\.cloudfront\.(net|cn)$/;

export const routingOptions = {
  weight: wholeNumber(0, 255).optional(),
  failover: oneOf(['primary', 'secondary']).optional(),
  latency: flag.optional(),
  geo: parsedBy(
    parseLocation,
    'Use continent:EU, a country such as DE, a state such as US-CA, or default.',
  ).optional(),
  set: z
    .string()
    .regex(/^[^|\p{C}]{1,128}$/u, 'Use up to 128 characters, without |.')
    .refine(
      (text) => !hasPlaceholders(text),
      'It takes no template, so that a copied tag gets no traffic.',
    )
    .optional(),
  health: flag.optional(),
  'health-check': z
    .string()
    .toLowerCase()
    .regex(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/, "Give a Route 53 health check's ID.")
    .optional(),
};

type Spec = z.output<z.ZodObject<typeof routingOptions>> & { readonly pool?: boolean };

const POLICIES = ['weight', 'failover', 'latency', 'geo'] as const;

function policiesOf(spec: Spec): (typeof POLICIES)[number][] {
  return POLICIES.filter((option) => spec[option] !== undefined && spec[option] !== false);
}

/** The option at fault and the cause, if the options do not fit together. */
export function routingFault(spec: Spec): [option: string, message: string] | undefined {
  const [policy, second] = policiesOf(spec);
  if (second) return [second, `A record has one routing policy. Remove this or ${policy}=.`];
  if (!policy)
    return spec.set ? ['set', 'It needs weight=, failover=, latency= or geo=.'] : undefined;
  if (spec.pool) return ['pool', 'A routed record has one source. Give each its own set=.'];
  return setOf(spec)
    ? undefined
    : [policy, 'Add set= with a name for this record, such as set=blue.'];
}

/** The identifier that tells a routed record from the others of its name. */
export function setOf({ set, failover, geo }: Spec): string | undefined {
  return set ?? failover ?? geo;
}

/** Whether it needs `allow: [routing]`. */
export function usesRouting(spec: Spec): boolean {
  return setOf(spec) !== undefined || spec.health !== undefined || !!spec['health-check'];
}

/** Adds the policy and the health settings to a record. */
export function withRouting(
  spec: Spec,
  { source }: DesireContext<DnsTarget>,
  desire: { readonly value: DnsValue },
): Desire<DnsValue> {
  const { value } = desire;
  const { weight, failover, latency, geo } = spec;
  const { region } = source.ref;
  const hasHealth = value.every((set) => 'alias' in set && !CLOUDFRONT.test(set.alias.host));
  if (spec.health && !hasHealth) {
    const message =
      'health=true needs an alias, and not one to a distribution. Use health-check= instead.';
    return { why: statusReason('UnsupportedRecord', message) };
  }
  if (latency && (region === GLOBAL || !source.uri.startsWith('arn:'))) {
    const message = `latency=true needs a source in an AWS region, and ${source.uri} has none.`;
    return { why: statusReason('UnsupportedRecord', message) };
  }
  const id = setOf(spec);
  const routing: Routing | undefined =
    id === undefined
      ? undefined
      : { id, weight, failover, geo, region: latency ? region : undefined };
  const health = hasHealth ? (spec.health ?? (routing && true)) : undefined;
  return {
    ...desire,
    value: value.map((set): RecordSet => ({
      ...set,
      routing,
      health,
      healthCheck: spec['health-check'],
    })),
  };
}

function parseLocation(text: string): string | undefined {
  const upper = text.toUpperCase();
  if (upper === 'DEFAULT') return 'default';
  const continent = CONTINENTS.find((code) => upper === `CONTINENT:${code}`);
  if (continent) return `continent:${continent}`;
  // `EU` is no country, and is the likeliest slip.
  return /^(?!EU$)[A-Z]{2}(-[A-Z0-9]{1,3})?$/.test(upper) ? upper : undefined;
}
