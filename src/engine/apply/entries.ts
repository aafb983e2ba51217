import { resourceKey } from '../../model/resource.js';
import { leadRow, type Reason, type StatusRow } from '../../model/status.js';
import { clip, listSome } from '../../model/suggest.js';
import { groupBy } from '../../util/collect.js';
import { sameJson } from '../../util/same-json.js';
import type { HistoryEntry, Origin, Trigger } from '../ledger/history-records.js';
import type { Claim, LinkRecord } from '../ledger/records.js';
import { isLost } from '../shared/claim-state.js';
import { differences } from '../shared/differences.js';
import { fingerprint, stateText } from '../shared/history.js';
import { isPartOf } from '../shared/values.js';
import type { Goal } from './goal.js';
import type { Planned, Work } from './work.js';

// Builds a link's history entries, without I/O. An entry names a call only if that alone explains it.

type Cause = Pick<HistoryEntry, 'why' | 'declaredBy' | 'trigger' | 'followed'>;

/** More claims than this that make the same change at once share an entry. */
const MOST_ALIKE = 10;
const LOSSES: readonly Reason[] = ['ConfirmingRemoval', 'SourceNotFound', 'Dangling'];
/** These states say nothing about the claim's own declaration. */
const IMPOSED: readonly Reason[] = ['PausedByOperator', 'BrakeOn', 'AnotherWriter'];

/** The entry for a planned write. One that only finishes an earlier write has none. */
export function writeEntry(work: Planned, now: number): HistoryEntry | undefined {
  const { type } = work.goal;
  const { record, change } = work.plan;
  const { from, to, repairs } = change ?? {};
  if (sameJson(from, to)) return undefined;
  // A value that is written in parts may be halfway from where an earlier try began.
  const begun = type.inParts && record.intents.find(({ value }) => sameJson(value, to));
  const [before, after] = [from, to].map((one) => (one === undefined ? one : type.describe(one)));
  if (begun && begun.entry && !work.outcomes) return { ...begun.entry, at: now };
  const previous = repairs || before === undefined ? undefined : originBefore(work, before);
  return {
    at: now,
    event: from === undefined ? 'create' : to === undefined ? 'delete' : 'update',
    before,
    after,
    differences: before === after ? differences(type, from, to).map(clip) : undefined,
    previous,
    ...causeOf(work, previous, now),
  };
}

/** What to remember of the value that a record has. */
export function originOf({ type, aim, election }: Goal, record: LinkRecord): Origin | undefined {
  const [lead] = election.holders;
  if (!record.owned || lead?.pooled) return undefined;
  if (!lead?.source || aim.to !== 'write' || !sameJson(aim.value, record.written))
    return record.origin;
  const { declaredBy, key, text, source } = lead;
  const { label, immutableId } = source;
  return { value: type.describe(aim.value), declaredBy, source: label, immutableId, key, text };
}

function originBefore({ state, goal }: Work, value: string): Origin | undefined {
  const record = state.record?.value;
  if (!record?.owned || goal.election.holders[0]?.pooled) return undefined;
  if (record.origin) return record.origin.value === value ? record.origin : undefined;
  const row = leadRow(record);
  const isKnown = row?.reason === 'InSync' && row.value === value;
  return isKnown && row.source
    ? { value, declaredBy: row.declaredBy, source: row.source }
    : undefined;
}

function causeOf(work: Planned, previous: Origin | undefined, now: number): Cause {
  const { goal, state } = work;
  const { from, to, repairs } = work.plan.change ?? {};
  const [lead] = goal.election.holders;
  const declaredBy = lead?.declaredBy;
  if (goal.revoked) return { declaredBy, why: 'An operator ran `latebind remove`.' };
  if (repairs) {
    const why = `Someone else had ${from === undefined ? 'deleted' : 'changed'} it.`;
    return { declaredBy, why, trigger: { type: 'drift', seenAt: now } };
  }
  if (!lead) return { why: 'Nothing declares it.' };
  if (goal.successor) return { ...lossOf(lead, now), why: `${goal.successor} replaces it.` };
  if (lead.pooled && from !== undefined) return poolCause(work, now);
  if (to === undefined) {
    const isBlocked = goal.aim.to === 'write';
    const why = 'Its source is gone, and the new value could not be written.';
    return isBlocked ? { declaredBy, why } : lossOf(lead, now);
  }

  const trigger = isNew(lead, work) ? declaration(lead) : undefined;
  if (!previous) {
    if (state.record?.value.withdrawn)
      return { declaredBy, why: 'It has a working source again.', trigger };
    const isFirst = from === undefined && goal.election.holders.length === 1;
    return {
      declaredBy,
      why: from === undefined ? 'It is declared.' : 'It differed from its declaration.',
      trigger: isFirst && hasWaited(lead, work) ? declaration(lead) : trigger,
    };
  }
  if (previous.declaredBy !== declaredBy) {
    const former = state.claims.find((claim) => claim.declaredBy === previous.declaredBy);
    const passed = `It passed from ${previous.declaredBy} to this declarer.`;
    if (former && (former.ended !== undefined || isLost(former))) {
      const loss = lossOf(former, now);
      return { declaredBy, why: `${passed} ${loss.why}`, trigger: loss.trigger };
    }
    const isCutOver =
      former &&
      former.meaning.priority < lead.meaning.priority &&
      former.text === previous.text &&
      hasWaited(lead, work);
    return { declaredBy, why: passed, trigger: isCutOver ? declaration(lead) : trigger };
  }
  if (previous.text !== undefined && previous.text !== lead.text)
    return { declaredBy, why: 'Its declaration was edited.', trigger: declaration(lead) };
  const source = lead.source?.label;
  return source === previous.source
    ? { declaredBy, why: "Its source's value changed.", followed: true }
    : { declaredBy, why: `Its source is now ${source}.` };
}

function poolCause(work: Planned, now: number): Cause {
  const { type, claims, election } = work.goal;
  const { from, to } = work.plan.change ?? {};
  const moved = (out: unknown, into: unknown): Claim[] =>
    claims.filter((claim) => !isPartOf(type, claim, out) && isPartOf(type, claim, into));
  const [joined, left] = [moved(from, to), moved(to, from)];
  const [one, ...more] = [...joined, ...left];
  const said = (some: Claim[], verb: string): string[] =>
    some.length > 0 ? [`${listSome(some.map((claim) => claim.declaredBy))} ${verb} the pool.`] : [];
  const why = [...said(joined, 'joined'), ...said(left, 'left')].join(' ') || 'The pool changed.';
  if (!one || more.length > 0) return { why, declaredBy: (one ?? election.holders[0])?.declaredBy };
  const arrival = hasWaited(one, work) && isNew(one, work) ? declaration(one) : undefined;
  const trigger = left.length > 0 ? lossOf(one, now).trigger : arrival;
  return { why, declaredBy: one.declaredBy, trigger };
}

/** Why a claim no longer has its link. */
function lossOf(claim: Claim, now: number): Cause {
  const { declaredBy, source, standing, ended, leavingSince, verdict } = claim;
  const isGone = standing === 'gone' && verdict?.reason === 'SourceNotFound';
  const why = isGone
    ? `${source?.label} is gone.`
    : ended === undefined
      ? clip(verdict?.message ?? 'It has no value.')
      : 'The declaration was removed.';
  if (leavingSince !== undefined)
    return { declaredBy, why, trigger: declaration(claim, 'undeclared', leavingSince) };
  const isMissed = isGone || verdict?.reason === 'ConfirmingRemoval';
  if (!isMissed || !source) return { declaredBy, why };
  return {
    declaredBy,
    why,
    trigger: { type: 'deleted', resource: resourceKey(source.ref), seenAt: now },
  };
}

function declaration(
  { declarer, key, text, declaredAt }: Claim,
  type: 'declared' | 'undeclared' = 'declared',
  seenAt = declaredAt,
): Trigger {
  return { type, resource: declarer, key, text: fingerprint(text), seenAt };
}

function rowBefore({ declarer }: Claim, { state }: Work): StatusRow | undefined {
  return state.record?.value.rows.find((one) => one.declarer === declarer)?.row;
}

/** Whether this is the first round that sees the claim as it is declared now. */
function isNew(claim: Claim, work: Work): boolean {
  return !rowBefore(claim, work) || claim.declaredAt > (work.state.record?.version ?? 0);
}

/** Whether the claim is new, or only had to wait. */
function hasWaited(claim: Claim, work: Work): boolean {
  return (rowBefore(claim, work)?.state ?? 'Waiting') === 'Waiting';
}

/** The changes of ownership that no write explains. */
export function ownerEntries(
  { stored, goal, state }: Work,
  next: LinkRecord | undefined,
  writes: readonly HistoryEntry[],
  now: number,
): HistoryEntry[] {
  const { owned, written } = stored?.value ?? {};
  const action = state.request?.value.action;
  const common = { at: now, declaredBy: goal.election.holders[0]?.declaredBy };
  if (!owned && next?.owned === 'adopted') {
    const why = action === 'adopt' ? 'An operator ran `latebind adopt`.' : 'It says adopt=true.';
    return [{ ...common, event: 'adopt', after: goal.type.describe(next.written), why }];
  }
  if (!owned || next?.owned || writes.some((one) => one.event === 'delete' && !one.unconfirmed))
    return [];
  const why =
    action === 'release'
      ? 'An operator ran `latebind release`.'
      : goal.aim.to === 'release'
        ? 'Its declaration ended, and it is left in place.'
        : 'Someone else has changed or deleted it.';
  const before = written === undefined ? undefined : goal.type.describe(written);
  return [{ ...common, event: 'release', before, why }];
}

/** One entry for each claim whose state or reason changes, or whose row goes. */
export function stateEntries(
  work: Work,
  next: LinkRecord | undefined,
  now: number,
): HistoryEntry[] {
  const [was, is] = [work.stored?.value, next].map(
    (record) => new Map(record?.rows.map(({ declarer, row }) => [declarer, row])),
  ) as [Map<string, StatusRow>, Map<string, StatusRow>];
  const changes = [...new Set([...was.keys(), ...is.keys()])]
    .map((declarer) => ({ declarer, from: was.get(declarer), to: is.get(declarer) }))
    .filter(({ from, to }) => from?.reason !== to?.reason);

  const entryOf = ({ declarer, from, to }: (typeof changes)[number]): HistoryEntry => {
    const claim = work.state.claims.find((one) => one.declarer === declarer);
    return {
      at: now,
      event: 'state',
      before: from && stateText(from),
      after: to && stateText(to),
      why: to?.message ?? 'It is no longer declared.',
      declaredBy: (to ?? from)?.declaredBy,
      trigger: claim && stateTrigger(claim, to, work, now),
    };
  };
  const groups = groupBy(changes, ({ from, to }) => `${from?.reason} ${to?.reason}`);
  return [...groups.values()].flatMap((alike) =>
    alike[0] && alike.length > MOST_ALIKE
      ? { ...entryOf(alike[0]), trigger: undefined, others: alike.length - 1 }
      : alike.map(entryOf),
  );
}

function stateTrigger(
  claim: Claim,
  row: StatusRow | undefined,
  work: Work,
  now: number,
): Trigger | undefined {
  const isLoss = !row || LOSSES.includes(row.reason);
  const loss = isLoss && rowBefore(claim, work) ? lossOf(claim, now).trigger : undefined;
  const isOwn = row && !IMPOSED.includes(row.reason) && isNew(claim, work);
  return loss ?? (isOwn ? declaration(claim) : undefined);
}
