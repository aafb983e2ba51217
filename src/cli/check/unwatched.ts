import { mayBeHome } from '../../config/futile-settings.js';
import { AWS_REGION } from '../../config/partitions.js';
import { kindNamed } from '../../engine/contracts/catalog.js';
import type { NamedSource } from '../../engine/contracts/offline-rules.js';
import type { SearchSelection } from '../../engine/declarations/reference.js';
import type { Config, Settings } from '../../model/config.js';
import { isNumericId } from '../../model/google-name.js';
import {
  accountsOf,
  isReadIn,
  howToWatch,
  isEnabled,
  isWatched,
  type Kind,
} from '../../model/kind.js';
import { isUnit } from '../../model/member.js';
import { GLOBAL, type Place } from '../../model/resource.js';
import { statusReason, type StatusReason } from '../../model/status.js';
import { quote } from '../../model/suggest.js';
import { catalog } from '../../registry/registry.js';

/** Returns a reason if the config does not watch this kind, or the account or region if known. */
export function whyNotWatched(
  kind: Kind,
  { account, region }: Partial<Place>,
  config: Config,
): StatusReason | undefined {
  const missing = (what: string, list: string): StatusReason =>
    statusReason(
      'NotWatched',
      `latebind does not watch ${what}. Add it to \`${list}\` in the config.`,
    );
  if (!isEnabled(kind, config)) {
    const message = `latebind does not watch the kind ${kind.name}. ${howToWatch(kind, config)}`;
    return statusReason('NotWatched', message);
  }
  if (kind.cloud === 'gcp') {
    const watched = config.gcp && (!account || mayBeAmong(account, config.gcp.projects));
    return watched ? undefined : missing(account ?? 'its project', 'gcp.projects');
  }
  const elsewhere = region && !kind.global && config.regions?.includes(region) === false;
  return elsewhere ? missing(region, 'regions') : undefined;
}

/**
 * Returns a reason if none of a reference's possible matches is watched. The region is not checked,
 * because latebind reads a full reference in any region.
 */
export function whyNoneWatched(
  named: readonly NamedSource[],
  config: Config,
): StatusReason | undefined {
  return ifAll(
    named.map(({ kind, ref }) =>
      whyNotWatched(kindNamed(catalog, kind), { account: ref?.account }, config),
    ),
  );
}

/** Returns the first reason, but only if none is undefined. */
export function ifAll(reasons: readonly (StatusReason | undefined)[]): StatusReason | undefined {
  return reasons.every(Boolean) ? reasons[0] : undefined;
}

/** Returns a reason if a selector or `<kind>/<name>` searches no watched account or region. */
export function whyNoPlace(
  selection: SearchSelection,
  fits: (kind: Kind) => boolean,
  settings: Settings,
): StatusReason | undefined {
  const mayFind = catalog.kinds
    .filter((kind) => fits(kind) && (selection.kinds?.includes(kind.name) ?? true))
    .filter((kind) => isWatched(kind, settings))
    .some((kind) =>
      (kind.cloud === 'aws' ? mayLookInAws : mayLookInGoogle)(selection, kind, settings),
    );
  if (mayFind) return undefined;
  const message = `${quote(selection.text)} searches no account, project or region that latebind watches. Check account=, project= and region= against \`accounts\`, \`organization\`, \`gcp.projects\`, \`regions\` and \`kinds\` in the config. project= and network= are for Google's kinds, and account= for AWS's.`;
  return statusReason('NotWatched', message);
}

function mayLookInAws(
  { account, project, region, network }: SearchSelection,
  kind: Kind,
  settings: Settings,
): boolean {
  const mayBeRead = (one: string): boolean =>
    isUnit(one)
      ? settings.organization !== undefined
      : mayBeHome(one, settings) || isReadIn(kind, one, settings);
  const inAccount = account ? account.split('+').some(mayBeRead) : !project;
  const regions = kind.global ? [GLOBAL] : settings.regions;
  const inRegion = !region || (regions?.includes(region) ?? AWS_REGION.test(region));
  return inAccount && inRegion && !network;
}

function mayLookInGoogle(
  { account, project, region = '' }: SearchSelection,
  kind: Kind,
  settings: Settings,
): boolean {
  const inProject = project ? mayBeAmong(project, accountsOf(kind, settings)) : !account;
  return inProject && !AWS_REGION.test(region);
}

/** A project number cannot be resolved to its ID offline, so give it the benefit of the doubt. */
function mayBeAmong(project: string, projects: readonly string[]): boolean {
  return isNumericId(project) || projects.includes(project);
}
