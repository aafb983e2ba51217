// The table under "Who holds a link" in docs/declarations.md, row by row, over what a history has
// declared. It shares no code with the engine.

const DAY = 86_400_000;

/** The earliest and the latest that a time can be, as latebind sees it. */
export type Span = readonly [number, number];

/** One tag or entry that names the link. */
export interface Party {
  readonly id: number;
  readonly words: string;
  readonly account: string;
  readonly priority: number;
  readonly paused: boolean;
  readonly created: Span;
  /** Absent while its source is not ready. */
  readonly value?: string;
  /** For a reference or selector whose source was deleted: that source's own tag. */
  readonly sourceTag?: Party;
}

export interface Holding {
  /** The first leads. */
  readonly holders: readonly Holder[];
  readonly copies: readonly string[];
  readonly passedOver: readonly string[];
}

/** A party as it was at the last election, with the last value that it had. */
export interface Holder extends Party {
  readonly lastValue?: string;
}

export interface Outcome extends Holding {
  /** The row that decided. */
  readonly row: number;
}

export interface Situation {
  readonly parties: readonly Party[];
  /** The values that the link has, or that latebind last wrote. */
  readonly live: readonly string[];
  readonly now: Span;
}

/** The answer depends on what the history leaves open, such as two times that are too close. */
export class Undetermined extends Error {}

/** Marks last until the declaration changes. */
export function markOf({ id, words }: Party): string {
  return `${id} ${words}`;
}

/** Who must hold the link after one election. */
export function nextHolding(before: Holding, situation: Situation): Outcome {
  const { parties, live, now } = situation;
  const isLive = ({ value }: Party): boolean => value !== undefined && live.includes(value);
  const candidates = parties.filter(
    (one) => one.value !== undefined && (isLive(one) || !before.passedOver.includes(markOf(one))),
  );
  const staying = before.holders.flatMap((held): Holder[] => {
    const party = parties.find(({ id }) => id === held.id);
    return party ? [{ ...party, lastValue: party.value ?? held.lastValue }] : [];
  });
  const working = staying.filter(({ value }) => value !== undefined);
  // A paused holder that loses its source has not changed its value, unlike one that was renamed.
  const hasChanged = ({ id, value }: Party): boolean =>
    before.holders.some((held) => held.id === id && (held.value ?? value) !== value);
  const pausing =
    working.length > 0 && working.every(hasChanged)
      ? staying.find(({ paused, value }) => paused && value === undefined)
      : undefined;
  const holder = working.find(isLive) ?? pausing ?? working[0] ?? staying[0] ?? before.holders[0];
  const ended = staying.length === 0;

  const isReplacement = (party: Party, of: Party): boolean =>
    isLater(party.created, of.created) && isLater(plus(party.created, DAY), now);
  const isCopy = (party: Party): boolean =>
    before.copies.includes(markOf(party)) ||
    parties.some(
      (one) => one !== party && one.words === party.words && isLater(party.created, one.created),
    );
  const isPaused = ({ paused, value: now, lastValue: value = now }: Holder): boolean =>
    paused ||
    (value !== undefined &&
      (staying.some((one) => one.paused && one.lastValue === value) ||
        candidates.some((one) => one.paused && one.value === value)));
  const cutOver = (from: Party): Party =>
    (isPaused(from) ? undefined : best(candidates.filter((one) => isAbove(one, from)))) ?? from;
  const succession = (gone: Holder, hasEnded: boolean): Decision | undefined => {
    const sharing = candidates.find(({ value }) => value === gone.lastValue);
    if (sharing) return [4, cutOver(sharing)];
    // Row 5 needs no code: a party stays the same through a rename.
    const pointedAt = candidates.find(isLive);
    if (pointedAt) return [6, cutOver(pointedAt)];
    const standby = best(
      candidates.filter((one) => isAbove(one, gone) || (isAbove(gone, one) && !isCopy(one))),
    );
    if (standby) return [7, standby];
    const only = hasEnded && agree(candidates);
    const replacement = only ? candidates.find((one) => isReplacement(one, gone)) : undefined;
    return replacement && [8, replacement];
  };
  const decide = (): Decision => {
    if (!holder) {
      const pointedAt = candidates.find(isLive);
      if (pointedAt) return [11, cutOver(pointedAt)];
      const tops = candidates.filter((one) => !candidates.some((other) => isAbove(other, one)));
      return agree(tops) ? [12, tops[0]] : [13, undefined];
    }
    if (ended) return succession(holder, true) ?? [10, undefined];
    if (isPaused(holder)) return [1, holder];
    if (holder.value !== undefined)
      return cutOver(holder) === holder ? [3, holder] : [2, cutOver(holder)];
    const byTag =
      holder.sourceTag && succession({ ...holder.sourceTag, lastValue: holder.lastValue }, true);
    if (byTag) return [byTag[0], byTag[1], holder.sourceTag];
    return succession(holder, false) ?? [9, holder];
  };

  const [row, winner, predecessor = holder] = decide();
  const lead = winner && { ...winner, lastValue: winner.value ?? holder?.lastValue };
  const sharers = [...staying, ...candidates.map((one) => ({ ...one, lastValue: one.value }))];
  const holders = (lead ? [lead, ...sharers] : [])
    .filter(({ lastValue }) => lastValue === lead?.lastValue)
    .filter(({ id }, index, all) => all.findIndex((one) => one.id === id) === index);
  const others = parties.filter(({ id }) => !holders.some((one) => one.id === id));

  const looksCopied = (party: Party): boolean =>
    holders.some(({ priority }) => priority === party.priority) || isCopy(party);
  const isPassedOver = (party: Party): boolean => {
    if (before.passedOver.includes(markOf(party))) return true;
    if (!predecessor || winner?.id === holder?.id) return false;
    const skipped = candidates.includes(party) || before.copies.includes(markOf(party));
    const refused =
      !winner ||
      (skipped &&
        isAbove(party, winner) &&
        isAbove(predecessor, winner) &&
        !isAbove(party, predecessor));
    return refused && (candidates.includes(party) || !isReplacement(party, predecessor));
  };
  return {
    row,
    holders,
    copies: others.filter(looksCopied).map(markOf),
    passedOver: others.filter(isPassedOver).map(markOf),
  };
}

type Decision = readonly [row: number, winner: Party | undefined, predecessor?: Party];

function isAbove(a: Party, b: Party): boolean {
  return a.account === b.account && a.priority > b.priority;
}

function agree(parties: readonly Party[]): boolean {
  return new Set(parties.map(({ value }) => value)).size === 1;
}

/** The party with the highest priority, unless several have it and differ in value. */
function best(parties: readonly Party[]): Party | undefined {
  const tops = parties.filter((one) => !parties.some((other) => isAbove(other, one)));
  return agree(tops) ? tops[0] : undefined;
}

function plus([earliest, latest]: Span, ms: number): Span {
  return [earliest + ms, latest + ms];
}

function isLater(a: Span, b: Span): boolean {
  if (a[0] > b[1]) return true;
  if (a[1] <= b[0]) return false;
  throw new Undetermined();
}
