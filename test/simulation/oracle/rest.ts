import type { StatusRow } from '../../../src/model/status.js';
import type { Stage } from '../actor.js';
import { FAULTS } from '../faults.js';
import type { Check } from '../report.js';
import { wordsOf } from '../truth.js';
import { checkAlarm } from './alarm.js';
import { Claim, priorityOf, withdraws, writes } from './claim.js';
import { mayOutrank, replacementOf, type Memory } from './memory.js';
import {
  mayMistakeForOwn,
  REPAIRS_PER_HOUR,
  staleness,
  wasEditedUnconfirmed,
  wasPausedUnconfirmed,
} from './safety.js';
import type { Party } from './table.js';

const HOUR = 3_600_000;
/** Without a fault, latebind knows within this time that a source is ready. */
const POLL_MS = 30_000;

/** Judges one link when latebind has had every chance to put it right, and starts a new stretch. */
export function judgeAtRest(
  stage: Stage,
  memory: Memory,
  { rows, holders }: { rows: readonly StatusRow[]; holders: readonly Party[] | undefined },
  sweptAt: number,
): void {
  const { link, content } = memory;
  settleOwnership(stage, memory, rows);
  const givers = memory.claimsOf(content?.value);
  if (givers.length > 0)
    memory.isRetained = givers.every(({ now, mayRetain }) => !now && mayRetain);
  // It takes a sweep to resume repairs.
  const mayBeContested =
    memory.edits.filter((at) => at > sweptAt - 2 * HOUR).length > REPAIRS_PER_HOUR;
  const contested = mayBeContested && rows.some(({ state }) => state === 'Contested');
  const foreign = content !== undefined && memory.owned === 'no';
  if (!foreign && !(contested && (memory.drifted || !content))) {
    const [check, ...right] = outcomes(stage, memory);
    const fault = `${link.id()} is ${content?.value ?? 'absent'}, not ${right.map((value) => value ?? 'absent').join(' or ')}`;
    if (check) stage.report.check(check, right.includes(content?.value), fault);
    if (holders) checkHoldersValue(stage, memory, holders);
  }
  if (link.hasLeftover && !memory.everLeftAlone) {
    stage.report.check('nothing-dangles', !link.hasLeftover(), `${link.id()} was left unfinished`);
  }
  checkStatus(stage, memory, rows);
  checkAlarm(stage, memory, rows);
  startStretch(memory, rows);
}

/** A link has its holder's value, unless a mode keeps latebind from writing that. */
function checkHoldersValue({ report }: Stage, memory: Memory, holders: readonly Party[]): void {
  const { link, content } = memory;
  const value = holders.find((holder) => holder.value)?.value;
  if (!value || holders.some(({ words }) => words.includes('mode='))) return;
  const fault = `${link.id()} is ${content?.value ?? 'absent'}, but its holder's value is ${value}`;
  report.check('holder-written', content?.value === value, fault);
}

function settleOwnership(stage: Stage, memory: Memory, rows: readonly StatusRow[]): void {
  const { link, claims, content, restedAt } = memory;
  const steady = (claim: Claim): boolean => claim.isSteady(staleness(stage, memory));
  const mayHaveLetGo =
    stage.truth
      .switchesSince(restedAt)
      .some(({ narrowed }) => narrowed && link.listed !== 'always') ||
    claims.some((claim) => !steady(claim) && claim.mayRetain) ||
    ((memory.adopted || memory.editedAt >= restedAt || memory.drifted) && !claims.every(steady));
  // A write whose reply was lost is known only by its value, which another tool has since changed.
  const lostTrack =
    !!content && wasEditedUnconfirmed(stage, memory) && !memory.ownValues.has(content.value);
  if (memory.owned === 'yes' && (mayHaveLetGo || lostTrack)) memory.owned = 'maybe';
  if (content && (memory.mayBeAdopted || mayMistakeForOwn(stage, memory))) {
    memory.ownValues.add(content.value);
    memory.adopted ||= memory.mayBeAdopted;
    if (memory.owned === 'no') memory.owned = 'maybe';
  }

  const saysOwned = rows.some(({ owned }) => owned);
  const heldBy = claims.some(({ now }) => now?.certain && now.value === content?.value);
  if (content && heldBy && memory.owned !== 'maybe' && !wasPausedUnconfirmed(stage, memory)) {
    const fault = `${link.id()} is reported with owned: ${saysOwned}`;
    stage.report.check('ownership-known', saysOwned === (memory.owned === 'yes'), fault);
  }
  if (memory.owned === 'yes' && content) return;
  // latebind gives up a record that was replaced by another type, but it does not read a paused one.
  const mayYetLetGo = memory.mayBePaused && memory.drifted && content?.type !== memory.ownType;
  if (saysOwned) memory.owned = content && !mayYetLetGo ? 'yes' : 'maybe';
  else memory.disown();
}

/** The check that applies, and the values that it accepts. Undefined stands for an absent link. */
function outcomes(stage: Stage, memory: Memory): [Check?, ...(string | undefined)[]] {
  const { claims, link } = memory;
  const live = claims.filter(({ now }) => now);
  const ready = live.filter(({ now }) => now!.value !== undefined);
  const valuesOf = (some: Claim[]): string[] => [...new Set(some.map(({ now }) => now!.value!))];
  // A claim that only looks on may hold the link, as it is.
  if (live.some(({ mayNotWrite }) => mayNotWrite)) {
    if (live.some(({ now }) => !now!.certain || !writes(now!.form))) return [];
  }
  const waiting = claims.filter(
    ({ now, isDormant, mayHaveLostSource }) =>
      isDormant || (now && !now.value) || mayHaveLostSource,
  );
  if (waiting.some(({ mayRetain }) => mayRetain)) return [];
  const mayStay =
    memory.drifted ||
    (memory.adopted && link.keptIfAdopted) ||
    (memory.isRetained && waiting.length > 0);
  if (ready.length === 0) return mayStay && memory.content ? [] : ['nothing-dangles', undefined];

  const sure = ready.filter(({ now }) => now!.certain);
  if (link.pooled) {
    const optional = ready.filter((claim) => !sure.includes(claim));
    const present = optional.filter((claim) =>
      memory.claimsOf(memory.content?.value).includes(claim),
    );
    return [
      'pool-right',
      valuesOf([...sure, ...present])
        .sort()
        .join(' ') || undefined,
    ];
  }

  const rivalsOf = (claim: Claim): Claim[] => claims.filter((other) => other !== claim);
  const hadFaults = stage.faults.struck(memory.restedAt, ...FAULTS, 'outage');
  const isRival = (claim: Claim, other: Claim): boolean =>
    other.slot === claim.slot
      ? other.now !== undefined
      : [...other.values].some((value) => value !== claim.now!.value) ||
        other.values.size === 0 ||
        (other.wasDormant && !other.now?.certain) ||
        // latebind may have first seen it without its source, and passed it over when the other left.
        (!other.now && !claim.held && claim.lapsedAt !== undefined && hadFaults);
  const unopposed = sure.find(
    (claim) => !claim.standsBy && !rivalsOf(claim).some((other) => isRival(claim, other)),
  );
  if (unopposed) return ['link-right', unopposed.now!.value];

  const holders = sure.filter(
    (claim) =>
      claim.held &&
      claim.isSteady(staleness(stage, memory)) &&
      !rivalsOf(claim).some((other) => mayOutrank(memory, other, claim)),
  );
  const shared = claims.filter(({ held }) => held).length > 1;
  if (
    holders.length > 0 &&
    !memory.remade &&
    (!shared ||
      (holders.some(({ values }) => values.size === 1) &&
        valuesOf(ready.filter(({ held }) => held)).length === 1))
  ) {
    return ['holder-stays', ...valuesOf(holders)];
  }

  // Row 10 passes over a claim that is not ready when the holder goes, unless it is a replacement.
  const mayHaveMissed = (claim: Claim, other: Claim): boolean =>
    claim.hasWaited &&
    other.lapsedAt !== undefined &&
    (claim.readySince! > other.lapsedAt - POLL_MS || hadFaults) &&
    !claim.couldReplace(other, Date.now());
  const highest = sure.find(
    (claim) =>
      !claim.standsBy &&
      rivalsOf(claim).every(
        (other) =>
          other.slot !== claim.slot &&
          other.account === claim.account &&
          !mayHaveMissed(claim, other) &&
          Math.min(...claim.priorities) > Math.max(...other.priorities),
      ),
  );
  if (highest) return ['priority-wins', highest.now!.value];

  const { successor } = replacementOf(memory) ?? {};
  if (successor?.now?.certain) return ['replacement-succeeds', successor.now.value];
  return [
    'one-of-several',
    undefined,
    ...valuesOf(ready),
    ...(mayStay ? [memory.content?.value] : []),
  ];
}

function checkStatus({ report }: Stage, memory: Memory, rows: readonly StatusRow[]): void {
  const { link, claims, content } = memory;
  const right = claims.some(
    ({ now }) => now?.value && content?.value.split(' ').includes(now.value),
  );
  const hasFailedSource = claims.some(({ source }) => source.thing.look().failed);
  for (const { state, reason, value } of rows) {
    const unfinished =
      (state === 'Failed' && !(reason === 'SourceFailed' && hasFailedSource)) ||
      ['WritePending', 'ConfirmingRemoval', 'BrakeOn'].includes(reason);
    const holds =
      !unfinished &&
      (state !== 'Ready' || right) &&
      (reason !== 'Dangling' || content !== undefined || !!link.hasEarlierEntry?.()) &&
      (reason !== 'PassedOver' || value !== memory.claimableValue);
    report.check('status-true', holds, `${link.id()} is reported as ${state}/${reason}`);
  }
}

function startStretch(memory: Memory, rows: readonly StatusRow[]): void {
  const { claims, content } = memory;
  const value = content?.value.split(' ') ?? [];
  const holds = ({ now }: Claim): boolean => !!now?.certain && value.includes(now.value!);
  // A holder that does not write leaves the value of the one before it in place.
  memory.isLeftOver =
    !!memory.link.strangeValues &&
    claims.some(({ mayNotWrite, now }) => mayNotWrite && now?.value !== content?.value) &&
    !rows.some((row) => row.owned && row.value === memory.claimableValue);
  const holders = memory.owned === 'yes' && !memory.isLeftOver ? claims.filter(holds) : [];
  const wasPaused = memory.mayBePaused;
  const mayHaveHeld = ({ values, mayNotWrite }: Claim): boolean =>
    [...values].some((one) => memory.seen.has(one) || memory.drifted || mayNotWrite);
  const next = claims.flatMap((old) => {
    const claim = new Claim(old.slot, old.source);
    if (!old.now) {
      old.forms.forEach((form) => claim.forms.add(form));
      claim.wasDormant = true;
      const matches = claims.filter(({ slot, now }) => slot === old.slot && now);
      // A selector with several matches does not move on to any of them.
      const moved = matches.length === 1 && matches.some(({ now }) => now!.certain && now!.value);
      // If the link has passed to another meanwhile, that one's leaving passes this one over.
      const ceded = claims.some(
        (one) => one.slot !== old.slot && one.source !== old.source && mayHaveHeld(one),
      );
      const { declaration } = old.slot;
      claim.stoodBy =
        ceded && declaration ? { words: wordsOf(declaration), behindHolder: false } : old.stoodBy;
      // An edit that is not in force leaves the earlier `retain=` or `mode=` in force.
      const guarded = old.inForce.some((form) => form !== declaration && !withdraws(form));
      return old.isDormant && (!moved || guarded) ? [claim] : [];
    }
    claim.hadLostSource = old.mayHaveLostSource;
    // Of a selector's several matches, only the one that it was bound to counts.
    const ambiguous = claims.some((one) => one !== old && one.slot === old.slot && one.now);
    claim.held = holders.includes(old) && (old.held || !(ambiguous || memory.drifted));
    if (holds(old) && !ambiguous) claim.matched = memory.claimableValue;
    if (!claim.held && (claims.length > 1 || old.standsBy)) {
      // One at a lower priority is a deliberate second, and no copy.
      const priority = priorityOf(old.now.form);
      const behindHolder =
        old.now.value !== undefined &&
        !holders.includes(old) &&
        ((holders.length > 0 && holders.every(({ now }) => priorityOf(now!.form) === priority)) ||
          (old.standsBy && claims.length === 1 && old.stoodBy!.behindHolder));
      claim.stoodBy = { words: wordsOf(old.now.form), behindHolder };
      const holderLeft = (one: Claim): boolean =>
        one !== old && (one.wasDormant || (!!one.lapsedAt && (!one.stoodBy || mayHaveHeld(one))));
      claim.mayBePassedOver = (old.standsBy && old.mayBePassedOver) || claims.some(holderLeft);
    }
    return [claim];
  });
  claims.splice(0, claims.length, ...next);
  memory.seen = new Set(value);
  if (!wasPaused) memory.unreadSince = Infinity;
  if (!wasPaused && !memory.drifted) memory.mayBeUnconfirmed = false;
  Object.assign(memory, { restedAt: Date.now(), adoptionAsked: false, remade: false });
}
