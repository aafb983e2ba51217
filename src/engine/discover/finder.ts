import { resourceKey, type Addresses, type ResourceRef } from '../../model/resource.js';
import { once } from '../../util/once.js';
import { kindNamed } from '../contracts/catalog.js';
import type { LookupResult, Search, SearchResult } from '../contracts/link-type.js';
import { looksAt, searchId } from '../declarations/search.js';
import { whyUnwatched } from '../declarations/visibility.js';
import type { ResourceRecord } from '../ledger/records.js';
import type { Engine } from '../shared/context.js';
import { FirstListings } from './first-listings.js';
import { isRelevant, lookupResultOf } from './observation.js';
import { enqueueChanges, enqueuingObserver } from './observer.js';

/** Answers look-ups from the ledger, and reads the cloud only for what the ledger has never seen. */
export class Finder {
  private readonly pinning = new Map<string, Promise<unknown>>();
  private readonly listings: FirstListings;

  constructor(
    private readonly engine: Engine,
    deadline: number,
  ) {
    this.listings = new FirstListings(engine, deadline);
  }

  async get(ref: ResourceRef, known?: ResourceRecord): Promise<LookupResult> {
    const { catalog, settings, ledger } = this.engine;
    const key = resourceKey(ref);
    let record = known ?? (await ledger.resources.get(key))?.value;
    const unwatched = whyUnwatched(kindNamed(catalog, ref.kind), ref, settings);
    if (unwatched) return { presence: 'doubtful', resource: record?.resource, why: unwatched };
    if (!record || !isRelevant(record)) {
      await once(this.pinning, key, () => this.pin(ref));
      record = (await ledger.resources.get(key))?.value;
    }
    return lookupResultOf(record, `${ref.kind}/${ref.id}`);
  }

  /** Like `get`, but from a read made now. */
  async refresh(ref: ResourceRef): Promise<LookupResult> {
    const { catalog, settings } = this.engine;
    if (whyUnwatched(kindNamed(catalog, ref.kind), ref, settings)) return this.get(ref);
    return this.get(ref, await this.pin(ref));
  }

  async addresses(ref: ResourceRef): Promise<Addresses | undefined> {
    const stored = await this.engine.ledger.resources.get(resourceKey(ref));
    return stored?.value.addresses ?? (await this.pin(ref, true)).addresses;
  }

  async search(search: Search): Promise<SearchResult> {
    const { ledger } = this.engine;
    const id = searchId(search);
    const incomplete = await this.listings.complete(search);
    const records = await ledger.resources.getMany(await ledger.matches(id).list());
    const matches = [...records.values()]
      .flatMap(({ value }) => (value.searches.includes(id) && value.resource) || [])
      .filter(({ ref }) => looksAt(search, ref))
      .sort((a, b) => (resourceKey(a.ref) < resourceKey(b.ref) ? -1 : 1));
    return { matches, incomplete };
  }

  private async pin(ref: ResourceRef, needsAddresses?: boolean): Promise<ResourceRecord> {
    const observer = enqueuingObserver(this.engine);
    const record = await observer.observe({ ref, pin: true, needsAddresses });
    await enqueueChanges(observer);
    return record;
  }
}
