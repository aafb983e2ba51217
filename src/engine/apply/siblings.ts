import type { Settings } from '../../model/config.js';
import { statusReason, type StatusReason } from '../../model/status.js';
import { groupBy } from '../../util/collect.js';
import { sameJson } from '../../util/same-json.js';
import { familyOf } from '../contracts/catalog.js';
import type { Arrangement, Sibling } from '../contracts/link-type.js';
import type { Claim } from '../ledger/records.js';
import { claimantOf } from '../shared/claim-state.js';
import type { Engine } from '../shared/context.js';
import { isThere } from '../shared/values.js';
import { accountOf, goalOf, type Goal } from './goal.js';
import { isAmong } from './holders.js';
import { inspect } from './ownership.js';
import type { Planned, Work } from './work.js';

// Some links depend on each other, as the routed records of one name do. They are reconciled
// together, and their type adjusts their goals before any is planned.

export function arrangeSiblings(engine: Engine, works: readonly Work[]): void {
  const open = works.filter(({ goal, result }) => goal.type.arrange && !result);
  for (const family of groupBy(open, ({ state }) => familyOf(engine.catalog, state.id)).values()) {
    reviseElections(family, engine);
    arrange(family, engine.settings);
  }
}

/** An election sees one link. This corrects the hand-overs that depend on its siblings. */
function reviseElections(family: readonly Work[], engine: Engine): void {
  // A holder that was edited into a sibling has not left. Only another such holder takes its place,
  // as when a failover pair is swapped.
  const claims = family.flatMap(({ state }) => state.claims);
  const edited = family.flatMap((work) => {
    const old = formerHolder(work);
    const isEdited = old?.ended !== undefined && old.standing !== 'gone';
    return isEdited && claims.some((claim) => isEditOf(old, claim)) ? { work, old } : [];
  });
  const isEdit = (claim: Claim): boolean => edited.some(({ old }) => isEditOf(old, claim));
  for (const { work } of edited) electAgain(work, (claim) => !isEdit(claim), engine, isEdit);

  const inherited = family.filter(isInherited);
  const { arranged } = inherited.length > 0 ? arrangementOf(family, engine.settings) : {};
  for (const work of inherited.filter(({ state }) => arranged?.get(state.id)?.obstacle)) {
    const former = formerHolder(work);
    electAgain(work, (claim) => accountOf(claim) !== (former && accountOf(former)), engine);
  }
}

/** The holder before this round's election, if the link may have been written. */
function formerHolder({ state, goal }: Work): Claim | undefined {
  const declarer = mayExist(goal) && state.record?.value.holders[0];
  return state.claims.find((claim) => claim.declarer === declarer);
}

function isInherited(work: Work): boolean {
  const [former, lead] = [formerHolder(work), work.goal.election.holders[0]];
  return !!former && !!lead && accountOf(former) !== accountOf(lead);
}

/** Passes over the barred claims, and counts those that `isMoved` as declared just now. */
function electAgain(
  work: Work,
  isBarred: (claim: Claim) => boolean,
  { settings, clock }: Engine,
  isMoved: (claim: Claim) => boolean = () => false,
): void {
  const { state, goal, read } = work;
  if (!state.record) return;
  const now = clock.now();
  const claims = state.claims.map((one) => (isMoved(one) ? { ...one, declaredAt: now } : one));
  const passedOver = claims.filter(
    (claim) =>
      claim.ended === undefined &&
      (isBarred(claim) ||
        (!isMoved(claim) && isAmong(state.record?.value.passedOver ?? [], claim))),
  );
  const record = { ...state.record, value: { ...state.record.value, passedOver } };
  work.goal = goalOf({ ...state, claims, record }, goal.record, goal.type, settings, now, read);
}

function arrangementOf(
  family: readonly Work[],
  settings: Settings,
): {
  arranged: Map<string, Arrangement<unknown, unknown>> | undefined;
  successors: Map<Work, Work | undefined>;
  read: Work['read'];
} {
  const successors = new Map(family.map((work) => [work, successorOf(work, family)]));
  const { read, goal: { type } = {} } = family.find((work) => work.read) ?? {};
  const declaredAt = ({ goal }: Work): number => goal.election.holders[0]?.declaredAt ?? 0;
  const siblings = family
    .toSorted((a, b) => declaredAt(a) - declaredAt(b))
    .map((work) => ({
      ...siblingOf(work.goal),
      ...(successors.get(work) && { leaving: false }),
      inherited: isInherited(work),
      replaces: family.find((old) => successors.get(old) === work)?.state.id,
    }));
  return { arranged: type?.arrange?.(siblings, read?.live, settings), successors, read };
}

function arrange(family: readonly Work[], settings: Settings): void {
  const { arranged, successors, read } = arrangementOf(family, settings);
  for (const work of family) {
    const { value, live, obstacle, batch } = arranged?.get(work.state.id) ?? {};
    const successor = successors.get(work);
    if (successor) {
      // The old link goes only in the batch that writes the new one, and then it is no withdrawal.
      const isReplaced = arranged?.get(successor.state.id)?.value !== undefined;
      const aim = isReplaced
        ? ({ to: 'withdraw', sourceGone: true } as const)
        : ({ to: 'keep' } as const);
      work.goal = { ...work.goal, aim, batch, successor: successor.state.id };
      work.read = read;
    } else if (arranged?.has(work.state.id)) {
      const aim = value === undefined ? work.goal.aim : ({ to: 'write', value } as const);
      work.goal = { ...work.goal, aim, obstacle, batch };
      if (live !== undefined) work.read = { live };
    }
  }
}

/** The link to which the holder's declaration was edited, while that has yet to be written. */
function successorOf(work: Work, family: readonly Work[]): Work | undefined {
  const { goal } = work;
  const [old] = goal.election.holders;
  if (!old || !goal.ended || !mayExist(goal) || !isWritable(goal)) return undefined;
  if (old.standing === 'gone' || removesDeadValue(work)) return undefined;
  const edited = family.find((other) =>
    other.goal.claims.some((claim) => isEditOf(old, claim) && !isWrittenFor(claim, other)),
  );
  // A link replaces only one, so several that have ended would wait for each other.
  const isAlone = family.filter((one) => one.goal.ended && mayExist(one.goal)).length === 1;
  return edited ?? (isAlone ? family.find((other) => isMovedTo(old, other)) : undefined);
}

/** Whether the link is to be deleted, and still points at the deleted source of an earlier holder. */
function removesDeadValue({ goal: { aim, claims, type }, read }: Work): boolean {
  const writers = claims.filter((claim) => read && isThere(type, claim, read.live));
  const isDead = writers.length > 0 && writers.every(({ standing }) => standing === 'gone');
  return isDead && aim.to === 'withdraw';
}

/** The record alone does not say: an unconfirmed deletion may have landed since. */
function isWritten({ goal, read }: Work): boolean {
  const { record } = goal;
  return !!record.owned && (!read || inspect(goal, record, read.live).current !== undefined);
}

/** A claim that has taken a link over is its holder before the link has its value. */
function isWrittenFor(claim: Claim, work: Work): boolean {
  const { state, goal, read } = work;
  const holds = state.record?.value.holders.includes(claim.declarer) === true;
  return holds && isWritten(work) && (!read || isThere(goal.type, claim, read.live));
}

function isEditOf(old: Claim, { declarer, key, ended }: Claim): boolean {
  return declarer === old.declarer && key === old.key && !ended;
}

/** Whether a new link has the old one's source, as when an entry is renamed along with its edit. */
function isMovedTo(old: Claim, work: Work): boolean {
  const { goal } = work;
  const [lead] = goal.election.holders;
  if (!lead || isWritten(work) || goal.aim.to !== 'write' || !isWritable(goal)) return false;
  return accountOf(lead) === accountOf(old) && sameJson(lead.source?.ref, old.source?.ref);
}

function siblingOf(goal: Goal): Sibling {
  const { aim, record, election } = goal;
  const [lead] = election.holders;
  return {
    id: record.id,
    target: record.target,
    desired: isWritable(goal) && aim.to === 'write' ? aim.value : undefined,
    leaving: isWritable(goal) && !!record.owned && aim.to === 'withdraw' && aim.sourceGone,
    owned: mayExist(goal),
    holder: lead?.declaredBy ?? '',
    account: lead && accountOf(lead),
    claimant: lead && claimantOf(lead),
  };
}

/** A write that was interrupted may have landed. */
function mayExist({ record }: Goal): boolean {
  return record.owned !== undefined || record.intents.some(({ value }) => value !== undefined);
}

function isWritable({ mode, denial }: Goal): boolean {
  return mode === 'write' && !denial;
}

/** Leaves out the deletion of a link whose successor is not written with it. */
export function withSuccessors(changing: readonly Planned[]): Planned[] {
  const ids = new Set(changing.map(({ state }) => state.id));
  return changing.filter((work) => {
    if (!work.goal.successor || ids.has(work.goal.successor)) return true;
    work.result = { record: work.plan.record };
    work.plan = { record: work.plan.record };
    return false;
  });
}

export function keptFor({ record, successor }: Goal): StatusReason | undefined {
  if (!successor) return undefined;
  return statusReason('StillNeeded', `${record.id} is kept until ${successor} can take its place.`);
}

/** The links whose sibling has just been changed, which may have made room or freed a TTL. */
export function unblocked({ catalog }: Engine, works: readonly Work[]): string[] {
  const changed = works.filter(
    ({ plan, result }) => plan?.change && result && !result.retryIn && !result.record.attempts,
  );
  const families = new Set(changed.map(({ state }) => familyOf(catalog, state.id)));
  return works
    .filter(
      ({ state, plan, goal }) =>
        !plan?.change && goal.aim.to === 'write' && families.has(familyOf(catalog, state.id)),
    )
    .map(({ state }) => state.id);
}
