import type { Settings } from '../../model/config.js';
import { howToWatch, isReadIn, isWatched, type Kind } from '../../model/kind.js';
import { departureMessage, isOutsideUnits } from '../../model/organization.js';
import type { Place } from '../../model/resource.js';
import { statusReason, type StatusReason } from '../../model/status.js';
import { listSome } from '../../model/suggest.js';
import { isWatchedAccount } from '../../model/watched.js';
import { searchedAccounts, type Selection } from './reference.js';

/** Why the config does not let latebind read this kind in this account, if it does not. */
export function whyUnwatched(
  kind: Kind,
  { account }: Place,
  settings: Settings,
): StatusReason | undefined {
  if (!isReadIn(kind, account, settings) && !kind.readsAnywhere) {
    const departure = departureMessage(account, settings);
    if (departure) return statusReason('NotWatched', departure);
    const list = kind.cloud === 'aws' ? 'accounts' : 'gcp.projects';
    const remedy = kind.isZone ? 'Add its zone to `zones`' : `Add it to \`${list}\``;
    const message = `latebind does not read ${kind.name} in ${account}. ${remedy} in the config.`;
    return statusReason('NotWatched', message);
  }
  if (isWatched(kind, settings)) return undefined;
  return statusReason('NotWatched', `${kind.name} is not watched. ${howToWatch(kind, settings)}`);
}

/** Why a list with OUs does not cover an account. Accounts move, and that must delete nothing. */
export function whyOutside(
  list: readonly string[],
  account: string,
  settings: Settings,
): StatusReason | undefined {
  const departure = !isWatchedAccount(account, settings) && departureMessage(account, settings);
  if (departure) return statusReason('NotWatched', departure);
  if (!isOutsideUnits(list, account, settings)) return undefined;
  const message = `The account ${account} is not known to be in ${listSome(list)}, so this link stays and is not updated. Run \`latebind remove\` to delete it, or \`latebind release\` to leave it in place.`;
  return statusReason('NotWatched', message);
}

/** Why a selector no longer searches the account in which it once found something. */
export function whyNotSearched(
  selection: Selection | undefined,
  account: string,
  settings: Settings,
): StatusReason | undefined {
  if (!selection || 'refs' in selection || !/^\d{12}$/.test(account)) return undefined;
  return whyOutside(searchedAccounts(selection), account, settings);
}
