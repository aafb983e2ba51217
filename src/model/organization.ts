import type { Settings } from './config.js';
import { ACTIVE, isUnit, LEFT } from './member.js';

/** Whether a list of accounts, projects and OUs means this account now. */
export function isAmong(list: readonly string[], account: string, settings: Settings): boolean {
  if (list.includes(account)) return true;
  const member = settings.members?.get(account);
  return (
    member?.state === ACTIVE &&
    member.units.some((unit) => list.includes(unit)) &&
    !settings.organization?.exclude.includes(account)
  );
}

/** Whether a list has OUs, and does not mean this account now. */
export function isOutsideUnits(
  list: readonly string[],
  account: string,
  settings: Settings,
): boolean {
  return list.some(isUnit) && !isAmong(list, account, settings);
}

/** The account whose role may list the organization. */
export function organizationAdmin({ organization, home }: Settings): string {
  return organization?.admin ?? home.account;
}

/** The management account, according to the config. */
export function managementAccount(settings: Settings): string {
  return settings.organization?.management ?? organizationAdmin(settings);
}

/** How an account of the organization came to be unwatched, in words that follow its ID. */
function departureOf(account: string, settings: Settings): string | undefined {
  const { members, organization } = settings;
  const member = members?.get(account);
  if (!member || !organization) return undefined;
  if (member.state === LEFT) return 'has left the organization';
  if (member.state !== ACTIVE) return `is in the state ${member.state}`;
  if (organization.exclude.includes(account)) return 'is listed under `organization.exclude`';
  return isAmong(organization.units, account, settings)
    ? undefined
    : 'is not in an OU under `organization.units`';
}

/** For the links of an account that latebind no longer reads. */
export function departureMessage(account: string, settings: Settings): string | undefined {
  const departure = departureOf(account, settings);
  return (
    departure &&
    `The account ${account} ${departure}, so latebind cannot read it and deletes nothing. Run \`latebind remove --account ${account}\` to delete its links, or \`latebind release --account ${account}\` to leave them in place.`
  );
}
