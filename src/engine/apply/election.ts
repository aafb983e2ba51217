import { isRenamed, resourceKey } from '../../model/resource.js';
import type { Claim } from '../ledger/records.js';
import { hasNoSource, isLost } from '../shared/claim-state.js';
import { isRecentReplacement } from '../shared/replacement.js';

// Decides which claim gets a link, without I/O. The row numbers are those of the table under
// "Who holds a link" in docs/declarations.md.

export interface ElectionContext {
  /** The claims that are ready, permitted and not passed over. */
  readonly candidates: readonly Claim[];
  readonly ended: readonly Claim[];
  readonly now: number;
  /** Whether two claims have the same value, or are members of one pool. */
  readonly shares: (a: Claim, b: Claim) => boolean;
  /** Whether the link has this claim's value. */
  readonly isLive: (claim: Claim) => boolean;
  /** Whether it, or a claim that would hold the link with it, has `mode=pause`. */
  readonly isPaused: (claim: Claim) => boolean;
  readonly isCopy: (claim: Claim) => boolean;
  /** Whether only a config entry may follow this claim while its source exists. */
  readonly isExclusive?: (claim: Claim) => boolean;
}

export interface Choice {
  readonly winner?: Claim;
  /** Claims of equal rank that want different values, so that none of them wins. */
  readonly tied?: readonly Claim[];
  /** The claim that the winner succeeds, if that is the tag of the holder's source. */
  readonly predecessor?: Claim;
}

/** Without a winner, a link whose holder has ended is removed (row 10). */
export function choose(holder: Claim | undefined, context: ElectionContext): Choice {
  if (!holder) return firstHolder(context);
  if (holder.ended !== undefined) return { winner: successorOf(holder, context) };
  if (!isLost(holder) || context.isPaused(holder)) return keepOrCutOver(holder, context);

  const tag = tagOfSource(holder, context);
  const heir = tag && successorOf(tag, context);
  if (heir) return { winner: heir, predecessor: tag };
  const successor = successorOf(holder, context) ?? recreatedSource(holder, context);
  // Row 9: the holder waits for its source.
  return successor ? { winner: successor } : { ...byPriority(holder, context), winner: holder };
}

/**
 * A claim whose source was not found may only have been renamed, so its tie lasts until a second
 * read. A holder that has ended cannot wait for that.
 */
export function lastingTie(
  holder: Claim | undefined,
  doubtful: readonly Claim[],
  context: ElectionContext,
): Choice | undefined {
  const rivals = doubtful.filter((claim) => claim !== holder);
  if (rivals.length === 0 || holder?.ended !== undefined) return undefined;
  const choice = choose(holder, { ...context, candidates: [...context.candidates, ...rivals] });
  const lasts = choice.winner === holder && choice.tied?.some((claim) => rivals.includes(claim));
  return lasts ? choice : undefined;
}

/** Rows 1 to 3: the holder keeps the link, unless a claim with a higher priority takes it. */
export function keepOrCutOver(holder: Claim, context: ElectionContext): Choice {
  if (context.isPaused(holder)) return { winner: holder };
  const higher = context.candidates.filter((claim) => outranks(claim, holder));
  const { winner = holder, tied } = ifAgreed(highest(higher), context);
  return { winner, tied };
}

/** Rows 4 to 8: who takes over from a holder that has ended or has lost its source. */
function successorOf(holder: Claim, context: ElectionContext): Claim | undefined {
  const { candidates, shares, isLive } = context;
  const ended = holder.ended !== undefined;
  const sameValue = candidates.find((claim) => shares(holder, claim));
  const renamed = candidates.find((claim) => ended && isRenamed(holder, claim));
  const continuing = sameValue ?? renamed ?? candidates.find(isLive);
  if (continuing) return keepOrCutOver(continuing, context).winner;
  if (holder.standing !== 'gone' && context.isExclusive?.(holder)) {
    const entries = { ...context, candidates: candidates.filter(({ trusted }) => trusted) };
    return ended ? replacementOf(holder, entries) : undefined;
  }
  return byPriority(holder, context).winner ?? (ended ? replacementOf(holder, context) : undefined);
}

/** Row 7: someone gave the claim another priority than the holder's, so it is meant to follow. */
function byPriority(holder: Claim, context: ElectionContext): Choice {
  const standbys = context.candidates.filter(
    (claim) => outranks(claim, holder) || (outranks(holder, claim) && !context.isCopy(claim)),
  );
  return ifAgreed(highest(standbys), context);
}

/** Row 8: all candidates have one value, and one of them is new. */
function replacementOf(holder: Claim, context: ElectionContext): Claim | undefined {
  const { candidates, now } = context;
  if (!ifAgreed(candidates, context).winner) return undefined;
  return candidates.find((claim) => isNew(claim, holder, now));
}

/** Rows 11 to 13: nobody holds the link. */
function firstHolder(context: ElectionContext): Choice {
  const { candidates, isLive } = context;
  const live = candidates.find(isLive);
  if (live) return keepOrCutOver(live, context);
  const accounts = [...new Set(candidates.map(({ account }) => account))];
  const best = accounts.flatMap((name) => highest(candidates.filter((c) => c.account === name)));
  return ifAgreed(best, context);
}

/** The ended claim of a deleted source whose own tag had the holder's value. */
function tagOfSource(
  holder: Claim,
  { ended, candidates, shares }: ElectionContext,
): Claim | undefined {
  if (holder.standing !== 'gone') return undefined;
  const source = holder.source && resourceKey(holder.source.ref);
  // A holder that has another source in view waits for that, unless the old one was only renamed.
  const counts = (tag: Claim): boolean =>
    hasNoSource(holder) || candidates.some((claim) => isRenamed(tag, claim));
  const same = ended.filter((one) => shares(holder, one) && counts(one));
  // An edited holder names its new source, which may not exist, but still has the old one's value.
  return (
    same.find(({ declarer }) => declarer === source) ??
    same.find(({ meaning, pooled }) => !meaning.selection && !pooled)
  );
}

/** Row 8 if the source was made again with its name and tag. Its new claim has replaced the ended one. */
function recreatedSource(
  holder: Claim,
  { candidates, shares }: ElectionContext,
): Claim | undefined {
  const source = holder.source && resourceKey(holder.source.ref);
  const [only, ...others] = candidates;
  const gaveValue =
    only?.declarer === source && only && shares(holder, { ...only, value: only.lostValue });
  return gaveValue && others.length === 0 ? only : undefined;
}

/** Whether a claim is a recent replacement, or was declared after the holder's tag was removed. */
export function isNew(claim: Claim, holder: Claim, now: number): boolean {
  const { leavingSince = now, standing } = holder;
  // Equal times mean that one pass found both. That is a moved tag if the holder still exists,
  // and may be an old copy if the holder was deleted.
  const moved =
    standing === 'gone' ? claim.declaredAt > leavingSince : claim.declaredAt >= leavingSince;
  return moved || isRecentReplacement(creationTime(holder), creationTime(claim), now);
}

/** Priorities count only within one account. */
export function outranks(a: Claim, b: Claim): boolean {
  return a.account === b.account && a.meaning.priority > b.meaning.priority;
}

/** Some services give no creation time, or none until the resource is ready. */
export function creationTime({ createdAt, declaredAt }: Claim): number {
  return createdAt ?? declaredAt;
}

function ifAgreed(claims: readonly Claim[], { shares }: ElectionContext): Choice {
  const [first] = claims;
  const agreed = first && claims.every((claim) => shares(first, claim));
  return agreed ? { winner: first } : { tied: claims };
}

function highest(claims: readonly Claim[]): Claim[] {
  const top = Math.max(...claims.map(({ meaning }) => meaning.priority));
  return claims.filter(({ meaning }) => meaning.priority === top);
}
