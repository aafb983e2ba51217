import { isRenamed } from '../../model/resource.js';
import { statusReason } from '../../model/status.js';
import type { Claim, ClaimStamp, HolderState } from '../ledger/records.js';
import { isInDoubt, isLost } from '../shared/claim-state.js';
import { REPLACEMENT_AGE_MS } from '../shared/replacement.js';
import {
  choose,
  creationTime,
  isNew,
  keepOrCutOver,
  lastingTie,
  outranks,
  type ElectionContext,
} from './election.js';

// Runs a link's election, and works out what the next one must remember: the holders, the claims
// that look like copies, and those that were passed over.

export interface ElectionInput {
  readonly claims: readonly Claim[];
  readonly now: number;
  /** What latebind last wrote to the link. */
  readonly written: unknown;
  /** Whether the link has this claim's value, as far as is known. */
  readonly isLive: (claim: Claim) => boolean;
  readonly isPermitted: (claim: Claim) => boolean;
  readonly isExclusive?: ElectionContext['isExclusive'];
  readonly same: (a: unknown, b: unknown) => boolean;
}

export interface Election {
  readonly holderState: HolderState;
  /** The winner, then the claims that share its value. If they have ended, the link is removed. */
  readonly holders: readonly Claim[];
  /** Claims of equal rank with different values, none of which gets the link. */
  readonly tied: readonly Claim[];
  /** Ready and permitted claims that do not hold it. */
  readonly standbys: readonly Claim[];
  /** The claims that would take over if the holder's source went now, and any deadline for that. */
  readonly successors: { readonly claims: readonly Claim[]; readonly until?: number };
}

export const VACANT: HolderState = { holders: [], copies: [], passedOver: [] };

export function elect(before: HolderState, input: ElectionInput): Election {
  const { claims, now, isLive, isExclusive } = input;
  const declared = claims.filter(({ ended }) => ended === undefined);
  const ready = declared.filter((claim) => claim.standing === 'ready' && input.isPermitted(claim));
  const repeatsOlder = (claim: Claim): boolean =>
    declared.some((one) => one.text === claim.text && creationTime(one) < creationTime(claim));
  const byDeclarer = new Map(claims.map((claim) => [claim.declarer, claim]));
  const held = before.holders.flatMap((declarer) => byDeclarer.get(declarer) ?? []);
  const staying = held.filter(({ ended }) => ended === undefined);
  const candidates = ready.filter((claim) => !isAmong(before.passedOver, claim) || isLive(claim));
  const paused = [...staying, ...candidates].filter(({ meaning }) => meaning.mode === 'pause');
  const context: ElectionContext = {
    candidates,
    ended: claims.filter(({ ended }) => ended !== undefined),
    now,
    isLive,
    isExclusive,
    shares: (a, b) => sharesLink(a, b, input),
    isPaused: (claim) => paused.some((one) => one === claim || sharesLink(one, claim, input)),
    isCopy: (claim) => isAmong(before.copies, claim) || repeatsOlder(claim),
  };
  const holder = leadOf(staying, input) ?? held[0];

  const doubtful = declared.filter(
    (claim) =>
      isInDoubt(claim) &&
      input.isPermitted(claim) &&
      !isAmong(before.passedOver, claim) &&
      !ready.some((one) => isRenamed(claim, one)),
  );
  const choice = lastingTie(holder, doubtful, context) ?? choose(holder, context);
  const { winner, tied = [], predecessor = holder } = choice;
  // A claim that was passed over counts again once the link is to have its value.
  const rejoining = winner?.standing === 'ready' && !winner.pooled ? ready : [];
  const shares = (claim: Claim): boolean => !!winner && context.shares(winner, claim);
  // Claims with one value can differ in their settings, and those of the highest priority count.
  const lead =
    winner && keepOrCutOver(winner, { ...context, candidates: rejoining.filter(shares) });
  const sharing = [...staying, ...candidates, ...rejoining].filter(shares);
  const holders = new Set(winner ? [lead?.winner ?? winner, winner, ...sharing] : held);
  const others = declared.filter((claim) => !holders.has(claim));
  // A holder that has changed its value drops out only once the unchanged one is known to work.
  const remembered = new Set([...holders, ...(winner?.standing === 'hold' ? staying : [])]);

  const stoodByAsEqual = (claim: Claim): boolean =>
    winner !== undefined &&
    [...holders].some(
      (one) => one.meaning.priority === claim.meaning.priority && !isRenamed(one, claim),
    );
  const copies = others.filter((claim) => context.isCopy(claim) || stoodByAsEqual(claim));
  const passedOver = others.filter(
    (claim) =>
      isAmong(before.passedOver, claim) ||
      isPassedOver(claim, predecessor, winner, context, before.copies),
  );
  return {
    holders: [...holders],
    tied,
    standbys: ready.filter((claim) => !holders.has(claim)),
    successors: successorsOf([...holders], {
      ...context,
      candidates: context.candidates.filter((c) => !holders.has(c) && !passedOver.includes(c)),
      isCopy: (claim) => copies.includes(claim),
    }),
    holderState: {
      holders: [...remembered].map(({ declarer }) => declarer),
      copies: copies.map(stamp),
      passedOver: passedOver.map(stamp),
    },
  };
}

export function isAmong(stamps: readonly ClaimStamp[], claim: Claim): boolean {
  return stamps.some(
    ({ declarer, immutableId, text }) =>
      text === claim.text &&
      (immutableId === undefined ? declarer === claim.declarer : immutableId === claim.immutableId),
  );
}

/** Of the claims that shared a link, the one that still has its source and the link's value. */
function leadOf(staying: readonly Claim[], input: ElectionInput): Claim | undefined {
  const { written, same, isLive, isPermitted } = input;
  const working = staying.filter((claim) => !isLost(claim));
  const hasValue = (claim: Claim): boolean =>
    written === undefined ? isLive(claim) : claim.value !== undefined && same(claim.value, written);
  // While the config allows none of them, the link must still stay with the right one.
  const allDenied = !working.some(isPermitted);
  const isUnchanged = (claim: Claim, index: number): boolean =>
    (index === 0 || allDenied || isPermitted(claim)) && (claim.pooled === true || hasValue(claim));
  // A paused claim that has lost its source has not changed, so it stops the others' new value.
  const isLeftBehind = (claim: Claim): boolean =>
    claim.meaning.mode === 'pause' &&
    working.length > 0 &&
    !working.some((one) => one === claim || sharesLink(one, claim, input));
  return working.find(isUnchanged) ?? staying.find(isLeftBehind) ?? working[0] ?? staying[0];
}

/** Whether a claim that this election refused must also be kept from winning the next one. */
function isPassedOver(
  claim: Claim,
  holder: Claim | undefined,
  winner: Claim | undefined,
  { candidates, now }: ElectionContext,
  copies: readonly ClaimStamp[],
): boolean {
  if (!holder || winner === holder) return false;
  // Once it is ready, such a claim may still turn out to be the successor, or join the pool.
  const mayFollow = holder.pooled === true || isRenamed(holder, claim) || isNew(claim, holder, now);
  if (mayFollow && !candidates.includes(claim)) return false;
  if (!winner) return true;
  if (holder.source && isRenamed(holder.source, winner)) return false;
  // A copy that lost to a lower priority would otherwise take the link in the next election.
  const lostToLower =
    outranks(claim, winner) && outranks(holder, winner) && !outranks(claim, holder);
  return lostToLower && (candidates.includes(claim) || isAmong(copies, claim));
}

function successorsOf(holders: readonly Claim[], context: ElectionContext): Election['successors'] {
  // A tag ends with its resource. A reference or selector only loses its source.
  const tag = holders.find(({ meaning }) => !meaning.selection);
  const holder = tag ? { ...tag, ended: context.now } : holders[0];
  if (!holder) return { claims: [] };
  const [gone, ended] = [withoutSource(holder), context.ended.map(withoutSource)];
  const successorAt = (now: number): Claim | undefined => {
    const { winner } = choose(gone, { ...context, ended, now, isLive: () => false });
    return winner === gone ? undefined : winner;
  };
  const next = successorAt(context.now);
  if (!next) return { claims: [] };
  return {
    claims: context.candidates.filter((claim) => claim === next || context.shares(next, claim)),
    until: successorAt(Infinity) ? undefined : creationTime(next) + REPLACEMENT_AGE_MS,
  };
}

function withoutSource(claim: Claim): Claim {
  return { ...claim, standing: 'gone', verdict: statusReason('SourceNotFound', '') };
}

function sharesLink(a: Claim, b: Claim, { same }: ElectionInput): boolean {
  if (a.pooled && b.pooled)
    return a.account === b.account && a.meaning.priority === b.meaning.priority;
  const comparable = !a.pooled && !b.pooled && a.value !== undefined && b.value !== undefined;
  return comparable && same(a.value, b.value);
}

function stamp({ declarer, immutableId, text }: Claim): ClaimStamp {
  return { declarer, immutableId, text };
}
