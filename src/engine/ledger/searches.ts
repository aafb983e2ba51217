import { EVERYWHERE, keyPrefix, type ResourceRef } from '../../model/resource.js';
import { groupBy } from '../../util/collect.js';
import { concurrently } from '../../util/concurrently.js';
import type { Search } from '../contracts/link-type.js';
import type { Clock, Table } from '../contracts/ports.js';
import { Partition, type Stored } from './partition.js';
import type { IndexedSearch } from './records.js';
import { Versioned } from './versioned.js';

type Listings = Search['within'];

/** The searches in use, with an index from which a resource finds those that it may match. */
export class Searches extends Versioned<IndexedSearch> {
  constructor(
    private readonly table: Table,
    shards: number,
    clock: Clock,
  ) {
    super(new Partition(table, 'search', shards), ({ id }) => id, clock);
  }

  /** The searches that look at this kind in this account. */
  async covering({
    kind,
    account,
  }: Pick<ResourceRef, 'kind' | 'account'>): Promise<IndexedSearch[]> {
    const lists = await concurrently([account, EVERYWHERE], (one) => this.index(kind, one).list());
    return lists.flat().map(({ value }) => value);
  }

  /** Stores and indexes a search. From then on, every read of a resource updates its matches. */
  async register(id: string, search: Search): Promise<Stored<IndexedSearch>> {
    const stored = (await this.get(id)) ?? (await this.replace(undefined, { id, search }));
    if (!stored) return this.register(id, search);
    await this.addToIndex(stored);
    return stored;
  }

  /** Entries get a version above the record's, so that a slower `unregister` leaves them. */
  async addToIndex({ value: { id, search }, version }: Stored<IndexedSearch>): Promise<void> {
    await concurrently(search.within, (one) =>
      this.index(one.kind, one.place.account).put(
        id,
        { id, search: { ...search, within: [one] } },
        { version: version + 1, condition: { below: version + 1 } },
      ),
    );
  }

  /** Those of the kinds and places that have not been listed since the search was registered. */
  async unlisted(registered: Stored<IndexedSearch>, within: Listings): Promise<Listings> {
    const listed = new Set(await this.listedIn(registered, within));
    return within.filter(({ kind, place }) => !listed.has(keyPrefix(kind, place)));
  }

  async addListed(registered: Stored<IndexedSearch>, listed: Listings): Promise<void> {
    const { value, version } = registered;
    await concurrently(
      groupBy(listed, ({ place }) => place.account),
      async ([account, own]) => {
        const earlier = await this.listedIn(registered, own);
        const all = [...earlier, ...own.map(({ kind, place }) => keyPrefix(kind, place))];
        const options = { version, condition: { below: version + 1 } };
        await this.listed(value.id).put(account, { account, listings: [...new Set(all)] }, options);
      },
    );
  }

  /** Raises the version first, so that a crash leaves no search that looks complete. */
  async unregister(stored: Stored<IndexedSearch>): Promise<boolean> {
    const { id, search } = stored.value;
    const cleared = await this.replace(stored, { id, search });
    if (!cleared) return false;
    await concurrently(search.within, ({ kind, place }) =>
      this.index(kind, place.account).delete(id, { below: cleared.version + 1 }),
    );
    await concurrently(await this.listed(id).list(), ({ value }) =>
      this.listed(id).delete(value.account, { below: cleared.version }),
    );
    await this.remove(cleared);
    return true;
  }

  private async listedIn(
    { value: { id }, version }: Stored<IndexedSearch>,
    within: Listings,
  ): Promise<string[]> {
    const items = await this.listed(id).getMany(within.map(({ place }) => place.account));
    return items.flatMap((item) => (item.version === version ? item.value.listings : []));
  }

  /** One item for each account. It counts only while it has the version of the search's record. */
  private listed(id: string): Partition<{ account: string; listings: string[] }> {
    return new Partition(this.table, `listed#${id}`);
  }

  private index(kind: string, account: string): Partition<IndexedSearch> {
    return new Partition(this.table, `searching#${kind}#${account}`);
  }
}
