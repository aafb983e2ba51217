import type { Claim } from '../ledger/records.js';

export function isLost({ standing }: Claim): boolean {
  return standing === 'gone' || standing === 'unselected';
}

export function hasNoSource({ verdict }: Claim): boolean {
  return verdict?.reason === 'SourceNotFound' || verdict?.reason === 'NoMatch';
}

/** It had a value, and its source has been missed once. */
export function isInDoubt({ standing, verdict, value }: Claim): boolean {
  return standing === 'hold' && verdict?.reason === 'ConfirmingRemoval' && value !== undefined;
}
