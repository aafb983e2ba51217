import type { Settings, ZoneRule } from './config.js';
import { ACTIVE, LEFT } from './member.js';
import { isAmong } from './organization.js';

// Apart from the config's schema, so that the functions do not build that at each cold start.

/** Whether latebind reads an AWS account: its own, a listed one, or a member of a watched OU. */
export function isWatchedAccount(account: string, settings: Settings): boolean {
  const { home, accounts, organization, members } = settings;
  if (account === home.account) return true;
  const { state = LEFT, management } = members?.get(account) ?? {};
  if (accounts.includes(account)) return state === ACTIVE || state === LEFT;
  return !management && isAmong(organization?.units ?? [], account, settings);
}

/** There may be thousands. To ask about one, use `isWatchedAccount`. */
export function watchedAccounts(settings: Settings): string[] {
  const { home, accounts, members } = settings;
  const known = new Set([home.account, ...accounts, ...(members?.keys() ?? [])]);
  return [...known].filter((account) => isWatchedAccount(account, settings));
}

export function watchedRegions(settings: Settings): string[] {
  return [...new Set(settings.regions ?? [settings.home.region])];
}

/** The account or project that holds a rule's zone. */
export function zoneOwner(rule: ZoneRule, settings: Settings): string {
  return rule.project ?? rule.account ?? settings.home.account;
}

export function holdsZone(account: string, settings: Settings): boolean {
  return settings.zones.some((rule) => zoneOwner(rule, settings) === account);
}
