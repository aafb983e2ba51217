import { keywordsOf } from '../../engine/catalog.js';
import { parseKey } from '../../model/declaration-key.js';
import { catalog } from '../../registry.js';
import type { Path } from '../../yaml-source.js';
import { isRecord, UNKNOWN } from './contents.js';

export interface TagEntry {
  readonly key: string | typeof UNKNOWN;
  readonly value: string | typeof UNKNOWN;
  /** From the collection to the tag. */
  readonly path: Path;
  /** An Auto Scaling group keeps it to itself. */
  readonly withheld?: boolean;
}

export const STACK_TAGS = 'A stack copies its tags to all its resources. Tag one of them.';
export const UNKNOWN_TAGS = 'Not all of its tags are known before it is deployed.';

/** Mistyped keys count too. */
export function isForLatebind(key: string): boolean {
  return parseKey(key, keywordsOf(catalog)) !== undefined;
}

/** The tags in a map, or in a list of keys and values. */
export function tagEntries(tags: unknown): TagEntry[] {
  if (tags === UNKNOWN) return [{ key: UNKNOWN, value: UNKNOWN, path: [] }];
  if (isRecord(tags)) {
    return Object.entries(tags)
      .filter(([, value]) => value !== null)
      .map(([key, value]) => ({ key, value: textOf(value), path: [key] }));
  }
  if (!Array.isArray(tags)) return [];
  return tags.flatMap((tag: unknown, index): TagEntry[] => {
    if (tag === UNKNOWN) return [{ key: UNKNOWN, value: UNKNOWN, path: [index] }];
    if (!isRecord(tag)) return [];
    const key = textOf(tag.Key ?? tag.key);
    const value = textOf(tag.Value ?? tag.value);
    const withheld = textOf(tag.PropagateAtLaunch ?? tag.propagate_at_launch) === 'false';
    return [{ key, value, path: [index], withheld }];
  });
}

function textOf(value: unknown): string | typeof UNKNOWN {
  if (value === undefined || value === null) return '';
  const isScalar =
    typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
  return isScalar ? String(value) : UNKNOWN;
}
