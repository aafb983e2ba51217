import { isStatusReason } from '../../model/status.js';
import type { Engine } from '../shared/context.js';
import { confirmMembers } from '../shared/membership.js';
import { permitFor } from './goal.js';
import type { Planned } from './work.js';

/**
 * The changes that may still be written. An account can leave an OU without an event, so one whose
 * right comes from an OU is read again first.
 */
export async function withCurrentRights(
  engine: Engine,
  changing: readonly Planned[],
): Promise<readonly Planned[]> {
  const { settings } = engine;
  if (!settings.members) return changing;
  const isDenied = ({ goal, plan: { change } }: Planned, under = settings): boolean => {
    const [lead] = goal.election.holders;
    if (!lead || goal.cleansUp || change?.to === undefined) return false;
    return isStatusReason(permitFor(goal.type, lead, under, change.to));
  };
  const withoutUnits = { ...settings, members: undefined };
  const accounts = changing
    .filter((work) => isDenied(work, withoutUnits))
    .flatMap(({ goal }) => goal.election.holders.slice(0, 1))
    .flatMap(({ account, source }) => [account, source?.ref.account ?? account])
    .filter((account) => settings.members?.has(account));
  await confirmMembers(engine, [...new Set(accounts)]);
  return changing.filter((work) => !isDenied(work));
}
