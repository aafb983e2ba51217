import { resourceKey, type Addresses, type Cloud, type ResourceRef } from '../../model/resource.js';
import { digest } from '../../util/digest.js';
import { once } from '../../util/once.js';
import type { Lookup, LookupResult, Search, SearchResult } from '../contracts/link-type.js';
import { searchId, topics } from '../declarations/search.js';
import type { Stored } from '../ledger/partition.js';
import type { DeclarerRecord, ResourceRecord } from '../ledger/records.js';
import type { Engine } from '../shared/context.js';
import type { Finder } from './finder.js';
import { missedOnce } from './observation.js';

/** Look-ups cached for a batch of evaluations. All are read after the declarers' versions. */
export class SharedReads {
  readonly resources = new Map<string, Promise<LookupResult>>();
  readonly searches = new Map<string, Promise<SearchResult>>();

  constructor(readonly records: ReadonlyMap<string, Stored<ResourceRecord>> = new Map()) {}
}

/** One evaluation's look-ups. Each registers its watch before it reads, so no change is missed. */
export class WatchingLookup implements Lookup {
  /** Some place could not be listed, so the evaluation must be retried. */
  incomplete = false;
  private readonly registered = new Map<string, Promise<void>>();
  private readonly own = new SharedReads();
  /** The keys of the resources that this evaluation's searches have found. */
  private readonly matched = new Set<string>();

  constructor(
    private readonly engine: Engine,
    private readonly finder: Finder,
    private readonly shared: SharedReads,
    private readonly declarer: string,
    private readonly previous: Stored<DeclarerRecord> | undefined,
    /** The tagged resource itself, which needs no watch: its changes always reach its declarer. */
    private readonly carrier?: LookupResult,
  ) {}

  get watches(): string[] {
    return [...this.registered.keys()].sort();
  }

  async get(ref: ResourceRef): Promise<LookupResult> {
    const key = resourceKey(ref);
    if (this.carrier && key === this.declarer) return this.carrier;
    const reads = await this.watch(topics.resource(key));
    const found = await once(reads.resources, key, () =>
      this.finder.get(ref, reads.records.get(key)?.value),
    );
    if (found.presence !== 'absent' || !this.matched.has(key)) return found;
    // It changed between the two reads, so the search may also lack its successor. That change
    // wakes the declarer again.
    return missedOnce(`${ref.kind}/${ref.id}`, found.resource);
  }

  async refresh(ref: ResourceRef): Promise<LookupResult> {
    await this.watch(topics.resource(resourceKey(ref)));
    return this.finder.refresh(ref);
  }

  async addresses(ref: ResourceRef): Promise<Addresses | undefined> {
    await this.watch(topics.resource(resourceKey(ref)));
    await this.watch(topics.addresses(resourceKey(ref)));
    return this.finder.addresses(ref);
  }

  async search(search: Search): Promise<SearchResult> {
    const id = searchId(search);
    const reads = await this.watch(topics.search(id));
    // Searches of different accounts can share an ID.
    const key = id + digest(JSON.stringify(search.within));
    const result = await once(reads.searches, key, () => this.finder.search(search));
    if (result.incomplete) this.incomplete = true;
    for (const { ref } of result.matches) this.matched.add(resourceKey(ref));
    return result;
  }

  canonicalAccount(cloud: Cloud, account: string): Promise<string> {
    return this.engine.sources.canonicalAccount(cloud, account);
  }

  /** Registers a watch and returns the cache to use. The shared one may be older than a new watch. */
  private async watch(topic: string): Promise<SharedReads> {
    const standing = this.previous?.value.watches.includes(topic);
    await once(this.registered, topic, async () => {
      const version = (this.previous?.version ?? 0) + 1;
      if (!standing) await this.engine.ledger.watchers(topic).add(this.declarer, version);
    });
    return standing ? this.shared : this.own;
  }
}
