import type { Stage } from '../actor.js';
import { STALEST_READ_MS } from '../faults.js';
import type { Content } from '../links.js';
import { withdraws, type Claim } from './claim.js';
import { isListed } from './claims.js';
import { mayOutrank, replacementOf, type Memory } from './memory.js';

const HOUR = 3_600_000;
const INTENT_MS = 15 * 60_000;
export const REPAIRS_PER_HOUR = 3;

export interface Write {
  readonly memory: Memory;
  readonly before: Content | undefined;
  readonly after: Content | undefined;
  /** When the invocation that sent it began. It may act on the config and the brake of that time. */
  readonly begunAt: number;
  readonly sentAt: number;
}

/** Judges one of latebind's writes, at the instant that it takes effect. */
export function judgeWrite(stage: Stage, write: Write): void {
  checkPermission(stage, write);
  if (write.before) checkOwnership(stage, write, write.before.value);
  if (write.after) checkNewValue(stage, write, write.after.value);
  if (write.before && !wasOvertaken(write)) checkOldValue(stage, write, write.before.value);
  checkFight(stage, write);
  checkHidden(stage, write);
}

/** Without compare-and-swap, nothing stops a request that arrives after a later one. */
function wasOvertaken({ memory, sentAt }: Write): boolean {
  return !!memory.link.unguarded && sentAt < memory.lastSentAt;
}

/** Below a delegation, latebind keeps a record that it owns up to date, but creates none. */
function checkHidden({ report }: Stage, { memory, before, begunAt }: Write): void {
  if ((memory.hiddenSince ?? Infinity) >= begunAt - STALEST_READ_MS) return;
  const fault = `${memory.link.id()} was created below a delegation`;
  report.check('hidden-reported', before !== undefined, fault);
}

/** Whether latebind may take another tool's equal value for a write of its own that it lost track of. */
export function mayMistakeForOwn(stage: Stage, memory: Memory): boolean {
  const value = memory.content?.value;
  // Google rewrites the entry of a deleted account, whoever made it.
  const declared = memory.claimsOf(value).length > 0 || !!value?.startsWith('deleted:');
  return declared && wasEditedUnconfirmed(stage, memory);
}

/** Whether another tool may have edited the link before latebind had confirmed its own write. */
export function wasEditedUnconfirmed(
  { faults }: Stage,
  { drifted, editedAt, unreadSince }: Memory,
): boolean {
  const since = Math.min(editedAt, unreadSince) - INTENT_MS;
  return drifted && faults.interrupted(since);
}

/** Whether an edit hid latebind's write until the intent, stored a little before it, had expired. */
export function mayHaveForgotten(stage: Stage, memory: Memory): boolean {
  const hasExpired = Date.now() > memory.lastSentAt + INTENT_MS - 60_000;
  return memory.mayBeUnconfirmed && hasExpired && wasEditedUnconfirmed(stage, memory);
}

/** Whether a pause may have kept latebind from learning that its write took effect. */
export function wasPausedUnconfirmed({ faults }: Stage, memory: Memory): boolean {
  return memory.owned === 'yes' && memory.mayBePaused && faults.interrupted(memory.lastSentAt);
}

export function staleness({ faults }: Stage, memory: Memory): number {
  // A stale read may also show the time before the claim was made, however long ago the doubt began.
  return faults.struck(memory.restedAt, 'stale read') ? Infinity : 0;
}

function checkPermission(
  { truth, report }: Stage,
  { memory: { link }, after, begunAt }: Write,
): void {
  const positions = truth.switchesSince(begunAt);
  const listed =
    (!after && !!link.listedByValue) || positions.some(({ narrowed }) => isListed(link, narrowed));
  report.check('allowed', listed, `${link.id()} is not on the allow-lists`);
  const on =
    positions.some(({ observing }) => !observing) && positions.some(({ braked }) => !braked);
  report.check('switched-off', on, `${link.id()} was written under observe or the brake`);
}

function checkOwnership(stage: Stage, { memory, after, begunAt }: Write, value: string): void {
  const { link } = memory;
  // Without compare-and-swap, an edit between latebind's read and its write is lost.
  if (link.unguarded && memory.editedAt >= begunAt - STALEST_READ_MS) return;
  if (memory.mayBeAdopted || mayMistakeForOwn(stage, memory)) return;
  const what = `${link.id()} held another tool's ${value}`;
  stage.report.check('foreign-kept', memory.owned !== 'no', what);
  if (!after) stage.report.check('own-value-deleted', memory.ownValues.has(value), what);
}

function checkNewValue({ report }: Stage, { memory, before }: Write, value: string): void {
  const { link, claims, restedAt } = memory;
  const declared = value
    .split(' ')
    .every((part) => claims.some(({ writable }) => writable.has(part)));
  report.check(
    'value-declared',
    declared,
    `no claim that writes has asked ${link.id()} for ${value}`,
  );
  if (link.pooled || before?.value === value || memory.remade) return;

  const isCopy = (claim: Claim): boolean =>
    claim.isOwnTag &&
    !!claim.stoodBy?.behindHolder &&
    claim.forms.size === 1 &&
    claim.lapsedAt === undefined &&
    claims.every(
      (other) =>
        other === claim ||
        (other.isOwnTag &&
          !mayOutrank(memory, claim, other) &&
          !claim.couldReplace(other, restedAt)),
    );
  if (!claims.some(isCopy)) return;
  const fault = `${link.id()} went to ${value}, which was to stand by`;
  report.check('copy-kept-out', !memory.claimsOf(value).every(isCopy), fault);
}

function checkOldValue(stage: Stage, write: Write, value: string): void {
  const { memory, after } = write;
  const { report, faults } = stage;
  const { link, restedAt } = memory;
  const givers = memory.claimsOf(value);
  if (givers.length === 0 || memory.remade) return;
  // Without compare-and-swap, a request cannot know of a value that was put there after it was sent.
  if (link.unguarded && memory.editedAt > write.sentAt) return;
  if (!after) {
    // Another claim on the same source may have shared the link while nothing could be written.
    const goes = memory.claims.some(
      ({ source, forms }) =>
        givers.some((one) => one.source === source) && [...forms].some(withdraws),
    );
    report.check('left-in-place', goes, `${link.id()} was retained, paused or observed`);
  }

  // latebind may not yet know of a member that another tool has put in the pool.
  const isMember = ({ values }: Claim): boolean =>
    !memory.drifted ||
    [...memory.ownValues].some((own) => own.split(' ').some((one) => values.has(one)));
  // Of several claims with one value, latebind may know only some.
  const holders = givers.filter(
    (claim) =>
      (claim.held ||
        (givers.length === 1 && !memory.drifted && !memory.isLeftOver) ||
        (link.pooled && isMember(claim))) &&
      claim.isSteady(staleness(stage, memory)),
  );
  const heirs = memory.claimsOf(after?.value);
  if (link.pooled) {
    const kept = holders.every((claim) => heirs.includes(claim));
    return report.check('never-blank', kept, `${link.id()} lost a running member`);
  }
  if (after) {
    const mayTake = (holder: Claim): boolean =>
      heirs.some((heir) => heir === holder || mayOutrank(memory, heir, holder));
    const fault = `${link.id()} went from ${value} to ${after.value}`;
    return report.check('never-stolen', holders.length === 0 || holders.some(mayTake), fault);
  }

  // One that was outranked for a while may have been passed over since.
  const unrivalled = holders.filter(
    (holder) => !memory.claims.some((one) => one !== holder && mayOutrank(memory, one, holder)),
  );
  // A source that was renamed has given up its old value, which goes if the new one is refused.
  const refused = faults.refusedTwice(restedAt, link);
  report.check(
    'never-blank',
    unrivalled.every(({ now }) => refused && now?.value !== value),
    `${link.id()} is still claimed for ${value}`,
  );
  const { holder, successor } = replacementOf(memory) ?? {};
  const inTime =
    successor?.readySince !== undefined &&
    successor.readySince + STALEST_READ_MS < holder!.lapsedAt!;
  if (!inTime || !givers.includes(holder!)) return;
  // A replacement that was denied its name has no claim until it is read again.
  const positions = stage.truth.switchesSince(successor.readySince!);
  if (!positions.every(({ narrowed }) => isListed(link, narrowed))) return;
  // The value of a source that is gone is removed even if its replacement's is refused.
  if (!faults.struck(restedAt, 'outage') && !faults.refusedTwice(holder!.lapsedAt!, link)) {
    report.check('never-blank', false, `${link.id()} had a replacement ready`);
  }
}

function checkFight({ report, faults }: Stage, { memory, before, after }: Write): void {
  // A link that was absent when its claims ended has been given up, and this is a new one.
  // So has one that was replaced by a record of another type.
  const isHeld = memory.owned === 'yes' && memory.claims.some((one) => one.held && one.isSteady(0));
  if (!before && !isHeld) memory.repairs = [];
  const [claim, ...others] = memory.claims;
  const steady = others.length === 0 && claim?.held && claim.lapsedAt === undefined;
  const unchanged = steady && claim.forms.size === 1 && claim.values.size === 1;
  if (!after || !memory.drifted || memory.owned !== 'yes' || !unchanged) return;
  const now = Date.now();
  // A repair whose outcome latebind never learned is not counted.
  if (faults.interrupted(now - HOUR)) return;
  memory.repairs = [...memory.repairs.filter((at) => at > now - HOUR + 60_000), now];
  const fault = `${memory.link.id()} was repaired ${memory.repairs.length} times in an hour`;
  report.check('no-fight', memory.repairs.length <= REPAIRS_PER_HOUR, fault);
}
