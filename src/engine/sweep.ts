import { placesOf } from '../model/kind.js';
import { covers, resourceKey, type Place, type ResourceRef } from '../model/resource.js';
import { errorText, needsPerson } from '../model/status.js';
import { kindNamed } from './catalog.js';
import { CLOUD_CONCURRENCY, concurrently } from './concurrently.js';
import type { Engine } from './context.js';
import type { Task } from './discover/evaluator.js';
import { Pass } from './discover/pass.js';
import type { DeclarerRecord, SweepRecord } from './ledger/records.js';
import { WHOLE_SCOPE } from './ledger/scope.js';
import { readSnapshot } from './ledger/snapshot.js';
import { orderSweep, ring, wakeMessages, type SweepOrder } from './messages.js';
import { topics } from './search.js';
import { whyUnwatched } from './visibility.js';

const CONFIG_PREFIX = 'config/';
const LISTING_CONCURRENCY = 6;
const PROGRESS_EVERY_MS = 2000;
const MAX_REMEMBERED = 50;

/**
 * Finds what events missed, through the same two steps as discover, and has every scope compared
 * in full. Listings that have not begun by `deadline` are left to a further invocation.
 */
export async function sweep(
  engine: Engine,
  orders: readonly SweepOrder[],
  deadline: number,
): Promise<void> {
  const { ledger, catalog, settings, clock, log, metrics } = engine;
  const listings = catalog.kinds.flatMap((kind) =>
    placesOf(kind, settings).map((place) => ({ kind: kind.name, place })),
  );
  const resumed = orders.find(({ resumeAt }) => resumeAt !== undefined);
  // A sweep that starts over must not displace one that is under way, or neither might end.
  for (const order of resumed ? orders : [])
    if (order !== resumed && order.request) await orderSweep(engine, order);
  await ledger.updateControl('settings', () => settings);
  if (!resumed) await begin(engine, orders, listings.length);

  const pass = new Pass(engine);
  const failures: string[] = [];
  const attempt = async (what: string, step: () => Promise<unknown>): Promise<void> => {
    await step().catch((error: unknown) => {
      log.error('A step of the sweep failed', { step: what, error: errorText(error) });
      failures.push(`${what}: ${errorText(error)}`);
    });
  };
  let done = resumed?.resumeAt ?? 0;
  let reportedAt = clock.now();
  const report = (more: Partial<SweepRecord> = {}): Promise<void> => {
    reportedAt = clock.now();
    const found = failures.splice(0);
    return ledger.updateControl('sweep', (record = emptySweep(clock.now())) => ({
      ...record,
      ...more,
      done,
      failures: [...record.failures, ...found].slice(0, MAX_REMEMBERED),
    }));
  };

  await concurrently(
    listings.slice(done),
    async ({ kind, place }) => {
      if (clock.now() > deadline) return;
      await attempt(describe(kind, place), async () => {
        const failure = await pass.observer.survey(kind, place);
        if (failure) failures.push(failure);
      });
      done += 1;
      if (clock.now() >= reportedAt + PROGRESS_EVERY_MS) await report();
    },
    LISTING_CONCURRENCY,
  );
  if (done < listings.length) {
    await attempt('Filing claims', () => pass.settle());
    await report();
    return orderSweep(engine, { resumeAt: done });
  }

  await attempt('Reading sources elsewhere', () => observeElsewhere(engine, pass));
  await attempt('Filing claims', () => evaluateAll(engine, pass));
  const { declarers, rows } = await readSnapshot(ledger);
  await compareScopes(engine, declarers);
  await attempt('Tidying the ledger', () => forgetUnwatched(engine, pass, declarers));
  await report({ finishedAt: clock.now() });
  metrics.record('LinksNeedingPerson', rows.filter(({ state }) => needsPerson(state)).length);
  metrics.record('SweepsCompleted', 1);
  log.info('Swept', { listings: listings.length, declarers: declarers.length });
}

function describe(kind: string, { account, region }: Place): string {
  return `${kind} in ${account} (${region})`;
}

function emptySweep(startedAt: number): SweepRecord {
  return { startedAt, total: 0, done: 0, failures: [], requests: [], answered: [] };
}

function begin(
  { ledger, clock }: Engine,
  orders: readonly SweepOrder[],
  total: number,
): Promise<void> {
  const asked = orders.flatMap(({ request }) => request ?? []);
  return ledger.updateControl('sweep', (last) => {
    const { requests = [], answered = [], finishedAt, previousFinishedAt } = last ?? {};
    const finished = finishedAt !== undefined;
    return {
      ...emptySweep(clock.now()),
      total,
      requests: [...new Set([...asked, ...(finished ? [] : requests)])].slice(0, MAX_REMEMBERED),
      answered: [...(finished ? requests : []), ...answered].slice(0, MAX_REMEMBERED),
      previousFinishedAt: finishedAt ?? previousFinishedAt,
    };
  });
}

/** A reference can name a resource in a region that no listing covers. */
async function observeElsewhere({ ledger, catalog, settings }: Engine, pass: Pass): Promise<void> {
  const isElsewhere = (ref: ResourceRef): boolean => {
    const kind = kindNamed(catalog, ref.kind);
    return (
      !placesOf(kind, settings).some((place) => covers(place, ref)) &&
      !whyUnwatched(kind, ref, settings)
    );
  };
  const records = [...(await ledger.resources.list()).values()];
  const refs = records.filter(({ expiring }) => !expiring).map(({ value }) => value.ref);
  await concurrently(
    refs.filter(isElsewhere),
    (ref) => pass.observer.observe({ ref }),
    CLOUD_CONCURRENCY,
  );
}

/** Only the sweep brings `links` into the ledger: a discover with an older config cannot end them. */
async function evaluateAll({ ledger, settings }: Engine, pass: Pass): Promise<void> {
  const entries = new Map<string, Task['entry']>(
    Object.entries(settings.links).map(([name, value]) => [
      CONFIG_PREFIX + name,
      { origin: 'config', label: `links.${name}`, value },
    ]),
  );
  const known = [...(await ledger.declarers.list())]
    .filter(([, { expiring }]) => !expiring)
    .map(([key]) => key);
  const removed = new Set(
    known.filter((key) => key.startsWith(CONFIG_PREFIX) && !entries.has(key)),
  );

  await pass.observer.deliver(async (own, watchers) => {
    const woken = new Set([...own, ...watchers]);
    const keys = [...new Set([...known, ...entries.keys(), ...woken])].filter(
      (key) => !removed.has(key),
    );
    await pass.evaluator.run(
      keys.map((key) => ({ key, woken: woken.has(key), entry: entries.get(key) })),
    );
    // After the rest, so that a renamed entry takes its links along.
    await pass.evaluator.run(
      [...removed].map((key) => ({ key, woken: woken.has(key), entry: null })),
    );
  });
}

async function compareScopes(engine: Engine, declarers: readonly DeclarerRecord[]): Promise<void> {
  const scopes = new Set(declarers.flatMap(({ claims }) => claims.map(({ scope }) => scope)));
  await concurrently(scopes, (scope) => engine.ledger.scope(scope).mark({ link: WHOLE_SCOPE }));
  await ring(engine, scopes);
}

/** Whoever has started to watch in the meantime is woken, and registers again. */
async function forgetUnwatched(
  { ledger, queues }: Engine,
  pass: Pass,
  declarers: readonly DeclarerRecord[],
): Promise<void> {
  const watched = new Set(declarers.flatMap(({ watches }) => watches));
  for (const [id, stored] of await ledger.searches.list()) {
    if (watched.has(topics.search(id)) || !(await ledger.searches.remove(stored))) continue;
    await queues.hints.send(wakeMessages(await ledger.watchers(topics.search(id)).list()));
  }
  const unneeded = [...(await ledger.resources.list()).values()]
    .map(({ value }) => value)
    .filter(({ pinned, ref }) => pinned && !watched.has(topics.resource(resourceKey(ref))));
  await concurrently(
    unneeded,
    ({ ref }) => pass.observer.observe({ ref, pin: false }),
    CLOUD_CONCURRENCY,
  );
  await pass.settle();
}
