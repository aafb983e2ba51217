import type { Settings } from '../../model/config.js';
import { howToWatch, isReadIn, isWatched, type Kind } from '../../model/kind.js';
import { departureMessage } from '../../model/organization.js';
import type { Place } from '../../model/resource.js';
import { statusReason, type StatusReason } from '../../model/status.js';

/** Why the config does not let latebind read this kind in this account, if it does not. */
export function whyUnwatched(
  kind: Kind,
  { account }: Place,
  settings: Settings,
): StatusReason | undefined {
  if (!isReadIn(kind, account, settings) && !kind.readsAnywhere) {
    const departure = !kind.isZone && departureMessage(account, settings);
    if (departure) return statusReason('NotWatched', departure);
    const list = kind.cloud === 'aws' ? 'accounts' : 'gcp.projects';
    const remedy = kind.isZone ? 'Add its zone to `zones`' : `Add it to \`${list}\``;
    const message = `latebind does not read ${kind.name} in ${account}. ${remedy} in the config.`;
    return statusReason('NotWatched', message);
  }
  if (isWatched(kind, settings)) return undefined;
  return statusReason('NotWatched', `${kind.name} is not watched. ${howToWatch(kind, settings)}`);
}
