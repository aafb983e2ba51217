import { sameJson } from '../../util/same-json.js';
import type { Inspection } from '../contracts/link-type.js';
import type { Intent, LinkRecord } from '../ledger/records.js';
import { overlaps, sameValue } from '../shared/values.js';
import { disown, type Goal } from './goal.js';

// Decides whether latebind wrote a link's live value, without I/O.

/** After this, a write whose reply was lost can no longer land. */
const INTENT_MS = 15 * 60_000;

export function mayStillLand({ at }: Intent, now: number): boolean {
  return now < at + INTENT_MS;
}

/** A write that was sent twice stays open once it has landed, since its other request may follow. */
export function isOpen({ repeated }: Intent, landed: boolean): boolean {
  return repeated ?? !landed;
}

/** Everything that latebind wrote or set out to write. */
export function knownValues({ written, intents }: LinkRecord): unknown[] {
  return [written, ...intents.map(({ value }) => value)].filter((value) => value !== undefined);
}

export function inspect(
  { type, aim, obstacle }: Goal,
  record: LinkRecord,
  live: unknown,
  written: readonly unknown[] = record.written === undefined ? [] : [record.written],
): Inspection<unknown> {
  const inspection = type.inspect(live, {
    target: record.target,
    desired: aim.to === 'write' ? aim.value : undefined,
    written,
    created: record.owned ? record.owned === 'created' : written.length > 0,
  });
  return obstacle ? { ...inspection, obstacle } : inspection;
}

/** The record once the link is known to have this value, by these writes. */
export function withLanded(
  record: LinkRecord,
  written: unknown,
  landed: readonly Intent[],
): LinkRecord {
  const times = landed.flatMap(({ at, repairs }) => (repairs ? at : []));
  const repairs = [...new Set([...record.repairs, ...times])];
  const writtenAt = landed.at(-1)?.at ?? record.writtenAt;
  return { ...record, owned: record.owned ?? 'created', written, writtenAt, repairs };
}

/** Records as owned the live members that latebind wrote or began to write. */
function withLandedParts(goal: Goal, live: unknown, now: number): LinkRecord {
  const { record } = goal;
  const { current } = inspect(goal, record, live, knownValues(record));
  const intents = record.intents.filter(
    (intent) => isOpen(intent, sameJson(intent.value, current)) && mayStillLand(intent, now),
  );
  if (current === undefined) return { ...disown(record), intents };
  const landed = record.intents.filter(({ value }) => sameJson(value, current));
  return { ...withLanded(record, current, landed), intents };
}

/** Compares the live value with each unconfirmed write, to find out which of them took effect. */
export function resolveIntents(
  goal: Goal,
  live: unknown,
  now: number,
): { record: LinkRecord; unfinished: boolean } {
  const { type, record, aim } = goal;
  const known = knownValues(record);
  if (type.inParts && known.length > 0 && record.intents.length > 0)
    return { record: withLandedParts(goal, live, now), unfinished: false };
  const unfinished = known.length > 0 && inspect(goal, record, live, known).unfinished === true;
  let resolved = record;
  const open = [];
  for (const intent of record.intents) {
    const { value } = intent;
    const seen = inspect(goal, record, live, value === undefined ? known : [value]);
    const { current } = seen;
    // A value that latebind never wrote may have been made after its deletion, by someone else.
    const isForeign = !intent.superseded && !known.some((one) => overlaps(type, one, current));
    const landed =
      value === undefined
        ? current === undefined || isForeign
        : current !== undefined && sameValue(type, current, value);
    if (landed && value !== undefined) {
      resolved = withLanded(resolved, current, [intent]);
    } else if (landed && !unfinished && resolved === record) {
      resolved = disown(resolved);
    }
    // The live value may stem from a write that differs only in its settings.
    const isOther = !sameJson(current, value) && sameJson(current, record.written);
    // Even once the link has the value, one of the write's later steps can arrive.
    const hasMore =
      aim.to === 'write' && sameJson(aim.value, value) && seen.unfinished !== undefined;
    const isDone = landed && !isOther && !hasMore;
    // The intent of a half-done write is kept, since the clean-up needs its value.
    if (unfinished || (isOpen(intent, isDone) && mayStillLand(intent, now))) open.push(intent);
  }
  return { record: { ...resolved, intents: open }, unfinished };
}
