import { keywordsOf } from '../../engine/catalog.js';
import { interpretEntry } from '../../engine/entry.js';
import { interpretReference } from '../../engine/interpret.js';
import { linkEntrySchema, type Config, type LinkEntry } from '../../model/config.js';
import { declarationsInEntry } from '../../model/declarations.js';
import { isVerdict } from '../../model/status.js';
import { catalog } from '../../registry.js';
import type { YamlSource } from '../../yaml-source.js';
import { addClaims, standingInAws, standingInConfig, type Standing } from './claims.js';
import { holdsUnknown, UNKNOWN, type StackResource } from './contents.js';
import type { Report } from './report.js';

const NOT_KNOWN = 'is not known before the stack is deployed.';

type Site = Omit<StackResource, 'properties'>;

/** Checks the config's own `links`. */
export function checkConfigLinks(report: Report, config: Config, source: YamlSource): void {
  for (const [name, entry] of Object.entries(config.links)) {
    const origin = {
      file: source.file,
      line: source.lineOf(['links', name]),
      field: `links.${name}`,
    };
    const site: Site = {
      origin,
      place: {},
      originOf: (key) => ({ ...origin, line: source.lineOf(['links', name, key]) }),
    };
    checkEntry(report, entry, 'config', site, standingInConfig(config));
  }
}

/** Checks a `Custom::LatebindLink`. */
export function checkStackLink(report: Report, link: StackResource, config: Config): void {
  const { properties, place } = link;
  const keys = Object.keys(properties);
  const unknown = keys.filter((key) => holdsUnknown(properties[key]) || properties.on === UNKNOWN);
  const unknownEntry = Object.fromEntries(unknown.map((key) => [key, '']));
  for (const declaration of declarationsInEntry(unknownEntry, keywordsOf(catalog))) {
    const origin = link.originOf(declaration.written);
    const what = properties.on === UNKNOWN ? 'on' : declaration.written;
    if ('mistyped' in declaration) report.fault(origin, declaration.mistyped);
    else report.leaveUnchecked(origin, `The value of \`${what}\` ${NOT_KNOWN}`);
  }

  const known = keys.filter((key) => !unknown.includes(key));
  if (Object.keys(unknownEntry).some((key) => key !== 'on') && known.every((key) => key === 'on'))
    return;
  const entry = linkEntrySchema.safeParse(
    Object.fromEntries(known.map((key) => [key, properties[key]])),
  );
  if (entry.success) {
    checkEntry(report, entry.data, 'stack', link, standingInAws(config, place.account));
  }
  for (const { path, message } of entry.error?.issues ?? []) {
    report.fault(link.originOf(String(path[0])), message);
  }
}

/** Checks a `Custom::LatebindReference`. */
export function checkStackReference(report: Report, resource: StackResource, config: Config): void {
  const reference = resource.properties.Reference;
  const origin = resource.originOf('Reference');
  if (reference === UNKNOWN) {
    report.leaveUnchecked(origin, `The value of \`Reference\` ${NOT_KNOWN}`);
  } else if (typeof reference === 'string') {
    const { settings } = standingInAws(config, resource.place.account);
    const selection = interpretReference(reference, { catalog, settings });
    if (isVerdict(selection)) report.fault(origin, selection);
  } else {
    report.fault(origin, 'Set the property `Reference` to one reference or one where: selector.');
  }
}

function checkEntry(
  report: Report,
  entry: LinkEntry,
  declaredIn: 'config' | 'stack',
  site: Site,
  standing: Standing,
): void {
  const { place, conditional } = site;
  const { settings } = standing;
  const carrier =
    typeof entry.on === 'string' ? entry.on.trim() : `${site.origin.file} ${site.origin.field}`;
  for (const { key, meaning } of interpretEntry(entry, declaredIn, { catalog, settings })) {
    const origin = key === undefined ? site.origin : site.originOf(key);
    if (isVerdict(meaning)) report.fault(origin, meaning);
    else addClaims(report, meaning, { origin, place, conditional, carrier }, standing);
  }
}
