import type { Settings } from '../model/config.js';
import { ACTIVE, ANY_MEMBER, type Member } from '../model/member.js';
import { managementAccount, organizationAdmin } from '../model/organization.js';

// Works out which accounts get their spoke from the organization's StackSet. What is deployed
// depends on the config alone, never on who the members are.

export function stackSetName({ home }: Settings): string {
  return `${home.stack}-members`;
}

/** How the main stack's account calls StackSets. */
export function callAs(settings: Settings): 'SELF' | 'DELEGATED_ADMIN' {
  return managementAccount(settings) === settings.home.account ? 'SELF' : 'DELEGATED_ADMIN';
}

/** The accounts in which the StackSet makes no spoke, even if they are in its OUs. */
export function skippedAccounts(settings: Settings): string[] {
  const { home, accounts, organization } = settings;
  const excluded = organization?.exclude ?? [];
  return [...new Set([home.account, managementAccount(settings), ...accounts, ...excluded])];
}

/** Whether an account's spoke comes from the StackSet, provided that it is in a watched OU. */
export function usesStackSet(account: string, settings: Settings): boolean {
  return settings.organization !== undefined && !skippedAccounts(settings).includes(account);
}

/** The accounts that latebind cannot work without: those of the zones, and `admin`. */
export function neededAccounts(settings: Settings): string[] {
  const holdingZones = settings.zones.flatMap(({ account }) => account ?? []);
  return [...new Set([...holdingZones, organizationAdmin(settings)])];
}

/** `ANY_MEMBER`, and each member to which the config can give more than to any other. */
export function distinctMembers(settings: Settings): string[] {
  const named = [
    ...neededAccounts(settings),
    ...settings.zones.flatMap(({ associate }) => associate),
    ...settings.logs.destinations.flatMap((arn) => {
      const [, , service, , account = ''] = arn.split(':');
      // Every account may send to a logical destination, so its owner gets nothing more.
      return service === 'logs' ? [] : account;
    }),
  ];
  return [...new Set([ANY_MEMBER, ...named])].filter(
    (account) => /^\d{12}$/.test(account) && usesStackSet(account, settings),
  );
}

/** The settings that rules and policies are derived from, whose members are the distinct ones. */
export function asDeployed(settings: Settings): Settings {
  if (!settings.organization) return settings;
  const { units } = settings.organization;
  const members = distinctMembers(settings).map((id): [string, Member] => [
    id,
    { id, units, state: ACTIVE },
  ]);
  return { ...settings, members: new Map(members) };
}
