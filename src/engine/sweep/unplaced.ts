import { isSweptIn } from '../../model/kind.js';
import { resourceKey, type ResourceRef } from '../../model/resource.js';
import { chunks, CLOUD_CONCURRENCY, concurrently } from '../../util/concurrently.js';
import { kindNamed } from '../contracts/catalog.js';
import { wakeMessages } from '../contracts/messages.js';
import { eachOf } from '../declarations/each.js';
import { searchForAll, searchId, topics } from '../declarations/search.js';
import { whyUnwatched } from '../declarations/visibility.js';
import type { Task } from '../discover/evaluator.js';
import { isRelevant } from '../discover/observation.js';
import { Pass } from '../discover/pass.js';
import type { IndexedSearch } from '../ledger/records.js';
import type { Engine } from '../shared/context.js';
import { evaluateInChunks } from './evaluate.js';
import type { Failures } from './failures.js';
import { kindsIn } from './places.js';
import { safeRemovals } from './removals.js';

const CONFIG_PREFIX = 'config/';
const ENTRIES_AT_ONCE = 200;
const SAVING = 'Saving claims';

/**
 * Refreshes what no place covers: config and stack entries, and resources outside the watched
 * regions. Only the sweep saves `links`, so a discover with an older config cannot end an entry.
 * It starts at the key `from`. If the deadline passes, it returns the key at which to go on.
 */
export async function evaluateUnplaced(
  engine: Engine,
  failures: Failures,
  deadline: number,
  from = '',
): Promise<string | undefined> {
  const { ledger, settings, catalog, clock } = engine;
  const { observer, evaluator } = new Pass(engine, deadline);
  const isPlaced = (ref: ResourceRef): boolean =>
    catalog.kinds.some((kind) => isSweptIn(kind, ref, settings));

  await failures.attempt('Reading sources elsewhere', async () => {
    if (from) return;
    const refs = [];
    for await (const { value, expiring } of ledger.resources.all()) {
      const kind = kindNamed(catalog, value.ref.kind);
      if (expiring || isSweptIn(kind, value.ref, settings)) continue;
      if (!whyUnwatched(kind, value.ref, settings)) refs.push(value.ref);
    }
    await observer.observeEach(refs);
  });

  const entries = new Map<string, NonNullable<Task['entry']>>(
    Object.entries(settings.links)
      .filter(([, value]) => !eachOf(value))
      .map(([name, value]) => [
        CONFIG_PREFIX + name,
        { origin: 'config', label: `links.${name}`, value },
      ]),
  );
  const kept = new Set(entries.keys());
  const removed: string[] = [];
  for await (const { value, expiring } of ledger.declarers.all()) {
    const { key, ref } = value;
    if (expiring || (ref && isPlaced(ref))) continue;
    if (key.startsWith(CONFIG_PREFIX) && !entries.has(key)) removed.push(key);
    else kept.add(key);
  }

  const evaluate = (tasks: Task[]): Promise<void> =>
    evaluateInChunks(engine, evaluator, tasks, deadline);
  // A watcher may belong to a cloud whose scopes were already compared, so its claims are marked.
  await failures.attempt(SAVING, () =>
    observer.flushChanges((own, watchers) =>
      evaluate([...new Set([...own, ...watchers])].map((key) => ({ key, woken: true }))),
    ),
  );
  const left = [...kept].filter((key) => key >= from).sort();
  for (const [index, keys] of chunks(left, ENTRIES_AT_ONCE).entries()) {
    if (index > 0 && clock.now() > deadline) return keys[0];
    const tasks = keys.map((key) => ({ key, unmarked: true, entry: entries.get(key) }));
    await failures.attempt(SAVING, () => evaluate(tasks));
  }
  // Removals come last, so that a link which has moved to another entry is never without a claim.
  await failures.attempt(SAVING, async () => {
    const keys = await safeRemovals(engine, removed, entries);
    await evaluate(keys.map((key) => ({ key, unmarked: true, entry: null })));
  });
  return undefined;
}

/** Stops following the searches and resources that no declarer watches any more. */
export async function forgetUnwatched(
  engine: Engine,
  watched: ReadonlySet<string>,
  deadline: number,
): Promise<void> {
  const { ledger, queues, catalog, settings } = engine;
  for await (const stored of ledger.searches.all()) {
    const topic = topics.search(stored.value.id);
    if (watched.has(topic) || isOfWholePlace(engine, stored.value)) continue;
    // Whoever has started to watch in the meantime is woken, and registers it again.
    await ledger.searches.unregister(stored);
    await queues.hints.send(wakeMessages(await ledger.watchers(topic).list()));
  }

  const unneeded = [];
  for await (const stored of ledger.resources.all()) {
    const { pinned, ...rest } = stored.value;
    const { ref } = rest;
    if (!pinned || watched.has(topics.resource(resourceKey(ref)))) continue;
    // An account that is no longer watched is not called, not even for this.
    if (!whyUnwatched(kindNamed(catalog, ref.kind), ref, settings)) unneeded.push(ref);
    else await ledger.resources.replace(stored, rest, !isRelevant(rest));
  }
  const pass = new Pass(engine, deadline);
  await concurrently(
    unneeded,
    (ref) => pass.observer.observe({ ref, pin: false }),
    CLOUD_CONCURRENCY,
  );
  await pass.evaluateChanges();
}

/** The sweep registers these itself, for accounts with many zones. */
function isOfWholePlace(engine: Engine, { id, search: { within } }: IndexedSearch): boolean {
  return within.some(
    ({ kind, place }) =>
      id === searchId(searchForAll(kind, place)) && kindsIn(engine, place).length > 0,
  );
}
