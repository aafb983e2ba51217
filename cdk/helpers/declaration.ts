import { Annotations, Fn, StringConcat, Token, Tokenization } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import { UNKNOWN_HOME } from '../../src/config/check.js';
import { whyNoValue } from '../../src/config/no-value.js';
import { interpretOnAny } from '../../src/config/possible-carriers.js';
import { keywordsOf, kindNamed } from '../../src/engine/contracts/catalog.js';
import type { ParseContext } from '../../src/engine/declarations/interpret.js';
import { namedBy, type Selection } from '../../src/engine/declarations/reference.js';
import { defaultSettings } from '../../src/model/config.js';
import { declarationsInEntry } from '../../src/model/declarations.js';
import type { Kind } from '../../src/model/kind.js';
import { isStatusReason, type StatusReason } from '../../src/model/status.js';
import type { Words } from '../../src/model/words.js';
import { catalog } from '../../src/registry/registry.js';
import type { DeclarationOptions, OneOrMore, VpcName, ZoneName } from './options.js';

export type Keyword =
  'dns' | 'validate' | 'delegate' | 'zones' | 'vpcs' | 'logs' | 'parameter' | 'targets';

/** Uses an empty config. The real one is in another stack, so only `latebind check` can apply it. */
export const PARSE_CONTEXT: ParseContext = { catalog, settings: defaultSettings(UNKNOWN_HOME) };

/** An error in the user's declaration. Its message is ready to print. */
export class DeclarationError extends Error {
  override readonly name = 'DeclarationError';

  constructor(scope: IConstruct, message: string) {
    super(`${scope.node.path}: ${message}`);
  }
}

/** A declaration's names, options and selector tags as strings. Any of them can contain tokens. */
export function wordsOf(
  names: OneOrMore<ZoneName | VpcName>,
  { where = {}, slot, ...options }: DeclarationOptions,
): Words {
  const isTokenList = Array.isArray(names) && Token.isUnresolved(names);
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return {
    names: isTokenList ? [Fn.join(' ', names as string[])] : [names].flat().map(textOf),
    options: Object.fromEntries(
      given.map(([name, value]) => [
        name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`),
        textOf(value),
      ]),
    ),
    where,
  };
}

export function keyOf(keyword: Keyword, slot: string | undefined): string {
  return slot === undefined ? keyword : `${keyword}:${slot}`;
}

/**
 * The text of a tag or selector. Throws if a value contains a space, since spaces separate words.
 */
export function asText(scope: IConstruct, { names, options, where }: Words): string {
  const pairs = [
    ...Object.entries(where).map(([key, value]) => `where:${key}=${value}`),
    ...Object.entries(options).map(([name, value]) => `${name}=${value}`),
  ];
  const spaced = pairs.find((pair) => /\s/.test(pair));
  if (spaced === undefined) return [...names, ...pairs].join(' ');
  const message = `"${spaced}" contains white space, which is allowed only in the options of a LatebindLink.`;
  throw new DeclarationError(scope, message);
}

/** The map form of a `links` entry's key. */
export function asMap({
  names,
  options,
  where,
}: Words): Record<string, string | string[] | Record<string, string>> {
  return {
    ...(names.length > 0 && { names: [...names] }),
    ...(Object.keys(where).length > 0 && { where }),
    ...options,
  };
}

/**
 * Returns a reason if the declaration is invalid on all of these kinds, whatever its tokens resolve
 * to. One that is valid but can never get a value only adds a warning, because it may already be
 * deployed.
 */
export function faultIn(
  scope: IConstruct,
  keyword: Keyword,
  slot: string | undefined,
  words: Words,
  origin: 'tag' | 'stack',
  carriers: readonly (Kind | undefined)[],
): StatusReason | undefined {
  // A valid name stands in for each token, so that the rest of the declaration can be validated.
  const forms = catalog.linkTypes.flatMap((type) => type.forms);
  const sampleName = forms.find((form) => form.keyword === keyword)?.sampleName ?? '';
  const names = words.names.map((name) => (Token.isUnresolved(name) ? sampleName : name));
  const entry = { [keyOf(keyword, slot)]: asMap({ ...withoutTokens(words), names }) };
  const parsed = declarationsInEntry(entry, keywordsOf(catalog)).map((declaration) =>
    interpretOnAny(declaration, { ...PARSE_CONTEXT, origin }, carriers),
  );
  const [meaning] = parsed;
  // An option that is a token was left out above, and it could be the one that supplies a value.
  const isWhole = !Object.values(words.options).some((value) => Token.isUnresolved(value));
  if (meaning && !isStatusReason(meaning) && isWhole) {
    const { message } = whyNoValue(meaning, { kinds: carriers }, PARSE_CONTEXT.settings) ?? {};
    if (message) Annotations.of(scope).addWarningV2('latebind:noValue', `${keyword}: ${message}`);
  }
  return parsed.find(isStatusReason);
}

/** Removes the options that are tokens. A source that is a token becomes a placeholder selector. */
export function withoutTokens({ names, options, where }: Words): Words {
  const known = Object.entries(options).filter(([, value]) => !Token.isUnresolved(value));
  const selects = Token.isUnresolved(options.from) || Token.isUnresolved(where);
  return { names, options: Object.fromEntries(known), where: selects ? { any: 'any' } : where };
}

/** The kinds that a reference could match. All kinds if the reference is a token. */
export function kindsOf(selection: Selection | undefined): readonly Kind[] {
  const named = namedBy(selection).map(({ kind }) => kindNamed(catalog, kind));
  return named.length > 0 ? named : catalog.kinds;
}

/** The text without its tokens. */
export function knownPartOf(text: string): string {
  const emptied = Tokenization.reverseString(text).mapTokens({ mapToken: () => '' });
  return String(emptied.join(new StringConcat()) ?? '');
}

function textOf(value: unknown): string {
  if (typeof value === 'number') return Tokenization.stringifyNumber(value);
  if (Array.isArray(value)) return value.join('+');
  const given = value as ZoneName | VpcName | boolean;
  if (typeof given !== 'object') return String(given);
  return 'hostedZoneId' in given ? given.hostedZoneId : given.vpcArn;
}
