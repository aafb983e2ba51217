import type { LinkEntry } from '../model/config.js';
import { declarationsInEntry } from '../model/declarations.js';
import { isVerdict, verdict, type Verdict } from '../model/status.js';
import { keywordsOf, kindNamed } from './catalog.js';
import { interpret, type Meaning, type Vocabulary } from './interpret.js';
import { parseReference, type Selection } from './reference.js';

/** The resource that a `links` entry's `on` names, if it has one. */
export function carrierOf(
  entry: LinkEntry,
  vocabulary: Vocabulary,
): Selection | Verdict | undefined {
  if (entry.on === undefined) return undefined;
  if (typeof entry.on !== 'string') return verdict('InvalidReference', '`on` takes one reference.');
  return parseReference(entry.on.trim(), () => true, vocabulary.catalog, vocabulary.settings);
}

/** Checks a `links` entry without reading a cloud: what each key means, or its fault. */
export function interpretEntry(
  entry: LinkEntry,
  origin: 'config' | 'stack',
  vocabulary: Vocabulary,
): { key: string | undefined; meaning: Meaning | Verdict }[] {
  const on = carrierOf(entry, vocabulary);
  if (isVerdict(on)) return [{ key: 'on', meaning: on }];
  const keywords = keywordsOf(vocabulary.catalog);
  const declarations = declarationsInEntry(entry, keywords);
  if (declarations.length === 0) {
    const message = `The entry declares nothing. Add one of: ${keywords.join(', ')}.`;
    return [{ key: undefined, meaning: verdict('InvalidKey', message) }];
  }
  const kind = on && ('refs' in on ? on.refs[0]?.kind : on.kinds?.[0]);
  const carrier = kind === undefined ? undefined : kindNamed(vocabulary.catalog, kind);
  return declarations.map((declaration) => ({
    key: declaration.written,
    meaning: interpret(declaration, { ...vocabulary, origin, carrier }),
  }));
}
