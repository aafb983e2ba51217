import { neededAccounts, usesStackSet } from '../../deploy/members.js';
import { checkStackSetAccess } from '../../deploy/stack-set-access.js';
import { eachOf } from '../../engine/declarations/each.js';
import type { Settings } from '../../model/config.js';
import { ACTIVE, isUnit, LEFT, type Member } from '../../model/member.js';
import { organizationAdmin } from '../../model/organization.js';
import { isWatchedAccount, watchedAccounts } from '../../model/watched.js';
import { counted } from '../output/plural.js';
import {
  attempt,
  note,
  ok,
  problem,
  resultOf,
  type Examined,
  type Finding,
  type Result,
} from './finding.js';

type Found = Omit<Finding, 'check'>;

export function isListingFailure(failure: string): boolean {
  return failure.startsWith('Listing the organization');
}

/** Checks the config's `organization` against the accounts that the deployment last listed. */
export async function checkOrganization(examined: Examined): Promise<Finding[]> {
  const { settings, aws, isChosen } = examined;
  const { organization } = settings;
  if (!organization) return [];
  const members = [...(settings.members?.values() ?? [])].filter(({ state }) => state !== LEFT);
  const ofAccounts = [...outsideUnits(settings), ...unwatchedManagement(members, settings)];
  const found: Found[] = [
    { subject: organization.id, ...listing(members, examined) },
    await attempt('organization', 'StackSets', () => checkStackSetAccess(aws).then(resultOf)),
    // Without a listing, every OU would seem to be empty.
    ...(members.length > 0
      ? [...emptyUnits(members, settings), ...ofAccounts.filter(({ subject }) => isChosen(subject))]
      : []),
  ];
  return found.map((one) => ({ check: 'organization', ...one }));
}

function listing(members: readonly Member[], { settings, sweep }: Examined): Result {
  const failure = sweep?.failures.find(isListingFailure);
  if (failure === undefined && members.length > 0) {
    const watched = watchedAccounts(settings).length;
    return ok(
      `The last sweep listed ${counted(members.length, 'account')}, and latebind watches ${watched}.`,
    );
  }
  return problem(
    `The deployment could not list it, so it misses accounts that join, move or leave. ${failure ?? ''}`.trim(),
    `Check \`organization.id\`, and that ${organizationAdmin(settings)} is the management account or a delegated administrator. If not, name one under \`organization.admin\`. Then run "latebind sync".`,
  );
}

function emptyUnits(members: readonly Member[], settings: Settings): Found[] {
  const { organization, zones, links } = settings;
  const lists: (readonly [string, readonly string[] | undefined])[] = [
    ['`organization.units`', organization?.units],
    ...zones.flatMap(({ domain, claimants, associate }) => [
      [`\`claimants\` of ${domain}`, claimants] as const,
      [`\`associate\` of ${domain}`, associate] as const,
    ]),
    ...Object.entries(links).map(
      ([name, entry]) => [`\`each.accounts\` of links.${name}`, eachOf(entry)?.accounts] as const,
    ),
  ];
  return lists.flatMap(([where, list = []]) =>
    list.filter(isUnit).flatMap((unit) => {
      const inside = members.filter(({ units, state }) => state === ACTIVE && units.includes(unit));
      if (inside.some(({ id }) => isWatchedAccount(id, settings))) return [];
      const result =
        inside.length === 0
          ? note(
              `It is under ${where}, but contains no active account.`,
              'Check its ID, unless its accounts are yet to be created.',
            )
          : note(
              `It is under ${where}, but none of its accounts is watched.`,
              'Check `organization.units` and `organization.exclude`.',
            );
      return { subject: unit, ...result };
    }),
  );
}

/** The StackSet reaches only the watched OUs, and no other stack gives these accounts a spoke. */
function outsideUnits(settings: Settings): Found[] {
  return neededAccounts(settings)
    .filter((account) => usesStackSet(account, settings) && !isWatchedAccount(account, settings))
    .map((account) => {
      const zone = settings.zones.find((rule) => rule.account === account);
      const need = zone ? `holds the zone ${zone.domain}` : 'is `organization.admin`';
      const message = `It ${need}, but is not an active account of a watched OU, so it gets no spoke.`;
      const remedy =
        'Add it to `accounts`, or its OU to `organization.units`, and run "npx cdk deploy --all".';
      return { subject: account, ...problem(message, remedy) };
    });
}

function unwatchedManagement(members: readonly Member[], settings: Settings): Found[] {
  return members
    .filter(({ id, management }) => management && !isWatchedAccount(id, settings))
    .filter(({ id }) => !settings.organization?.exclude.includes(id))
    .map(({ id }) => ({
      subject: id,
      ...note(
        'StackSets skip the management account, so its tags have no effect.',
        'To watch it, add it to `accounts` and deploy its spoke. To silence this, add it to `organization.exclude`.',
      ),
    }));
}
