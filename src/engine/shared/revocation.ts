import type { StatusRow } from '../../model/status.js';

/**
 * Whether `latebind remove` may delete a link whose holders all have this status: the config no
 * longer allows it, its source can no longer be read, or nobody can tell whether it is needed.
 * A protected name is never touched.
 */
export function isRevocable({ state, reason }: Pick<StatusRow, 'state' | 'reason'>): boolean {
  if (reason === 'UsageUnknown') return true;
  return state === 'Denied' && reason !== 'NameProtected' && reason !== 'WithdrawalLimit';
}
