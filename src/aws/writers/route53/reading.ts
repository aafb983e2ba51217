import type {
  ListResourceRecordSetsRequest,
  ListResourceRecordSetsResponse,
  ResourceRecordSet,
} from '@aws-sdk/client-route-53';
import { isWithin } from '../../../model/dns-name.js';
import { escapedName, plainName } from './names.js';

export type Cursor = Omit<ListResourceRecordSetsRequest, 'HostedZoneId'>;
export type ListPage = (cursor: Cursor) => Promise<ListResourceRecordSetsResponse>;

/**
 * A name's sort key in a listing: its labels reversed, with a final dot. AWS does not document
 * whether `*` sorts as itself or as `\052`, so a name counts as absent only if both orders agree.
 */
interface Position {
  readonly name: string;
  readonly plain: string;
  readonly escaped: string;
}

function positionOf(name: string): Position {
  const plain = `${name.split('.').reverse().join('.')}.`;
  return { name, plain, escaped: escapedName(plain) };
}

function surelyBefore(a: Position, b: Position): boolean {
  return a.plain < b.plain && a.escaped < b.escaped;
}

/**
 * Returns the record sets of the given names. Each page starts at the first name that is still
 * unknown, so this never takes more calls than there are names, or pages in the zone.
 */
export async function readNames(
  names: readonly string[],
  listPage: ListPage,
): Promise<Map<string, ResourceRecordSet[]>> {
  const found = new Map<string, ResourceRecordSet[]>();
  let open = names.map(positionOf).sort((a, b) => (a.escaped < b.escaped ? -1 : 1));
  for (let start = open[0]; start; start = open[0]) {
    const { sets, next } = await readFrom(start.name, listPage);
    const [from, end] = [start, next === undefined ? undefined : positionOf(next)];
    open = open.filter((wanted) => {
      // The page may have ended among this name's sets.
      if (wanted.name === next) return true;
      const listed = sets.get(wanted.name);
      if (listed) found.set(wanted.name, listed);
      const passed = surelyBefore(from, wanted) && (!end || surelyBefore(wanted, end));
      return !(listed || passed || wanted === from);
    });
  }
  return found;
}

/** The record sets at and below a name, which a listing has in one run. It stops after `limit`. */
export async function readSubtree(
  name: string,
  limit: number,
  listPage: ListPage,
): Promise<ResourceRecordSet[]> {
  const isBelow = (listed = ''): boolean => isWithin(plainName(listed), name);
  const sets: ResourceRecordSet[] = [];
  let cursor: Cursor = { StartRecordName: escapedName(name) };
  for (;;) {
    const page = await listPage(cursor);
    sets.push(...(page.ResourceRecordSets ?? []).filter(({ Name }) => isBelow(Name)));
    if (!page.IsTruncated || !isBelow(page.NextRecordName) || sets.length >= limit) return sets;
    cursor = cursorAfter(page);
  }
}

function cursorAfter(page: ListResourceRecordSetsResponse): Cursor {
  return {
    StartRecordName: page.NextRecordName,
    StartRecordType: page.NextRecordType,
    StartRecordIdentifier: page.NextRecordIdentifier,
  };
}

/**
 * Reads one page starting at `name`, and more if that name's own sets continue on the next page.
 */
async function readFrom(
  name: string,
  listPage: ListPage,
): Promise<{ sets: Map<string, ResourceRecordSet[]>; next: string | undefined }> {
  const sets = new Map<string, ResourceRecordSet[]>();
  let cursor: Cursor = { StartRecordName: escapedName(name) };
  for (;;) {
    const page = await listPage(cursor);
    for (const set of page.ResourceRecordSets ?? []) {
      const owner = plainName(set.Name ?? '');
      sets.set(owner, [...(sets.get(owner) ?? []), set]);
    }
    const next = page.IsTruncated ? plainName(page.NextRecordName ?? '') : undefined;
    if (next !== name) return { sets, next };
    cursor = cursorAfter(page);
  }
}
