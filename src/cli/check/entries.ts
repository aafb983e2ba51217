import { futileEntries, isUnit } from '../../config/futile-settings.js';
import type { Path, YamlSource } from '../../config/yaml-source.js';
import { carrierOf, entryCarrier, interpretEntry } from '../../engine/declarations/entry.js';
import { namedBy } from '../../engine/declarations/reference.js';
import type { Config, LinkEntry, Settings } from '../../model/config.js';
import { isStatusReason, type StatusReason } from '../../model/status.js';
import { listSome } from '../../model/suggest.js';
import { catalog } from '../../registry/registry.js';
import { addClaims, claimContext, type ClaimContext } from './claims.js';
import type { Origin, StackResource } from './contents.js';
import { carrierKeyAt, type Report } from './report.js';
import { whyNoneWatched } from './unwatched.js';

/** Where an entry is written. */
type Site = Omit<StackResource, 'type' | 'properties'>;

/** Checks a valid config's allow-lists and its own `links`. */
export function checkConfigEntries(report: Report, config: Config, source: YamlSource): void {
  const context = claimContext(config, 'config');
  for (const { path, message } of futileEntries(context.settings)) {
    report.fault(source.fault(path, message), message);
  }
  for (const note of notesOnClaimants(config)) report.notes.push(source.fault(['zones'], note));
  for (const [name, entry] of Object.entries(config.links)) {
    const originOf = (...key: Path): Origin => ({
      file: source.file,
      line: source.lineOf(['links', name, ...key]),
      field: `links.${name}`,
    });
    checkEntry(report, entry, 'config', { origin: originOf(), place: {}, originOf }, context);
  }
}

function notesOnClaimants({ accounts, zones }: Config): string[] {
  const claimants = [...new Set(zones.flatMap((rule) => rule.claimants ?? []))];
  const notes = claimants
    .filter(isUnit)
    .map(
      (unit) =>
        `latebind does not read the accounts of ${unit}, so none of them may claim names. List them under \`claimants\`.`,
    );
  // This is only a note, because one config may serve a deployment in each of these accounts.
  const listed = [...accounts, ...zones.map(({ account }) => account)];
  const unlisted = claimants.filter((one) => /^\d+$/.test(one) && !listed.includes(one));
  const note = `The claimants ${listSome(unlisted)} are not in \`accounts\`. Of these, only the main stack's own account can claim names.`;
  return unlisted.length > 1 ? [note, ...notes] : notes;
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
