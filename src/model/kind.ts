import type { Config, Settings } from './config.js';
import type { Hosts } from './hosts.js';
import { holdsZone, isWatchedAccount, watchedAccounts, watchedRegions } from './watched.js';
import {
  covers,
  EVERYWHERE,
  GLOBAL,
  type Attribute,
  type Cloud,
  type Place,
  type ResourceRef,
} from './resource.js';

/** The facts about a type of resource that need no call to its cloud. */
export interface Kind {
  readonly name: string;
  readonly cloud: Cloud;
  /** Its resources have no region. */
  readonly global?: boolean;
  /** Its resources are DNS zones. They are read wherever `zones` says, whatever `kinds` lists. */
  readonly isZone?: boolean;
  /**
   * It is not among the default kinds, since an upgrade must not widen a stack's permissions or its
   * selectors. It is watched if `kinds` names it, or if it `isNeeded`.
   */
  readonly optional?: boolean;
  /** Its resources have no name in their cloud, so their `uri` starts with `<kind>/`. */
  readonly syntheticUri?: boolean;
  /** Route 53 can alias its endpoint: in any zone, or in public zones only. */
  readonly aliasIn?: 'any' | 'public';
  readonly attributes: readonly Attribute[];
  /** The default of `use=`. For DNS, an IP address is replaced by the one that suits the zone. */
  readonly defaultAttribute: Attribute;
  /** Its public address returns to a shared pool on deletion, so a deletion is confirmed sooner. */
  readonly pooledAddress?: boolean;
  /** Its resources can be renamed, which changes their ID here but not their `immutableId`. */
  readonly renamable?: boolean;
  /** It holds an address that another resource uses, and keeps it when that one is replaced. */
  readonly reservesAddress?: boolean;
  /** How `import` and `audit` recognize a record that points at one. */
  readonly hosts?: Hosts;
  /** Its listing gets tags from an index that can lag, so a tag change is confirmed by a read. */
  readonly listsLateTags?: boolean;
  /** Its private addresses need a read of their own, and are polled while a link uses them. */
  readonly addresses?: object;
  /** The tag index of its place does not show it, so every sweep lists it. */
  readonly unindexed?: boolean;
  /** One call can list several of them by ID, so a burst of events needs few reads. */
  readonly listsByIds?: boolean;
  /** `read` also answers for accounts that are not watched. */
  readonly readsAnywhere?: boolean;
  /** It is a cluster that copies its tags to its instances, where the copies have no effect. */
  readonly tagsInstances?: boolean;
  /** The spellings of a reference to one such resource, for the docs. `parse` accepts each. */
  readonly examples: readonly string[];
  /** Whether the config allows something that only works if this kind is watched. */
  isNeeded?(config: Config): boolean;
  /** The config's key that makes it needed, for advice. */
  readonly optIn?: string;
  /** The resource that an ARN, self-link, relative name or e-mail names, if of this kind. */
  parse(reference: string, settings: Settings): ResourceRef | undefined;
  /**
   * The name or ID in a reference that does not say where the resource is. It is then searched for.
   */
  nameIn?(reference: string): string | undefined;
  /**
   * What a template or plan shows of one. `property` returns the first of those that is set, and
   * `type` is the file's name for the kind.
   */
  describeOffline?(property: (...names: string[]) => unknown, type: string): OfflineFacts;
}

export interface OfflineFacts {
  readonly name?: string;
  readonly unusable?: string;
  /** Why a tag on it does nothing. */
  readonly ignoresTags?: string;
  /** It is an instance of a cluster, and ignores a tag that the cluster has too. */
  readonly inGroup?: boolean;
}

/** In `kinds`, it stands for every kind that is not optional. */
export const DEFAULT_KINDS = 'default';

const CONFIRM_MS = 120_000;
export const CONFIRM_SOON_MS = 10_000;

/** How long a resource or tag must stay missing before latebind treats it as deleted. */
export function confirmDelay(kind: Kind): number {
  return kind.pooledAddress ? CONFIRM_SOON_MS : CONFIRM_MS;
}

/** The accounts or projects in which resources of this kind may be read. */
export function accountsOf(kind: Kind, settings: Settings): string[] {
  const { cloud, isZone } = kind;
  const holdingZones = (isZone ? settings.zones : []).flatMap((rule) => {
    if (cloud === 'gcp') return rule.project ?? [];
    return rule.project ? [] : (rule.account ?? settings.home.account);
  });
  if (!isInEveryAccount(kind, settings)) return [...new Set(holdingZones)];
  const watched = cloud === 'aws' ? watchedAccounts(settings) : (settings.gcp?.projects ?? []);
  return [...new Set([...holdingZones, ...watched])];
}

/** Whether `accountsOf` has this account. It does not list an organization to find out. */
export function isReadIn(kind: Kind, account: string, settings: Settings): boolean {
  if (kind.cloud === 'gcp' || !isInEveryAccount(kind, settings)) {
    return accountsOf(kind, settings).includes(account);
  }
  return isWatchedAccount(account, settings) || (!!kind.isZone && holdsZone(account, settings));
}

/** Zones are watched whatever `kinds` lists, because every record needs them. */
export function isEnabled(kind: Kind, config: Config): boolean {
  const { kinds = [DEFAULT_KINDS] } = config;
  const byDefault = !kind.optional && kinds.includes(DEFAULT_KINDS);
  return !!kind.isZone || byDefault || kinds.includes(kind.name) || !!kind.isNeeded?.(config);
}

export function isWatched(kind: Kind, settings: Settings): boolean {
  const hasAccounts =
    (kind.cloud === 'aws' && isInEveryAccount(kind, settings)) ||
    accountsOf(kind, settings).length > 0;
  return hasAccounts && isEnabled(kind, settings);
}

/** The advice for a kind that is not watched. */
export function howToWatch({ name, optIn }: Kind, { kinds }: Config): string {
  if (optIn) return `Set \`${optIn}\` in the config, or name it in \`kinds\`.`;
  return kinds
    ? 'Add it to `kinds` in the config.'
    : `Add \`kinds: [${DEFAULT_KINDS}, ${name}]\` to the config.`;
}

/** Where the sweep lists this kind: in all its accounts, or in those `among` them. */
export function placesOf(kind: Kind, settings: Settings, among?: readonly string[]): Place[] {
  if (!isWatched(kind, settings)) return [];
  const awsRegions = kind.global ? [GLOBAL] : watchedRegions(settings);
  const regions = kind.cloud === 'gcp' ? [EVERYWHERE] : awsRegions;
  const accounts =
    among?.filter((account) => isReadIn(kind, account, settings)) ?? accountsOf(kind, settings);
  return accounts.flatMap((account) => regions.map((region) => ({ account, region })));
}

/** Whether the sweep lists this kind in a place. Only there do its tags and events count. */
export function isSweptIn(kind: Kind, place: Place, settings: Settings): boolean {
  return placesOf(kind, settings, [place.account]).some((swept) => covers(swept, place));
}

/** Zones are read only where the config names them, unless any zone may ask for a delegation. */
function isInEveryAccount({ isZone }: Kind, settings: Settings): boolean {
  return !isZone || allowsDelegation(settings);
}

export function allowsDelegation({ zones }: Settings): boolean {
  return zones.some(({ allow }) => allow.includes('delegation'));
}

/** Whether a stranger could get what it gives up: a public address, or a child's name servers. */
export function canBeTakenOver({ pooledAddress, isZone }: Kind, settings: Settings): boolean {
  return pooledAddress === true || (isZone === true && allowsDelegation(settings));
}
