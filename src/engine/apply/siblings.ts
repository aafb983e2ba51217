import type { Settings } from '../../model/config.js';
import { statusReason, type StatusReason } from '../../model/status.js';
import { groupBy } from '../../util/collect.js';
import { familyOf } from '../contracts/catalog.js';
import type { Sibling } from '../contracts/link-type.js';
import type { Engine } from '../shared/context.js';
import { accountOf, type Goal } from './goal.js';
import type { Planned, Work } from './work.js';

// Some links depend on each other, as the routed records of one name do. They are reconciled
// together, and their type adjusts their goals before any is planned.

export function arrangeSiblings({ catalog, settings }: Engine, works: readonly Work[]): void {
  const open = works.filter(({ goal, result }) => goal.type.arrange && !result);
  for (const family of groupBy(open, ({ state }) => familyOf(catalog, state.id)).values()) {
    arrange(family, settings);
  }
}

function arrange(family: readonly Work[], settings: Settings): void {
  const successors = new Map(family.map((work) => [work, successorOf(work, family)]));
  const { read, goal: { type } = {} } = family.find((work) => work.read) ?? {};
  const declaredAt = ({ goal }: Work): number => goal.election.holders[0]?.declaredAt ?? 0;
  const siblings = family
    .toSorted((a, b) => declaredAt(a) - declaredAt(b))
    .map((work) => ({
      ...siblingOf(work.goal),
      ...(successors.get(work) && { leaving: false }),
      replaces: family.find((old) => successors.get(old) === work)?.state.id,
    }));
  const arranged = type?.arrange?.(siblings, read?.live, settings);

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
function successorOf({ goal }: Work, family: readonly Work[]): Work | undefined {
  const [lead] = goal.election.holders;
  if (!goal.ended || !mayBeOwned(goal) || !isWritable(goal) || lead?.standing === 'gone')
    return undefined;
  return family.find(
    ({ goal: { claims, record } }) =>
      !(record.owned && record.holders.includes(lead?.declarer ?? '')) &&
      claims.some(
        ({ declarer, key, ended }) => declarer === lead?.declarer && key === lead.key && !ended,
      ),
  );
}

function siblingOf(goal: Goal): Sibling {
  const { aim, record, election } = goal;
  const [lead] = election.holders;
  return {
    id: record.id,
    target: record.target,
    desired: isWritable(goal) && aim.to === 'write' ? aim.value : undefined,
    leaving: isWritable(goal) && !!record.owned && aim.to === 'withdraw' && aim.sourceGone,
    owned: mayBeOwned(goal),
    holder: lead?.declaredBy ?? '',
    account: lead && accountOf(lead),
    claimant: lead?.trusted ? undefined : lead?.account,
  };
}

/** A write that was interrupted may have landed. */
function mayBeOwned({ record }: Goal): boolean {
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
