import { z } from 'zod';
import type {
  Desire,
  DesireContext,
  Draft,
  Expansion,
  Form,
  LinkType,
} from '../engine/contracts/link-type.js';
import type { Settings } from '../model/config.js';
import type { Kind } from '../model/kind.js';
import { templateSchema } from '../model/options.js';
import { ATTRIBUTES, GLOBAL, type Attribute, type Place } from '../model/resource.js';
import { isStatusReason, statusReason, type StatusReason } from '../model/status.js';
import { listSome, quote } from '../model/suggest.js';
import { fillTemplate, hasPlaceholders } from '../model/template.js';
import { HOW_TO_ADOPT } from './advice.js';

export interface ParameterTarget extends Place {
  readonly name: string;
}

export interface LiveParameter {
  readonly type: string;
  readonly version: number;
  readonly dataType?: string;
  /** Present only for a plain `String`. Other types are never read. */
  readonly value?: string;
}

// Parameter Store allows 1,011 characters for the whole ARN.
const MAX_NAME_LENGTH = 900;
const MAX_LEVELS = 15;
const MAX_VALUE_BYTES = 4096;

const schema = z.object({
  names: z
    .array(templateSchema(faultInName))
    .min(1, 'Name at least one parameter, such as /app/redis-url.'),
  format: templateSchema(faultInValue).optional(),
});

type Spec = z.output<typeof schema>;

const form: Form<Spec, ParameterTarget, string> = {
  keyword: 'parameter',
  sampleName: '/app/endpoint',
  carriers: 'any',
  schema,
  defaultSource: 'carrier',
  accepts: () => true,
  offline: {
    possibleLinks: () => [({ account, region }) => [{ account, region, name: '' }]],
    compete: (a, b) => a.placeKey === b.placeKey,
    valueOptions: ({ format }) => format,
    nameTemplates: ({ names }) => names,
    valueTemplate: ({ format }) => format,
  },

  preview: ({ names }, { settings }) =>
    names.map((name) =>
      mayBeAllowed(name, settings) ? `the parameter ${name}` : notAllowed(name, settings),
    ),

  expand: ({ names }, context) =>
    Promise.resolve([...new Set(names)].flatMap((name) => draftFor(name, context) ?? [])),

  desire,
};

/** A `String` in SSM Parameter Store. */
export const parameter: LinkType<ParameterTarget, string, LiveParameter> = {
  name: 'parameter',
  forms: [form],
  contestedRemedy:
    'Let the other tool read this parameter rather than manage it, or write to another name.',

  id: parameterId,
  scope: parameterScope,
  parseName: (text) => (text.startsWith('/') ? text : undefined),

  permit: ({ name }, settings) =>
    isAllowed(name, settings) ? settings.mode : notAllowed(name, settings),

  inspect(live, { target }) {
    if (!live || live.value !== undefined) return { current: live?.value };
    const message = `${target.name} is a ${live.type}, which latebind never reads or overwrites. Delete it, or write to another name.`;
    return { current: undefined, obstacle: statusReason('ForeignValue', message) };
  },

  describe: (value) => value,

  // This says whether the parameter exists, and never shows its value.
  async describeUndeclared(name, cloud) {
    if (!isAllowed(name, cloud.settings)) return [notAllowed(name, cloud.settings).message];
    const { account, region } = cloud.settings.home;
    const { type } = ((await cloud.read({ account, region, name })) ??
      {}) as Partial<LiveParameter>;
    const held = `${region} of ${account} holds ${type ? `a ${type}` : 'no parameter'} of that name.`;
    return [type === 'String' ? `${held} ${HOW_TO_ADOPT}` : held];
  },
};

export function parameterScope({ account, region }: Place): string {
  return `parameter:${account}:${region}`;
}

export function parameterId(target: ParameterTarget): string {
  return `${parameterScope(target)}:${target.name}`;
}

/** Adds the final slash to a prefix, so that `/app` covers `/app/x` but not `/application`. */
export function folderOf(prefix: string): string {
  return prefix.endsWith('/') ? prefix : `${prefix}/`;
}

function isAllowed(name: string, { parameters }: Settings): boolean {
  return parameters.some((prefix) => name === prefix || name.startsWith(folderOf(prefix)));
}

/**
 * Whether a template could give an allowed name, judging by the text before its first placeholder.
 */
function mayBeAllowed(template: string, settings: Settings): boolean {
  const [start = ''] = template.split('@');
  const mayGrowInto = (prefix: string): boolean => start !== template && prefix.startsWith(start);
  return isAllowed(start, settings) || settings.parameters.some(mayGrowInto);
}

function notAllowed(name: string, { parameters }: Settings): StatusReason {
  const remedy =
    parameters.length > 0
      ? `Use a name under ${listSome(parameters)}, or add its prefix to \`parameters\`.`
      : 'List its prefix under `parameters`.';
  return statusReason(
    'NameNotAllowed',
    `The config does not allow the parameter ${name}. ${remedy}`,
  );
}

function draftFor(
  template: string,
  context: Expansion<ParameterTarget>,
): Draft<ParameterTarget> | StatusReason | undefined {
  const place = placeFor(context);
  if (!hasPlaceholders(template)) return { target: { ...place, name: template } };
  const [source] = context.sources;
  if (!source) return undefined;
  const name = fillTemplate(template, source);
  if (isStatusReason(name)) return name;
  const fault = faultInName(name);
  if (fault)
    return statusReason('InvalidName', `${quote(template)} gives ${quote(name)}. ${fault}`);
  return { target: { ...place, name } };
}

/** Where the parameter is written. A tag on an AWS resource can write only in its own account. */
function placeFor({ carrier, settings: { home } }: Expansion<ParameterTarget>): Place {
  const { account, region } = carrier?.uri.startsWith('arn:') ? carrier.ref : home;
  return { account, region: region === GLOBAL ? home.region : region };
}

function desire(spec: Spec, { source, kind, use }: DesireContext<ParameterTarget>): Desire<string> {
  const template = spec.format ?? `@${use ?? kind.defaultAttribute}@`;
  const used = ATTRIBUTES.filter((name) => template.toLowerCase().includes(`@${name}@`));
  const value = fillTemplate(template, source);
  if (!isStatusReason(value)) {
    const fault = faultInValue(value);
    if (!fault) return { value };
    return {
      why: statusReason('InvalidOption', `${quote(template)} gives ${quote(value)}. ${fault}`),
    };
  }

  const unknown = used.find((name) => !kind.attributes.includes(name));
  if (unknown) return { why: noSuchAttribute(kind, unknown) };
  if (!used.includes('public-ip') || source.attributes['public-ip']) return { why: value };
  const message = `${source.uri} has no public address now. The parameter is written when it has one.`;
  return { why: statusReason('AddressReleased', message), withdraw: true };
}

function noSuchAttribute(kind: Kind, attribute: Attribute): StatusReason {
  return statusReason(
    'InvalidOption',
    `The kind ${kind.name} has no ${attribute}. Use one of: ${kind.attributes.join(', ')}.`,
  );
}

export function faultInName(name: string): string | undefined {
  if (!/^(\/[\w.-]+)+$/.test(name)) {
    return "A parameter's name is a path such as /app/redis-url, made of letters, digits and _ . - only.";
  }
  if (/^\/(aws|ssm)/i.test(name)) return 'AWS reserves the names that start with /aws or /ssm.';
  if (name.length > MAX_NAME_LENGTH || name.split('/').length - 1 > MAX_LEVELS) {
    return `A parameter's name has at most ${MAX_NAME_LENGTH} characters and ${MAX_LEVELS} levels.`;
  }
  return undefined;
}

function faultInValue(value: string): string | undefined {
  if (value === '' || Buffer.byteLength(value) > MAX_VALUE_BYTES) {
    return `A parameter holds 1 to ${MAX_VALUE_BYTES} bytes.`;
  }
  return /\{\{.*\}\}/s.test(value) ? 'Parameter Store refuses {{ }} in a value.' : undefined;
}
