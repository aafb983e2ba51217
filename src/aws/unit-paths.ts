import type { Settings } from '../model/config.js';

/** Patterns for `aws:PrincipalOrgPaths` that match the accounts in or below these OUs or roots. */
export function unitPaths(units: readonly string[], { organization }: Settings): string[] {
  if (!organization) return [];
  return units.map((unit) => `${organization.id}/${unit.startsWith('r-') ? '' : '*/'}${unit}/*`);
}
