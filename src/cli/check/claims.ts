import { UNKNOWN_HOME } from '../../config/check.js';
import { whyNoValue } from '../../config/no-value.js';
import { partitionCheck, whyOtherPartition } from '../../config/partitions.js';
import { formFor } from '../../engine/contracts/catalog.js';
import type { Claimant } from '../../engine/contracts/link-type.js';
import type { ParsedDeclaration } from '../../engine/declarations/interpret.js';
import type { Config, Settings } from '../../model/config.js';
import { ATTRIBUTES, type Cloud } from '../../model/resource.js';
import { isStatusReason, type StatusReason } from '../../model/status.js';
import { slipFor } from '../../model/suggest.js';
import { hasPlaceholders, withSample } from '../../model/template.js';
import { catalog } from '../../registry/registry.js';
import { groupBy } from '../../util/collect.js';
import type { Origin } from './contents.js';
import { atHomeIn, deniedSource } from './denied-source.js';
import { assumedMembers } from './members.js';
import type { Declarer, Report } from './report.js';

/** The settings and claimants that a declaration is checked against. */
export interface ClaimContext {
  readonly settings: Settings;
  /** The accounts or projects that could declare it. `undefined` stands for the config. */
  readonly claimants: readonly (string | undefined)[];
}

export function claimContext(
  config: Config,
  from: Cloud | 'config',
  account?: string,
): ClaimContext {
  const inZones = config.zones
    .flatMap((rule) => rule.claimants ?? rule.account ?? [])
    .filter((claimant) => /^\d+$/.test(claimant));
  const possible = {
    aws: [...new Set([UNKNOWN_HOME.account, ...config.accounts, ...inZones])],
    gcp: config.gcp?.projects ?? [],
    config: [undefined],
  };
  const settings = { ...config, home: UNKNOWN_HOME, members: assumedMembers(config) };
  const home = from === 'aws' ? account : undefined;
  return {
    settings: atHomeIn(home, { settings, slot: undefined, claimant: home }).settings,
    claimants: account ? [account] : possible[from],
  };
}

/** Adds a declaration's claims to the report, or a fault if it is invalid or denied. */
export function addClaims(
  report: Report,
  meaning: ParsedDeclaration | StatusReason,
  declarer: Declarer,
  { settings, claimants }: ClaimContext,
): void {
  const { origin, carrier } = declarer;
  if (isStatusReason(meaning)) return report.fault(origin, meaning);
  // A claim is a fault only if it is denied in every account that the file could deploy to.
  const [best = [], ...others] = claimants
    .map((claimant) => preview(meaning, { settings, slot: meaning.slot, claimant }))
    .sort((a, b) => refusals(a) - refusals(b));
  if (refusals(best) === 0 && others.some((other) => refusals(other) > 0)) {
    if (declarer.isEach) {
      report.note(
        origin,
        'Only some of the accounts or projects that it matches in may make this claim. Narrow `each.accounts`, or extend `claimants`.',
      );
    } else {
      const message =
        'These claims are allowed only for some accounts or projects, and the file does not say which one it deploys to. For AWS, pass --account.';
      report.leaveUnchecked({ file: origin.file }, message);
    }
  }
  if (refusals(best) === 0 && dependsOnMembers(meaning, { settings, claimants })) {
    const message =
      'This is allowed only if the account is in the right OU, which cannot be known offline.';
    report.leaveUnchecked(origin, message);
  }

  // Report a denial before any other fault, as the deployment does.
  const futile = refusals(best) === 0 ? whyNoValue(meaning, carrier, settings) : undefined;
  if (futile) return report.fault(origin, futile);

  noteNearPlaceholders(report, meaning, origin);
  for (const claim of new Set(best)) {
    if (isStatusReason(claim)) {
      report.fault(origin, claim);
      continue;
    }
    report.claims.push({ ...declarer, name: claim, meaning });
    if (hasPlaceholders(claim)) {
      report.leaveUnchecked(
        origin,
        `The placeholders in ${claim} are not known until the resource is deployed.`,
      );
    }
  }
}

function dependsOnMembers(
  meaning: ParsedDeclaration,
  { settings, claimants }: ClaimContext,
): boolean {
  const without = { settings: { ...settings, members: new Map() }, slot: meaning.slot };
  return (
    settings.members !== undefined &&
    claimants.every((claimant) => refusals(preview(meaning, { ...without, claimant })) > 0)
  );
}

/** Checks each file separately, because one config may serve a deployment in each partition. */
export function findOtherPartitions(report: Report, config: Config): void {
  for (const claims of groupBy(report.claims, ({ origin }) => origin.file).values()) {
    const check = partitionCheck({ ...config, home: UNKNOWN_HOME });
    for (const { origin, meaning, carrier } of claims) {
      const message = whyOtherPartition(check, meaning, carrier);
      if (message) report.fault(origin, message);
    }
  }
}

/** The names that one claimant would claim. A name that is denied is replaced by the reason. */
function preview(meaning: ParsedDeclaration, given: Claimant): (string | StatusReason)[] {
  const { keyword, spec } = meaning;
  const { form } = formFor(catalog, keyword);
  const places = form.offline?.placesIn?.(spec) ?? [];
  const context = places.reduce((one, { account }) => atHomeIn(account, one), given);
  const { settings, claimant } = context;
  const denial = deniedSource(meaning, context);
  return form.preview(spec, context).map((name) => {
    if (isStatusReason(name)) return name;
    return denial ?? form.offline?.whyNoTarget?.(name, spec, settings, claimant) ?? name;
  });
}

/** Warns of a mistyped placeholder, which is valid text and would be written literally. */
function noteNearPlaceholders(
  report: Report,
  { keyword, spec }: ParsedDeclaration,
  origin: Origin,
): void {
  const template = formFor(catalog, keyword).form.offline?.valueTemplate?.(spec) ?? '';
  for (const [typed, word = ''] of withSample(template, ' ').matchAll(/@([\w-]+)@/g)) {
    const meant = slipFor(word, ATTRIBUTES);
    if (meant)
      report.note(
        origin,
        `${typed} is not a placeholder, so it is written literally. Did you mean @${meant}@?`,
      );
  }
}

/** Counts the denied names. A denied claimant hides any other fault, so it counts twice. */
function refusals(names: readonly (string | StatusReason)[]): number {
  return names
    .filter(isStatusReason)
    .reduce((sum, { reason }) => sum + (reason === 'ClaimantNotAllowed' ? 2 : 1), 0);
}
