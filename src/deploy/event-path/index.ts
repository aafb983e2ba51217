import type { AwsAccess } from '../../aws/access.js';
import type { Settings } from '../../model/config.js';
import { CLOUD_CONCURRENCY, concurrently } from '../../util/concurrently.js';
import { errorText } from '../../util/error-text.js';
import { usesStackSet } from '../members.js';
import { namedAccounts, placeName, redeployment, spokePlaces } from '../spokes.js';
import type { PathCheck } from './check.js';
import { ruleChecks } from './rules.js';
import { isRoleRefused, withoutRole } from './spoke.js';
import { trailChecks } from './trail.js';

// Sweeps succeed even when no events arrive, so a broken trail or rule has to be checked for
// directly.

/**
 * Checks of the trail and the rules in each region of these accounts that must send events. By
 * default it leaves out an organization's members, unless the config cannot work without them.
 */
export function pathChecks(
  aws: AwsAccess,
  accounts: readonly string[] = namedAccounts(aws.settings),
): PathCheck[] {
  const { home } = aws.settings;
  const places = [
    ...(accounts.includes(home.account) ? [home] : []),
    ...spokePlaces(aws.settings, accounts),
  ];
  return [...trailChecks(aws, places), ...ruleChecks(aws, places)];
}

/** Returns a message for each fault and for each check that could not run. It never throws. */
export async function brokenEventPaths(aws: AwsAccess): Promise<string[]> {
  const faults = await concurrently(
    pathChecks(aws),
    async (check) => {
      const { step, place } = check;
      const fault = await check.run().then(
        ({ message, remedy }) => remedy && `${message} ${remedy}`,
        (error: unknown) => unchecked(error, check, aws.settings),
      );
      return fault ? [`${step} ${placeName(place)}: ${fault}`] : [];
    },
    CLOUD_CONCURRENCY,
  );
  return faults.flat();
}

function unchecked(error: unknown, { place }: PathCheck, settings: Settings): string {
  if (isRoleRefused(error) && usesStackSet(place.account, settings)) {
    const { message, remedy } = withoutRole(settings, place.account);
    return `${message} ${remedy}`;
  }
  const text = errorText(error);
  const cause = `It could not be checked (${text}).`;
  if (!/AccessDenied|not authorized/.test(text)) return cause;
  const redeploy = redeployment(settings, { ...place, region: settings.home.region });
  return `${cause} A stack from an earlier version, or from before \`alarms: true\`, lacks this permission until it is deployed again. ${redeploy}.`;
}
