import type { ResourceRecordSet } from '@aws-sdk/client-route-53';

// Shares no code with the writer, so that a mistake in one cannot hide the same in the other.

/** As Route 53 lists a name: in lower case, with a final dot and octal escapes. */
export function storedName(name: string): string {
  return name
    .replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(parseInt(octal, 8)))
    .toLowerCase()
    .replace(/[^a-z0-9_.-]/g, (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, '0')}`)
    .replace(/\.?$/, '.');
}

function sortKey(name: string): string {
  return `${name.split('.').slice(0, -1).reverse().join('.')}.`;
}

/** Orders the sets of one name, and tells them apart. */
export function setKey(set: Pick<ResourceRecordSet, 'Type' | 'SetIdentifier'>): string {
  return `${set.Type ?? ''} ${set.SetIdentifier ?? ''}`;
}

/** The record sets of one zone, in listing order. Names are given in their stored form. */
export class RecordSets {
  count = 0;

  private readonly byName = new Map<string, readonly ResourceRecordSet[]>();
  private sortedKeys: string[] | undefined;

  at(name: string): readonly ResourceRecordSet[] {
    return this.byName.get(sortKey(name)) ?? [];
  }

  replace(name: string, sets: readonly ResourceRecordSet[]): void {
    this.count += sets.length - this.at(name).length;
    this.sortedKeys = undefined;
    const sorted = sets.toSorted((a, b) => (setKey(a) < setKey(b) ? -1 : 1));
    if (sets.length > 0) this.byName.set(sortKey(name), sorted);
    else this.byName.delete(sortKey(name));
  }

  /** The start is a position, not a filter. */
  list(limit = Infinity, startName?: string, startSet = ''): ResourceRecordSet[] {
    const start = startName === undefined ? '' : sortKey(startName);
    const found: ResourceRecordSet[] = [];
    for (const key of (this.sortedKeys ??= [...this.byName.keys()].sort())) {
      if (key < start) continue;
      if (found.length >= limit) break;
      const sets = this.byName.get(key) ?? [];
      found.push(...sets.filter((set) => key > start || setKey(set) >= startSet));
    }
    return found.slice(0, limit);
  }
}
