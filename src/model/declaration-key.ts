import { distance } from 'fastest-levenshtein';
import { statusReason, type StatusReason } from './status.js';
import { nearest, quote } from './suggest.js';

/** Keys in the wrong letter case match too, so that they can be reported as `Invalid`. */
export const DECLARATION_KEY = /^latebind/i;

const NAMESPACE = 'latebind';

export interface DeclarationKey {
  readonly keyword: string;
  readonly slot?: string;
}

/** A key that looks meant for latebind but is invalid. It is reported and has no effect. */
export interface MistypedKey {
  readonly why: StatusReason;
  readonly meant?: DeclarationKey;
}

export function keyText({ keyword, slot }: DeclarationKey): string {
  return [NAMESPACE, keyword, ...(slot ? [slot] : [])].join(':');
}

/** Parses a tag key. Returns undefined if the key has nothing to do with latebind. */
export function parseKey(
  key: string,
  keywords: readonly string[],
): DeclarationKey | MistypedKey | undefined {
  const lower = key.trim().toLowerCase();
  if (distance(lower.slice(0, NAMESPACE.length), NAMESPACE) > 3) return undefined;

  const exact = new RegExp(`^${NAMESPACE}[:-](${keywords.join('|')})(?:[:-]([a-z0-9]+))?$`);
  const [, keyword, slot] = exact.exec(key) ?? [];
  if (keyword) return slot ? { keyword, slot } : { keyword };

  const meant = guess(lower, keywords);
  if (!meant && !/^latebind[:-]/.test(lower)) return undefined;
  const remedy = meant
    ? `Did you mean "${keyText(meant)}"? Keys are lower case, and a slot has only letters and digits.`
    : `Use latebind:<type> or latebind:<type>:<slot>, with one of: ${keywords.join(', ')}.`;
  return {
    why: statusReason('InvalidKey', `The key ${quote(key)} does nothing. ${remedy}`),
    meant,
  };
}

function guess(lower: string, keywords: readonly string[]): DeclarationKey | undefined {
  const [prefix = '', word = '', ...rest] = lower.split(/[^a-z0-9]+/);
  if (distance(prefix, NAMESPACE) > 2 || word.length < 2) return undefined;
  const keyword = nearest(word, keywords);
  // If both the prefix and the type differ, the tag probably belongs to another tool.
  if (!keyword || (prefix !== NAMESPACE && keyword !== word)) return undefined;
  const slot = rest.join('');
  return slot ? { keyword, slot } : { keyword };
}
