import type { StatusRow } from '../../model/status.js';

/**
 * Whether `latebind remove` may delete a link whose holders all have this status: the config no
 * longer allows it, or its source can no longer be read. A protected name is never touched.
 */
export function isRevocable({ state, reason }: Pick<StatusRow, 'state' | 'reason'>): boolean {
  return state === 'Denied' && reason !== 'NameProtected' && reason !== 'WithdrawalLimit';
}
