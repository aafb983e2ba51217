import { UNKNOWN_HOME } from '../../config/check.js';
import { futileEntries } from '../../config/futile-settings.js';
import type { Path, YamlSource } from '../../config/yaml-source.js';
import { formFor, kindNamed } from '../../engine/contracts/catalog.js';
import { eachOf } from '../../engine/declarations/each.js';
import { carrierOf, entryCarrier, interpretEntry } from '../../engine/declarations/entry.js';
import { namedBy } from '../../engine/declarations/reference.js';
import type { Config, Each, LinkEntry, Settings } from '../../model/config.js';
import { isWatched } from '../../model/kind.js';
import { isStatusReason, type StatusReason } from '../../model/status.js';
import { listSome } from '../../model/suggest.js';
import { hasPlaceholders } from '../../model/template.js';
import { catalog } from '../../registry/registry.js';
import { addClaims, claimContext, type ClaimContext } from './claims.js';
import type { Origin, StackResource } from './contents.js';
import { carrierKeyAt, type PreviewedClaim, type Report } from './report.js';
import { whyNoneWatched } from './unwatched.js';

/** Where an entry is written. */
type Site = Omit<StackResource, 'type' | 'properties'> & { readonly isEach?: boolean };

/** Checks a valid config's allow-lists and its own `links`. */
export function checkConfigEntries(report: Report, config: Config, source: YamlSource): void {
  const context = claimContext(config, 'config');
  for (const { path, message } of futileEntries(context.settings)) {
    report.fault(source.fault(path, message), message);
  }
  for (const note of notesOnClaimants(config)) report.notes.push(source.fault(['zones'], note));
  if (config.organization) {
    const message =
      'Which accounts are members, and in which OUs, cannot be known offline. Any account that is not excluded is taken to be in every OU. "latebind plan" and "latebind doctor" read the organization.';
    report.unchecked.push(source.fault(['organization'], message));
  }
  for (const [name, entry] of Object.entries(config.links)) {
    const originOf = (...key: Path): Origin => ({
      file: source.file,
      line: source.lineOf(['links', name, ...key]),
      field: `links.${name}`,
    });
    const site = { origin: originOf(), place: {}, originOf };
    const each = eachOf(entry);
    if (each) checkEachEntry(report, entry, each, site, config);
    else checkEntry(report, entry, 'config', site, context);
  }
}

/** Its carrier is any resource of the kind, and it has a tag's rights. */
function checkEachEntry(
  report: Report,
  entry: LinkEntry,
  each: Each,
  site: Site,
  config: Config,
): void {
  const kind = kindNamed(catalog, each.kind);
  const context = claimContext(config, kind.cloud);
  if (!isWatched(kind, context.settings)) return;
  // An OU, or an account that the config names nowhere else, may be any account: the stack's too.
  const named = each.accounts?.map((one) =>
    context.claimants.includes(one) ? one : UNKNOWN_HOME.account,
  );
  const possible = named ? [...new Set(named)] : context.claimants;
  const before = report.claims.length;
  checkEntry(
    report,
    entry,
    'config',
    { ...site, isEach: true },
    { ...context, claimants: possible },
  );
  for (const { origin, name } of report.claims.slice(before).filter(isContested)) {
    const message = `Every match claims ${name}, and only one can hold it. Unless only one is meant to match, put a placeholder such as @name@ in it.`;
    report.note(origin, message);
  }
}

/** Whether two matches of an `each` entry would want different values for one link. */
function isContested({ name, meaning: { keyword, spec, selection } }: PreviewedClaim): boolean {
  const { offline } = formFor(catalog, keyword).form;
  const [one, other] = [
    { spec, placeKey: '', carrierKey: 'one' },
    { spec, placeKey: '', carrierKey: 'other' },
  ];
  const agree = selection !== undefined || offline?.isPooled?.(spec) === true;
  return !hasPlaceholders(name) && !agree && (offline?.compete?.(one, other) ?? true);
}

/** This is only a note, because one config may serve a deployment in each of these accounts. */
function notesOnClaimants({ accounts, zones, organization }: Config): string[] {
  const claimants = [...new Set(zones.flatMap((rule) => rule.claimants ?? []))];
  const listed = [...accounts, ...zones.map(({ account }) => account)];
  const unlisted = claimants.filter((one) => /^\d+$/.test(one) && !listed.includes(one));
  const note = `The claimants ${listSome(unlisted)} are not in \`accounts\`. Of these, only the main stack's own account can claim names.`;
  return unlisted.length > 1 && !organization ? [note] : [];
}

export function checkEntry(
  report: Report,
  entry: LinkEntry,
  declaredIn: 'config' | 'stack',
  site: Site,
  context: ClaimContext,
): void {
  const { settings } = context;
  const absent = whyNoCarrier(entry, settings);
  if (absent) return report.fault(site.originOf('on'), absent);
  const carrier = entryCarrier(entry, { catalog, settings });
  const carrierKey = typeof entry.on === 'string' ? entry.on.trim() : carrierKeyAt(site.origin);
  for (const { key, meaning } of interpretEntry(entry, declaredIn, { catalog, settings })) {
    const origin = key === undefined ? site.origin : site.originOf(key);
    addClaims(report, meaning, { ...site, origin, carrier, carrierKey }, context);
  }
}

/** Returns a reason if an entry's `on` cannot match any resource that latebind watches. */
function whyNoCarrier(entry: LinkEntry, settings: Settings): StatusReason | undefined {
  const on = carrierOf(entry, { catalog, settings });
  if (!on || isStatusReason(on)) return undefined;
  return whyNoneWatched(namedBy(on), settings);
}
