import { wordsOf, type Declaration, type Resource, type Slot } from '../truth.js';

// The oracle does not know how much latebind has seen of what happened since the last rest. So it
// sums up that whole stretch: all that a claim has been, and whether it could have seemed to end.

const DAY = 86_400_000;
const SECOND_READ_MS = 120_000;
const QUICK_SECOND_READ_MS = 10_000;
const POOLED_KINDS = ['ec2-instance', 'gcp-instance', 'gcp-address'];

export interface Standing {
  readonly form: Declaration;
  /** Absent while the source is not ready. */
  readonly value: string | undefined;
  /** False for an earlier form, which latebind may or may not keep in force. */
  readonly certain: boolean;
}

/** One slot's wish for one link from one source. A selector has one for each match. */
export class Claim {
  now: Standing | undefined;
  readonly forms = new Set<Declaration>();
  readonly values = new Set<string>();
  /** The values that it has had in a form that writes. */
  readonly writable = new Set<string>();
  /** Its forms, and its slot's later ones, whose `mode=` and `retain=` cover it too. */
  readonly cautions = new Set<Declaration>();
  /** The forms of its slot that latebind may have in force. */
  inForce: readonly Declaration[] = [];
  readySince: number | undefined;
  /** It was declared before its source was ready. */
  hasWaited = false;
  lapsedAt: number | undefined;
  /** At the last rest the link had its value; or it stood by, in these words. */
  held = false;
  /** At the last rest the link had its value, whoever had written that. */
  matched: string | undefined;
  stoodBy: { readonly words: string; readonly behindHolder: boolean } | undefined;
  /** A claim that may have held the link has left while this one stood by. */
  mayBePassedOver = false;
  /** At the last rest it waited for a source, and may have held the link meanwhile. */
  wasDormant = false;
  /** At the last rest, `mayHaveLostSource` held. */
  hadLostSource = false;

  private ended = false;
  /** Its source was not found, and a delete event said why. */
  private deleted = false;
  private missing: { from: number; until: number | undefined } | undefined;
  private renamedAt: number | undefined;
  private identity: string;
  private readonly first: { readonly reference: string; readonly createdAt: number };

  constructor(
    readonly slot: Slot,
    readonly source: Resource,
  ) {
    this.identity = this.currentIdentity;
    this.first = { reference: source.thing.reference, createdAt: source.createdAt };
  }

  /** Since it was first ready, nothing has entitled latebind to think that it is over. */
  isSteady(staleMs: number): boolean {
    const { from = 0, until = Date.now() } = this.missing ?? { until: 0 };
    const quick = this.deleted || POOLED_KINDS.includes(this.source.thing.kind);
    const secondRead = quick ? QUICK_SECOND_READ_MS : SECOND_READ_MS;
    const brief = !this.missing || until - from + staleMs < secondRead;
    return this.readySince !== undefined && !this.ended && brief;
  }

  /** A tag that gives its own resource's value: the sort that gets copied. */
  get isOwnTag(): boolean {
    return [...this.forms].every(({ source }) => source === 'self');
  }

  /** A `mode=` may keep latebind from writing it. */
  get mayNotWrite(): boolean {
    return ![...this.cautions].every(writes);
  }

  /** A `mode=` or `retain=` may keep its link when it ends. */
  get mayRetain(): boolean {
    return ![...this.cautions].every(withdraws);
  }

  get priorities(): number[] {
    return [...this.forms].map(priorityOf);
  }

  get account(): string | undefined {
    return this.slot.carrier?.thing.account;
  }

  /** Its source has gone, but its reference or selector may stand, and go on holding the link. */
  get isDormant(): boolean {
    const named = [...this.forms].flatMap(({ aim }) => aim.words.split(' '));
    const stands = ({ source, aim }: Declaration): boolean =>
      source !== 'self' && aim.words.split(' ').some((word) => named.includes(word));
    return !this.now && isCarried(this.slot) && this.inForce.some(stands);
  }

  /** An earlier form stays with the source that it had, and so loses one that is renamed. */
  get mayHaveLostSource(): boolean {
    const wasRenamed = this.source.thing.reference !== this.first.reference;
    return this.now?.certain === false && (this.hadLostSource || wasRenamed);
  }

  /** Whether it is still the claim that stood by at the last rest. */
  get standsBy(): boolean {
    return (
      this.stoodBy !== undefined && !!this.now && wordsOf(this.now.form) === this.stoodBy.words
    );
  }

  couldReplace(holder: Claim, at: number): boolean {
    const { createdAt } = this.source;
    return createdAt >= holder.first.createdAt && at - createdAt < DAY;
  }

  /** A database that takes its source's former name has its value, and so may keep the link. */
  noticeNamesakes(resources: readonly Resource[]): void {
    const { reference } = this.first;
    if (this.source.thing.reference === reference) return;
    this.ended ||= resources.some(({ thing }) => thing.reference === reference);
  }

  /** `merelyMissing`: its resource or tag is not found, which counts only on a second read. */
  update(standings: readonly Standing[], merelyMissing: boolean): void {
    const at = Date.now();
    this.now = standings.find(({ certain }) => certain) ?? standings.at(-1);
    for (const { form, value } of standings) {
      this.forms.add(form);
      if (value !== undefined) this.values.add(value);
      else this.hasWaited ||= this.readySince === undefined;
      if (value !== undefined && writes(form)) this.writable.add(value);
    }
    if (this.identity !== this.currentIdentity && this.stoodBy) {
      this.stoodBy = { ...this.stoodBy, behindHolder: false };
    }
    this.identity = this.currentIdentity;
    // Renamed and also switched over, it has nothing left by which to be recognised.
    const { thing, createdAt } = this.source;
    if (thing.reference !== this.first.reference) this.renamedAt ??= at;
    if (thing.reference !== this.first.reference && createdAt !== this.first.createdAt) {
      this.ended = true;
    }

    if (this.now?.certain && this.now.value !== undefined) {
      this.readySince ??= at;
      if (this.missing) this.missing.until ??= at;
    } else if (this.values.size > 0) {
      this.lapsedAt ??= at;
      this.deleted ||= this.source.deleted && thing.look().stage === 'absent';
      // After a rename, the wait for the second read may have begun when the old name went.
      const from = this.missing?.from ?? this.renamedAt ?? at;
      if (merelyMissing) this.missing = { from, until: undefined };
      else this.ended = true;
    }
  }

  private get currentIdentity(): string {
    return `${this.source.thing.reference} ${this.source.createdAt}`;
  }
}

export function priorityOf({ option }: Declaration): number {
  return Number(/priority=(\d)/.exec(option ?? '')?.[1] ?? 0);
}

export function writes({ option }: Declaration): boolean {
  return option !== 'mode=pause' && option !== 'mode=observe';
}

/** Whether its link goes when it ends. */
export function withdraws(form: Declaration): boolean {
  return writes(form) && form.option !== 'retain=true';
}

export function isCarried({ carrier }: Slot): boolean {
  const stage = carrier?.thing.look().stage;
  return stage !== 'absent' && stage !== 'deleting';
}
