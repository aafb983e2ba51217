import type { Settings } from '../../model/config.js';
import { isStatusReason, leadRow, stateOf, type StatusReason } from '../../model/status.js';
import type { Form, LinkType } from '../contracts/link-type.js';
import { mayBeOwned, type Claim, type HolderState, type LinkRecord } from '../ledger/records.js';
import type { LinkState } from '../ledger/scope.js';
import { claimantOf, isLost, leavesInPlace } from '../shared/claim-state.js';
import { isRevocable } from '../shared/revocation.js';
import { isPartOf, isThere, sameValue } from '../shared/values.js';
import { elect, VACANT, type Election } from './holders.js';

/** What should become of a link. */
export interface Goal {
  readonly type: LinkType;
  /** The stored record, updated with the election's result. */
  readonly record: LinkRecord;
  readonly claims: readonly Claim[];
  readonly election: Election;
  readonly aim:
    /** `overflow` are the members of a pool for which the provider has no room. */
    | { readonly to: 'write'; readonly value: unknown; readonly overflow?: ReadonlySet<Claim> }
    | { readonly to: 'withdraw'; readonly sourceGone: boolean }
    /** Give up ownership, and leave in place whatever is there. */
    | { readonly to: 'release' }
    | { readonly to: 'keep' };
  /** `pause` is either `mode=pause` or, with the record's `pause`, an operator's. */
  readonly mode: 'write' | 'observe' | 'pause';
  /** Why the config allows no write to it. */
  readonly denial?: StatusReason;
  /** In spite of the denial, latebind removes what has lost its source. It adds nothing. */
  readonly cleansUp?: boolean;
  /** Its holders are no longer declared. */
  readonly ended: boolean;
  /** An operator has asked for its deletion, and its holders have lost their right to it. */
  readonly revoked?: boolean;
  /** Another claim gets it once the revoked holders are gone. */
  readonly awaited?: boolean;
  /** Why a sibling keeps it from being written. */
  readonly obstacle?: StatusReason;
  /** The sibling that its declaration now asks for instead. */
  readonly successor?: string;
  /** Changes with the same batch are made together. */
  readonly batch?: string;
}

export function permitFor(
  type: LinkType,
  claim: Claim,
  settings: Settings,
  value: unknown,
): ReturnType<LinkType['permit']> {
  const permission = type.permit(claim.target, settings, value, claimantOf(claim));
  return permission === 'write' ? settings.mode : permission;
}

export function formOf({ forms }: LinkType, { meaning }: Claim): Form | undefined {
  return forms.find(({ keyword }) => keyword === meaning.keyword);
}

/** The account for which a claim holds a link. For a config entry, that is its source's. */
export function accountOf({ trusted, source, account }: Claim): string | undefined {
  return trusted ? source?.ref.account : account;
}

/** Elects a link's holder and sets its goal. Without `read`, it assumes the last written value. */
export function goalOf(
  { id, claims, record: stored, request, pause }: LinkState,
  basis: Pick<Claim, 'scope' | 'target'>,
  type: LinkType,
  settings: Settings,
  now: number,
  read?: { readonly live: unknown },
): Goal {
  const before = stored?.value ?? { ...VACANT, intents: [], repairs: [], rows: [] };
  const written = stored?.value.written;
  const wasWritten = (claim: Claim): boolean => isPartOf(type, claim, written);
  const isLive = read ? (claim: Claim): boolean => isThere(type, claim, read.live) : wasWritten;
  // A successor cannot be written during a pause, and must not hide that the link dangles.
  const dangling = claims.filter(
    (claim) =>
      pause &&
      stored?.value.owned &&
      claim.declarer === before.holders[0] &&
      claim.standing === 'gone' &&
      formOf(type, claim)?.invitesTakeover,
  );
  const electBy = (test: (claim: Claim) => boolean, state: HolderState = before): Election =>
    elect(state, {
      claims: dangling.length > 0 ? dangling : claims,
      now,
      written,
      isLive: test,
      isPermitted: (claim) => !isStatusReason(permitFor(type, claim, settings, claim.value)),
      isExclusive: (claim) => formOf(type, claim)?.exclusive === true,
      same: (a, b) => sameValue(type, a, b),
    });
  const election = electBy((claim) => wasWritten(claim) || isLive(claim));
  const { holders, holderState } = election;
  const [lead] = holders;
  const { scope, target } = lead ?? basis;
  const elected: LinkRecord = {
    ...before,
    ...holderState,
    ...(dangling.length > 0 && { copies: before.copies, passedOver: before.passedOver }),
    id,
    type: type.name,
    scope,
    target,
    pause: pause && { at: pause.at, by: pause.by, reason: pause.reason },
  };
  // If a claim wins only because someone else pointed the link at it, latebind gives up ownership.
  const foreign = lead && read && elected.owned && !electBy(wasWritten).holders.includes(lead);
  const record = foreign ? disown(elected) : elected;
  const facts = { type, record, claims, election };
  // Unlike `mode=pause`, this keeps the ownership when the claims end, so a deletion only waits.
  if (pause)
    return { ...facts, aim: { to: 'keep' }, mode: 'pause', ended: lead?.ended !== undefined };
  if (!lead) return { ...facts, aim: { to: 'release' }, mode: 'write', ended: false };

  if (
    request?.value.action === 'remove' &&
    mayBeOwned(record) &&
    mayRevoke(holders, record, type, settings)
  ) {
    const aim = { to: 'withdraw', sourceGone: true } as const;
    const inZone = permitFor(type, { ...lead, trusted: true }, settings, undefined);
    const mode = isStatusReason(inZone) ? settings.mode : inZone;
    const awaited = electBy(() => false, { ...holderState, holders: [] }).holders.length > 0;
    return { ...facts, aim, mode, ended: lead.ended !== undefined, revoked: true, awaited };
  }
  // If claims share a link, the most cautious mode applies.
  const modes = holders.map(({ meaning }) => meaning.mode);
  const declaredMode = modes.includes('pause') ? 'pause' : modes.find(Boolean);
  const ended = lead.ended !== undefined;
  // A tag that is being removed does not take the link back from another claim, as it would when
  // the ledger has been restored to a time before the tag was moved.
  const superseded =
    !ended &&
    holders.every((claim) => claim.leavingSince !== undefined && !isLive(claim)) &&
    election.standbys.some(isLive);
  const aim: Goal['aim'] = superseded
    ? { to: 'keep' }
    : aimOf(holders, claims, record, type, isLive);
  const permission = permitFor(type, lead, settings, aim.to === 'write' ? aim.value : undefined);
  if (!isStatusReason(permission))
    return { ...facts, aim, ended, mode: declaredMode ?? permission };

  const denied = {
    ...facts,
    aim,
    ended,
    mode: declaredMode ?? 'write',
    denial: permission,
  } as const;
  // Accounts move between OUs with no deployment, and their records must not dangle afterwards.
  const hasMoved =
    permission.reason === 'ClaimantNotAllowed' && settings.members?.has(lead.account);
  const cleanUp = hasMoved && mayBeOwned(record) && cleanUpOf(aim, lead, record, type);
  const mode = declaredMode ?? permitFor(type, { ...lead, trusted: true }, settings, undefined);
  return cleanUp && mode === 'write' ? { ...denied, aim: cleanUp, cleansUp: true } : denied;
}

/** The part of an aim that deletes a link whose source is gone, or shrinks a pool. */
function cleanUpOf(
  aim: Goal['aim'],
  { pooled }: Claim,
  { written, intents }: LinkRecord,
  type: LinkType,
): Goal['aim'] | undefined {
  if (aim.to === 'withdraw' && aim.sourceGone) return aim;
  // A read first has to show what became of a write that was interrupted.
  if (intents.length > 0) return { to: 'keep' };
  if (aim.to !== 'write' || !pooled) return undefined;
  const value = type.intersect?.(written, aim.value);
  if (value === undefined) return { to: 'withdraw', sourceGone: true };
  return sameValue(type, value, written) ? undefined : { to: 'write', value };
}

function mayRevoke(
  holders: readonly Claim[],
  record: LinkRecord,
  type: LinkType,
  settings: Settings,
): boolean {
  const isLeftOver = holders.every((claim) => claim.ended !== undefined || isLost(claim));
  if (isLeftOver && leadRow(record)?.reason === 'UsageUnknown') return true;
  return holders.every((claim) => {
    const permission = permitFor(type, claim, settings, claim.value);
    const why = isStatusReason(permission) ? permission : claim.verdict;
    return why !== undefined && isRevocable({ reason: why.reason, state: stateOf(why) });
  });
}

/** A link that is waiting, paused or denied is not read, which saves a call. */
export function needsRead({ aim, mode, denial, cleansUp, record }: Goal): boolean {
  if (mode === 'pause' || (denial && !cleansUp) || (aim.to === 'release' && mode === 'observe'))
    return false;
  return (
    aim.to === 'write' || record.intents.length > 0 || (aim.to === 'withdraw' && !!record.owned)
  );
}

/** Whether a claim is ready while no holder provides the link. */
export function isVacant({ election: { holders, standbys }, ended, mode }: Goal): boolean {
  return standbys.length > 0 && (ended || (mode !== 'pause' && holders.every(isLost)));
}

function aimOf(
  holders: readonly Claim[],
  claims: readonly Claim[],
  { owned, target }: LinkRecord,
  type: LinkType,
  isLive: (claim: Claim) => boolean,
): Goal['aim'] {
  const ended = holders[0]?.ended !== undefined;
  const standing = ended ? [] : holders.filter((claim) => !isLost(claim));
  const ready = standing.find((claim) => claim.standing === 'ready');
  // A pool member whose source cannot be read stays in the pool.
  if (standing[0]?.pooled && type.merge && (ready ?? owned)) {
    const present = new Set(standing.filter(isLive));
    const waiting = standing.filter((claim) => !present.has(claim));
    const members = [...present, ...waiting.sort((a, b) => a.declaredAt - b.declaredAt)];
    const values = members.map(({ value }) => value);
    const admitted = type.admit?.(values, target);
    const fits = (_: unknown, index: number): boolean => admitted?.[index] ?? true;
    const overflow = new Set(members.filter((claim, index) => !fits(claim, index)));
    return { to: 'write', value: type.merge(values.filter(fits)), overflow };
  }
  if (ready) return { to: 'write', value: ready.value };
  if (standing.length > 0) return { to: 'keep' };

  const sourceGone = holders.some((claim) => claim.standing === 'gone');
  // A successor that never got to write must not delete a value that its predecessor retains.
  const predecessors = holders.some(isLive) ? [] : claims.filter(isLive);
  // An ended `mode=` does not protect a dead value that the holder had too.
  const hadValue = holders.some((one) => isLive({ ...one, value: one.lostValue }));
  const protects = ({ standing, meaning }: Claim): boolean =>
    !hadValue || standing !== 'gone' || meaning.retain === true;
  const retained = [...holders, ...predecessors.filter(protects)].some(leavesInPlace);
  if (retained || (owned === 'adopted' && type.keepsAdopted)) {
    return { to: ended ? 'release' : 'keep' };
  }
  return owned === 'adopted' && !sourceGone ? { to: 'release' } : { to: 'withdraw', sourceGone };
}

export function disown(record: LinkRecord): LinkRecord {
  const history = {
    repairs: [],
    contestedUntil: undefined,
    actor: undefined,
    withheldSince: undefined,
  };
  return { ...record, ...history, owned: undefined, written: undefined, writtenAt: undefined };
}
