import type { Link } from '../links.js';
import { SANDBOX_HOME } from '../../../src/sandbox/sandbox.js';
import { wordsOf, type Declaration, type Resource, type Slot, type Truth } from '../truth.js';
import { isCarried, priorityOf } from './claim.js';
import type { Claims } from './claims.js';
import type { Party, Span } from './table.js';

/** Some services give a creation time in whole seconds. */
const ROUNDING_MS = 1000;

export interface Declarer extends Party {
  /** As status names it. */
  readonly declaredBy: string;
  readonly source: Resource | undefined;
  /** The name that its source had then. */
  readonly sourceName: string | undefined;
}

/** Puts what a history has declared into the terms of the table. */
export class Parties {
  private readonly ids = new Map<Slot, number>();
  /** An entry counts as created when latebind first sees it, which is by the next rest. */
  private readonly entrySince = new Map<Slot, Span>();

  constructor(
    private readonly truth: Truth,
    private readonly claims: Claims,
  ) {}

  notice(atRest: boolean): void {
    for (const slot of this.truth.entries) {
      const [from, until] = this.entrySince.get(slot) ?? [Date.now(), Infinity];
      if (slot.declaration)
        this.entrySince.set(slot, [from, atRest ? Math.min(until, Date.now()) : until]);
      else if (atRest) this.entrySince.delete(slot);
      else if (this.entrySince.has(slot)) this.entrySince.set(slot, [from, Infinity]);
    }
  }

  /**
   * Returns undefined if the declarations leave open what is claimed: a selector has several
   * matches, or an edit cannot take effect and it is not known which earlier form is in force.
   */
  of(link: Link): Declarer[] | undefined {
    const parties = [];
    for (const slot of this.truth.slots) {
      if (!slot.declaration || !isCarried(slot)) continue;
      const { possible, certain } = this.claims.formsOf(slot);
      if (!possible.some((form) => names(form, slot, link))) continue;
      if (!certain) return undefined;
      if (!names(certain, slot, link)) continue;
      const sources = this.sourcesOf(slot, certain);
      if (sources.length > 1) return undefined;
      parties.push(this.party(slot, certain, sources[0], link));
    }
    return parties;
  }

  private sourcesOf(slot: Slot, { source, aim }: Declaration): Resource[] {
    return this.truth.resources.filter((one) => {
      if (['absent', 'deleting'].includes(one.thing.look().stage)) return false;
      if (source === 'self') return one === slot.carrier;
      if (source === 'where') return one.labelled && one.thing.kind !== aim.carrier;
      return one.thing.reference === source;
    });
  }

  private party(slot: Slot, form: Declaration, source: Resource | undefined, link: Link): Declarer {
    const { carrier } = slot;
    const look = source?.thing.look();
    if (!this.ids.has(slot)) this.ids.set(slot, this.ids.size);
    return {
      id: this.ids.get(slot)!,
      declaredBy: carrier?.thing.reference ?? `links.entry${this.truth.entries.indexOf(slot)}`,
      source,
      sourceName: source?.thing.reference,
      words: wordsOf(form),
      account: carrier?.thing.account ?? SANDBOX_HOME.account,
      priority: priorityOf(form),
      paused: form.option === 'mode=pause',
      created: carrier ? creationOf(carrier) : this.entrySince.get(slot)!,
      value: look && look.stage !== 'creating' ? link.valueFor(look) : undefined,
    };
  }
}

/** A resource that is being created may show no creation time yet. */
function creationOf({ createdAt, thing }: Resource): Span {
  const latest = thing.look().stage === 'creating' ? Infinity : createdAt + ROUNDING_MS;
  return [createdAt - ROUNDING_MS, latest];
}

function names({ aim, on }: Declaration, { carrier }: Slot, link: Link): boolean {
  const host = on ?? carrier?.thing;
  // Where claims can compete, a declaration's links do not depend on its source.
  return !(aim.carrier && !host) && aim.links(host!, host).includes(link);
}
