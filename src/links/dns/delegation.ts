import { isWithin } from '../../model/dns-name.js';
import { statusReason, type StatusReason } from '../../model/status.js';
import { listSome } from '../../model/suggest.js';
import type { DnsTarget, LiveSet } from './records.js';

export function isDelegation({ grant }: DnsTarget): boolean {
  return grant?.sort === 'delegation';
}

/**
 * The names at which an NS set would hide the target: from just below the apex down to the name.
 */
function pathTo(target: DnsTarget): string[] {
  const { name, domain } = target;
  // A delegation is not hidden by itself.
  const labels = name.split('.').slice(isDelegation(target) ? 1 : 0);
  const depth = Math.max(0, labels.length - domain.split('.').length);
  return Array.from({ length: depth }, (_, index) => labels.slice(depth - 1 - index).join('.'));
}

/**
 * The names that a writer must read: each target, and the names above it that could be delegated.
 */
export function namesToRead(targets: readonly DnsTarget[]): string[] {
  return [...new Set(targets.flatMap((target) => [...pathTo(target), target.name]))];
}

/** The record sets at a name, preceded by the NS set of the highest delegation that hides it. */
export function liveSetsOf<Raw>(
  target: DnsTarget,
  setsAt: (name: string) => readonly LiveSet<Raw>[],
): LiveSet<Raw>[] {
  const isNs = ({ set }: LiveSet): boolean => set.type === 'NS';
  const delegations = pathTo(target).flatMap((name) =>
    setsAt(name)
      .filter(isNs)
      .map((one) => ({ ...one, delegates: name })),
  );
  const own = setsAt(target.name).filter((one) => !isNs(one) || delegations.length === 0);
  return [...delegations.slice(0, 1), ...own];
}

/** The record sets at the name itself, without the NS set of a delegation above it. */
export function ownSets({ name }: DnsTarget, live: readonly LiveSet[]): LiveSet[] {
  return live.filter(({ delegates = name }) => delegates === name);
}

/** Why resolvers will not get this name from this zone. Undefined if they will. */
export function whyHidden(target: DnsTarget, live: readonly LiveSet[]): StatusReason | undefined {
  const { name, domain, child } = target;
  const { set, delegates } = live.find((one) => one.delegates) ?? {};
  if (!set || !delegates) return target.ineffective;
  if (child && isWithin(child, delegates)) return superseded(name, child);
  const servers = 'values' in set ? ` to ${listSome(set.values, 2)}` : '';
  return statusReason(
    'HiddenByChildZone',
    `${domain} delegates ${delegates}${servers}, so a record for ${name} is not used here. Remove that NS set, or add ${delegates} to \`zones\` in the config.`,
  );
}

/** The status of a record in a parent zone once a configured child zone answers for the name. */
export function superseded(name: string, child: string): StatusReason {
  return statusReason(
    'HeldByAnother',
    `The zone ${child} now answers for ${name}. The record here is kept up to date in case that is undone; to remove it, name the child zone with zone=<id>.`,
  );
}

/** A name is either delegated or has records of its own. */
export function whyIncompatible(
  target: DnsTarget,
  held: DnsTarget,
  holder: string,
): StatusReason | undefined {
  if (isDelegation(target) === isDelegation(held)) return undefined;
  return isDelegation(held)
    ? statusReason(
        'HiddenByChildZone',
        `${target.name} is delegated to ${holder}. Choose another name, or add that zone to \`zones\`.`,
      )
    : statusReason(
        'WouldHideRecords',
        `Delegating ${target.name} would hide the record that ${holder} has there. Remove that declaration first.`,
      );
}
