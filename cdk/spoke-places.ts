import { globalRegion } from '../src/aws/clients.js';
import { watchedRegions, type Settings } from '../src/model/config.js';
import type { Place } from '../src/model/resource.js';
import { spokeAccounts } from './grants.js';
import { rulesAt } from './rules.js';

/** Each account and region that needs a spoke. */
export function spokePlaces(settings: Settings): Place[] {
  const { home } = settings;
  const regions = new Set([home.region, ...watchedRegions(settings), globalRegion(home.partition)]);
  return [home.account, ...spokeAccounts(settings)]
    .flatMap((account) => [...regions].map((region) => ({ account, region })))
    .filter((place) =>
      // An account's roles lie in the main stack's region, so no change of config moves them.
      place.region === home.region
        ? place.account !== home.account
        : rulesAt(settings, place).length > 0,
    );
}
