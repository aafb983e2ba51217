import { declarationText } from '../../model/declarations.js';
import { resourceKey } from '../../model/resource.js';
import { leadRow, statusReason, type StateChange, type StatusReason } from '../../model/status.js';
import { listSome, quote } from '../../model/suggest.js';
import { sameJson } from '../../util/same-json.js';
import { linkTypeNamed } from '../contracts/catalog.js';
import { MAX_RETRIES } from '../contracts/messages.js';
import type { ParsedDeclaration } from '../declarations/interpret.js';
import { whyNotSearched, whyOutside } from '../declarations/visibility.js';
import type { Claim, DeclarerRecord, LinkRecord, Problem } from '../ledger/records.js';
import { isLost, leavesInPlace } from '../shared/claim-state.js';
import type { Engine } from '../shared/context.js';
import { comparison } from '../shared/differences.js';
import { fingerprint } from '../shared/history.js';
import { nextRow } from '../shared/rows.js';
import { isPartOf } from '../shared/values.js';
import { carry, claimsOf, withSafeguards, type Declarer } from './claims.js';
import type { Profile } from './declarer.js';
import { hold, refreshClaim } from './refresh-claim.js';
import type { WatchingLookup } from './watching.js';

export interface Evaluation {
  readonly record: DeclarerRecord;
  /** Ended claims that apply no longer needs, and that can be deleted. */
  readonly dropped: readonly Claim[];
}

/** Longer than any apply that read the claim before it ended can still be running. */
const TOMBSTONE_MS = 10 * 60_000;

/** A declarer's next record. It reads the ledger, and the cloud only for what that lacks. */
export async function evaluate(
  engine: Engine,
  previous: DeclarerRecord,
  profile: Profile,
  lookup: WatchingLookup,
  now: number,
): Promise<Evaluation> {
  const { catalog, settings } = engine;
  const declarer: Declarer = {
    ...profile,
    catalog,
    settings,
    lookup,
    earlier: [...previous.claims, ...claimsBeforeRename(previous, profile)],
    now,
  };
  const { live, faults, parsed } = await declare(profile, declarer);
  const whyMoved = ({ key, meaning: { selection }, source }: Claim): StatusReason | undefined =>
    settings.members && source && sameJson(parsed.get(key)?.selection, selection)
      ? whyNotSearched(selection, source.ref.account, settings)
      : undefined;
  for (const claim of previous.claims.filter(({ ended }) => ended === undefined)) {
    const declared = live.get(claim.link);
    // `declare` keeps the claims of an entry whose `on` fails, also if their account has moved out.
    const outside = declared?.among && whyOutside(declared.among, declared.account, settings);
    if (outside) live.delete(claim.link);
    const next = live.get(claim.link);
    const blocked =
      outside ?? (next ? undefined : profile.whyKept?.(claim)) ?? whyMoved(next ?? claim);
    if (!blocked || !(await isInUse(engine, claim))) continue;
    const [kept] = next
      ? [isLost(next) ? next : hold(next, blocked)]
      : await carry([claim], undefined, { ...declarer, blocked });
    if (kept) live.set(claim.link, kept);
  }

  // A new claim without a source would replace an ended one, and delete the value that it retains.
  for (const claim of previous.claims.filter((one) => one.ended && leavesInPlace(one))) {
    const next = live.get(claim.link);
    if (!next?.verdict || !isLost(next) || leavesInPlace(next)) continue;
    const [link] = await engine.ledger.scope(claim.scope).records([claim.link]);
    if (!link || !hasValueOf(engine, link, claim)) continue;
    live.delete(claim.link);
    faults.push({ key: next.key, why: next.verdict });
  }

  const ended: Claim[] = [];
  const dropped: Claim[] = [];
  for (const claim of previous.claims.filter(({ link }) => !live.has(link))) {
    if (await isSpent(engine, claim, now)) dropped.push(claim);
    else ended.push(await end(claim, parsed.get(claim.key), declarer));
  }

  const claims = [...live.values(), ...ended].sort((a, b) => (a.link < b.link ? -1 : 1));
  const { problems, changes } = problemRows(previous, faults, profile, now);
  const before = new Map(previous.claims.map((claim) => [claim.link, claim]));
  const changed = claims.filter((claim) => !sameJson(claim, before.get(claim.link)));
  const unsent = {
    links: [...new Set([...(previous.unsent?.links ?? []), ...changed.map(({ link }) => link)])],
    changes: [...(previous.unsent?.changes ?? []), ...changes],
  };
  const record = {
    ...previous,
    claims,
    formerClaims: profile.declarations.length > 0 ? undefined : previous.formerClaims,
    problems,
    watches: lookup.watches,
    inherited: profile.inherited,
    failures: lookup.incomplete ? Math.min((previous.failures ?? 0) + 1, MAX_RETRIES) : undefined,
    unsent: unsent.links.length + unsent.changes.length > 0 ? unsent : undefined,
  };
  return { record, dropped };
}

/**
 * A renamed resource takes over its earlier claims. They stay in force if its declaration is denied
 * or invalid for now, so that its links do not go to another resource.
 */
function claimsBeforeRename(
  { ref, claims, formerClaims = [] }: DeclarerRecord,
  { identity }: Profile,
): Claim[] {
  const itself = ref && { ref, label: identity.declaredBy };
  return formerClaims
    .filter(({ link }) => !claims.some((claim) => claim.link === link))
    .map(({ value, lostValue, ...claim }) => ({
      ...claim,
      ...identity,
      source:
        claim.source && resourceKey(claim.source.ref) === claim.declarer ? itself : claim.source,
      standing: 'hold',
    }));
}

interface Fault {
  readonly key: string;
  readonly declaration?: Problem['declaration'];
  readonly why: StatusReason;
}

async function declare(
  { declarations, leaving = [], obstacle, carrierGone }: Profile,
  declarer: Declarer,
): Promise<{ live: Map<string, Claim>; faults: Fault[]; parsed: Map<string, ParsedDeclaration> }> {
  const live = new Map<string, Claim>();
  const faults: Fault[] = [];
  const parsed = new Map<string, ParsedDeclaration>();
  const carried: Claim[] = [];

  for (const declaration of declarations) {
    const { written: key } = declaration;
    const isLeaving = leaving.includes(declaration);
    const declared = await claimsOf(declaration, declarer);
    for (const claim of declared.claims) {
      const first = live.get(claim.link);
      const before = declarer.earlier.find(({ link, ended }) => link === claim.link && !ended);
      const leavingSince = isLeaving ? (before?.leavingSince ?? declarer.now) : undefined;
      if (!first) live.set(claim.link, { ...claim, leavingSince });
      else if (!isLeaving && !sameJson(first.value, claim.value)) {
        const type = linkTypeNamed(declarer.catalog, claim.type);
        const compared = comparison(type, `this → ${first.key}`, claim.value, first.value);
        const message = `${quote(first.key)} claims ${claim.link} too, with another value. Remove one of the two.${compared}`;
        faults.push({ key, why: statusReason('CompetingClaims', message) });
      }
    }
    carried.push(...declared.carried);
    if (declared.meaning) parsed.set(declaration.key, declared.meaning);
    const kept = listSome(declared.carried.map(({ link }) => link));
    const suffix = kept && ` Until then, the earlier declaration keeps ${kept}.`;
    // A removed tag's faults disappear at once, without waiting for a second read.
    for (const { reason, message } of isLeaving && !declarer.blocked ? [] : declared.reasons) {
      faults.push({
        key,
        declaration: { key: declaration.key, text: fingerprint(declarationText(declaration)) },
        why: statusReason(reason, `${key}: ${message}${suffix}`),
      });
    }
  }

  if (obstacle) {
    faults.push({ key: '', why: obstacle });
    const others = declarer.earlier.filter(({ link, ended }) => !ended && !live.has(link));
    if (!carrierGone) carried.push(...(await carry(others, undefined, declarer)));
  }
  for (const claim of carried.filter(({ link }) => !live.has(link))) {
    live.set(claim.link, { ...claim, leavingSince: undefined });
  }
  return { live, faults, parsed };
}

/**
 * Ends a claim. It still follows its source, so that a deletion which waits for confirmation goes
 * ahead if the source is deleted. `replacement` is the edited declaration, if there is one.
 */
async function end(
  claim: Claim,
  replacement: ParsedDeclaration | undefined,
  declarer: Declarer,
): Promise<Claim> {
  const { catalog, lookup, now } = declarer;
  const covered = replacement && !claim.ended ? withSafeguards(claim, replacement) : claim;
  const followed = await refreshClaim(covered, declarer);
  const container = linkTypeNamed(catalog, claim.type).container?.(claim.target);
  const homeless = container && (await lookup.get(container)).presence === 'absent';
  return {
    ...followed,
    standing: homeless ? 'gone' : followed.standing,
    leavingSince: claim.leavingSince ?? now,
    ended: claim.ended ?? now,
  };
}

/**
 * An account that has moved or left keeps its claims only on links that exist, until an operator has
 * removed or released those.
 */
async function isInUse({ ledger }: Engine, claim: Claim): Promise<boolean> {
  const [link] = await ledger.scope(claim.scope).records([claim.link]);
  const holds = link?.holders.includes(claim.declarer) === true;
  // Apply may be writing a ready claim just now, and would delete that link if the claim ended.
  const isKnown = link?.rows.some(({ declarer }) => declarer === claim.declarer);
  if (claim.standing === 'ready' && (holds || !isKnown)) return true;
  return holds && (link.owned ?? link.matched ?? link.intents[0]) !== undefined;
}

/** Whether latebind owns the link, and last wrote this claim's value to it. */
function hasValueOf({ catalog }: Engine, { owned, written }: LinkRecord, claim: Claim): boolean {
  return owned !== undefined && isPartOf(linkTypeNamed(catalog, claim.type), claim, written);
}

async function isSpent(engine: Engine, claim: Claim, now: number): Promise<boolean> {
  if (claim.ended === undefined || now < claim.ended + TOMBSTONE_MS) return false;
  const [link] = await engine.ledger.scope(claim.scope).records([claim.link]);
  if (!link) return true;
  const mentioned = [...link.holders, ...link.rows.map((one) => one.declarer)];
  if (mentioned.includes(claim.declarer)) return false;
  const lead = leadRow(link);
  if (lead?.state === 'Ready') return true;
  // While its successor cannot be written, its value is still there, and must go with its source.
  const lingers = hasValueOf(engine, link, claim);
  // If the holder's source carried this tag, the election needs it to recognise a replacement.
  const isAwaited = lead?.source === claim.declaredBy;
  return !lingers && !isAwaited;
}

function problemRows(
  previous: DeclarerRecord,
  faults: readonly Fault[],
  { identity }: Profile,
  now: number,
): { problems: Problem[]; changes: StateChange[] } {
  const facts = {
    id: null,
    declaredBy: identity.declaredBy,
    source: null,
    value: null,
    owned: false,
  };
  const distinct = new Map(faults.map((fault) => [fault.why.message, fault]));
  const rows = [...distinct.values()].map(({ key, declaration, why }) => {
    const earlier = previous.problems
      .filter((problem) => problem.key === key)
      .map(({ row }) => row);
    const before =
      earlier.find(({ message }) => message === why.message) ??
      earlier.find(({ reason }) => reason === why.reason) ??
      earlier[0];
    return { key, declaration, ...nextRow(before, facts, why, now) };
  });
  return {
    problems: rows.map(({ key, declaration, row }) => ({ key, declaration, row })),
    changes: rows.flatMap(({ change }) => change ?? []),
  };
}
