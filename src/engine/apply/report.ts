import type { Settings } from '../../model/config.js';
import { isVerdict, stateOf, verdict, type StateChange, type Verdict } from '../../model/status.js';
import { listSome } from '../../model/suggest.js';
import type { Claim, LinkRecord } from '../ledger/records.js';
import { nextRow } from '../rows.js';
import { isAmong, isLost } from './election.js';
import { permitFor, type Goal } from './goal.js';
import { pending, type Result } from './outcome.js';

// Pure: a link's final record, with one status row for each claim.

export interface Report {
  /** Undefined once there is nothing left to remember. */
  readonly record: LinkRecord | undefined;
  readonly changes: readonly StateChange[];
}

export function report(
  goal: Goal,
  claims: readonly Claim[],
  result: Result,
  settings: Settings,
  now: number,
): Report {
  const { type, election, aim } = goal;
  const { record } = result;
  // An ended claim stays the holder, and in sight, until its link is dealt with.
  const finished = goal.ended && !record.owned && record.intents.length === 0;
  const holders = new Set(finished ? [] : election.holders);
  const shown = claims.filter((claim) => claim.ended === undefined || holders.has(claim));
  if (shown.length === 0) return { record: undefined, changes: [] };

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
    const state = holds
      ? holderVerdict(claim, goal, result)
      : otherVerdict(claim, goal, finished, settings);
    return { declarer: claim.declarer, ...nextRow(earlier.get(claim.declarer), facts, state, now) };
  });
  return {
    record: {
      ...record,
      holders: finished ? [] : record.holders,
      rows: rows.map(({ declarer, row }) => ({ declarer, row })),
    },
    changes: rows.flatMap(({ change }) => change ?? []),
  };
}

function holderVerdict(
  claim: Claim,
  { mode, aim }: Goal,
  { record, verdict: shared }: Result,
): Verdict {
  if (mode === 'pause') return paused(claim);
  const own = claim.ended === undefined ? claim.verdict : undefined;
  // A member of a pool that is not ready has its own story, whatever the others are doing.
  const state = (aim.to === 'write' ? (own ?? shared) : (shared ?? own)) ?? pending(record);
  if (stateOf(state) !== 'Ready') return state;
  const leaving =
    claim.leavingSince !== undefined &&
    'Its tag is gone; the claim ends once a second read confirms that.';
  return { ...state, message: [state.message, claim.note, leaving].filter(Boolean).join(' ') };
}

function otherVerdict(
  claim: Claim,
  { type, election }: Goal,
  vacant: boolean,
  settings: Settings,
): Verdict {
  const { link, meaning } = claim;
  if (meaning.mode === 'pause') return paused(claim);
  if (isAmong(election.tenure.passedOver, claim)) {
    const message = `${link} did not pass to this claim when its holder left, since the tag may be a copy. To take it, change the declaration, for example by adding priority=${meaning.priority + 1}.`;
    return verdict('PassedOver', message);
  }
  if (claim.verdict) return claim.verdict;
  const permission = permitFor(type, claim, settings, claim.value);
  if (isVerdict(permission)) return permission;
  if (election.tied.includes(claim)) {
    const rivals = listSome(election.tied.map(({ declaredBy }) => declaredBy));
    const message = `${rivals} claim ${link} with different values. Remove all but one, or give one a higher priority=.`;
    return verdict('CompetingClaims', message);
  }
  const [holder] = vacant ? [] : election.holders;
  if (!holder)
    return verdict('HeldByAnother', `Claims with a higher priority compete for ${link}.`);
  const remedy =
    holder.account === claim.account
      ? `To cut over, add priority=${holder.meaning.priority + 1} here.`
      : 'It is in another account, so priority= does not apply: remove its declaration first.';
  return verdict('HeldByAnother', `${holder.declaredBy} holds ${link}. ${remedy}`);
}

function paused({ link, meaning }: Claim): Verdict {
  const whose = meaning.mode === 'pause' ? 'its declaration' : 'the claim that shares it';
  return verdict('Paused', `${link} is left alone. Remove mode=pause from ${whose} to resume.`);
}
