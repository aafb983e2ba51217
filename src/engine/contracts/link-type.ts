import type { z } from 'zod';
import type { Settings } from '../../model/config.js';
import type { Kind } from '../../model/kind.js';
import type { Listed } from '../../model/listing.js';
import type {
  Addresses,
  Attribute,
  Cloud,
  Place,
  Resource,
  ResourceRef,
  Tags,
} from '../../model/resource.js';
import type { StatusReason } from '../../model/status.js';
import type { OfflineRules } from './offline-rules.js';
import type { Sources } from './ports.js';

/**
 * The rules of one type of link, free of any cloud's API.
 *
 * `Target` says what is written to, `Value` what is written, and `Live` what its writer finds
 * there. Targets and values are stored in the ledger, so they are plain JSON in a normal form.
 */
export interface LinkType<Target = unknown, Value = unknown, Live = unknown> {
  /** The first part of its IDs. */
  readonly name: string;
  /** What users call one, in messages. Default: link. */
  readonly noun?: string;
  readonly forms: readonly Form<unknown, Target, Value>[];
  /** What to do about a second writer. Ends the message of a `Contested` link. */
  readonly contestedRemedy: string;
  /** Its links are the records of a zone. */
  readonly isRecord?: boolean;
  /** A link of this type that was adopted is released rather than deleted, whatever ends it. */
  readonly keepsAdopted?: boolean;
  /**
   * Its value is a set whose members are written one by one, among those of others. latebind owns
   * the members that it wrote, also those of a write that stopped halfway.
   */
  readonly inParts?: boolean;

  id(target: Target): string;
  /**
   * `<writer's name>:<anything>`. Links that share a scope are never written concurrently.
   * Nor are scopes of four or more parts whose first two are equal; see `groupOf`.
   */
  scope(target: Target): string;
  /** The order in which a scope lists its links, so that a slice of a backlog reads few pages. */
  order?(target: Target): string;
  /** The resource that the link lives in, such as its zone. When that is gone, so is the claim. */
  container?(target: Target): ResourceRef;
  /** The canonical ID for another spelling that a user may type, if it is of this type. */
  parseId?(text: string, settings: Settings): string | undefined;
  /** For a type whose IDs end in a name, such as `db.example.com`: that name's canonical form. */
  parseName?(text: string): string | undefined;
  /** What the cloud has at a name that nothing declares, as sentences for `latebind explain`. */
  describeUndeclared?(name: string, cloud: CloudReader): Promise<string[]>;

  /**
   * What today's config allows for this link. Asked again before each write, with the value to be
   * written (a withdrawal has none) and the account or project that claims it (the config has none).
   */
  permit(
    target: Target,
    settings: Settings,
    value?: Value,
    claimant?: string,
  ): 'write' | 'observe' | StatusReason;
  inspect(live: Live | undefined, context: InspectionContext<Target, Value>): Inspection<Value>;
  /** For links that depend on each other: the start of the ID that they share. */
  familyOf?(id: string): string;
  /** Adjusts the links of one family to each other, by ID. They share one live value. */
  arrange?(
    siblings: readonly Sibling<Target, Value>[],
    live: Live | undefined,
    settings: Settings,
  ): Map<string, Arrangement<Value, Live>>;
  /** A check that has to pass before this change is made, if it needs one. */
  vet?(change: ProposedChange<Target, Value>): Vetting | undefined;
  /** Why a claim cannot stand by behind this holder, if it asks for another sort of link. */
  whyIncompatible?(target: Target, held: Target, holder: string): StatusReason | undefined;
  /** Whether two values mean the same, apart from settings such as a TTL. Default: equality. */
  same?(a: Value, b: Value): boolean;
  /** One value for the claims of a pool. */
  merge?(values: readonly Value[]): Value;
  /** The part of `a` that is also in `b`, if there is any. For the values of a pool. */
  intersect?(a: Value, b: Value): Value | undefined;
  /** For each member of a pool, whether the provider has room for it after those before it. */
  admit?(values: readonly Value[], target: Target): boolean[];
  /** A value's fields under the names that users know, to show how two differ. Default: its keys. */
  fields?(value: Value): Readonly<Record<string, unknown>>;
  /** The `value` of a status row. */
  describe(value: Value): string;
}

/** One link of a family. */
export interface Sibling<Target = unknown, Value = unknown> {
  readonly id: string;
  readonly target: Target;
  /** Undefined unless it may be written now. */
  readonly desired: Value | undefined;
  readonly owned: boolean;
  /** It is about to pass to another account. With an obstacle, it does not. */
  readonly inherited?: boolean;
  /** It is deleted in this round. */
  readonly leaving: boolean;
  /** The link that its declaration had before an edit. That is deleted if this one is written. */
  readonly replaces?: string;
  /** Its holder, for messages, and the account for which that holds it. */
  readonly holder: string;
  readonly account: string | undefined;
  /** Undefined for the config. */
  readonly claimant: string | undefined;
}

export interface Arrangement<Value, Live> {
  /** What to write, if its siblings allow it. */
  readonly value?: Value;
  readonly obstacle?: StatusReason;
  /** What is there, without what is about to be deleted. */
  readonly live?: Live;
  /** Changes with the same batch must be made together or not at all. */
  readonly batch?: string;
}

/** Creates without `from`, and deletes without `to`. */
export interface ProposedChange<Target, Value> {
  readonly target: Target;
  readonly from: Value | undefined;
  readonly to: Value | undefined;
  /** latebind owns it, so a creation is a repair. */
  readonly owned: boolean;
  /** The account or project that claims it. Undefined for the config. */
  readonly claimant: string | undefined;
  readonly source: ResourceRef | undefined;
}

/** Gives the reason why a change must not be made, if there is one. */
export type Vetting = (cloud: Surroundings) => Promise<StatusReason | undefined>;

/** What a check can see beyond the link itself, as it is now. */
export interface Surroundings {
  readonly settings: Settings;
  readonly sources: Sources;
  /** What the type's writer finds at another target. */
  read(target: unknown): Promise<unknown>;
  /** For each of these targets of one scope: for whom latebind owns it, and what it wrote. */
  owners(
    targets: readonly unknown[],
  ): Promise<({ account: string; written: unknown } | undefined)[]>;
}

/** Reads the cloud directly, without the ledger. */
export interface CloudReader {
  readonly settings: Settings;
  list(kind: string, place: Place): AsyncIterable<Listed>;
  /** What the type's writer finds at one target. */
  read(target: unknown): Promise<unknown>;
}

export interface InspectionContext<Target, Value> {
  readonly target: Target;
  readonly desired: Value | undefined;
  /** What latebind wrote, or set out to write. Empty when the link is not its own. */
  readonly written: readonly Value[];
  /** latebind created it, or set out to. False if it is foreign or adopted. */
  readonly created: boolean;
}

export interface Inspection<Value> {
  /** The part of what is there that is this link; undefined if the link is absent. */
  readonly current: Value | undefined;
  /** Where `current` is only partly as latebind wrote it: the part that a withdrawal deletes. */
  readonly remains?: Value;
  /** What to write in place of `desired`, where others have already written a part of that. */
  readonly share?: Value;
  /** `current` together with what is in its way, to show how that differs from `desired`. */
  readonly whole?: Value;
  /** Why `desired` cannot be written, even over a link that latebind owns. */
  readonly obstacle?: StatusReason;
  /**
   * Why the link does not work even with the right value. It is never `Ready` and is not created,
   * but one that latebind owns still follows its source.
   */
  readonly ineffective?: StatusReason;
  /** The live link works as declared, even if it is not equal. A foreign link is then `Ready`. */
  readonly satisfied?: boolean;
  /** Why `current` cannot be deleted. It is kept, and this is reported. */
  readonly undeletable?: StatusReason;
  /**
   * Whether a step of an earlier write is left over. If that write was latebind's, it is sent again.
   * A type whose writes are one call leaves this undefined.
   */
  readonly unfinished?: boolean;
}

/** One way to declare links of a type: `latebind:<keyword>`. */
export interface Form<Spec = unknown, Target = unknown, Value = unknown> {
  readonly keyword: string;
  /** A valid name. It is shown in advice, and stands in for a name that is not known yet. */
  readonly sampleName?: string;
  /** The kinds that may carry it; `none` for the config's `links` only. */
  readonly carriers: 'any' | 'none' | readonly string[];
  /**
   * Checks `{ names: string[], <option>: string, … }`: the bare words and the form's own options.
   * The engine takes the options that all forms share. The output is stored, so it is plain JSON.
   */
  readonly schema: z.ZodType<Spec> & { readonly shape: z.ZodRawShape };
  /**
   * Where its source comes from when there is no `from=` or `where:`: the `carrier` itself, the
   * form's own reading of its `names`, or nowhere, which is `Invalid`.
   */
  readonly defaultSource: 'carrier' | 'names' | 'none';
  /** The shared options that it does not take, each with the reason. `where` stands for a selector. */
  readonly refuses?: Readonly<Record<string, string>>;
  /**
   * A stranger could use a link that outlives its source. So its removal is urgent, and whatever
   * holds that back needs a person.
   */
  readonly invitesTakeover?: boolean;
  /** While the holder's source exists, only the config can give the link another source. */
  readonly exclusive?: boolean;
  /** A selector means every match, rather than exactly one. */
  readonly selectsEvery?: boolean;
  /** `desire` needs the `addresses` of a source whose kind has them. */
  readonly usesAddresses?: boolean;
  /** `permit` decides which accounts' sources it may use, so `shared` does not apply. */
  readonly permitsSources?: boolean;
  readonly offline?: OfflineRules<Spec, Target>;

  accepts(kind: Kind): boolean;
  /** Whether `where:` may choose this resource for this carrier. By default it may. */
  admits?(source: Resource, carrier: Resource, selector: { readonly namesKind: boolean }): boolean;
  /** Whether `where:` takes every match of this kind, for one link with the `merge` of them all. */
  mergesEvery?(kind: Kind): boolean;
  /** More help for a `from=` that is refused, such as what to use instead. */
  adviseOn?(reference: string): string | undefined;
  /** What it would claim, as far as the config alone can tell. For offline checks. */
  preview(spec: Spec, context: Claimant): (string | StatusReason)[];
  /** The links that a declaration claims, and a reason for each part that it cannot claim now. */
  expand(spec: Spec, context: Expansion<Target>): Promise<(Draft<Target> | StatusReason)[]>;
  /** The value for one link, given its source, which is ready. */
  desire(spec: Spec, context: DesireContext<Target>): Desire<Value>;
}

export interface Claimant {
  readonly settings: Settings;
  readonly slot: string | undefined;
  /** The account or project that declares it. Undefined for the config, which is trusted. */
  readonly claimant: string | undefined;
}

export interface Expansion<Target> extends Claimant {
  /** The resource that carries the declaration, or that `on` names. */
  readonly carrier: Resource | undefined;
  /**
   * The sources found so far, ready or not: at most one, unless the form `selectsEvery`.
   * While there is none, the engine reports why; a link whose ID needs a source is just left out.
   */
  readonly sources: readonly Resource[];
  /** What this declaration claimed before. */
  readonly bound: readonly Target[];
  readonly lookup: Lookup;
}

export interface Draft<Target> {
  readonly target: Target;
  /** Only where the form picks among several; otherwise the declaration's source. */
  readonly source?: ResourceRef;
  /** Something else must happen first, such as the target being created. Nothing is deleted. */
  readonly blocked?: StatusReason;
}

export interface DesireContext<Target> {
  readonly target: Target;
  readonly source: Resource;
  readonly kind: Kind;
  readonly use: Attribute | undefined;
  readonly addresses?: Addresses;
  readonly settings: Settings;
}

export type Desire<Value> =
  | { readonly value: Value; readonly pooled?: boolean; readonly note?: string }
  /** No value. `withdraw` says that the source has given the old one up, so the link must go. */
  | { readonly why: StatusReason; readonly withdraw?: boolean };

/** Reads through the ledger. Each look-up registers a watch, so a change runs `expand` again. */
export interface Lookup {
  get(ref: ResourceRef): Promise<LookupResult>;
  search(search: Search): Promise<SearchResult>;
  /** For a kind that has `addresses`. They are polled for as long as someone looks them up. */
  addresses(ref: ResourceRef): Promise<Addresses | undefined>;
  /** A Google project's ID, given its ID or number. */
  canonicalAccount(cloud: Cloud, account: string): Promise<string>;
}

export type LookupResult =
  | { readonly presence: 'present'; readonly resource: Resource }
  /** Not found once, or unreadable. `resource` is how it was last seen, if it ever was. */
  | { readonly presence: 'doubtful'; readonly resource?: Resource; readonly why: StatusReason }
  /** Never seen, being deleted, or confirmed to be gone. */
  | { readonly presence: 'absent'; readonly resource?: Resource };

/** Resources of these kinds in these places that meet every further condition. */
export interface Search {
  readonly within: readonly { readonly kind: string; readonly place: Place }[];
  readonly tags?: Tags;
  /** Its `name` or its `id` attribute. */
  readonly name?: string;
  readonly region?: string;
  readonly network?: string;
  /** A zone for this domain, or for one above or below it. */
  readonly domain?: string;
}

export interface SearchResult {
  /** Present or doubtful. */
  readonly matches: readonly Resource[];
  /** Set while some place could not be listed, so there may be more. */
  readonly incomplete?: StatusReason;
}
