import { resourceKey, type Place, type ResourceRef } from '../../model/resource.js';
import { listSome } from '../../model/suggest.js';
import { collect } from '../../util/collect.js';
import { CLOUD_CONCURRENCY, concurrently } from '../../util/concurrently.js';
import { errorText } from '../../util/error-text.js';
import { sameJson } from '../../util/same-json.js';
import { keywordsOf, kindNamed } from '../contracts/catalog.js';
import { hintMessage, hintQueue, wakeMessages } from '../contracts/messages.js';
import type { Queue } from '../contracts/ports.js';
import { topics } from '../declarations/search.js';
import { ofKind } from '../ledger/by-place.js';
import type { Stored } from '../ledger/partition.js';
import type { IndexedSearch, ResourceRecord } from '../ledger/records.js';
import type { Engine } from '../shared/context.js';
import { readAddresses } from './addresses.js';
import { listCloud, readable, type CloudListing, type Listing, type Records } from './listing.js';
import {
  isOnItsWay,
  isRelevant,
  isRoutine,
  mayBeReleased,
  nextRecord,
  type Observation,
  type Reading,
} from './observation.js';
import { SuccessorSearch } from './successors.js';

export type Request = Omit<Observation, 'reading' | 'addresses'>;

interface Options {
  readonly deadline?: number;
  /** Saves even an unchanged record, so that the conditional write of an earlier read fails. */
  readonly alwaysSaves?: boolean;
}

const MAX_CONFLICTS = 8;
const SAVED_AT_ONCE = 250;
/**
 * An evaluation that reads a resource also watches it, and is woken only after this long. Otherwise
 * discover could save a sweep's claim first, and have it written before its rivals are known.
 */
const EVALUATION_MS = 5000;

/**
 * Brings resources from the cloud into the ledger. It collects what it changed, and its owner
 * passes that on with `flushChanges`.
 */
export class Observer {
  /** The keys of the declaring resources that were read and had not changed. */
  readonly unchanged = new Set<string>();
  private readonly changed = new Map<string, Stored<ResourceRecord>>();
  /** Declarers to evaluate although their resources have not changed. */
  private readonly woken: string[] = [];
  private readonly successors: SuccessorSearch;
  private readonly keywords: string[];

  /** `handOver` delivers another observer's changes at once. */
  constructor(
    private readonly engine: Engine,
    handOver: (observer: Observer) => Promise<void>,
    private readonly options: Options = {},
  ) {
    this.successors = new SuccessorSearch(engine, {
      list: async (kind, place) => ({
        records: await engine.ledger.resources.listPlace(place, kind),
        ...(await listCloud(engine, kind, place)),
      }),
      async takeIn(listing, woken) {
        const observer = new Observer(engine, handOver);
        await observer.saveListing(listing);
        observer.woken.push(...woken);
        await handOver(observer);
      },
    });
    this.keywords = keywordsOf(engine.catalog);
  }

  /**
   * Reads one resource now. Its record is read first, unless the caller has it, so that a stale
   * read of the cloud overwrites nothing.
   */
  async observe(request: Request, known?: Stored<ResourceRecord>): Promise<ResourceRecord> {
    const { ledger } = this.engine;
    const { ref } = request;
    for (let attempt = 0; attempt < MAX_CONFLICTS; attempt++) {
      const previous = (attempt === 0 && known) || (await ledger.resources.get(resourceKey(ref)));
      const reading = await this.read(ref);
      const followed = request.needsAddresses ?? previous?.value.addresses;
      const addresses = followed
        ? await readAddresses(this.engine, reading, previous?.value)
        : undefined;
      // Read the searches after the cloud. One that is registered later lists the cloud itself.
      const searches = await ledger.searches.covering(ref);
      const record = await this.commit(previous, { ...request, reading, addresses }, searches);
      if (record) return record;
    }
    throw new Error(`${resourceKey(ref)} keeps changing in the ledger.`);
  }

  /**
   * Reads resources of one kind and place in one call, and returns those that it saved.
   * The others need `observe`: only a read of its own can say that a resource is missing.
   */
  async observeTogether(requests: readonly Request[], records: Records): Promise<ResourceRef[]> {
    const { ledger, sources, log } = this.engine;
    const refs = requests.map(({ ref }) => ref);
    const [first] = refs;
    if (!first) return [];
    const ids = refs.map(({ id }) => id);
    const found = await collect(sources.list(first.kind, first, ids)).catch((error: unknown) => {
      log.warn('A listing failed', { kind: first.kind, error: errorText(error) });
      return [];
    });
    const searches = await ledger.searches.covering(first);
    const met = await concurrently(requests, async (request) => {
      const key = resourceKey(request.ref);
      const resource = readable(found).find(({ ref }) => resourceKey(ref) === key);
      if (!resource || records.get(key)?.value.addresses) return [];
      const observation = { ...request, reading: { status: 'found', resource } } as const;
      return (await this.commit(records.get(key), observation, searches)) ? [request.ref] : [];
    });
    return met.flat();
  }

  /** Saves the listed resources that matter. The rest cost no write. */
  async saveListing({ records, resources, distrusted }: Listing): Promise<void> {
    if (!resources[0]) return;
    const searches = await this.engine.ledger.searches.covering(resources[0].ref);
    const doubtful: ResourceRef[] = [];
    await concurrently(resources, async (resource) => {
      const { ref } = resource;
      const previous = records.get(resourceKey(ref));
      const observation = { ref, reading: { status: 'found', resource } } as const;
      const next = this.next(previous, observation, searches);
      const mattered = previous !== undefined && !previous.expiring;
      const late = kindNamed(this.engine.catalog, ref.kind).listsLateTags;
      const matters = isRelevant(next) || next.recheckAt !== undefined || (late && distrusted);
      if (!mattered && !matters) return;
      const trusted = !late || (mattered && sameJson(resource.tags, previous.value.resource?.tags));
      if (!trusted || !(await this.commit(previous, observation, searches))) doubtful.push(ref);
    });
    await this.observeEach(doubtful);
  }

  /** Some APIs allow one read a second, so what has not begun by the deadline is queued. */
  async observeEach(refs: readonly ResourceRef[]): Promise<void> {
    const { clock, queues } = this.engine;
    const { deadline = Infinity } = this.options;
    const late: ResourceRef[] = [];
    await concurrently(
      refs,
      async (ref) => void (clock.now() > deadline ? late.push(ref) : await this.observe({ ref })),
      CLOUD_CONCURRENCY,
    );
    await queues.hints.send(late.map((ref) => hintMessage({ type: 'resource', ref })));
  }

  /**
   * Lists a kind in a place, and reads each known resource that the listing did not show. If the
   * listing fails, that is all of them. Returns how many it listed, and what it could not read.
   * A long listing is saved in parts, and `between` can flush their changes to free the memory.
   */
  async refreshPlace(
    kind: string,
    place: Place,
    known?: Records,
    between?: () => Promise<void>,
  ): Promise<{ count: number; failure?: string }> {
    const records = ofKind(
      known ?? (await this.engine.ledger.resources.listPlace(place, kind)),
      kind,
    );
    let failure: string | undefined;
    const { resources, unreadable } = await listCloud(this.engine, kind, place).catch(
      (error: unknown): CloudListing => {
        failure = errorText(error);
        return { resources: [] };
      },
    );
    const count = resources.length;
    const unlisted = new Map([...records].filter(([, { expiring }]) => !expiring));
    for (const { ref } of resources) unlisted.delete(resourceKey(ref));
    while (resources.length > 0) {
      await this.saveListing({ records, resources: resources.splice(0, SAVED_AT_ONCE) });
      if (resources.length > 0) await between?.();
    }
    await this.observeEach([...unlisted.values()].map(({ value }) => value.ref));
    const items = unreadable?.map((one) => `${one.unreadable} cannot be read (${one.error})`);
    if (items?.length) failure = listSome(items);
    return { count, failure };
  }

  /** Notes a record whose last change was never passed on. */
  resend(stored: Stored<ResourceRecord>): void {
    if (stored.value.unsent) this.changed.set(resourceKey(stored.value.ref), stored);
  }

  /**
   * Hands the changes so far to `notify`: the changed resources that declare something, the
   * declarers that watch any, and the queue by which to wake them. Their outboxes are cleared only
   * once it has returned.
   */
  async flushChanges(
    notify: (own: string[], watchers: string[], queue: Queue) => Promise<void>,
  ): Promise<void> {
    const { ledger } = this.engine;
    const changed = [...this.changed.values()];
    this.changed.clear();

    const touched = new Set<string>();
    await concurrently(changed, async ({ value, version }) => {
      const key = resourceKey(value.ref);
      if (!value.unsent?.unwatched) touched.add(topics.resource(key));
      for (const id of value.unsent?.searches ?? []) {
        touched.add(topics.search(id));
        const matches = ledger.matches(id);
        await (value.searches.includes(id)
          ? matches.add(key, version)
          : matches.remove(key, version));
      }
    });
    const watchers = await concurrently(touched, (topic) => ledger.watchers(topic).list());
    const own = changed
      .filter(({ value }) => value.unsent?.itself)
      .map(({ value }) => resourceKey(value.ref));
    await notify(
      [...own, ...this.woken.splice(0)],
      [...new Set(watchers.flat())],
      this.queueFor(changed.map(({ value }) => value)),
    );
    await concurrently(changed, ({ value, version }) =>
      ledger.resources.amend({
        value: { ...value, unsent: undefined },
        version,
        expiring: !isRelevant(value),
      }),
    );
  }

  private queueFor(records: readonly ResourceRecord[]): Queue {
    const { catalog, settings } = this.engine;
    const releasing = (one: ResourceRecord): boolean =>
      mayBeReleased(kindNamed(catalog, one.ref.kind), one, settings);
    return hintQueue(this.engine, records.some(releasing));
  }

  private async read(ref: ResourceRef): Promise<Reading> {
    try {
      const resource = await this.engine.sources.read(ref);
      return resource ? { status: 'found', resource } : { status: 'missing' };
    } catch (error) {
      this.engine.log.warn('A resource could not be read', { ref, error: errorText(error) });
      return { status: 'failed', message: errorText(error) };
    }
  }

  private next(
    previous: Stored<ResourceRecord> | undefined,
    observation: Observation,
    searches: readonly IndexedSearch[],
  ): ResourceRecord {
    const kind = kindNamed(this.engine.catalog, observation.ref.kind);
    const { settings, clock } = this.engine;
    const circumstances = { kind, keywords: this.keywords, settings, searches, now: clock.now() };
    return nextRecord(previous?.value, observation, circumstances);
  }

  /** Returns undefined if another reader has saved the resource since `previous`. */
  private async commit(
    previous: Stored<ResourceRecord> | undefined,
    observation: Observation,
    searches: readonly IndexedSearch[],
  ): Promise<ResourceRecord | undefined> {
    let next = this.next(previous, observation, searches);
    const failure = previous && (await this.successors.saveSuccessorClaims(previous.value, next));
    if (failure) next = this.next(previous, { ...observation, reading: failure }, searches);

    // Enqueue the recheck before saving. After a crash an extra message is harmless, but a missing
    // one delays the second read.
    const { ref, recheckAt: due } = next;
    const now = this.engine.clock.now();
    if (due !== undefined && !(due === previous?.value.recheckAt && isOnItsWay(due, now))) {
      const routine = isRoutine(next, this.engine.settings, now) || undefined;
      const hint = { type: 'recheck', ref, due, routine } as const;
      await this.queueFor([next]).send([hintMessage(hint, due - now)]);
    }
    // An event always raises the version, so that the write of an earlier read fails.
    const mustSave = observation.byEvent ?? this.options.alwaysSaves;
    const unchanged = previous && !mustSave && sameJson(previous.value, next);
    const expiring = !isRelevant(next) && !next.unsent;
    const stored = unchanged
      ? previous
      : await this.engine.ledger.resources.replace(previous, next, expiring);
    if (stored) this.resend(stored);
    if (next.declares && !next.unsent) this.unchanged.add(resourceKey(ref));
    return stored && next;
  }
}

/** For reads made during an evaluation. Evaluating their changes there could deadlock. */
export function enqueuingObserver(engine: Engine, options?: Options): Observer {
  return new Observer(engine, enqueueChanges, options);
}

export function enqueueChanges(observer: Observer): Promise<void> {
  return observer.flushChanges((own, watchers, queue) =>
    queue.send([...wakeMessages(own), ...wakeMessages(watchers, EVALUATION_MS)]),
  );
}
