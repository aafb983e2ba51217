import type { LinkEntry } from '../../model/config.js';
import { declarationsInEntry } from '../../model/declarations.js';
import { isStatusReason, statusReason, type StatusReason } from '../../model/status.js';
import { quote, suggest } from '../../model/suggest.js';
import { keywordsOf, kindNamed } from '../contracts/catalog.js';
import type { Carrier } from '../contracts/offline-rules.js';
import { eachOf } from './each.js';
import {
  checkReach,
  interpret,
  interpretReference,
  type DeclarationContext,
  type ParseContext,
  type ParsedDeclaration,
} from './interpret.js';
import { namedBy, parseReference, type Selection } from './reference.js';

/** The resource that a `links` entry's `on` names, if it has one. */
export function carrierOf(
  entry: LinkEntry,
  parseContext: ParseContext,
): Selection | StatusReason | undefined {
  if (entry.on === undefined) return undefined;
  if (typeof entry.on !== 'string')
    return statusReason('InvalidReference', '`on` takes one reference.');
  const { catalog, settings } = parseContext;
  // `<kind>/<name> account=ID` narrows the search, as it does after `from=`.
  return /\s(account|project|region|network)=/i.test(entry.on)
    ? interpretReference(entry.on, parseContext)
    : parseReference(entry.on.trim(), () => true, catalog, settings);
}

export function entryCarrier(entry: LinkEntry, parseContext: ParseContext): Carrier {
  const each = eachOf(entry);
  if (each) return { kinds: parseContext.catalog.kinds.filter(({ name }) => name === each.kind) };
  const on = carrierOf(entry, parseContext);
  const named = isStatusReason(on) ? [] : namedBy(on);
  const { ref, name, uri } = named[0] ?? {};
  const kinds = named.map(({ kind }) => kindNamed(parseContext.catalog, kind));
  return { kinds, place: ref, name, uri };
}

/** Checks a `links` entry without reading a cloud: what each key means, or its fault. */
export function interpretEntry(
  entry: LinkEntry,
  origin: 'config' | 'stack',
  parseContext: ParseContext,
): { key: string | undefined; meaning: ParsedDeclaration | StatusReason }[] {
  const on = carrierOf(entry, parseContext);
  const context = { ...parseContext, origin, carrier: undefined };
  const onFault = isStatusReason(on) ? on : on && checkReach(on, () => true, context);
  if (onFault) return [{ key: 'on', meaning: onFault }];
  const eachFault = entry.each === undefined ? undefined : checkEach(entry, context);
  if (eachFault) return [{ key: 'each', meaning: eachFault }];
  const keywords = keywordsOf(parseContext.catalog);
  const declarations = declarationsInEntry(entry, keywords);
  if (declarations.length === 0) {
    const message = `The entry declares nothing. Add one of: ${keywords.join(', ')}.`;
    return [{ key: undefined, meaning: statusReason('InvalidKey', message) }];
  }
  const [carrier] = entryCarrier(entry, parseContext).kinds;
  return declarations.map((declaration) => ({
    key: declaration.written,
    meaning: interpret(declaration, { ...context, origin: entry.each ? 'each' : origin, carrier }),
  }));
}

function checkEach(
  entry: LinkEntry,
  { catalog, origin }: DeclarationContext,
): StatusReason | undefined {
  if (origin !== 'config') {
    return statusReason('InvalidKey', '`each` is allowed only under `links` in the config.');
  }
  if (entry.on !== undefined) {
    return statusReason('InvalidKey', '`on` names one resource and `each` many. Keep one of them.');
  }
  const [kind, known] = [eachOf(entry)?.kind ?? '', catalog.kinds.map(({ name }) => name)];
  if (known.includes(kind)) return undefined;
  return statusReason('InvalidOption', `There is no kind ${quote(kind)}. ${suggest(kind, known)}`);
}
