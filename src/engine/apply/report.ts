import type { Settings } from '../../model/config.js';
import {
  isStatusReason,
  stateOf,
  statusReason,
  type StateChange,
  type StatusReason,
} from '../../model/status.js';
import { clip, listSome, quote } from '../../model/suggest.js';
import { mayBeOwned, type Claim, type LinkRecord, type Pause } from '../ledger/records.js';
import { isLost } from '../shared/claim-state.js';
import { comparison } from '../shared/differences.js';
import { nextRow } from '../shared/rows.js';
import { isPartOf, sameValue } from '../shared/values.js';
import { danglingClaim } from './dangling.js';
import { isAmong } from './holders.js';
import { formOf, permitFor, type Goal } from './goal.js';
import { pending, type Result } from './outcome.js';
import { keptFor } from './siblings.js';
import { inSync } from './planner.js';

// Builds the record to save for a link, with one status row for each claim.

export interface Report {
  /** Undefined once there is nothing left to remember. */
  readonly record: LinkRecord | undefined;
  readonly changes: readonly StateChange[];
  /** An operator's removal is not over yet. */
  readonly removing?: boolean;
}

/** `absent`: the link is known not to exist. */
export function report(
  goal: Goal,
  result: Result,
  absent: boolean,
  settings: Settings,
  now: number,
): Report {
  const { type, claims, election, aim } = goal;
  const { record } = result;
  // An ended claim stays the holder, and keeps its row, until its link is removed or released.
  const finished = goal.ended && !mayBeOwned(record);
  const holders = new Set(finished ? [] : election.holders);
  const dangling = record.matched && danglingClaim(goal, record, settings);
  const shown = claims.filter(
    (claim) => claim.ended === undefined || holders.has(claim) || claim === dangling,
  );
  if (shown.length === 0) return { record: undefined, changes: [] };

  const exists = record.owned !== undefined || record.matched !== undefined;
  const withdrawn = !exists && (record.withdrawn ?? (absent && goal.record.owned !== undefined));
  const earlier = new Map(record.rows.map(({ declarer, row }) => [declarer, row]));
  const rows = shown.map((claim) => {
    const holds = holders.has(claim);
    const value = holds && aim.to === 'write' && !claim.pooled ? aim.value : claim.value;
    const facts = {
      id: record.id,
      declaredBy: claim.declaredBy,
      source: claim.source?.label ?? null,
      value:
        value === undefined || (isLost(claim) && !(holds && record.owned))
          ? null
          : type.describe(value),
      owned: holds && record.owned !== undefined,
    };
    const state =
      claim === dangling
        ? danglingReason(claim, goal, record)
        : holds
          ? holderReason(claim, goal, result)
          : nonHolderReason(claim, goal, absent, settings);
    const why = withdrawn && state.broken ? sourceFailed(claim, state) : state;
    return { declarer: claim.declarer, ...nextRow(earlier.get(claim.declarer), facts, why, now) };
  });
  // A write that may yet arrive keeps a removal open, unless another claim waits for the link.
  const removing = goal.revoked && (goal.awaited ? record.owned !== undefined : mayBeOwned(record));
  return {
    record: {
      ...record,
      withdrawn: withdrawn || undefined,
      holders: finished || (goal.revoked && !removing) ? [] : record.holders,
      rows: rows.map(({ declarer, row }) => ({ declarer, row })),
    },
    changes: rows.flatMap(({ change }) => change ?? []),
    removing,
  };
}

function holderReason(claim: Claim, goal: Goal, result: Result): StatusReason {
  const { mode, aim } = goal;
  const { record } = result;
  if (record.pause) return pausedByOperator(claim, record.pause);
  if (mode === 'pause') return pausedByMode(claim);
  const shared = claim.pooled ? memberReason(claim, goal, result) : result.why;
  const own = claim.ended === undefined ? claim.verdict : undefined;
  // A pool member that is not ready reports its own reason, not the pool's.
  const state =
    (aim.to === 'write' ? (own ?? shared) : (shared ?? own)) ??
    goal.denial ??
    keptFor(goal) ??
    pending(record);
  const isHeldBack = state.reason === 'BrakeOn' || (state === goal.denial && record.owned);
  if (isHeldBack && claim.standing === 'gone' && formOf(goal.type, claim)?.invitesTakeover) {
    const message = `${record.id} points at what is gone, and a stranger could take it. ${state.message}`;
    return statusReason('Dangling', message);
  }
  if (stateOf(state) !== 'Ready' || claim.ended !== undefined) return state;
  if (goal.denial) return goal.denial;
  const leaving =
    claim.leavingSince !== undefined &&
    'Its tag was removed. The claim ends once a second read confirms that.';
  return { ...state, message: [state.message, claim.note, leaving].filter(Boolean).join(' ') };
}

/** A pool that is full still works for the members that are in it. */
function memberReason(
  claim: Claim,
  { type, aim }: Goal,
  { record, why: shared }: Result,
): StatusReason | undefined {
  if (aim.to !== 'write') return shared;
  if (aim.overflow?.has(claim)) {
    const message = `${claim.link} has as many addresses as its provider allows. This one joins when another leaves; to publish all, split the pool over several names.`;
    return statusReason('QuotaFull', message);
  }
  const served = shared?.reason === 'QuotaFull' && isPartOf(type, claim, record.written);
  // If every member is in the record, the quota refused something else, and all of them show it.
  return served && !sameValue(type, aim.value, type.intersect?.(aim.value, record.written))
    ? inSync(record)
    : shared;
}

function sourceFailed({ link }: Claim, { message }: StatusReason): StatusReason {
  const loss = `${link} was removed, and this source cannot restore it. Repair or replace the source.`;
  return statusReason('SourceFailed', `${loss} ${message}`);
}

function danglingReason(
  claim: Claim,
  { type }: Goal,
  { id, matched, owned, pause }: LinkRecord,
): StatusReason {
  const source = claim.source?.label ?? claim.declaredBy;
  const why = owned ? 'is to leave it in place' : 'does not own it';
  const remedy =
    pause && owned
      ? `${whoPaused(pause)} A stranger could take it, so run \`latebind resume\` or delete it.`
      : `latebind ${why}, so delete it or point it elsewhere. To keep it as it is, run \`latebind release\`.`;
  const message = `${id} is still ${clip(type.describe(matched?.value))}, but ${source} is gone or no longer has that value. ${remedy}`;
  return statusReason('Dangling', message);
}

function nonHolderReason(
  claim: Claim,
  goal: Goal,
  absent: boolean,
  settings: Settings,
): StatusReason {
  const { type, election, ended } = goal;
  const { link, meaning } = claim;
  if (meaning.mode === 'pause') return pausedByMode(claim);
  const [holder] = ended ? [] : election.holders;
  const provided =
    holder !== undefined && (goal.mode === 'pause' || !election.holders.every(isLost));
  const lack = absent
    ? `is declared, but has no ${type.noun ?? 'link'}`
    : 'has no holder with a value';
  const passed = isAmong(election.holderState.passedOver, claim);
  const exclusive = formOf(type, claim)?.exclusive;
  if (passed && !holder) {
    const example = exclusive ? '' : `, for example by adding priority=${meaning.priority + 1}`;
    const message = `${link} ${lack}. It did not pass to this claim when its holder left, since the tag may be a copy. To take it, change the declaration${example}. If it is a copy, remove the declaration.`;
    return statusReason('PassedOver', message);
  }
  if (claim.verdict) return claim.verdict;
  const permission = permitFor(type, claim, settings, claim.value);
  if (isStatusReason(permission)) return permission;
  const incompatible =
    provided && type.whyIncompatible?.(claim.target, holder.target, holder.declaredBy);
  if (incompatible) return incompatible;
  if (election.tied.includes(claim)) return tiedReason(claim, goal);
  if (!holder)
    return statusReason('HeldByAnother', `Claims with a higher priority compete for ${link}.`);

  const remedy = exclusive
    ? "No tag takes it over while the holder's source exists."
    : holder.account === claim.account
      ? `To cut over, add priority=${Math.max(holder.meaning.priority, meaning.priority) + 1} here.`
      : 'It is in another account, so priority= does not apply: remove its declaration first.';
  if (provided) {
    const message = `${holder.declaredBy} holds ${link}. ${prospect(claim, goal)} ${remedy}`;
    return statusReason('HeldByAnother', message);
  }
  const message = `${link} ${lack}. ${holder.declaredBy} holds it while it waits for its source, and it does not pass to this claim. ${remedy}`;
  return statusReason('PassedOver', message);
}

function tiedReason(claim: Claim, { type, election: { tied } }: Goal): StatusReason {
  const rivals = listSome(tied.map(({ declaredBy }) => declaredBy));
  const rival = tied.find(({ value }) => !sameValue(type, value, claim.value));
  const compared = comparison(type, `this → ${rival?.declaredBy}`, claim.value, rival?.value);
  const message = `${rivals} claim ${claim.link} with different values. Remove all but one, or give one a higher priority=.${compared}`;
  return statusReason('CompetingClaims', message);
}

/** Tells a standby whether it would take over from the holder. */
function prospect(claim: Claim, { type, election: { successors } }: Goal): string {
  if (successors.claims.includes(claim)) {
    const before =
      successors.until === undefined ? '' : ` before ${new Date(successors.until).toISOString()}`;
    return `If the holder goes${before}, this claim takes over.`;
  }
  return successors.claims.length > 0
    ? `If the holder goes, ${successors.claims[0]?.declaredBy} takes over.`
    : `This claim will no longer succeed it: if the holder goes, the ${type.noun ?? 'link'} does not pass to what may be a copy.`;
}

function pausedByMode({ link, meaning }: Claim): StatusReason {
  const whose = meaning.mode === 'pause' ? 'its declaration' : 'the claim that shares it';
  return statusReason(
    'Paused',
    `${link} is left alone. Remove mode=pause from ${whose} to have it written again.`,
  );
}

function pausedByOperator(claim: Claim, pause: Pause): StatusReason {
  const loss =
    claim.ended !== undefined
      ? ' It is no longer declared, so resuming may delete it.'
      : isLost(claim)
        ? ' It has lost its source, so resuming may delete it.'
        : '';
  const message = `${claim.link} is left alone until \`latebind resume\`. ${whoPaused(pause)}${loss}`;
  return statusReason('PausedByOperator', message);
}

function whoPaused({ by, at, reason }: Pause): string {
  return `${by} paused it at ${new Date(at).toISOString()}${reason ? `: ${quote(reason)}` : ''}.`;
}
