import { linkTypeNamed } from '../../../src/engine/contracts/catalog.js';
import type { LinkState } from '../../../src/engine/ledger/scope.js';
import { catalog } from '../../../src/registry/registry.js';
import type { Stage } from '../actor.js';
import type { Resource } from '../truth.js';
import type { Memory } from './memory.js';
import { explore, textOf, versionsOf } from './orders.js';
import type { Declarer, Parties } from './parties.js';
import { markOf, Undetermined, type Outcome, type Party, type Holding } from './table.js';

/** Stands for a holder's last value, if the history does not determine it. */
const LOST = 'lost';

type Stages = (readonly Declarer[] | undefined)[];

/** A link at rest: who claims it by the history, and who holds it by latebind's ledger. */
interface Rest {
  readonly at: number;
  readonly parties: readonly Declarer[];
  readonly holding: Holding;
  readonly content: string | undefined;
  /** The value that latebind last wrote, if another tool has changed the link since. */
  readonly overwritten: string | undefined;
}

/**
 * Holds one link to the decision table. If one step lies between two rests, the second rest must be
 * exactly what the table makes of the first. Several steps can reach latebind in any order, so then
 * the rest must be one that the table would not change.
 */
export class HolderCheck {
  private last: Rest | undefined;
  /** What the link's parties have been since the last rest. */
  private stages: Stages = [];
  private readonly lastValues = new Map<number | undefined, string>();
  private readonly everTagged = new Set<Resource>();

  constructor(
    private readonly stage: Stage,
    private readonly memory: Memory,
    private readonly parties: Parties,
  ) {}

  notice(): void {
    const now = this.parties.of(this.memory.link);
    for (const { slot } of this.memory.claims) if (slot.carrier) this.everTagged.add(slot.carrier);
    for (const { id, value } of now ?? []) if (value) this.lastValues.set(id, value);
    if (textOf(now) !== textOf(this.stages.at(-1)) || !now) this.stages.push(now);
  }

  /** Call it for a rest that cannot be judged. */
  forget(): void {
    this.last = undefined;
  }

  /** Returns the link's holders, if the history determines its parties. */
  judge(
    stored: LinkState | undefined,
    oneStep: boolean,
    sweptAt: number,
  ): Holding['holders'] | undefined {
    const { last, memory } = this;
    const { report } = this.stage;
    const parties = memory.link.canExist() ? this.parties.of(memory.link) : undefined;
    const rest = parties && this.restOf(parties, stored);
    const stages = this.stages.slice(1);
    [this.last, this.stages] = [rest, [parties]];
    if (!rest) return void report.count('holder: claims not determined');

    const exact = oneStep && last && !memory.remade && this.outcomes(last, stages, rest);
    const text = (holding: Holding): string => describe(holding, parties);
    const found = text(rest.holding);
    if (exact) {
      // If no claim has changed, it takes a sweep to hold an election.
      const unchanged = stages.length === 0 && textOf(last.parties) === textOf(parties);
      const idle = unchanged && sweptAt < last.at ? [last.holding] : [];
      const allowed = [...new Set([...exact, ...idle].map(text))];
      const fault = `${memory.link.id()} has ${found}, not ${allowed.join(' or ')}`;
      report.check('holder-exact', allowed.includes(found), fault);
      for (const row of new Set(exact.map(({ row }) => row)))
        report.count(`holder: row ${String(row).padStart(2)}`);
    } else {
      const again = this.outcomes(rest, [], rest) ?? [];
      const stays = again.some(
        ({ holders }) => holders[0]?.lastValue === rest.holding.holders[0]?.lastValue,
      );
      const fault = `${memory.link.id()} has ${found}, which row ${again[0]?.row} would change`;
      if (again.length > 0) report.check('holder-stable', stays, fault);
    }
    return rest.holding.holders;
  }

  private restOf(parties: readonly Declarer[], stored: LinkState | undefined): Rest | undefined {
    const { claimableValue, drifted } = this.memory;
    const {
      holders = [],
      copies = [],
      passedOver = [],
      type = '',
      written,
    } = stored?.record?.value ?? {};
    const claimOf = (key: string) => stored?.claims.find(({ declarer }) => declarer === key);
    const partyOf = (key: string): Declarer[] =>
      parties.filter(
        ({ declaredBy }) => !claimOf(key)?.ended && declaredBy === claimOf(key)?.declaredBy,
      );
    // An ended claim stays the holder for as long as its link cannot be removed.
    if (holders.some((key) => claimOf(key)?.ended)) return undefined;
    const unknown = holders.filter((key) => partyOf(key).length === 0);
    this.stage.report.check(
      'holder-declared',
      unknown.length === 0,
      `${unknown[0]} holds a link that it does not claim`,
    );

    const holdingParties = holders.flatMap(partyOf);
    const lastValue =
      holdingParties.find(({ value }) => value)?.value ??
      this.lastValues.get(holdingParties[0]?.id) ??
      LOST;
    const marks = (stamps: readonly { declarer: string }[]): string[] =>
      stamps.flatMap(({ declarer }) => partyOf(declarer)).map(markOf);
    return {
      at: Date.now(),
      parties,
      holding: {
        holders: holdingParties.map((party) => ({ ...party, lastValue })),
        copies: marks(copies),
        passedOver: marks(passedOver),
      },
      content: claimableValue,
      overwritten:
        written !== undefined && drifted
          ? linkTypeNamed(catalog, type).describe(written)
          : undefined,
    };
  }

  /** What the table allows after `from`. Undefined if the history does not determine that. */
  private outcomes(from: Rest, stages: Stages, to: Rest): Outcome[] | undefined {
    if (!stages.every((one) => one !== undefined)) return undefined;
    const versions = versionsOf([from.parties, ...stages, to.parties]);
    const known = [from.content, from.overwritten];
    // latebind reads a link only when it has work there, so it may not know of another tool's edit.
    const edited = from !== to && this.memory.editedAt >= from.at;
    const views = edited ? [known, [...known, this.memory.lastEdit]] : [known];
    // A paused link is not read at all, so only a value that latebind wrote is known.
    if (this.memory.owned !== 'yes' && to.parties.some(({ paused }) => paused)) views.push([]);
    try {
      return views.flatMap((live) =>
        explore(from.holding, versions, {
          live: live.filter((value) => value !== undefined),
          now: [from.at, to.at],
          withSourceTag: (party) => this.withSourceTag(party, from, to),
        }),
      );
    } catch (error) {
      if (error instanceof Undetermined) return undefined;
      throw error;
    }
  }

  /** Gives a holder whose source was deleted the tag that its source carried. */
  private withSourceTag(party: Declarer, from: Rest, to: Rest): Party {
    if (party.source || !from.holding.holders.some(({ id }) => id === party.id)) return party;
    const { source, sourceName, value } = from.parties.find(({ id }) => id === party.id)!;
    const exists = source && !['absent', 'deleting'].includes(source.thing.look().stage);
    if (exists && source.thing.reference === sourceName) return party;
    const sourceTag = from.parties.find(
      (one) => one.id !== party.id && one.declaredBy === sourceName && one.value === value,
    );
    // The parties of one rest do not show a tag that was removed, or went with its resource, before then.
    const endedEarlier = source ? this.everTagged.has(source) : this.everTagged.size > 0;
    if (!sourceTag && endedEarlier && to.parties.some(({ value }) => value))
      throw new Undetermined();
    // A renamed source's tag is a party of its own.
    return exists ? party : { ...party, sourceTag };
  }
}

function describe({ holders, copies, passedOver }: Holding, parties: readonly Declarer[]): string {
  const list = (marks: readonly string[]): string =>
    parties.flatMap((party) => (marks.includes(markOf(party)) ? party.declaredBy : [])).join(', ');
  return `holders [${list(holders.map(markOf))}], copies [${list(copies)}], passed over [${list(passedOver)}]`;
}
