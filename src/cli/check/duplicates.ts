import { locationOf } from '../../config/text-file.js';
import { formFor } from '../../engine/contracts/catalog.js';
import type { Rival } from '../../engine/contracts/offline-rules.js';
import { statusReason } from '../../model/status.js';
import { hasPlaceholders } from '../../model/template.js';
import { catalog } from '../../registry/registry.js';
import { groupBy } from '../../util/collect.js';
import type { PreviewedClaim, Report } from './report.js';

interface Contender extends PreviewedClaim, Rival<unknown> {
  /** Equal for claims with the same source and options. They agree, so all of them are `Ready`. */
  readonly value: string;
  readonly isPooled: boolean;
}

/** Reports each claim that competes with an earlier one, unless a pool or priority settles it. */
export function findDuplicates(report: Report): void {
  const contenders = report.claims.filter(isCertain).map(asContender);
  for (const group of groupBy(contenders, ({ name }) => name).values()) {
    for (const claim of group) {
      const { offline } = formFor(catalog, claim.meaning.keyword).form;
      const rival = group.find(
        (other) =>
          other === claim || ((offline?.compete?.(claim, other) ?? true) && !coexist(claim, other)),
      );
      if (!rival || rival === claim) continue;
      const sharing = offline?.sharingAdvice ? ` ${offline.sharingAdvice}` : '';
      const remedy = sameAccount(claim, rival)
        ? `Rename one, or give priority=1 to the one that should win.${sharing}`
        : 'They are in different accounts, so rename one.';
      const message = `${rival.origin.field} (${locationOf(rival.origin)}) claims ${claim.name} too. ${remedy}`;
      report.fault(claim.origin, statusReason('CompetingClaims', message));
    }
  }
}

function isCertain({ name, meaning, conditional, origin }: PreviewedClaim): boolean {
  return !conditional && !origin.macro && !meaning.mode && !hasPlaceholders(name);
}

function asContender(claim: PreviewedClaim): Contender {
  const { meaning, place, origin, carrierKey } = claim;
  const { spec, selection, use } = meaning;
  const { offline } = formFor(catalog, meaning.keyword).form;
  // Two files that give no account and region could be deployed to different ones.
  const file = place.account && place.region ? '' : origin.file;
  const placeKey = [file, place.account, place.region].join();
  const value = JSON.stringify([selection ?? carrierKey, use, offline?.valueOptions?.(spec)]);
  return { ...claim, spec, placeKey, value, isPooled: offline?.isPooled?.(spec) ?? false };
}

function coexist(a: Contender, b: Contender): boolean {
  const isShared = (a.isPooled && b.isPooled) || a.meaning.priority !== b.meaning.priority;
  return a.value === b.value || (isShared && sameAccount(a, b));
}

function sameAccount({ place: a }: Contender, { place: b }: Contender): boolean {
  return !a.account || !b.account || a.account === b.account;
}
