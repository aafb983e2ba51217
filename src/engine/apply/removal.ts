import type { Inspection } from '../contracts/link-type.js';
import type { LinkRecord } from '../ledger/records.js';
import { isLost, leavesInPlace } from '../shared/claim-state.js';
import { isPartOf, overlaps, sameValue } from '../shared/values.js';
import type { Goal } from './goal.js';

/**
 * Returns the removal to make if a change cannot be written: dropping the members that have left a
 * pool, or deleting a value whose source is gone.
 */
export function removalWithin(
  { type, claims, election }: Goal,
  { owned, written }: LinkRecord,
  { current: from, undeletable }: Inspection<unknown>,
  desired: unknown,
): { from: unknown; to: unknown } | undefined {
  if (!owned || from === undefined || !overlaps(type, from, written)) return undefined;
  const shrinks = election.holders[0]?.pooled === true || type.inParts;
  const rest = shrinks ? type.intersect?.(from, desired) : undefined;
  if (rest !== undefined) return sameValue(type, rest, from) ? undefined : { from, to: rest };

  const isIn = (value: unknown): boolean => overlaps(type, value, from);
  const losers = claims.filter(
    ({ standing, value, lostValue }) => (standing === 'gone' && isIn(value)) || isIn(lostValue),
  );
  const kept =
    undeletable !== undefined ||
    (owned === 'adopted' && type.keepsAdopted === true) ||
    !sameValue(type, from, written) ||
    losers.some(leavesInPlace) ||
    claims.some((claim) => !isLost(claim) && isPartOf(type, claim, from));
  return losers.length > 0 && !kept ? { from, to: undefined } : undefined;
}
