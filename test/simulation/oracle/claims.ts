import type { Link } from '../links.js';
import { wordsOf, type Declaration, type Resource, type Slot, type Truth } from '../truth.js';

// The oracle does not know how much latebind has seen of what happened since the last rest. So it
// sums up that whole stretch: all that a claim has been, and whether it could have seemed to end.

const DAY = 86_400_000;
const SECOND_READ_MS = 120_000;
const POOLED_SECOND_READ_MS = 10_000;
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
  lapsedAt: number | undefined;
  /** At the last rest the link had its value; or it stood by, in these words. */
  held = false;
  stoodBy: { readonly words: string; readonly behindHolder: boolean } | undefined;

  private ended = false;
  private missing: { from: number; until: number | undefined } | undefined;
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
    const pooled = POOLED_KINDS.includes(this.source.thing.kind);
    const secondRead = pooled ? POOLED_SECOND_READ_MS : SECOND_READ_MS;
    const brief = !this.missing || until - from + staleMs < secondRead;
    return this.readySince !== undefined && !this.ended && brief;
  }

  /** A tag that gives its own resource's value: the sort that gets copied. */
  get isOwnTag(): boolean {
    return [...this.forms].every(({ source }) => source === 'self');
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

  /** `merelyMissing`: its resource or tag is not found, which counts only on a second read. */
  update(standings: readonly Standing[], merelyMissing: boolean): void {
    const at = Date.now();
    this.now = standings.find(({ certain }) => certain) ?? standings.at(-1);
    for (const { form, value } of standings) {
      this.forms.add(form);
      if (value !== undefined) this.values.add(value);
      if (value !== undefined && writes(form)) this.writable.add(value);
    }
    if (this.identity !== this.currentIdentity && this.stoodBy) {
      this.stoodBy = { ...this.stoodBy, behindHolder: false };
    }
    this.identity = this.currentIdentity;
    // Renamed and also switched over, it has nothing left by which to be recognised.
    const { thing, createdAt } = this.source;
    if (thing.reference !== this.first.reference && createdAt !== this.first.createdAt) {
      this.ended = true;
    }

    if (this.now?.certain && this.now.value !== undefined) {
      this.readySince ??= at;
      if (this.missing) this.missing.until ??= at;
    } else if (this.values.size > 0) {
      this.lapsedAt ??= at;
      if (merelyMissing) this.missing = { from: this.missing?.from ?? at, until: undefined };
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

interface Forms {
  /** The valid forms that latebind may have in force. */
  possible: Set<Declaration>;
  /** The one that it surely has, although the slot now says something unusable. */
  kept?: Declaration;
  keptOn?: string;
}

interface Found extends Standing {
  readonly link: Link;
  readonly source: Resource;
}

/** Follows the truth, and keeps each link's claims. */
export class Claims {
  readonly byLink = new Map<Link, Claim[]>();
  private readonly forms = new Map<Slot, Forms>();
  /** Labelled since the last rest. A label's removal counts only on a second read. */
  private readonly labelled = new Set<Resource>();
  private readonly declaredAt = new Map<Declaration, number>();
  private readonly lastClaimed = new Map<Link, Map<Slot, number>>();

  constructor(private readonly truth: Truth) {}

  notice(): void {
    for (const resource of this.truth.resources) if (resource.labelled) this.labelled.add(resource);
    const found = new Map(this.truth.slots.map((slot) => [slot, this.follow(slot)]));
    for (const [slot, standings] of found) {
      for (const { link, source, form } of standings) {
        const claims = this.byLink.get(link) ?? this.byLink.set(link, []).get(link)!;
        const known = claims.some((claim) => claim.slot === slot && claim.source === source);
        if (known) continue;
        const claim = new Claim(slot, source);
        claims.push(claim);
        if (this.hasWaitedBehindAnother(link, slot, form)) {
          claim.stoodBy = { words: wordsOf(form), behindHolder: false };
        }
      }
    }
    for (const [link, claims] of this.byLink) {
      for (const claim of claims) {
        const { slot, source } = claim;
        this.lastClaimed.set(link, (this.lastClaimed.get(link) ?? new Map()).set(slot, Date.now()));
        const own = found.get(slot)!.filter((one) => one.link === link && one.source === source);
        const { stage } = source.thing.look();
        const untagged = slot.carrier && !slot.declaration && stage === 'running';
        claim.inForce = [...this.forms.get(slot)!.possible];
        for (const form of claim.inForce) claim.cautions.add(form);
        claim.update(
          own,
          link.canExist() && (stage === 'absent' || !!untagged) && this.isPlainEnd(claim),
        );
      }
    }
  }

  /** At rest, latebind has read every declaration, and dropped the forms that it no longer needs. */
  catchUp(): void {
    this.labelled.clear();
    for (const [slot, forms] of this.forms) {
      const { declaration } = slot;
      if (!declaration || !isCarried(slot)) this.forms.delete(slot);
      else if (this.readiness(slot, declaration) === 'all') {
        const keptOn = this.basisOf(slot, declaration);
        this.forms.set(slot, { possible: new Set([declaration]), kept: declaration, keptOn });
      } else if (forms.kept) {
        forms.possible = new Set([forms.kept, ...(declaration.mistyped ? [] : [declaration])]);
      }
    }
    this.notice();
  }

  /** A reference that still waited for its source when a holder left has been passed over. */
  private hasWaitedBehindAnother(link: Link, slot: Slot, form: Declaration): boolean {
    const since = this.declaredAt.get(form)!;
    const others = [...(this.lastClaimed.get(link) ?? [])].filter(([other]) => other !== slot);
    return form.source !== 'self' && since < Date.now() && others.some(([, at]) => at >= since);
  }

  /** Nothing else has happened to the claim that would end it at once. */
  private isPlainEnd({ slot, forms }: Claim): boolean {
    const { declaration } = slot;
    const selected = [...forms].some(({ source }) => source === 'where');
    return !selected && (declaration ? forms.has(declaration) : slot.carrier !== undefined);
  }

  private follow(slot: Slot): Found[] {
    const forms = this.forms.get(slot) ?? { possible: new Set() };
    this.forms.set(slot, forms);
    const current = isCarried(slot) ? slot.declaration : undefined;
    if (current && !current.mistyped) forms.possible.add(current);
    if (current && !this.declaredAt.has(current)) this.declaredAt.set(current, Date.now());
    // A name that a valid edit takes out goes at once, whether or not the new one is ready.
    const unusable =
      current &&
      (current.mistyped ||
        (withdraws(current) &&
          current.aim.words === forms.kept?.aim.words &&
          this.readiness(slot, current) === 'none'));
    if (forms.keptOn !== this.basisOf(slot, forms.kept) || (current !== forms.kept && !unusable)) {
      forms.kept = undefined;
    }
    return [...forms.possible].flatMap((form) =>
      this.expand(slot, form, form === (forms.kept ?? current)),
    );
  }

  private expand(slot: Slot, form: Declaration, certain: boolean): Found[] {
    const sources = this.truth.resources.filter((resource) => {
      if (form.source === 'self') return resource === slot.carrier;
      if (form.source !== 'where') return resource.thing.reference === form.source;
      const labelled = resource.labelled || this.labelled.has(resource);
      return labelled && resource.thing.kind !== form.aim.carrier;
    });
    return sources.flatMap((source) => {
      const look = source.thing.look();
      if (look.stage === 'absent' || look.stage === 'deleting') return [];
      return form.aim
        .links(source.thing, form.on ?? slot.carrier?.thing)
        .filter((link) => link.canExist())
        .map((link) => {
          const value = look.stage === 'creating' ? undefined : link.valueFor(look);
          return {
            link,
            source,
            form,
            value,
            certain: certain && (form.source !== 'where' || source.labelled),
          };
        });
    });
  }

  /** A form that is kept stays with its carrier, its zones and its selector's match. */
  private basisOf(slot: Slot, form: Declaration | undefined): string {
    const identity = (one?: Resource): string => `${one?.thing.reference} ${one?.createdAt}`;
    const bindings = (form ? this.expand(slot, form, true) : []).map(
      ({ link, source }) => `${link.id()} ${identity(source)}`,
    );
    return [identity(slot.carrier), ...bindings].join();
  }

  /** How many of a form's links could be written now. */
  private readiness(slot: Slot, form: Declaration): 'none' | 'some' | 'all' {
    if (form.mistyped) return 'none';
    const found = this.expand(slot, form, true).filter(({ certain }) => certain);
    const ready = found.filter(({ value }) => value !== undefined);
    if (ready.length === 0) return 'none';
    const ambiguous = !form.aim.plural && new Set(found.map(({ source }) => source)).size > 1;
    const listed = found.every(({ link }) => isListed(link, this.truth.switches.narrowed));
    return ready.length === found.length && listed && !ambiguous ? 'all' : 'some';
  }
}

export function isListed({ listed }: Link, narrowed: boolean): boolean {
  return listed === 'always' || (listed === 'unless narrowed' && !narrowed);
}

function isCarried({ carrier }: Slot): boolean {
  const stage = carrier?.thing.look().stage;
  return stage !== 'absent' && stage !== 'deleting';
}
