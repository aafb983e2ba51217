import { resourceKey } from '../../model/resource.js';
import { concurrently } from '../../util/concurrently.js';
import { HOUR_MS } from '../../util/durations.js';
import type { EventFacts } from '../contracts/hint.js';
import type { Search } from '../contracts/link-type.js';
import { eachEntriesAt } from '../declarations/each.js';
import { looksAt } from '../declarations/search.js';
import type { IndexedSearch, ResourceRecord, Unread } from '../ledger/records.js';
import type { Engine } from '../shared/context.js';
import type { Records } from './listing.js';
import { isRelevant } from './observation.js';
import type { ReadHint } from './read-hints.js';

// Most events in an account are about resources that nothing declares, watches or selects.

/** Covers the slowest creations, and the lag of a listing's tags. */
const REMEMBERED_MS = HOUR_MS;
const MOST_TAG_TEXTS = 500;

/** Leaves out the hints whose event shows that a read would change nothing. */
export async function hintsOfInterest(
  { ledger, settings, clock }: Engine,
  readHints: readonly ReadHint[],
  records: Records,
): Promise<ReadHint[]> {
  const isNeedless = async (hint: ReadHint, stored = records): Promise<boolean> => {
    if (hint.type === 'recheck' || !hint.facts) return false;
    const { facts } = hint;
    const subject = hint.type === 'survey' ? { ...hint.place, kind: hint.kind } : hint.ref;
    if (eachEntriesAt(subject, settings).length > 0) return false;
    const mayMatch = ({ search }: IndexedSearch): boolean =>
      looksAt(search, subject) && mayHaveTags(search, facts.tagTexts);
    if ((await ledger.searches.covering(subject)).some(mayMatch)) return false;
    if (hint.type === 'survey') {
      if (facts.change === 'arrived') return false;
      const known = await ledger.resources.listPlace(hint.place, hint.kind);
      return ![...known.values()].some(({ value }) => isFollowed(value));
    }
    const previous = stored.get(resourceKey(hint.ref));
    if (previous && isFollowed(previous.value)) return false;
    const unread = nextUnread(previous?.value, facts, clock.now());
    if (!unread) return false;
    // Like a read, this raises the version, so that an earlier read of the cloud cannot be saved.
    const record = { ref: hint.ref, searches: [], unread };
    if (await ledger.resources.replace(previous, record, true)) return true;
    // Two events about one resource often arrive together. The loser tries once more.
    const isFirstTry = stored === records;
    return isFirstTry && isNeedless(hint, await ledger.resources.getMany([resourceKey(hint.ref)]));
  };
  const needless = await concurrently(readHints, (hint) => isNeedless(hint));
  return readHints.filter((_, index) => !needless[index]);
}

/** Whether a resource whose read was recently skipped may match a new search. */
export function unreadMayMatch(search: Search, record: ResourceRecord, now: number): boolean {
  const unread = recentlyUnread(record, now);
  return unread !== undefined && mayHaveTags(search, unread.tagTexts);
}

function isFollowed(record: ResourceRecord): boolean {
  return isRelevant(record) || record.recheckAt !== undefined || record.unsent !== undefined;
}

/** Undefined if the resource has to be read after all. */
function nextUnread(
  previous: ResourceRecord | undefined,
  { change, tagTexts }: EventFacts,
  now: number,
): Unread | undefined {
  const earlier = recentlyUnread(previous, now);
  if (change === 'arrived' && !earlier?.created) return undefined;
  const known = earlier?.tagTexts ?? Object.entries(previous?.resource?.tags ?? {}).flat();
  return {
    at: now,
    created: change === 'created' || earlier?.created,
    tagTexts: [...new Set([...tagTexts, ...known])].slice(0, MOST_TAG_TEXTS),
  };
}

function recentlyUnread(record: ResourceRecord | undefined, now: number): Unread | undefined {
  const unread = record?.unread;
  return unread && now < unread.at + REMEMBERED_MS ? unread : undefined;
}

/** One tag is enough: the resource may have had the others already. */
function mayHaveTags({ tags = {} }: Search, texts: readonly string[]): boolean {
  const wanted = Object.entries(tags);
  // A tag without a value may be logged as its key alone.
  const isShown = (text: string): boolean => text === '' || texts.includes(text);
  return wanted.length === 0 || wanted.some((tag) => tag.every(isShown));
}
