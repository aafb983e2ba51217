import { interpretOnAny } from '../../config/possible-carriers.js';
import { keywordsOf } from '../../engine/contracts/catalog.js';
import { interpretReference } from '../../engine/declarations/interpret.js';
import { NO_REFERENCE, NO_ZONE, RESOURCE_TYPES } from '../../handlers/cloudformation/contract.js';
import { entryFrom, entryKey, property } from '../../handlers/cloudformation/properties.js';
import type { Config } from '../../model/config.js';
import { declarationsInEntry } from '../../model/declarations.js';
import { isStatusReason } from '../../model/status.js';
import { quote, suggest } from '../../model/suggest.js';
import { catalog } from '../../registry/registry.js';
import { addClaims, claimContext, type ClaimContext } from './claims.js';
import { holdsUnknown, UNKNOWN, type Origin, type StackResource } from './contents.js';
import { checkEntry } from './entries.js';
import { carrierKeyAt, type Report } from './report.js';
import { whyNoPlace } from './unwatched.js';

/** Checks one of latebind's custom resources, reading its properties as the deployment does. */
export function checkStackResource(report: Report, given: StackResource, config: Config): void {
  const { type, origin, properties, place } = given;
  const keys = Object.keys(properties);
  const resource: StackResource = {
    ...given,
    originOf: (key) =>
      given.originOf(keys.find((written) => entryKey(written) === entryKey(key)) ?? key),
  };
  const context = claimContext(config, 'aws', place.account);

  if (type === RESOURCE_TYPES.link) checkLink(report, resource, context);
  else if (type === RESOURCE_TYPES.reference) checkReference(report, resource, context);
  else if (type !== RESOURCE_TYPES.zoneGuard) {
    const advice = suggest(type, Object.values(RESOURCE_TYPES));
    report.fault(origin, `latebind has no resource type ${quote(type)}. ${advice}`);
  } else if (!property(properties, 'HostedZoneId')) report.fault(origin, NO_ZONE);
}

function checkLink(report: Report, link: StackResource, context: ClaimContext): void {
  const given = Object.entries(link.properties);
  const unknown = given.filter(([, value]) => holdsUnknown(value)).map(([key]) => entryKey(key));
  const read = entryFrom(
    Object.fromEntries(given.map(([key, value]) => [key, holdsUnknown(value) ? '' : value])),
  );
  if (isStatusReason(read)) return report.fault(link.origin, read);

  const unknownEntry = Object.fromEntries(unknown.map((key) => [key, '']));
  for (const declaration of declarationsInEntry(unknownEntry, keywordsOf(catalog))) {
    const origin = link.originOf(declaration.written);
    if ('mistyped' in declaration) report.fault(origin, declaration.mistyped);
    else leaveUnknown(report, origin, declaration.written);
  }

  const known = Object.entries(read.entry).filter(([key]) => !unknown.includes(key));
  const entry = Object.fromEntries(known);
  if (!unknown.includes('on')) {
    const isLeftToCheck = known.some(([key]) => key !== 'on') || unknown.length === 0;
    if (isLeftToCheck) checkEntry(report, entry, 'stack', link, context);
    return;
  }
  // The carrier is not known, so it may be of any kind.
  leaveUnknown(report, link.originOf('on'), 'on');
  const { kinds } = catalog;
  const declarer = { ...link, carrier: { kinds }, carrierKey: carrierKeyAt(link.origin) };
  const parseContext = { catalog, settings: context.settings, origin: 'stack' } as const;
  for (const declaration of declarationsInEntry(entry, keywordsOf(catalog))) {
    const parsed = interpretOnAny(declaration, parseContext, kinds);
    addClaims(report, parsed, { ...declarer, origin: link.originOf(declaration.written) }, context);
  }
}

function checkReference(report: Report, resource: StackResource, { settings }: ClaimContext): void {
  const reference = property(resource.properties, 'Reference');
  const origin = resource.originOf('Reference');
  if (reference === UNKNOWN) return leaveUnknown(report, origin, 'Reference');
  if (typeof reference !== 'string') return report.fault(origin, NO_REFERENCE);
  const selection = interpretReference(reference, { catalog, settings });
  if (isStatusReason(selection)) return report.fault(origin, selection);
  const nowhere = 'refs' in selection ? undefined : whyNoPlace(selection, () => true, settings);
  if (nowhere) report.fault(origin, nowhere);
}

function leaveUnknown(report: Report, origin: Origin, key: string): void {
  report.leaveUnchecked(
    origin,
    `The value of \`${key}\` is not known before the stack is deployed.`,
  );
}
