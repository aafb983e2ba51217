import type { Settings } from '../../model/config.js';
import { isStatusReason } from '../../model/status.js';
import type { Claim, LinkRecord } from '../ledger/records.js';
import { isLost, leavesInPlace } from '../shared/claim-state.js';
import { isPartOf, isThere, overlaps, viewOf } from '../shared/values.js';
import { formOf, permitFor, type Goal } from './goal.js';

// Finds links that still point at a deleted source and that latebind may not remove.

/** Returns the claim whose value the link had, if its source is gone and nobody retains the link. */
export function danglingClaim(
  goal: Goal,
  record: LinkRecord,
  settings: Settings,
): Claim | undefined {
  const claim = claimOf(goal, matchOf(goal, record));
  const suspect =
    claim?.standing === 'gone' &&
    (formOf(goal.type, claim)?.invitesTakeover === true ||
      (!claim.meaning.retain &&
        claim.meaning.mode !== 'pause' &&
        goal.mode !== 'pause' &&
        !isStatusReason(permitFor(goal.type, claim, settings, undefined))));
  return suspect ? claim : undefined;
}

/** Notes in a planned record which claim the link matches. `read` is absent if nothing was read. */
export function withMatch(
  goal: Goal,
  record: LinkRecord,
  settings: Settings,
  read: { readonly live: unknown } | undefined,
): LinkRecord {
  const { type, claims, aim } = goal;
  const noted = (matched?: LinkRecord['matched']): LinkRecord => ({ ...record, matched });
  if (record.owned && (aim.to === 'write' || aim.to === 'withdraw')) return noted();

  const before = matchOf(goal, goal.record);
  const claim = claimOf(goal, before);
  const suspect = danglingClaim(goal, goal.record, settings);
  const lasts = suspect ?? (!record.owned && claim?.ended === undefined && claim);
  const kept = lasts ? before : undefined;
  if (!read) return noted(kept);

  const view = (value: unknown): unknown => viewOf(type, record.target, value, read.live);
  const match = claims.find(
    (one) => one.ended === undefined && !isLost(one) && isThere(type, one, read.live),
  );
  if (match) return noted({ declarer: match.declarer, value: view(match.value) });
  return noted(kept && overlaps(type, kept.value, view(kept.value)) ? kept : undefined);
}

export function unwatched(goal: Goal): Goal {
  return { ...goal, record: { ...goal.record, written: undefined, matched: undefined } };
}

/** A value that latebind wrote counts as a match too, since a mode may later stop its removal. */
function matchOf(goal: Goal, { matched, written }: LinkRecord): LinkRecord['matched'] {
  const [lead] = goal.election.holders;
  if (!lead || written === undefined) return matched;
  return { declarer: (earlierWriter(goal, written) ?? lead).declarer, value: written };
}

/** A successor that only observes, or that went before it wrote, leaves this claim's value in place. */
function earlierWriter(goal: Goal, written: unknown): Claim | undefined {
  const { election, claims, type, mode, aim } = goal;
  const writers = claims.filter((one) => isPartOf(type, one, written));
  if (mode === 'observe' && writers.every(isLost)) return writers[0];
  if (aim.to === 'write' || election.holders.some((one) => writers.includes(one))) return undefined;
  return writers.find(leavesInPlace);
}

function claimOf({ claims }: Goal, match: LinkRecord['matched']): Claim | undefined {
  return claims.find(({ declarer }) => declarer === match?.declarer);
}
