import type { LinkEntry, Settings } from '../../model/config.js';
import type { Member } from '../../model/member.js';
import type { Addresses, Cloud, Place, Resource, ResourceRef } from '../../model/resource.js';
import type { StateChange, StatusReason, StatusRow } from '../../model/status.js';
import type { Search } from '../contracts/link-type.js';
import type { ParsedDeclaration } from '../declarations/interpret.js';
import type { HistoryEntry, Origin } from './history-records.js';

// What the ledger stores. A change that an earlier release's data does not fit needs a new
// format version and a migration. All times are epoch milliseconds.

export const FORMAT_VERSION = 2;

export interface FormatRecord {
  readonly format: number;
  /** When the migration from format 1 began. Until it has copied everything, no work is done. */
  readonly migratingSince?: number;
  /** The migration has yet to delete the items that it copied. */
  readonly hasOldItems?: boolean;
}

/** What is known of one resource. Discover writes it. */
export interface ResourceRecord {
  readonly ref: ResourceRef;
  /** As last seen. Its tags include those whose removal is not yet confirmed. */
  readonly resource?: Resource;
  /** Present while a declarer uses them. */
  readonly addresses?: Addresses;
  /** When each of those tags was first missed. */
  readonly vanished?: Readonly<Record<string, number>>;
  /** The last edit of its tags, with digests of the values that recent edits replaced. */
  readonly lastEdit?: {
    readonly replaced: readonly string[];
    readonly seenAt: number;
    readonly eventAt: number;
  };
  /** Its tags are only what its create event announced. */
  readonly provisional?: boolean;
  readonly missingSince?: number;
  readonly gone?: boolean;
  /** When the event of its own deletion came, which shortens the wait to confirm that it is gone. */
  readonly deletedAt?: number;
  readonly unread?: Unread;
  readonly failure?: { readonly count: number; readonly message: string };
  /** It carries latebind tags, or matches an `each` entry. */
  readonly declares?: boolean;
  /** A declarer looked it up, so it is kept even if it declares and matches nothing. */
  readonly pinned?: boolean;
  /** The IDs of the searches that it matches. */
  readonly searches: readonly string[];
  readonly unsettledSince?: number;
  readonly recheckAt?: number;
  /** The outbox: whom to notify of the last change, besides its watchers. Cleared once sent. */
  readonly unsent?: {
    readonly searches: readonly string[];
    readonly itself: boolean;
    /** Nothing used the resource before, so it has no watcher to notify. */
    readonly unwatched?: boolean;
  };
}

/** What events showed of a resource that was of no interest, and so was not read. */
export interface Unread {
  readonly at: number;
  readonly created?: boolean;
  readonly tagTexts: readonly string[];
}

/** A tagged resource, a `links` entry or a stack resource, with its claims. */
export interface DeclarerRecord {
  /** A resource's key, `config/<name>` or `stack/<id>`. */
  readonly key: string;
  readonly ref?: ResourceRef;
  /** Set for config and stack entries, until the entry is removed. */
  readonly entry?: DeclaredEntry;
  readonly claims: readonly Claim[];
  /** What the resource claimed before it was renamed, until its declarations are next evaluated. */
  readonly formerClaims?: readonly Claim[];
  /** The declarations that yield no claim at present, with the reason. */
  readonly problems: readonly Problem[];
  readonly watches: readonly string[];
  /** For a group's member: whether each `key=value` is a copy of the group's. */
  readonly inherited?: Readonly<Record<string, boolean>>;
  /** Evaluations in a row that could not list a place. */
  readonly failures?: number;
  /** The outbox: changed claims and state changes to publish. Cleared once sent. */
  readonly unsent?: { readonly links: readonly string[]; readonly changes: readonly StateChange[] };
}

export interface DeclaredEntry {
  readonly origin: 'config' | 'stack';
  /** The `declaredBy` of its rows. */
  readonly label: string;
  readonly value: LinkEntry;
  readonly since: number;
}

export interface Problem {
  /** The declaration's key, as written. */
  readonly key: string;
  /** Its canonical key, and the fingerprint of its text, by which the history finds its author. */
  readonly declaration?: { readonly key: string; readonly text: string };
  readonly row: StatusRow;
}

/**
 * - `ready`: `value` is what the link should be.
 * - `hold`: there is no value now, and the link is left as it is.
 * - `gone`: the source, or its address, is confirmed gone.
 * - `unselected`: the source exists, but the selector no longer matches it.
 */
export type ClaimState = 'ready' | 'hold' | 'gone' | 'unselected';

/** One declarer's request for one link. It is stored with the declarer, and copied to the scope. */
export interface Claim {
  readonly link: string;
  readonly type: string;
  readonly scope: string;
  readonly target: unknown;

  readonly declarer: string;
  readonly declaredBy: string;
  /** The account or project within which priorities and pools count. */
  readonly account: string;
  /** It comes from the config, so `claimants` does not apply. */
  readonly trusted?: boolean;
  /** It exists only while `account` is among these, which include an OU: in `each` or `on`. */
  readonly among?: readonly string[];
  readonly immutableId?: string;
  readonly retired?: boolean;
  readonly createdAt?: number;

  /** The declaration that it stems from, which may be an earlier one than today's. */
  readonly key: string;
  readonly text: string;
  readonly meaning: ParsedDeclaration;
  /** That declaration's own `mode=` and `retain=`, while `meaning` has those of a pending edit. */
  readonly ownCaution?: Pick<ParsedDeclaration, 'mode' | 'retain'>;
  readonly declaredAt: number;

  readonly source?: Pick<Resource, 'ref' | 'immutableId'> & { readonly label: string };
  /** Its value is that of every match of its selector. `source` is then the carrier. */
  readonly merged?: boolean;
  /** One of those matches, which shows later whether they have gone or only stopped matching. */
  readonly member?: ResourceRef;
  readonly standing: ClaimState;
  /** Why it is not `ready`. */
  readonly verdict?: StatusReason;
  /** Its value when it was last ready. */
  readonly value?: unknown;
  /** The value before that one, if its source is gone or has given that address up. */
  readonly lostValue?: unknown;
  readonly pooled?: boolean;
  readonly note?: string;
  /** Its source has given up a public address or a zone, which may already be someone else's. */
  readonly urgent?: boolean;

  /** When its tag or its declarer was first missed. */
  readonly leavingSince?: number;
  /** When its declaration was removed. It is kept until apply has dealt with that. */
  readonly ended?: number;
}

/** Who holds a link, what latebind did to it, and how that went. Only apply writes it. */
export interface LinkRecord extends HolderState {
  readonly id: string;
  readonly type: string;
  readonly scope: string;
  readonly target: unknown;
  readonly owned?: 'created' | 'adopted';
  readonly written?: unknown;
  readonly writtenAt?: number;
  readonly origin?: Origin;
  /** What was there when it last had a claim's value, if latebind will not remove it. */
  readonly matched?: { readonly declarer: string; readonly value: unknown };
  /** latebind had written it, and it has been gone since. */
  readonly withdrawn?: boolean;
  readonly intents: readonly Intent[];
  /** When drift was repaired, within the last hour. */
  readonly repairs: readonly number[];
  readonly contestedUntil?: number;
  /** Who last changed it, if an audit event said so. */
  readonly actor?: string;
  /** Since when its withdrawal has waited for `sync --confirm`. */
  readonly withheldSince?: number;
  /** Tries in a row that did not succeed. */
  readonly attempts?: number;
  /** In one of those tries, the cloud refused the change itself. */
  readonly refused?: boolean;
  /** An operator's pause, as apply last saw it. */
  readonly pause?: Pause;
  /** The key under which its next entries of the history are stored. */
  readonly historyKey?: number;
  readonly rows: readonly { readonly declarer: string; readonly row: StatusRow }[];
}

/** Whether latebind owns the link, or has begun a write to it that may have landed. */
export function mayBeOwned({ owned, intents }: LinkRecord): boolean {
  return owned !== undefined || intents.length > 0;
}

/** A write that was begun and may have landed, or may yet. One without a value deletes. */
export interface Intent {
  readonly value?: unknown;
  readonly at: number;
  /** It was sent more than once, so even after it has landed, another copy may. */
  readonly repeated?: boolean;
  /** It is a deletion, and latebind has since set out to write the link again. */
  readonly superseded?: boolean;
  /** It undoes someone else's write, and counts as a repair once it has landed. */
  readonly repairs?: boolean;
  /** For the history, until it is known what became of the write. */
  readonly entry?: HistoryEntry;
}

export interface HolderState {
  /** The declarers that hold it; the first leads. The others have its value, or are its pool. */
  readonly holders: readonly string[];
  /** Claims that look like copied tags. No difference in priority hands them the link. */
  readonly copies: readonly ClaimStamp[];
  readonly passedOver: readonly ClaimStamp[];
}

/** Recognises a claim across a rename, until its declaration changes. */
export type ClaimStamp = Pick<Claim, 'declarer' | 'immutableId' | 'text'>;

/** An operator's request, for apply to carry out. */
export interface LinkRequest {
  readonly link: string;
  readonly action: 'adopt' | 'release' | 'remove';
}

/** Who ran `latebind pause` or `resume`, when and why. */
export interface Pause {
  readonly at: number;
  readonly by: string;
  readonly reason?: string;
}

/** The latest `pause` or `resume` of a link. */
export interface PauseRecord extends Pause {
  readonly link: string;
  readonly scope: string;
  readonly on: boolean;
}

/** A link, or with `*` a whole scope, that apply has to look at. */
export interface Mark {
  readonly link: string;
  readonly at: number;
  /** The link's place in its scope's listing. For a whole scope: where to go on. */
  readonly order?: string;
  readonly urgent?: boolean;
  readonly actor?: string;
  /** The account whose claim changed. Accounts take turns in a backlog. */
  readonly account?: string;
}

export interface IndexedSearch {
  readonly id: string;
  /** In its general form, without lists of accounts or regions. */
  readonly search: Search;
}

export interface MemberRecord extends Member {
  /** The outbox: other processes have yet to be told of the last change. */
  readonly unsent?: boolean;
}

/** How the sweeps of one account and region of an organization have gone. */
export interface PlaceRecord {
  readonly place: Place;
  /** When every kind was last listed there. Absent if its spoke has never answered. */
  readonly listedAt?: number;
  /** The first thing that failed in the last sweep. */
  readonly failure?: string;
  /** They are listed again at each sweep, whatever the tag index says. */
  readonly failedKinds?: readonly string[];
  /** In the last sweep, its role could not be assumed, or it did not answer. */
  readonly unreachable?: 'denied' | 'silent';
}

/** What one sweep did in the places of one message. */
export interface PlaceResult {
  readonly cloud: Cloud;
  readonly places: readonly Place[];
  readonly failures: readonly string[];
}

export interface SweepRecord {
  /** Also the sweep's ID. */
  readonly startedAt: number;
  readonly finishedAt?: number;
  /** For each cloud that has yet to be compared, how many places must report first. */
  readonly awaited?: Readonly<Partial<Record<Cloud, number>>>;
  /** Every place has been sent its message. */
  readonly enqueued?: boolean;
  /** How many places have reported. A repeated message counts twice, so the results decide. */
  readonly reports?: Readonly<Partial<Record<Cloud, number>>>;
  /** When a place last reported. */
  readonly reportedAt?: number;
  /** The key at which the evaluation of config and stack entries goes on. */
  readonly nextEntry?: string;
  /** Another sweep was ordered meanwhile. It will answer these requests. */
  readonly next?: readonly string[];
  /** That sweep is to list every kind in every place. */
  readonly nextIsFull?: boolean;
  /** Listings: one for each kind in each place. */
  readonly total: number;
  readonly done: number;
  readonly failures: readonly string[];
  /** The requests of `latebind sync` that this sweep answers. */
  readonly requests: readonly string[];
  /** Those that earlier sweeps answered, newest first. */
  readonly answered: readonly string[];
  /** When the last sweep before this one finished. */
  readonly previousFinishedAt?: number;
}

/** An unfinished sweep of format 1 is not under way: nothing will finish it. */
export function isUnderWay(
  sweep: SweepRecord | undefined,
): sweep is SweepRecord & { awaited: object } {
  return sweep?.awaited !== undefined && sweep.finishedAt === undefined;
}

/** Single items, each with one writer. */
export interface Controls {
  brake: { readonly on: boolean; readonly since: number };
  /** Withdrawals withheld until then may go ahead. */
  confirmation: { readonly at: number };
  /** When each limited withdrawal of the last hour was granted, by a digest of its link's ID. */
  withdrawals: Readonly<Record<string, number>>;
  sweep: SweepRecord;
  audit: { readonly orderedAt: number };
  /** Rises whenever a member changes, so that each process loads them again. */
  membersRevision: number;
  /** Where the checks of members' trails and rules go on, and since when some have had a fault. */
  memberPaths: { readonly after: string; readonly faulty: Readonly<Record<string, number>> };
  /** The deployed config, for the command to read. */
  settings: Settings;
}
