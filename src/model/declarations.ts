import type { LinkEntry } from './config.js';
import { keyText, parseKey, type DeclarationKey } from './declaration-key.js';
import type { Cloud, Tags } from './resource.js';
import { statusReason, type StatusReason } from './status.js';
import { quote, suggest } from './suggest.js';

/** One tag, one label with its option labels, or one key of a `links` entry. */
export type Declaration = {
  /** The key as written. */
  readonly written: string;
  /** The key's canonical spelling. For a mistyped key, that of the key that was probably meant. */
  readonly key: string;
  readonly value: LinkEntry[string];
  /** It comes from an `each` entry that the resource matches. */
  readonly fromEach?: boolean;
  /** The accounts and OUs in which its entry looks for a carrier. */
  readonly among?: readonly string[];
} & (DeclarationKey | { readonly mistyped: StatusReason });

const CARRIER_KEYS = ['on', 'each'];

export function declarationText({ value }: Declaration): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** The declarations among a resource's tags or labels, in the order of their keys. */
export function declarationsInTags(
  tags: Tags,
  cloud: Cloud,
  keywords: readonly string[],
): Declaration[] {
  const entries = Object.entries(cloud === 'gcp' ? joinLabels(tags) : tags);
  return entries
    .flatMap(([written, value]): Declaration[] => {
      const parsed = parseKey(written, keywords);
      if (!parsed) return [];
      if ('keyword' in parsed) return [{ written, key: keyText(parsed), value, ...parsed }];
      const key = parsed.meant ? keyText(parsed.meant) : written;
      return [{ written, key, value, mistyped: parsed.why }];
    })
    .sort((a, b) => (a.written < b.written ? -1 : 1));
}

/** The declarations of a `links` entry: every key but `on` and `each`. */
export function declarationsInEntry(entry: LinkEntry, keywords: readonly string[]): Declaration[] {
  return Object.entries(entry)
    .filter(([written]) => !CARRIER_KEYS.includes(written))
    .map(([written, value]) => {
      const parsed = parseKey(`latebind:${written}`, keywords);
      if (parsed && 'keyword' in parsed) return { written, key: keyText(parsed), value, ...parsed };
      const message = `Unknown key ${quote(written)}. ${suggest(written, [...CARRIER_KEYS, ...keywords])}`;
      const key = parsed?.meant ? keyText(parsed.meant) : written;
      return { written, key, value, mistyped: statusReason('InvalidKey', message) };
    });
}

/**
 * Splits a Google label's key. A label cannot contain dots, spaces or `=`, so each option is a
 * separate label named `<key>_<option>`.
 */
export function splitLabel(label: string): { key: string; option?: string } {
  const [, key = label, option] = /^(latebind-[^_]+)_(.+)$/.exec(label) ?? [];
  return { key, option };
}

function joinLabels(labels: Tags): Tags {
  const words = new Map<string, string[]>();
  for (const label of Object.keys(labels).sort()) {
    const { key, option } = splitLabel(label);
    const value = labels[label] ?? '';
    const word = option ? `${option}=${value}` : value.replaceAll('_', '.');
    words.set(key, [...(words.get(key) ?? []), word]);
  }
  return Object.fromEntries([...words].map(([key, list]) => [key, list.join(' ')]));
}
