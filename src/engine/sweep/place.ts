import type { Kind } from '../../model/kind.js';
import type { Cloud, Place } from '../../model/resource.js';
import { clip } from '../../model/suggest.js';
import { concurrently } from '../../util/concurrently.js';
import { errorText } from '../../util/error-text.js';
import { sameJson } from '../../util/same-json.js';
import type { Search } from '../contracts/link-type.js';
import type { PlaceTask } from '../contracts/messages.js';
import { UnreachableError } from '../contracts/ports.js';
import { searchForAll } from '../declarations/search.js';
import { FirstListings } from '../discover/first-listings.js';
import type { Records } from '../discover/listing.js';
import { Pass } from '../discover/pass.js';
import type { Stored } from '../ledger/partition.js';
import type { PlaceRecord } from '../ledger/records.js';
import type { Engine } from '../shared/context.js';
import { candidateKinds } from './candidates.js';
import { evaluateInChunks } from './evaluate.js';
import { Failures, placeStep } from './failures.js';
import { kindsIn, usesTagIndex } from './places.js';

const LISTING_CONCURRENCY = 6;
/** Listing more takes discover longer than one window of Route 53's rate, once for each domain. */
const MANY_ZONES = 20;

/** What the places of one batch share. */
export interface PlaceContext {
  readonly cloud: Cloud;
  readonly deadline: number;
  /** Every search in use. Only the tag index needs them. */
  readonly searches: readonly Search[];
}

/** Lists the kinds of one place, and saves the resources and their claims. */
export class PlaceSweep {
  readonly kinds: readonly Kind[];
  private readonly place: Place;
  private readonly failures: Failures;
  private readonly pass: Pass;
  private readonly failedKinds: string[] = [];
  private records: Promise<Records> | undefined;
  /** Every known declarer is evaluated once, whether or not its resource has changed. */
  private unevaluated = new Set<string>();

  constructor(
    private readonly engine: Engine,
    private readonly task: PlaceTask,
    private readonly context: PlaceContext,
  ) {
    this.place = { account: task.account, region: task.region };
    // There are none if a deployment has removed the place since the sweep began.
    this.kinds = kindsIn(engine, this.place);
    this.failures = new Failures(engine.log);
    this.pass = new Pass(engine, context.deadline);
  }

  /** Returns what failed. `stored` is how the place's earlier sweeps went. */
  async run(stored: Stored<PlaceRecord> | undefined): Promise<string[]> {
    const { engine, place, task, failures } = this;
    const indexed = usesTagIndex(engine, this.context.cloud) && this.kinds.length > 0;
    let unreachable: UnreachableError | undefined;
    await failures.attempt(placeStep('Reading the ledger for resources', place), async () => {
      if (task.known || !indexed) {
        this.unevaluated = new Set(await engine.ledger.declarers.liveKeys(place));
      }
      if (indexed) unreachable = await this.listByIndex(stored?.value);
      else await this.list(this.kinds);
    });
    // A resource whose account has come back still declares, though its claims have ended.
    await this.saveClaims([...this.unevaluated, ...this.pass.observer.unchanged]);
    if (!indexed) return failures.all;

    const failure = unreachable?.message ?? failures.all[0];
    await this.remember(stored, failure, unreachable);
    if (!unreachable) return failures.all;
    const awaitsSpoke =
      unreachable.how === 'denied' &&
      stored?.value.listedAt === undefined &&
      !engine.settings.accounts.includes(place.account);
    return awaitsSpoke ? [] : [`${placeStep('Sweeping', place)}: ${failure}`];
  }

  /** Lists what the ledger knows, and beside that what the tag index points to. */
  private async listByIndex(last: PlaceRecord | undefined): Promise<UnreachableError | undefined> {
    const { engine, place, task, kinds } = this;
    const records = task.known ? [...(await this.knownRecords()).values()] : [];
    const names = new Set(records.flatMap((one) => (one.expiring ? [] : one.value.ref.kind)));
    const known = kinds.filter(({ name }) => names.has(name));

    const listOthers = async (): Promise<UnreachableError | undefined> => {
      let candidates = kinds;
      try {
        const found = await candidateKinds(engine, place, kinds, this.context.searches);
        if (!task.full) {
          candidates = kinds.filter(
            (one) => found.includes(one) || last?.failedKinds?.includes(one.name),
          );
        }
      } catch (error) {
        if (error instanceof UnreachableError) return error;
        const fields = { place, error: errorText(error) };
        engine.log.warn('The tag index cannot be read, so every kind is listed', fields);
      }
      await this.list(candidates.filter((kind) => !known.includes(kind)));
      return undefined;
    };
    const [unreachable] = await Promise.all([listOthers(), this.list(known)]);
    return unreachable;
  }

  private async list(kinds: readonly Kind[]): Promise<void> {
    const { engine, place, pass, context } = this;
    if (kinds.length === 0) return;
    const records = await this.knownRecords();
    const refresh = async ({ name, isZone }: Kind): Promise<void> => {
      const between = (): Promise<void> => this.saveClaims();
      const { count, failure } = await pass.observer.refreshPlace(name, place, records, between);
      if (count > MANY_ZONES && isZone) {
        await new FirstListings(engine, context.deadline).complete(searchForAll(name, place));
      }
      if (failure) throw new Error(failure);
    };
    await concurrently(
      kinds,
      async (kind) => {
        const step = placeStep(kind.name, place);
        if (!(await this.failures.attempt(step, () => refresh(kind))))
          this.failedKinds.push(kind.name);
      },
      LISTING_CONCURRENCY,
    );
  }

  private knownRecords(): Promise<Records> {
    return (this.records ??= this.engine.ledger.resources.listPlace(this.place));
  }

  private async saveClaims(others: Iterable<string> = []): Promise<void> {
    const { observer, evaluator } = this.pass;
    await this.failures.attempt(placeStep('Saving claims', this.place), () =>
      observer.flushChanges(async (own, watchers) => {
        const [changed, watching] = [new Set(own), new Set(watchers)];
        const keys = new Set([...own, ...watchers, ...others]);
        const tasks = [...keys].map((key) => ({
          key,
          woken: changed.has(key) || watching.has(key),
          // A watcher may belong to a place or a cloud whose scopes were already compared.
          unmarked: changed.has(key) || !watching.has(key),
        }));
        await evaluateInChunks(this.engine, evaluator, tasks, this.context.deadline);
        for (const key of keys) this.unevaluated.delete(key);
      }),
    );
  }

  private async remember(
    stored: Stored<PlaceRecord> | undefined,
    failure: string | undefined,
    unreachable: UnreachableError | undefined,
  ): Promise<void> {
    const { ledger, clock } = this.engine;
    const last = stored?.value;
    const listed = this.task.full && !unreachable;
    const failedKinds = unreachable ? (last?.failedKinds ?? []) : this.failedKinds.sort();
    const record: PlaceRecord = {
      place: this.place,
      listedAt: listed ? clock.now() : last?.listedAt,
      failure: failure && clip(failure),
      failedKinds: failedKinds.length > 0 ? failedKinds : undefined,
      unreachable: unreachable?.how,
    };
    if (!sameJson(record, last)) await ledger.places.replace(stored, record);
  }
}
