import { z } from 'zod';
import { canonicalName } from '../../model/dns-name.js';
import { flag, oneOf, templateSchema, wholeNumber } from '../../model/options.js';
import { slipFor } from '../../model/suggest.js';
import { routingFault, routingOptions } from './routing.js';

const ZONE_WORDS = ['private', 'public', 'both'];

const nameTemplate = templateSchema((text) => {
  const name = canonicalName(text);
  if (!name) return 'This is not a DNS name: use letters, digits, - and _ between dots.';
  if (name.includes('.')) return undefined;
  return 'Write the whole name, with its domain, and options as option=value.';
});

const zone = z
  .string()
  .toLowerCase()
  .transform((text) => text.replace(/^\/?hostedzone\//, ''))
  .superRefine((text, context) => {
    const near = /^[a-z]+$/.test(text) ? slipFor(text, ZONE_WORDS) : undefined;
    if (near && near !== text) context.addIssue(`Did you mean "${near}"?`);
  });

export const dnsSchema = z
  .object({
    names: z.array(nameTemplate).min(1, 'Name at least one record, such as db.example.com.'),
    ttl: wholeNumber(0, 2_147_483_647).default(60),
    zone: zone.optional(),
    type: oneOf(['a', 'aaaa', 'cname', 'alias']).optional(),
    wildcard: flag.optional(),
    pool: flag.optional(),
    ...routingOptions,
  })
  .superRefine((spec, context) => {
    const [option, message] = routingFault(spec) ?? [];
    if (option) context.addIssue({ code: 'custom', path: [option], message });
  })
  .refine(({ pool, type }) => !(pool && (type === 'cname' || type === 'alias')), {
    path: ['type'],
    error: 'A pool can contain only IP addresses. Remove type= or pool=.',
  });

export type DnsSpec = z.output<typeof dnsSchema>;

/** `latebind:validate` and `latebind:delegate` take their names from the resource. */
export const grantOptions = {
  names: z
    .array(
      z
        .string()
        .regex(
          /^true$/i,
          'The value is true, with options if needed. To stop, remove the declaration.',
        ),
    )
    .max(1, 'Write true once.')
    .transform((): string[] => []),
  ttl: wholeNumber(0, 2_147_483_647).default(300),
  zone: zone
    .refine((text) => !['private', 'both'].includes(text), 'The record has to be in a public zone.')
    .optional(),
};

const OWN_SOURCE = 'Its records come only from the resource that carries it.';
export const NO_OTHER_SOURCE = { from: OWN_SOURCE, where: OWN_SOURCE, use: OWN_SOURCE };
