import type { Claim } from '../ledger/records.js';

/** The account that a zone's `claimants` must allow. A config entry needs none. */
export function claimantOf({
  trusted,
  account,
}: Pick<Claim, 'trusted' | 'account'>): string | undefined {
  return trusted ? undefined : account;
}

export function isLost({ standing }: Claim): boolean {
  return standing === 'gone' || standing === 'unselected';
}

/** Whether `retain=` or `mode=` keeps its link from being deleted. */
export function leavesInPlace({ meaning }: Claim): boolean {
  return meaning.retain === true || meaning.mode !== undefined;
}

export function hasNoSource({ verdict }: Claim): boolean {
  return verdict?.reason === 'SourceNotFound' || verdict?.reason === 'NoMatch';
}

/** It had a value, and its source has been missed once. */
export function isInDoubt({ standing, verdict, value }: Claim): boolean {
  return standing === 'hold' && verdict?.reason === 'ConfirmingRemoval' && value !== undefined;
}
