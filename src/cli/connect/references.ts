import { UNKNOWN_HOME } from '../../config/check.js';
import { kindNamed } from '../../engine/contracts/catalog.js';
import { interpretReference } from '../../engine/declarations/interpret.js';
import { namedBy, searchedAccounts, type Selection } from '../../engine/declarations/reference.js';
import type { Engine } from '../../engine/shared/context.js';
import {
  configSchema,
  defaultSettings,
  type Config,
  type Settings,
  type ZoneRule,
} from '../../model/config.js';
import { isNumericId } from '../../model/google-name.js';
import { isUnit } from '../../model/member.js';
import { isAmong } from '../../model/organization.js';
import type { Cloud as CloudName } from '../../model/resource.js';
import type { StatusReason } from '../../model/status.js';
import { watchedAccounts } from '../../model/watched.js';
import { catalog } from '../../registry/registry.js';
import { createSources } from '../../registry/sources.js';
import type { Cloud } from './cloud.js';

export type Reader = Pick<Engine, 'catalog' | 'settings' | 'sources'>;

/** Parses a reference or selector. Without `home`, the result shows only what sort it is. */
export function parseSelection(text: string, home = UNKNOWN_HOME): Selection | StatusReason {
  return interpretReference(text, { catalog, settings: defaultSettings(home) });
}

export function isGoogleOnly(selection: Selection): boolean {
  if (!('refs' in selection) && selection.project && !selection.account) return true;
  return kindsIn(selection)?.every((name) => kindNamed(catalog, name).cloud === 'gcp') ?? false;
}

/** Whether it names an OU, whose accounts only the deployment knows. */
export function namesUnit(selection: Selection): boolean {
  return accountsIn(selection, 'aws').some(isUnit);
}

/** Whether the config is needed: to choose kinds or projects, or to resolve a project number. */
export function dependsOnConfig(selection: Selection): boolean {
  if (!isGoogleOnly(selection)) return kindsIn(selection) === undefined;
  const projects = accountsIn(selection, 'gcp');
  return projects.length === 0 || projects.some(isNumericId);
}

/**
 * A reader for wherever a reference or selector points, even if latebind does not watch that place.
 * The defaults are the caller's account and region, and the config's kinds and projects.
 */
export function readerFor(
  selection: Selection,
  cloud: Cloud,
  config: Config & Pick<Settings, 'members'> = configSchema.parse({}),
): Reader {
  const { home } = cloud;
  const { members } = config;
  const wanted = accountsIn(selection, 'aws');
  const deployed = { ...config, home };
  const inUnits = wanted.some(isUnit)
    ? watchedAccounts(deployed).filter((account) => isAmong(wanted, account, deployed))
    : [];
  const accounts = [...new Set([...wanted.filter((one) => !isUnit(one)), ...inUnits])];
  const known = config.gcp?.projects ?? [];
  const named = accountsIn(selection, 'gcp');
  const projects =
    known.length > 0 ? [...known, ...named.filter((one) => !isNumericId(one))] : named;
  // Zones are read only in accounts that have a zone rule, so add one for each account.
  const rule: ZoneRule = { domain: '', allow: [], protect: [], associate: [] };
  const settings: Settings = {
    ...defaultSettings(home),
    kinds: kindsIn(selection) ?? config.kinds,
    accounts,
    members,
    regions: [('refs' in selection ? undefined : selection.region) ?? home.region],
    zones: [
      ...[home.account, ...accounts].map((account) => ({ ...rule, account })),
      ...projects.map((project) => ({ ...rule, project })),
    ],
    // The caller's own credentials need no federation.
    gcp: {
      projects: [...new Set(projects)],
      identityProvider: '',
      serviceAccount: '',
      pushAccount: undefined,
    },
  };
  const sources = createSources({ aws: cloud.aws(settings), gcp: cloud.gcp(settings) });
  return { catalog, settings, sources };
}

function kindsIn(selection: Selection): string[] | undefined {
  const named = namedBy(selection);
  return named.length > 0 ? named.map(({ kind }) => kind) : undefined;
}

function accountsIn(selection: Selection, cloud: CloudName): string[] {
  if (!('refs' in selection))
    return [(cloud === 'aws' ? searchedAccounts(selection) : selection.project) ?? []].flat();
  return selection.refs
    .filter(({ kind }) => kindNamed(catalog, kind).cloud === cloud)
    .map(({ account }) => account);
}
