import { isStatusReason } from '../../model/status.js';
import { concurrently } from '../../util/concurrently.js';
import type { Engine } from '../shared/context.js';
import { refreshMember } from '../shared/membership.js';
import { permitFor } from './goal.js';
import type { Planned } from './work.js';

/** About five seconds of Organizations' rate. The changes of further accounts wait a round. */
const ACCOUNTS_AT_ONCE = 15;

/**
 * The changes that may be written now. An account can leave an OU without an event, so one whose
 * right comes from an OU is read again first. If Organizations does not answer, the ledger counts.
 */
export async function withCurrentRights(
  engine: Engine,
  changing: readonly Planned[],
): Promise<Planned[]> {
  const { settings } = engine;
  const isDenied = ({ goal: { type, election }, plan }: Planned, under = settings): boolean =>
    election.holders
      .slice(0, 1)
      .some((lead) => isStatusReason(permitFor(type, lead, under, plan.change?.to)));
  const withoutUnits = { ...settings, members: undefined };
  const byUnit = changing.filter(
    (work) =>
      settings.members &&
      !work.goal.cleansUp &&
      work.plan.change?.to !== undefined &&
      isDenied(work, withoutUnits),
  );
  const accountsOf = ({ goal: { election } }: Planned): string[] =>
    election.holders
      .slice(0, 1)
      .flatMap(({ account, source }) => [account, source?.ref.account ?? account])
      .filter((account) => settings.members?.has(account));

  const accounts = [...new Set(byUnit.flatMap(accountsOf))].slice(0, ACCOUNTS_AT_ONCE);
  await concurrently(accounts, (account) => refreshMember(engine, account));
  const waiting = new Set(
    byUnit.filter(
      (work) => isDenied(work) || accountsOf(work).some((account) => !accounts.includes(account)),
    ),
  );
  return changing.filter((work) => !waiting.has(work));
}
