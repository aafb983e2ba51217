import type { Link } from '../links.js';
import type { Look } from '../things.js';
import { wordsOf, type Declaration, type Resource, type Slot, type Truth } from '../truth.js';
import { Claim, isCarried, withdraws, type Standing } from './claim.js';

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
  /** How each source has looked since the last rest. The ledger may still hold any of these. */
  private readonly sightings = new Map<
    string,
    { source: Resource; reference: string; look: Look }
  >();
  /** By a carrier's ARN and a type, the slot that has had them last, since the last rest. */
  private readonly lastNamed = new Map<string, Slot>();
  private readonly declaredAt = new Map<Declaration, number>();
  private readonly lastClaimed = new Map<Link, Map<Slot, number>>();

  constructor(private readonly truth: Truth) {}

  notice(): void {
    for (const resource of this.truth.resources) if (resource.labelled) this.labelled.add(resource);
    for (const [index, source] of this.truth.resources.entries()) {
      const look = source.thing.look();
      const { reference } = source.thing;
      if (look.stage === 'running')
        this.sightings.set(`${index} ${reference} ${look.value}`, { source, reference, look });
    }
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
        claim.noticeNamesakes(this.truth.resources);
        claim.update(
          own,
          link.canExist() && (stage === 'absent' || !!untagged) && this.isPlainEnd(claim),
        );
      }
    }
  }

  /** The forms of a slot that may be in force, and the one that is once latebind has caught up. */
  formsOf(slot: Slot): { possible: Declaration[]; certain: Declaration | undefined } {
    const { possible, kept } = this.forms.get(slot)!;
    const { declaration } = slot;
    const takesEffect = possible.size === 1 && possible.has(declaration!);
    const replaces = !takesEffect && this.readiness(slot, declaration!) === 'all';
    const certain = takesEffect || replaces ? declaration : declaration?.mistyped && kept;
    return { possible: [...possible], certain: certain || undefined };
  }

  /** At rest, latebind has read every declaration, and dropped the forms that it no longer needs. */
  catchUp(): void {
    this.labelled.clear();
    this.sightings.clear();
    this.lastNamed.clear();
    for (const resource of this.truth.resources) resource.deleted = false;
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
    if (current) for (const form of this.formsOfNamesake(slot, current)) forms.possible.add(form);
    if (current && !current.mistyped) forms.possible.add(current);
    if (current && !this.declaredAt.has(current)) this.declaredAt.set(current, Date.now());
    // A name that a valid edit takes out goes at once, whether or not the new one is ready.
    const unusable =
      current &&
      (current.mistyped ||
        (withdraws(current) &&
          current.aim.words === forms.kept?.aim.words &&
          current.on === forms.kept.on &&
          // A label that was only just removed still counts, so a selector can take effect with it.
          this.expand(slot, current, true).every(({ value }) => value === undefined)));
    if (forms.keptOn !== this.basisOf(slot, forms.kept) || (current !== forms.kept && !unusable)) {
      forms.kept = undefined;
    }
    return [
      ...[...forms.possible].flatMap((form) => this.outdated(slot, form)),
      ...[...forms.possible].flatMap((form) =>
        this.expand(slot, form, form === (forms.kept ?? current)),
      ),
    ];
  }

  /** A database that takes another's name may look like that one, with an edited tag. */
  private formsOfNamesake(slot: Slot, { aim }: Declaration): Declaration[] {
    if (!slot.carrier) return [];
    const name = `${slot.carrier.thing.reference} ${aim.type}`;
    const earlier = this.lastNamed.get(name) ?? slot;
    this.lastNamed.set(name, slot);
    return earlier === slot ? [] : [...this.forms.get(earlier)!.possible];
  }

  /** A new reference or selector can find a source whose end latebind has yet to learn of. */
  private outdated(slot: Slot, form: Declaration): Found[] {
    return [...this.sightings.values()].flatMap(({ source, reference, look }) => {
      const matches = this.labelled.has(source) && source.thing.kind !== form.aim.carrier;
      const now = source.thing.look();
      const unchanged = now.stage === 'running' && now.value === look.value;
      if (unchanged || !(form.source === 'where' ? matches : form.source === reference)) return [];
      return form.aim
        .links(source.thing, form.on ?? slot.carrier?.thing)
        .filter((link) => link.canExist())
        .map((link) => ({ link, source, form, value: link.valueFor(look), certain: false }));
    });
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
