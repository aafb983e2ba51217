import { statusReason, type StatusReason } from '../../model/status.js';
import { clip } from '../../model/suggest.js';
import { HOUR_MS } from '../../util/durations.js';
import { sameJson } from '../../util/same-json.js';
import type { Inspection } from '../contracts/link-type.js';
import { mayBeOwned, type LinkRecord, type LinkRequest } from '../ledger/records.js';
import { isLost } from '../shared/claim-state.js';
import { withDifferences } from '../shared/differences.js';
import { sameValue } from '../shared/values.js';
import { disown, needsRead, type Goal } from './goal.js';
import { inspect, resolveIntents } from './ownership.js';
import { removalWithin } from './removal.js';

// Compares a link's goal with its live value and plans at most one change, without I/O.

export interface Conditions {
  readonly now: number;
  readonly brake: boolean;
  /** When an operator last confirmed the withdrawals that were waiting. */
  readonly confirmedAt: number | undefined;
  /** The hourly limit has no room for this link. */
  readonly overLimit?: boolean;
  readonly request?: LinkRequest['action'];
  /** Who wrote to it, if an audit event said so. */
  readonly actor?: string;
}

export interface Plan {
  readonly record: LinkRecord;
  /** The status that all holders share. Without it, each reports its own. */
  readonly why?: StatusReason;
  readonly change?: {
    readonly from: unknown;
    readonly to: unknown;
    /** It undoes someone else's write. */
    readonly repairs?: boolean;
    /** It needs room under the hourly limit on withdrawals. */
    readonly limited?: boolean;
  };
  /** What is still to be removed if `change` is refused. */
  readonly fallback?: Plan['change'];
  /** When to read the link again, in milliseconds. */
  readonly retryIn?: number;
}

const MAX_REPAIRS_PER_HOUR = 3;
/** For this long after a write, a read may still show the link as it was before. */
const STALE_READ_MS = 20_000;

/** `live` is what the writer read, if the goal `needsRead`. */
export function plan(goal: Goal, live: unknown, conditions: Conditions): Plan {
  const { aim, mode, denial } = goal;
  if (conditions.request === 'release' || (aim.to === 'release' && !needsRead(goal))) {
    const record = { ...disown(goal.record), intents: [] };
    if (aim.to === 'release') return { record };
    return plan({ ...goal, record }, live, { ...conditions, request: undefined });
  }
  if (!needsRead(goal)) {
    const record =
      aim.to === 'withdraw' ? goal.record : { ...goal.record, withheldSince: undefined };
    const concerned = !goal.ended || mayBeOwned(record);
    return { record, why: concerned && mode !== 'pause' ? denial : undefined };
  }

  const planned = planFromRead(goal, live, conditions);
  if (!planned.change || !conditions.brake) return planned;
  const message = 'The brake is on, so this change waits. Run `latebind brake off`.';
  return { record: planned.record, why: statusReason('BrakeOn', message) };
}

function planFromRead(goal: Goal, live: unknown, conditions: Conditions): Plan {
  const { aim } = goal;
  const { record, unfinished } = resolveIntents(goal, live, conditions.now);
  const finishing = unfinished ? finishingChange(goal, record, live) : undefined;
  const calm = { ...record, withheldSince: undefined };
  if (aim.to === 'release') {
    // A write that lands after a release would make an adopted link look like a created one.
    const waits = record.intents.length > 0 && !unfinished;
    return { record: waits ? calm : disown(calm), change: finishing };
  }
  const planned =
    aim.to === 'write'
      ? planWrite(goal, aim.value, calm, live, conditions)
      : aim.to === 'withdraw'
        ? planWithdrawal(goal, aim.sourceGone, record, live, conditions)
        : { record: calm };
  return finishing && !planned.change ? { ...planned, record, change: finishing } : planned;
}

/** Sending the present value again finishes a write that stopped between its steps. */
function finishingChange(goal: Goal, record: LinkRecord, live: unknown): Plan['change'] {
  const { current } = inspect(goal, record, live);
  const isForeign = !record.owned && current !== undefined;
  return goal.mode === 'write' && !isForeign ? { from: current, to: current } : undefined;
}

export function inSync({ id }: LinkRecord): StatusReason {
  return statusReason('InSync', `${id} is as declared.`);
}

function planWrite(
  goal: Goal,
  declared: unknown,
  before: LinkRecord,
  live: unknown,
  conditions: Conditions,
): Plan {
  const { type, mode } = goal;
  const record = adoptIfAsked(goal, before, live, conditions);
  const inspection = inspect(goal, record, live);
  const { current, obstacle, ineffective, satisfied, share: desired = declared } = inspection;
  const correct = current !== undefined && sameValue(type, current, desired);
  const compared = (why: StatusReason): StatusReason =>
    withDifferences(type, why, inspection.whole ?? current, desired);

  if (record.owned && sameJson(current, desired)) {
    return { record: { ...record, written: desired }, why: ineffective ?? inSync(record) };
  }
  if (!record.owned && (correct || satisfied)) {
    const message = `${record.id} already has this value. latebind did not make it and will not change it; \`latebind adopt\` hands it over.`;
    return { record, why: ineffective ?? compared(statusReason('AlreadyCorrect', message)) };
  }
  const found = current === undefined ? 'absent' : clip(type.describe(current));
  if (mode === 'observe') {
    const difference = correct
      ? 'differs in its settings'
      : `is ${found}, not ${clip(type.describe(desired))}`;
    const message = `${record.id} ${difference}. It is only observed; remove the mode to have it written.`;
    const more = (obstacle ?? ineffective)?.message;
    const why = statusReason('ValueDiffers', more ? `${message} ${more}` : message);
    return { record, why: compared(why) };
  }
  const drifted = record.owned !== undefined && !sameJson(current, record.written);
  const planChange = (change: NonNullable<Plan['change']>): Plan =>
    drifted ? planRepair(goal, record, change, conditions) : { record, change };
  const removal = removalWithin(goal, record, inspection, desired);
  if (obstacle) {
    // Someone replaced latebind's value with their own, so latebind no longer owns the link.
    const replaced = current === undefined && obstacle.reason === 'ForeignValue';
    const retaken =
      replaced && record.owned && planRetaking(goal, declared, record, live, conditions);
    if (retaken) return retaken;
    const blocked = { record: replaced ? disown(record) : record, why: compared(obstacle) };
    return { ...blocked, ...(removal && planChange(removal)) };
  }
  if (ineffective && (!record.owned || current === undefined))
    return { record, why: compared(ineffective) };
  if (!record.owned && current !== undefined) {
    const message = `${record.id} is ${found}, which latebind did not make. Remove it, or take it over with \`latebind adopt\`.`;
    return { record, why: compared(statusReason('ForeignValue', message)) };
  }
  const planned = planChange({ from: current, to: desired });
  if (planned.why) return { ...planned, why: compared(planned.why) };
  return {
    ...planned,
    why: ineffective,
    fallback: removal && { ...planned.change, ...removal },
  };
}

/** With `adopt=true`, a link that was replaced is adopted again. That counts as a repair. */
function planRetaking(
  goal: Goal,
  declared: unknown,
  record: LinkRecord,
  live: unknown,
  conditions: Conditions,
): Plan | undefined {
  const { record: adopted, change } = planWrite(goal, declared, disown(record), live, conditions);
  if (!adopted.owned || !change) return undefined;
  const repair = planRepair(goal, record, change, conditions);
  const { owned, written } = adopted;
  return repair.change ? { ...repair, record: { ...repair.record, owned, written } } : repair;
}

function adoptIfAsked(
  goal: Goal,
  record: LinkRecord,
  live: unknown,
  { request }: Conditions,
): LinkRecord {
  const declared =
    goal.mode === 'write' && goal.election.holders.some((one) => one.meaning.adopt && !isLost(one));
  if (record.owned || !(declared || request === 'adopt')) return record;
  const { current } = inspect(goal, record, live);
  return current === undefined ? record : { ...record, owned: 'adopted', written: current };
}

function planRepair(
  { type }: Goal,
  before: LinkRecord,
  change: NonNullable<Plan['change']>,
  { now, actor = before.actor }: Conditions,
): Plan {
  const repairs = before.repairs.filter((at) => at > now - HOUR_MS);
  const resting = before.contestedUntil !== undefined && now < before.contestedUntil;
  if (!resting && repairs.length < MAX_REPAIRS_PER_HOUR) {
    return {
      record: { ...before, repairs, actor, contestedUntil: undefined },
      change: { ...change, repairs: true },
    };
  }
  const contestedUntil = (resting ? before.contestedUntil : undefined) ?? now + HOUR_MS;
  const message = `${actor ?? 'Another writer'} keeps undoing ${before.id}. Repairs stop until ${new Date(contestedUntil).toISOString()}. ${type.contestedRemedy}`;
  return {
    record: { ...before, actor, contestedUntil },
    why: statusReason('AnotherWriter', message),
  };
}

function planWithdrawal(
  goal: Goal,
  sourceGone: boolean,
  record: LinkRecord,
  live: unknown,
  { now, confirmedAt = -Infinity, overLimit }: Conditions,
): Plan {
  const inspection = inspect(goal, record, live);
  const from = record.owned && deletablePart(goal, record, inspection);
  if (from === undefined) {
    const isAbsent = inspection.current === undefined && !inspection.obstacle;
    const mayBeStale = isAbsent && now < (record.writtenAt ?? -Infinity) + STALE_READ_MS;
    return mayBeStale ? { record, retryIn: STALE_READ_MS } : { record: disown(record) };
  }
  if (goal.mode === 'observe') {
    const message = `${record.id} should be removed, but the config only observes. Remove the mode, or run \`latebind release\`.`;
    return { record, why: statusReason('ValueDiffers', message) };
  }
  if (inspection.undeletable) return { record, why: inspection.undeletable };

  const { withheldSince } = record;
  if (sourceGone || (withheldSince !== undefined && withheldSince <= confirmedAt)) {
    return { record, change: { from, to: undefined } };
  }
  if (withheldSince === undefined && !overLimit)
    return { record, change: { from, to: undefined, limited: true } };
  const message = `Removing ${record.id} would pass maxWithdrawalsPerHour, and its source still exists. If that is intended, run \`latebind sync --confirm\`.`;
  return {
    record: { ...record, withheldSince: withheldSince ?? now },
    why: statusReason('WithdrawalLimit', message),
  };
}

/** Only what latebind wrote is deleted. */
function deletablePart(
  { type }: Goal,
  { written }: LinkRecord,
  { current, remains }: Inspection<unknown>,
): unknown {
  return current !== undefined && sameValue(type, current, written) ? current : remains;
}
