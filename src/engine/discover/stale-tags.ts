import { splitLabel } from '../../model/declarations.js';
import type { Resource, Tags } from '../../model/resource.js';
import { digest } from '../../util/digest.js';
import type { ResourceRecord } from '../ledger/records.js';

// A cloud's reads are eventually consistent, so one can show a tag as it was before an edit that an
// earlier read has shown. A person who really takes an edit back causes a later event.

/** Long enough for a slow read of data that is several seconds old. */
const STALE_MS = 20_000;

/** Treats tags that undo a recent edit as unreadable, which keeps the known ones and reads again. */
export function withoutStaleTags(
  found: Resource | undefined,
  previous: ResourceRecord | undefined,
  eventAt: number | undefined,
  now: number,
): Pick<ResourceRecord, 'resource' | 'lastEdit'> {
  const { resource, provisional, lastEdit } = previous ?? {};
  const [before, after] = [provisional ? undefined : resource?.tags, found?.tags];
  const keys = before && after ? editedKeys(before, after) : [];
  if (!found || keys.length === 0) return { resource: found, lastEdit };

  const replaced = lastEdit && now < lastEdit.seenAt + STALE_MS ? lastEdit.replaced : [];
  const valuesIn = (tags: Tags = {}): string[] =>
    keys.map((key) => digest(JSON.stringify([key, tags[key]])));
  const isAnnounced = eventAt !== undefined && eventAt > (lastEdit?.eventAt ?? 0);
  if (!isAnnounced && valuesIn(after).some((one) => replaced.includes(one)))
    return { resource: { ...found, tags: undefined }, lastEdit };
  return {
    resource: found,
    lastEdit: {
      replaced: [...replaced, ...valuesIn(before)],
      seenAt: now,
      // The edit's own event may be still to come. Events give their time in whole seconds.
      eventAt: Math.max(eventAt ?? now, now - 1000),
    },
  };
}

/** A tag that is only missing needs no guard here, since a second read must confirm that anyway. */
function editedKeys(before: Tags, after: Tags): string[] {
  const inBoth = (key: string): boolean => Object.hasOwn(before, key) && Object.hasOwn(after, key);
  return Object.keys({ ...before, ...after }).filter(
    (key) => before[key] !== after[key] && (inBoth(key) || inBoth(splitLabel(key).key)),
  );
}
