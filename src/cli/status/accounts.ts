import type { Ledger } from '../../engine/ledger/ledger.js';
import type { PlaceRecord } from '../../engine/ledger/records.js';
import type { Settings } from '../../model/config.js';
import { GLOBAL } from '../../model/resource.js';
import { isWatchedAccount, watchedRegions } from '../../model/watched.js';
import { collect, groupBy } from '../../util/collect.js';
import { CommandError } from '../output/exit.js';

export interface AccountFilters {
  readonly account?: readonly string[];
  readonly ou?: readonly string[];
}

export type AccountFilter = (account: string) => boolean;

/** An account of an organization that the last sweep could not read. */
export interface Unreached {
  readonly account: string;
  readonly name: string | null;
  readonly regions: readonly string[];
  /** `denied`: its role could not be assumed. `silent`: it did not answer. */
  readonly cause: 'denied' | 'silent';
  readonly message: string;
}

export interface UnreachedAccounts {
  readonly unreachable: readonly Unreached[];
  /** Their spoke has never answered, as is normal for a new account. They fail no sweep. */
  readonly awaitingSpoke: readonly Unreached[];
}

/** Passes the named accounts, and those in or below the named OUs. Undefined if none is named. */
export function accountFilter(
  { account, ou }: AccountFilters,
  settings: Settings | undefined,
): AccountFilter | undefined {
  if (!account && !ou) return undefined;
  const chosen = new Set([...(account ?? []), ...(ou ?? []).flatMap((id) => inUnit(id, settings))]);
  return (id) => chosen.has(id);
}

function inUnit(unit: string, settings: Settings | undefined): string[] {
  if (!settings?.members) {
    throw new CommandError('--ou needs `organization` in the deployed config. Use --account.');
  }
  const inside = [...settings.members.values()].filter(({ units }) => units.includes(unit));
  if (inside.length > 0) return inside.map(({ id }) => id);
  throw new CommandError(
    `latebind knows no account in ${unit}. Check the ID, or run "latebind sync" if the OU is new.`,
  );
}

export async function readUnreached(
  ledger: Ledger,
  settings: Settings | undefined,
  isChosen: AccountFilter = () => true,
): Promise<UnreachedAccounts | undefined> {
  if (!settings?.organization) return undefined;
  const found = { unreachable: [] as Unreached[], awaitingSpoke: [] as Unreached[] };
  // A record stays after its account or region is no longer swept.
  const regions = [...watchedRegions(settings), GLOBAL];
  const isSwept = ({ place: { account, region } }: PlaceRecord): boolean =>
    isWatchedAccount(account, settings)
      ? regions.includes(region)
      : region === GLOBAL && settings.zones.some((rule) => rule.account === account);
  const records = (await collect(ledger.places.all())).map(({ value }) => value).filter(isSwept);

  for (const [account, places] of groupBy(records, ({ place }) => place.account)) {
    const failed = places.filter(({ unreachable }) => unreachable);
    const [{ unreachable: cause, failure: message = '' } = {}] = failed;
    if (!cause || !isChosen(account)) continue;
    const awaits =
      !settings.accounts.includes(account) &&
      places.every(({ unreachable, listedAt }) => unreachable === 'denied' && !listedAt);
    found[awaits ? 'awaitingSpoke' : 'unreachable'].push({
      account,
      name: settings.members?.get(account)?.name ?? null,
      regions: failed.map(({ place }) => place.region),
      cause,
      message,
    });
  }
  return found;
}
