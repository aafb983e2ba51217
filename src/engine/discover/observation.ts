import type { Settings } from '../../model/config.js';
import { declarationsInTags, splitLabel } from '../../model/declarations.js';
import { canBeTakenOver, CONFIRM_SOON_MS, confirmDelay, type Kind } from '../../model/kind.js';
import type { Addresses, Resource, ResourceRef, Tags } from '../../model/resource.js';
import { statusReason, VISIBLE_FAILURES } from '../../model/status.js';
import { DAY_MS } from '../../util/durations.js';
import { sameJson } from '../../util/same-json.js';
import type { LookupResult } from '../contracts/link-type.js';
import { MAX_RETRIES, retryDelay } from '../contracts/messages.js';
import { eachEntriesFor, eachEntriesOutside } from '../declarations/each.js';
import { matchesSearch } from '../declarations/search.js';
import type { IndexedSearch, ResourceRecord } from '../ledger/records.js';
import { withoutStaleTags } from './stale-tags.js';

// Pure functions that update a resource's record from one read, and decide when it counts as gone.

export type Reading =
  | { readonly status: 'found'; readonly resource: Resource }
  | { readonly status: 'missing' }
  | { readonly status: 'failed'; readonly message: string };

export interface Observation {
  readonly ref: ResourceRef;
  readonly reading: Reading;
  /** An event said that it changed, so the read may have come too early to show it. */
  readonly byEvent?: boolean;
  readonly eventAt?: number;
  /** That event was of its own deletion. */
  readonly deleted?: boolean;
  readonly announced?: Tags;
  readonly pin?: boolean;
  readonly needsAddresses?: boolean;
  /** Undefined if they were not read, and null if nothing uses them any more. */
  readonly addresses?: Addresses | null;
}

export interface Circumstances {
  readonly kind: Kind;
  readonly keywords: readonly string[];
  readonly settings: Settings;
  readonly searches: readonly IndexedSearch[];
  readonly now: number;
}

const POLL_MS = 9000;
const FOLLOW_UP_MS = 10_000;
/** For this long after its delete event, a resource that still shows may yet go because of it. */
const DELETION_LAG_MS = 60_000;
const SLOW_POLL_MS = 60_000;
const SLOW_AFTER_MS = 30 * 60_000;
const ADDRESS_POLL_SECONDS = 60;
const STOP_AFTER_MS = DAY_MS;

export function nextRecord(
  previous: ResourceRecord | undefined,
  observation: Observation,
  circumstances: Circumstances,
): ResourceRecord {
  const { kind, keywords, settings, searches, now } = circumstances;
  const deletedAt = deletionTime(previous, observation, now);
  const { resource: found, lastEdit } = withoutStaleTags(
    observation.reading.status === 'found' ? observation.reading.resource : undefined,
    previous,
    observation.eventAt,
    now,
  );
  const reading: Reading = found ? { status: 'found', resource: found } : observation.reading;
  const facts = nextFacts(previous, { ...observation, reading }, circumstances, deletedAt);
  const resource = facts.gone ? undefined : facts.resource;
  const declares =
    resource !== undefined &&
    resource.phase !== 'deleting' &&
    (declarationsInTags(resource.tags ?? {}, kind.cloud, keywords).length > 0 ||
      eachEntriesFor(resource, settings).length > 0 ||
      // Its links stay after its account has moved, and must still go when it does.
      (previous?.declares === true && eachEntriesOutside(resource, settings).length > 0));
  const { addresses = previous?.addresses } = observation;
  const record: ResourceRecord = {
    ...facts,
    addresses: (resource && addresses) ?? undefined,
    ref: observation.ref,
    lastEdit: resource && lastEdit,
    deletedAt: facts.gone ? undefined : deletedAt,
    declares: declares || undefined,
    pinned: observation.pin ?? previous?.pinned,
    searches: searches
      .filter(({ search }) => resource && matchesSearch(search, resource))
      .map(({ id }) => id),
  };

  const unsettled = found ? isUnsettled(found, record) : previous?.unsettledSince;
  const timed = {
    ...record,
    unsettledSince: unsettled ? (previous?.unsettledSince ?? now) : undefined,
  };
  // If the first read already shows something of interest, it was not too early.
  const followUp = observation.byEvent && (previous?.resource !== undefined || !isRelevant(record));
  const delay = Math.min(recheckDelay(timed, circumstances), followUp ? FOLLOW_UP_MS : Infinity);
  const poll = record.addresses && !record.failure ? pollDelay(settings) : Infinity;
  return {
    ...timed,
    recheckAt: earliest(now + Math.min(delay, poll), previous?.recheckAt, now),
    unsent: outbox(previous, timed),
  };
}

/** Whether a record's recheck only polls its addresses. */
export function isRoutine(record: ResourceRecord, settings: Settings, now: number): boolean {
  const { addresses, recheckAt = now, unsettledSince, missingSince, vanished, failure } = record;
  const awaits = (unsettledSince ?? missingSince ?? vanished ?? failure) !== undefined;
  return addresses !== undefined && !awaits && recheckAt >= now + pollDelay(settings) - 1000;
}

function pollDelay({ addressPollSeconds = ADDRESS_POLL_SECONDS }: Settings): number {
  return addressPollSeconds * 1000;
}

/** Whether anything depends on the record. If not, it only guards against stale writes, and expires. */
export function isRelevant(record: ResourceRecord): boolean {
  return Boolean(record.declares ?? record.pinned) || record.searches.length > 0;
}

/** Whether its address or name servers may have gone back to the cloud's pool, or be about to. */
export function mayBeReleased(kind: Kind, record: ResourceRecord, settings: Settings): boolean {
  const { resource, missingSince, deletedAt, failure } = record;
  const leaving = missingSince ?? deletedAt ?? failure ?? resource?.stopped;
  return (
    canBeTakenOver(kind, settings) &&
    resource !== undefined &&
    (!!leaving || resource.phase === 'deleting')
  );
}

/** Whether a recheck's message is still to come, allowing for clocks that differ a little. */
export function isOnItsWay(due: number, now: number): boolean {
  return due > now + 1000;
}

export function lookupResultOf(record: ResourceRecord | undefined, label: string): LookupResult {
  const { resource, failure } = record ?? {};
  if (record?.gone || resource?.phase === 'deleting') return { presence: 'absent', resource };
  const name = resource?.uri ?? label;
  if (failure && (!resource || failure.count >= VISIBLE_FAILURES)) {
    const message = `${name} cannot be read, and is tried again: ${failure.message}`;
    return { presence: 'doubtful', resource, why: statusReason('ReadFailed', message) };
  }
  if (!resource) return { presence: 'absent' };
  if (record?.missingSince === undefined) return { presence: 'present', resource };
  return missedOnce(name, resource);
}

export function missedOnce(name: string, resource: Resource | undefined): LookupResult {
  const message = `${name} was not found. Its links go if a second read confirms that.`;
  return { presence: 'doubtful', resource, why: statusReason('ConfirmingRemoval', message) };
}

/** Without a delete event the wait is longer, because a database vanishes briefly in a switchover. */
function absenceDelay(kind: Kind, deletedAt: number | undefined): number {
  return deletedAt === undefined ? confirmDelay(kind) : CONFIRM_SOON_MS;
}

/** A delete event no longer counts if the resource has come back, or has stayed for long after it. */
function deletionTime(
  previous: ResourceRecord | undefined,
  { deleted, reading }: Observation,
  now: number,
): number | undefined {
  const at = deleted ? now : previous?.deletedAt;
  if (at === undefined) return undefined;
  const missingSince = previous?.missingSince;
  if (reading.status === 'found' && missingSince !== undefined) return undefined;
  return (missingSince ?? now) < at + DELETION_LAG_MS ? at : undefined;
}

type Facts = Pick<
  ResourceRecord,
  'resource' | 'vanished' | 'provisional' | 'missingSince' | 'gone' | 'failure'
>;

function nextFacts(
  previous: Facts | undefined,
  { reading, byEvent, announced }: Observation,
  { kind, now }: Circumstances,
  deletedAt: number | undefined,
): Facts {
  const { resource, vanished, provisional, missingSince, gone, failure } = previous ?? {};
  const known = { resource, vanished, provisional, missingSince, gone };
  switch (reading.status) {
    case 'failed': {
      if (failure && failure.count > MAX_RETRIES) return { ...known, failure };
      return { ...known, failure: { count: (failure?.count ?? 0) + 1, message: reading.message } };
    }
    case 'missing': {
      // An event about a gone resource may mean that it was re-created, which a read shows only later.
      if (missingSince === undefined || (gone && byEvent)) {
        return { ...known, missingSince: now, gone: gone ?? (resource ? undefined : true) };
      }
      const confirmed = now >= missingSince + absenceDelay(kind, deletedAt);
      return { ...known, gone: gone ?? (confirmed || undefined) };
    }
    case 'found': {
      // One of several things under this name was not found, and that needs confirming too.
      const fewer = (reading.resource.ambiguous?.length ?? 0) < (resource?.ambiguous?.length ?? 0);
      if (fewer && !gone && now < (missingSince ?? now) + confirmDelay(kind)) {
        return { ...known, missingSince: missingSince ?? now };
      }
      const returned =
        gone ?? (resource?.phase === 'deleting' && reading.resource.phase !== 'deleting');
      return withTags(
        reading.resource,
        returned ? {} : known,
        announced,
        now - confirmDelay(kind),
        now,
      );
    }
  }
}

/** Keeps the last known tags while they cannot be read, and a removed tag until it is confirmed. */
function withTags(
  found: Resource,
  { resource, vanished = {}, provisional }: Facts,
  announced: Tags | undefined,
  confirmedBefore: number,
  now: number,
): Facts {
  const { tags } = found;
  if (!tags) {
    if (!resource?.tags)
      return { resource: { ...found, tags: announced }, provisional: announced && true };
    const kept = Object.keys(vanished).length > 0 ? vanished : undefined;
    return { resource: { ...found, tags: resource.tags }, vanished: kept, provisional };
  }
  const since = new Map(Object.entries(vanished));
  // An option's label that goes while its declaration stays is an edit, and counts at once.
  const isShown = (key: string): boolean =>
    Object.hasOwn(tags, key) || Object.hasOwn(tags, splitLabel(key).key);
  const missed = Object.entries(provisional ? {} : (resource?.tags ?? {})).filter(
    ([key]) => !isShown(key) && (since.get(key) ?? now) > confirmedBefore,
  );
  if (missed.length === 0) return { resource: found };
  return {
    resource: { ...found, tags: { ...Object.fromEntries(missed), ...tags } },
    vanished: Object.fromEntries(missed.map(([key]) => [key, since.get(key) ?? now])),
  };
}

function isUnsettled(found: Resource, record: ResourceRecord): boolean {
  if (found.phase === 'deleting') return false;
  return (
    !found.tags || (isRelevant(record) && (found.phase === 'pending' || found.settling === true))
  );
}

function recheckDelay(record: ResourceRecord, { kind, now }: Circumstances): number {
  const { failure, missingSince, unsettledSince, vanished = {} } = record;
  if (failure) return failure.count > MAX_RETRIES ? Infinity : retryDelay(failure.count);
  if (missingSince !== undefined) {
    const left = missingSince + absenceDelay(kind, record.deletedAt) - now;
    const over = left <= 0 || record.resource?.phase === 'deleting';
    return over ? Infinity : Math.min(left, Math.max(FOLLOW_UP_MS, now - missingSince));
  }
  const age = now - (unsettledSince ?? -Infinity);
  const poll = age < SLOW_AFTER_MS ? POLL_MS : age < STOP_AFTER_MS ? SLOW_POLL_MS : Infinity;
  const untilConfirmed = (since: number): number => since + confirmDelay(kind) - now;
  const confirmations = isRelevant(record) ? Object.values(vanished).map(untilConfirmed) : [];
  return Math.min(poll, ...confirmations.filter((left) => left > 0));
}

/** A recheck that is still to come, and soon enough, needs no second message. */
function earliest(wanted: number, scheduled: number | undefined, now: number): number | undefined {
  if (scheduled !== undefined && isOnItsWay(scheduled, now) && scheduled <= wanted)
    return scheduled;
  return Number.isFinite(wanted) ? wanted : undefined;
}

function outbox(
  previous: ResourceRecord | undefined,
  next: ResourceRecord,
): ResourceRecord['unsent'] {
  const view = (record: ResourceRecord | undefined): unknown =>
    record &&
    isRelevant(record) && [
      lookupResultOf(record, ''),
      record.declares,
      record.searches,
      record.vanished,
      record.provisional,
      record.addresses,
    ];
  const wasRelevant = previous !== undefined && isRelevant(previous);
  if ((!wasRelevant && !isRelevant(next)) || sameJson(view(previous), view(next))) {
    return previous?.unsent;
  }
  const { searches = [], itself = false } = previous?.unsent ?? {};
  return {
    searches: [...new Set([...searches, ...(previous?.searches ?? []), ...next.searches])],
    itself: itself || Boolean(previous?.declares ?? next.declares),
    unwatched: (!wasRelevant && !previous?.unsent) || undefined,
  };
}
