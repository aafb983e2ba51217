import { keyPrefix, placeKey, resourceKey, type Place } from '../../model/resource.js';
import { statusReason, type StatusReason } from '../../model/status.js';
import { groupBy } from '../../util/collect.js';
import { CLOUD_CONCURRENCY, concurrently } from '../../util/concurrently.js';
import { errorText } from '../../util/error-text.js';
import { once } from '../../util/once.js';
import { kindNamed } from '../contracts/catalog.js';
import type { Search } from '../contracts/link-type.js';
import { generalSearch, matchesSearch, searchForAll, searchId } from '../declarations/search.js';
import { ofKind } from '../ledger/by-place.js';
import type { Engine } from '../shared/context.js';
import { unreadMayMatch } from './interest.js';
import { listCloud, type CloudListing, type Listing, type Records } from './listing.js';
import { enqueueChanges, enqueuingObserver, type Observer } from './observer.js';

const KINDS_AT_ONCE = 4;

/**
 * Lists each place of a new search once. From the search's registration on, every read of a
 * resource keeps its matches up to date.
 */
export class FirstListings {
  private readonly attempts = new Map<string, Promise<StatusReason | undefined>>();
  private readonly nextListings = new Map<string, Promise<CloudListing>>();
  private readonly lastListings = new Map<string, Promise<void>>();

  constructor(
    private readonly engine: Engine,
    private readonly deadline: number,
  ) {}

  /** Makes the ledger hold all that a search matches. Returns the reason if it does not. */
  async complete(search: Search): Promise<StatusReason | undefined> {
    if (await this.isListed(search)) return undefined;
    return once(this.attempts, JSON.stringify(search), () => this.listMissing(search));
  }

  private async isListed(search: Search): Promise<boolean> {
    const { searches } = this.engine.ledger;
    const stored = await searches.get(searchId(search));
    return stored !== undefined && (await searches.unlisted(stored, search.within)).length === 0;
  }

  private async listMissing(search: Search): Promise<StatusReason | undefined> {
    const { ledger, clock } = this.engine;
    const registered = await ledger.searches.register(searchId(search), generalSearch(search));
    const unlisted = await ledger.searches.unlisted(registered, search.within);
    const byPlace = groupBy(unlisted, ({ place }) => placeKey(place));
    // A record may name this search from an earlier registration. Saving it even if it is unchanged
    // stops a slow reader, which saw no such search, from removing the match.
    const observer = enqueuingObserver(this.engine, { alwaysSaves: true });
    const listed: Search['within'][number][] = [];
    const failures: string[] = [];
    await concurrently(
      byPlace.values(),
      async (ofPlace) => {
        let records: Promise<Records> | undefined;
        const listKind = async ({ kind, place }: Search['within'][number]): Promise<void> => {
          // Each attempt lists something, so that a large search ends after some retries.
          const isLate = listed.length > 0 && clock.now() > this.deadline;
          const only = ofPlace.length === 1 ? kind : undefined;
          const failure = isLate
            ? 'has not been listed yet. This resolves by itself.'
            : await this.list(
                observer,
                search,
                kind,
                place,
                await (records ??= ledger.resources.listPlace(place, only)),
              );
          if (failure) failures.push(`${kind} in ${place.account} (${place.region}) ${failure}`);
          else listed.push({ kind, place });
        };
        await concurrently(ofPlace, listKind, KINDS_AT_ONCE);
      },
      CLOUD_CONCURRENCY,
    );
    await enqueueChanges(observer);
    await ledger.searches.addListed(registered, listed);
    const [failure] = failures.sort();
    return failure === undefined ? undefined : statusReason('ReadFailed', failure);
  }

  /** Saves the matches of one kind in one place. Returns the cause if they cannot be listed. */
  private async list(
    observer: Observer,
    search: Search,
    kind: string,
    place: Place,
    records: Records,
  ): Promise<string | undefined> {
    let listing;
    try {
      listing = (await this.listingInLedger(kind, place)) ?? {
        ...(await this.nextListing(kind, place)),
        records: ofKind(records, kind),
      };
    } catch (error) {
      return `cannot be listed, and is tried again: ${errorText(error)}`;
    }
    const resources = listing.resources.filter((resource) => matchesSearch(search, resource));
    await observer.saveListing({ ...listing, resources });
    // The ledger may know of a tag that the listing does not show yet.
    const listed = new Set(resources.map(({ ref }) => resourceKey(ref)));
    const remembered = [...listing.records].filter(
      ([key, { value }]) =>
        !listed.has(key) &&
        (value.resource
          ? !value.gone && matchesSearch(search, value.resource)
          : unreadMayMatch(search, value, this.engine.clock.now())),
    );
    await observer.observeEach(remembered.map(([, { value }]) => value.ref));
    return undefined;
  }

  /**
   * A listing must begin after its search was registered. So one is under way at a time for a kind
   * and place, and all searches that come meanwhile share the next.
   */
  private nextListing(kind: string, place: Place): Promise<CloudListing> {
    const key = keyPrefix(kind, place);
    return once(this.nextListings, key, () => {
      const listing = Promise.resolve(this.lastListings.get(key)).then(() => {
        this.nextListings.delete(key);
        return listCloud(this.engine, kind, place);
      });
      this.lastListings.set(
        key,
        Promise.allSettled([listing]).then(() => undefined),
      );
      return listing;
    });
  }

  /** Where the ledger follows every resource of a kind, it stands in for the cloud's listing. */
  private async listingInLedger(kind: string, place: Place): Promise<Listing | undefined> {
    const { catalog, ledger } = this.engine;
    if (!kindNamed(catalog, kind).isZone) return undefined;
    if (!(await this.isListed(searchForAll(kind, place)))) return undefined;
    const records = await ledger.resources.listPlace(place, kind);
    // One that is in any doubt is left out, and so is read.
    const resources = [...records.values()].flatMap(
      ({ value: { resource, searches, missingSince, failure, vanished } }) =>
        resource && searches.length > 0 && !(missingSince ?? failure ?? vanished) ? resource : [],
    );
    return { records, resources };
  }
}
