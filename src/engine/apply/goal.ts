import type { Settings } from '../../model/config.js';
import { isVerdict, type Verdict } from '../../model/status.js';
import { sameJson } from '../ledger/partition.js';
import type { Claim, LinkRecord } from '../ledger/records.js';
import type { LinkState } from '../ledger/scope.js';
import type { LinkType } from '../link-type.js';
import { elect, isLost, VACANT, type Election } from './election.js';

/** What the ledger alone says should become of a link. */
export interface Goal {
  readonly type: LinkType;
  /** With the election's result, and otherwise as it was. */
  readonly record: LinkRecord;
  readonly election: Election;
  readonly aim:
    | { readonly to: 'write'; readonly value: unknown }
    | { readonly to: 'withdraw'; readonly sourceGone: boolean }
    /** Give up ownership, and leave in place whatever is there. */
    | { readonly to: 'release' }
    | { readonly to: 'keep' };
  readonly mode: 'write' | 'observe' | 'pause';
  /** Why the config allows no write to it. */
  readonly denial?: Verdict;
  /** Its holders are no longer declared. */
  readonly ended: boolean;
}

export function sameValue(type: LinkType, a: unknown, b: unknown): boolean {
  return type.same ? type.same(a, b) : sameJson(a, b);
}

export function permitFor(
  type: LinkType,
  { target, trusted, account }: Claim,
  settings: Settings,
  value: unknown,
): ReturnType<LinkType['permit']> {
  const permission = type.permit(target, settings, value, trusted ? undefined : account);
  return permission === 'write' ? settings.mode : permission;
}

export function goalOf(
  { id, claims, record: stored }: LinkState,
  basis: Pick<Claim, 'scope' | 'target'>,
  type: LinkType,
  settings: Settings,
  now: number,
): Goal {
  const before = stored?.value ?? { ...VACANT, intents: [], repairs: [], rows: [] };
  const election = elect(before, {
    claims,
    now,
    written: stored?.value.written,
    isPermitted: (claim) => !isVerdict(permitFor(type, claim, settings, claim.value)),
    same: (a, b) => sameValue(type, a, b),
  });
  const { holders, tenure } = election;
  const [lead] = holders;
  const { scope, target } = lead ?? basis;
  const record: LinkRecord = { ...before, ...tenure, id, type: type.name, scope, target };
  if (!lead) return { type, record, election, aim: { to: 'release' }, mode: 'write', ended: false };

  // Among claims that share a link, the most cautious governs.
  const modes = holders.map(({ meaning }) => meaning.mode);
  const declaredMode = modes.includes('pause') ? 'pause' : modes.find(Boolean);
  const ended = lead.ended !== undefined;
  const aim = aimOf(holders, record, type, ended, declaredMode !== undefined);
  const permission = permitFor(type, lead, settings, aim.to === 'write' ? aim.value : undefined);
  if (isVerdict(permission)) {
    return {
      type,
      record,
      election,
      aim,
      ended,
      mode: declaredMode ?? 'write',
      denial: permission,
    };
  }
  return { type, record, election, aim, ended, mode: declaredMode ?? permission };
}

/** A link that only waits, or is left alone, costs no call. */
export function needsRead({ aim, mode, denial, record }: Goal): boolean {
  if (mode === 'pause' || denial || (aim.to === 'release' && mode === 'observe')) return false;
  return (
    aim.to === 'write' || record.intents.length > 0 || (aim.to === 'withdraw' && !!record.owned)
  );
}

function aimOf(
  holders: readonly Claim[],
  { owned }: LinkRecord,
  type: LinkType,
  ended: boolean,
  handsOff: boolean,
): Goal['aim'] {
  const standing = ended ? [] : holders.filter((claim) => !isLost(claim));
  const ready = standing.find((claim) => claim.standing === 'ready');
  // A member of a pool that is only in doubt keeps its place.
  if (standing[0]?.pooled && type.merge && (ready ?? owned)) {
    return { to: 'write', value: type.merge(standing.map(({ value }) => value)) };
  }
  if (ready) return { to: 'write', value: ready.value };
  if (standing.length > 0) return { to: 'keep' };

  const sourceGone = holders.some((claim) => claim.standing === 'gone');
  const retained = holders.some(({ meaning }) => meaning.retain);
  if (handsOff || retained || (owned === 'adopted' && type.keepsAdopted)) {
    return { to: ended ? 'release' : 'keep' };
  }
  return owned === 'adopted' && !sourceGone ? { to: 'release' } : { to: 'withdraw', sourceGone };
}
