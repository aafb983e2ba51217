import { CLOUDS, placeKey, type Cloud } from '../../model/resource.js';
import { collect } from '../../util/collect.js';
import { concurrently } from '../../util/concurrently.js';
import {
  placeMessageKey,
  sendToSweep,
  type PlaceMessage,
  type SweepOrder,
} from '../contracts/messages.js';
import { migrate } from '../ledger/migration.js';
import { isUnderWay, type PlaceResult, type SweepRecord } from '../ledger/records.js';
import { tombstoneExpiry } from '../ledger/versioned.js';
import type { Engine } from '../shared/context.js';
import { refreshAllMembers } from '../shared/membership.js';
import { compareScopes, countNeedingPerson, summarizeDeclarers } from './compare.js';
import { Failures, placeStep, worthKeeping } from './failures.js';
import { PlaceSweep } from './place.js';
import { allListings, planSweep, usesTagIndex } from './places.js';
import { evaluateUnplaced, forgetUnwatched } from './unplaced.js';

// A sweep finds what events missed, in three steps that are each a queue message:
// 1. `startSweep` reads the organization's accounts, and enqueues every place.
// 2. `sweepPlaces` saves the resources and claims of some places, and reports them.
// 3. `concludeSweep` has the scopes compared, once all places of a cloud have reported. Waiting lets
//    rival claims from different places meet. Each cloud waits alone, so an outage of one does not
//    delay the other.

/** A place passes its work to discover after about 10 minutes, so one that is silent now has died. */
const SILENCE_MS = 11 * 60_000;
const MAX_REQUESTS = 50;

/** Returns false if the orders have to wait for a sweep that is under way. */
export async function startSweep(engine: Engine, orders: readonly SweepOrder[]): Promise<boolean> {
  const { ledger, settings, clock } = engine;
  const asked = orders.flatMap(({ request }) => request ?? []);
  const isFull = orders.some(({ full }) => full);
  await ledger.updateControl('settings', () => ({ ...settings, members: undefined }));
  const current = await ledger.control('sweep');
  // Orders are handled one at a time, so a sweep that has not enqueued its places never will.
  if (isUnderWay(current) && current.enqueued) {
    await update(engine, current, ({ next = [], nextIsFull }) => ({
      next: latest([...asked, ...next]),
      nextIsFull: isFull || nextIsFull,
    }));
    if (clock.now() >= (current.reportedAt ?? current.startedAt) + SILENCE_MS) {
      await giveUpSilentPlaces(engine, current);
    }
    return false;
  }

  const failures = new Failures(engine.log);
  if (settings.organization) {
    await failures.attempt('Listing the organization', () => refreshAllMembers(engine));
  }
  const { messages, listings } = await planSweep(engine, isFull, current?.startedAt);
  const awaited = countByCloud(messages, { aws: 0 });
  const startedAt = Math.max(clock.now(), (current?.startedAt ?? 0) + 1);
  await ledger.updateControl('sweep', (last) => {
    const { requests = [], answered = [], finishedAt, previousFinishedAt } = last ?? {};
    const finished = finishedAt !== undefined;
    return {
      startedAt,
      awaited,
      total: listings,
      done: 0,
      failures: failures.all,
      requests: latest([...asked, ...(finished ? [] : requests)]),
      answered: latest([...(finished ? requests : []), ...answered]),
      previousFinishedAt: finishedAt ?? previousFinishedAt,
    };
  });
  await sendToSweep(
    engine,
    messages.map((message) => ({ ...message, sweep: startedAt })),
  );
  if (awaited.aws === 0) await sendToSweep(engine, [{ reported: true }]);
  await update(engine, { startedAt }, () => ({ enqueued: true }));
  return true;
}

/** Sweeps places of one cloud side by side. Those of a sweep that has ended are dropped. */
export async function sweepPlaces(
  engine: Engine,
  messages: readonly PlaceMessage[],
  deadline: number,
): Promise<void> {
  const { ledger, clock } = engine;
  const sweep = await ledger.control('sweep');
  const current = messages.filter((message) => message.sweep === sweep?.startedAt);
  const [{ cloud } = {}] = current;
  if (!isUnderWay(sweep) || !cloud) return;

  const tasks = current.flatMap(({ places }) => places);
  const indexed = usesTagIndex(engine, cloud);
  const records = await ledger.places.getMany(indexed ? tasks.map(placeKey) : []);
  const stored = indexed ? await collect(ledger.searches.all()) : [];
  const context = { cloud, deadline, searches: stored.map(({ value }) => value.search) };
  const failed = new Map<string, string[]>();
  let listings = 0;
  await concurrently(tasks, async (task) => {
    const place = new PlaceSweep(engine, task, context);
    failed.set(placeKey(task), await place.run(records.get(placeKey(task))));
    listings += place.kinds.length;
  });
  await concurrently(current, (message) => {
    const { places } = message;
    const failures = places.flatMap((place) => failed.get(placeKey(place)) ?? []);
    const options = { version: 1, expiresAt: tombstoneExpiry(clock) };
    return ledger
      .placeResults(sweep.startedAt)
      .put(placeMessageKey(message), { cloud, places, failures }, options);
  });

  let isLast = false;
  await update(engine, sweep, (record) => {
    const reports = countByCloud(current, record.reports);
    isLast = (reports[cloud] ?? 0) >= (record.awaited?.[cloud] ?? Infinity);
    return {
      reports,
      reportedAt: clock.now(),
      done: Math.min(record.total, record.done + listings),
      failures: worthKeeping([...record.failures, ...[...failed.values()].flat()]),
    };
  });
  if (isLast) await sendToSweep(engine, [{ reported: true }]);
}

export async function concludeSweep(engine: Engine, deadline: number): Promise<void> {
  const { ledger, clock, metrics, log } = engine;
  const sweep = await ledger.control('sweep');
  if (!isUnderWay(sweep)) return;
  const results = await resultsOf(engine, sweep);
  const clouds = reportedClouds(sweep, results);
  if (clouds.length === 0) return;
  const failures = new Failures(log);

  // Config and stack entries belong to no place, and go with AWS.
  const nextEntry =
    clouds.includes('aws') && (await evaluateUnplaced(engine, failures, deadline, sweep.nextEntry));
  if (nextEntry) {
    await update(engine, sweep, (record) => ({
      ...withFailures(record, failures),
      nextEntry,
      reportedAt: clock.now(),
    }));
    return sendToSweep(engine, [{ reported: true }]);
  }
  const summary = await summarizeDeclarers(engine);
  await compareScopes(engine, summary, clouds);

  const left = awaitedClouds(sweep).filter((cloud) => !clouds.includes(cloud));
  const isLast = left.length === 0;
  if (isLast) {
    await failures.attempt('Tidying the ledger', async () => {
      await forgetUnwatched(engine, summary.watched, deadline);
      await migrate(ledger, clock, deadline);
    });
    metrics.record('LinksNeedingPerson', await countNeedingPerson(engine, summary));
    const next = sweep.next?.map((request) => ({ request }));
    if (next) await sendToSweep(engine, [{ full: sweep.nextIsFull }, ...next]);
  }
  const concluded = (record: SweepRecord): Partial<SweepRecord> => ({
    failures: worthKeeping([
      ...failures.all,
      ...record.failures,
      ...results.flatMap((result) => result.failures),
    ]),
    awaited: Object.fromEntries(left.map((cloud) => [cloud, sweep.awaited?.[cloud]])),
    finishedAt: isLast ? clock.now() : undefined,
  });
  await update(engine, sweep, concluded);
  if (!isLast) return;
  const { failures: failed = [] } = concluded(sweep);
  metrics.record('SweepsCompleted', 1);
  if (failed.length > 0) metrics.record('SweepFailures', failed.length);
}

async function resultsOf({ ledger }: Engine, { startedAt }: SweepRecord): Promise<PlaceResult[]> {
  return (await ledger.placeResults(startedAt).list()).map(({ value }) => value);
}

function awaitedClouds({ awaited = {} }: SweepRecord): Cloud[] {
  return CLOUDS.filter((cloud) => awaited[cloud] !== undefined);
}

function reportedClouds(sweep: SweepRecord, results: readonly PlaceResult[]): Cloud[] {
  const counts = countByCloud(results);
  return awaitedClouds(sweep).filter(
    (cloud) => (counts[cloud] ?? 0) >= (sweep.awaited?.[cloud] ?? 0),
  );
}

function countByCloud(
  parts: readonly Pick<PlaceResult, 'cloud' | 'places'>[],
  earlier: SweepRecord['reports'] = {},
): Partial<Record<Cloud, number>> {
  const counts = { ...earlier };
  for (const { cloud, places } of parts) counts[cloud] = (counts[cloud] ?? 0) + places.length;
  return counts;
}

async function giveUpSilentPlaces(engine: Engine, sweep: SweepRecord): Promise<void> {
  const results = await resultsOf(engine, sweep);
  const silent = new Map(allListings(engine).map(({ place }) => [placeKey(place), place]));
  for (const place of results.flatMap(({ places }) => places)) silent.delete(placeKey(place));
  const failures = new Failures(engine.log);
  for (const place of silent.values()) {
    failures.add(placeStep('Sweeping', place), 'It did not finish in time.');
  }
  await update(engine, sweep, (record) => ({
    ...withFailures(record, failures),
    awaited: Object.fromEntries(awaitedClouds(record).map((cloud) => [cloud, 0])),
  }));
  await sendToSweep(engine, [{ reported: true }]);
}

function withFailures(record: SweepRecord, { all }: Failures): SweepRecord {
  return { ...record, failures: worthKeeping([...all, ...record.failures]) };
}

/** Changes the sweep's record, unless a later sweep has started. */
function update(
  { ledger }: Engine,
  { startedAt }: Pick<SweepRecord, 'startedAt'>,
  change: (record: SweepRecord) => Partial<SweepRecord>,
): Promise<void> {
  return ledger.updateControl('sweep', (record) =>
    record?.startedAt === startedAt ? { ...record, ...change(record) } : record,
  );
}

function latest(requests: readonly string[]): string[] {
  return [...new Set(requests)].slice(0, MAX_REQUESTS);
}
