import {
  declarationsInEntry,
  declarationsInTags,
  declarationText,
  type Declaration,
} from '../../model/declarations.js';
import type { Kind } from '../../model/kind.js';
import {
  EVERYWHERE,
  isRenamed,
  keyPrefix,
  resourceKey,
  type Place,
  type Resource,
  type ResourceRef,
} from '../../model/resource.js';
import { errorText } from '../../util/error-text.js';
import { once } from '../../util/once.js';
import { keywordsOf, kindNamed } from '../contracts/catalog.js';
import { eachEntriesFor } from '../declarations/each.js';
import type { ResourceRecord } from '../ledger/records.js';
import type { Engine } from '../shared/context.js';
import { isRecentReplacement } from '../shared/replacement.js';
import type { Listing } from './listing.js';
import { lookupResultOf, type Reading } from './observation.js';

/** A resource may be unreadable for ever, so it delays a deletion for only this many tries. */
const TRIES_FOR_UNREADABLE = 2;

interface Intake {
  list(kind: string, place: Place): Promise<Listing>;
  /** Returns once the claims of these resources are saved. The `woken` are evaluated in any case. */
  takeIn(listing: Listing, woken: readonly string[]): Promise<void>;
}

/** A replacement's events may be lost or late, so it is looked for before the holder's claims end. */
export class SuccessorSearch {
  private readonly listings = new Map<string, Promise<Listing>>();
  private readonly intakes = new Map<string, Promise<void>>();

  constructor(
    private readonly engine: Engine,
    private readonly intake: Intake,
  ) {}

  /**
   * If `next` shows that a resource has gone, saves the claims of whatever may succeed it. Returns a
   * failure if it cannot tell.
   */
  async saveSuccessorClaims(
    previous: ResourceRecord,
    next: ResourceRecord,
  ): Promise<Reading | undefined> {
    const { ref, resource: leaving, failure, declares, deletedAt, searches } = previous;
    const hasLeft = declares
      ? lookupResultOf(next, '').presence === 'absent'
      : next.gone && deletedAt === undefined;
    if (!leaving || !hasLeft) return undefined;
    const kind = kindNamed(this.engine.catalog, ref.kind);
    const names = declares ? this.namesOf(leaving, kind) : [];
    // A selector follows its match through a rename, which looks like a deletion without an event.
    const onlyRenames = names.length === 0;
    if (onlyRenames && !(kind.renamable && searches.length > 0)) return undefined;

    const hasWaited = (failure?.count ?? 0) >= TRIES_FOR_UNREADABLE;
    let listing: Listing;
    try {
      listing = await this.listOnce(kind, ref);
    } catch (error) {
      // Do not wait: a released public address may already belong to someone else.
      if (kind.pooledAddress) return undefined;
      if (hasWaited && namesIn(this.tagsOf(leaving, kind)).length === 0) return undefined;
      return { status: 'failed', message: `Looking for its successor failed: ${errorText(error)}` };
    }

    const now = this.engine.clock.now();
    const candidates = listing.resources.filter((other) => {
      if (other.phase === 'deleting' || resourceKey(other.ref) === resourceKey(ref)) return false;
      if (isRenamed(leaving, other)) return true;
      if (onlyRenames) return false;
      // A listing's tags may be unreadable or late just when a resource is new.
      const mayDeclare = (): boolean =>
        !other.tags ||
        kind.listsLateTags === true ||
        this.namesOf(other, kind).some((name) => names.includes(name));
      return (
        isRecentReplacement(leaving.createdAt ?? 0, other.createdAt ?? now, now) && mayDeclare()
      );
    });
    const renamed = candidates.find((other) => isRenamed(leaving, other));
    // A renamed resource without a tag inherits nothing, or a later tag would revive these claims.
    const inherits = renamed && (!renamed.tags || this.namesOf(renamed, kind).length > 0);
    const woken = inherits ? await this.handClaimsOver(ref, renamed.ref) : [];
    const fresh = candidates.filter(
      (other) =>
        woken.includes(resourceKey(other.ref)) || !this.intakes.has(resourceKey(other.ref)),
    );
    if (fresh.length > 0) {
      const intake = this.intake.takeIn({ ...listing, resources: fresh, distrusted: true }, woken);
      for (const other of fresh) this.intakes.set(resourceKey(other.ref), intake);
    }
    await Promise.all(
      new Set(candidates.flatMap((other) => this.intakes.get(resourceKey(other.ref)) ?? [])),
    );
    if (kind.pooledAddress || hasWaited) return undefined;
    const unread = listing.unreadable?.[0]?.unreadable ?? (await this.firstUnread(candidates));
    if (unread === undefined) return undefined;
    return { status: 'failed', message: `${unread} may be its successor, and cannot be read.` };
  }

  /** Gives a renamed resource the claims that it lacks. Returns its key if there are any. */
  private async handClaimsOver(from: ResourceRef, ref: ResourceRef): Promise<string[]> {
    const { declarers } = this.engine.ledger;
    const key = resourceKey(ref);
    const records = await declarers.getMany([resourceKey(from), key]);
    const stored = records.get(key);
    const heir = stored?.value ?? { key, ref, claims: [], problems: [], watches: [] };
    const formerClaims = (records.get(resourceKey(from))?.value.claims ?? []).filter(
      ({ link, ended }) => ended === undefined && !heir.claims.some((one) => one.link === link),
    );
    if (formerClaims.length === 0) return [];
    const record = { ...heir, formerClaims };
    const saved = await declarers.replace(stored, record, stored?.expiring ?? true);
    return saved ? [key] : this.handClaimsOver(from, ref);
  }

  private async firstUnread(candidates: readonly Resource[]): Promise<string | undefined> {
    const keys = candidates.map(({ ref }) => resourceKey(ref));
    const records = await this.engine.ledger.resources.getMany(keys);
    return candidates.find(({ ref, phase }) => {
      const record = records.get(resourceKey(ref))?.value;
      return record && phase === 'ready' && (record.failure ?? !record.resource?.tags);
    })?.uri;
  }

  private listOnce(kind: Kind, { account, region }: Place): Promise<Listing> {
    const place = { account, region: kind.cloud === 'gcp' ? EVERYWHERE : region };
    return once(this.listings, keyPrefix(kind.name, place), () =>
      this.intake.list(kind.name, place),
    );
  }

  private namesOf(resource: Resource, kind: Kind): string[] {
    const { catalog, settings } = this.engine;
    // An `each` entry can cover thousands of resources, so it costs a listing only for a database.
    const entries = kind.renamable ? eachEntriesFor(resource, settings) : [];
    return namesIn([
      ...this.tagsOf(resource, kind),
      ...entries.flatMap(({ entry }) => declarationsInEntry(entry, keywordsOf(catalog))),
    ]);
  }

  private tagsOf({ tags = {} }: Resource, kind: Kind): Declaration[] {
    return declarationsInTags(tags, kind.cloud, keywordsOf(this.engine.catalog));
  }
}

/** Leaves out the names with a placeholder for the resource's own ID or ARN. */
function namesIn(declarations: readonly Declaration[]): string[] {
  return declarations
    .flatMap((declaration) =>
      declarationText(declaration)
        .toLowerCase()
        .split(/[\s,]+/),
    )
    .filter((word) => word !== '' && !/=|@(id|arn)@/.test(word))
    .map((word) => word.replace(/\.$/, ''));
}
