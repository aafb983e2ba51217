import type { SweepRecord } from '../../engine/ledger/records.js';
import type { Diagnosis } from '../../deploy/event-path/check.js';
import { errorText } from '../../util/error-text.js';
import type { Access } from '../connect/access.js';
import type { AccountFilter, UnreachedAccounts } from '../status/accounts.js';

export type CheckName =
  | 'organization'
  | 'trail'
  | 'rules'
  | 'spokes'
  | 'zones'
  | 'google'
  | 'dead-letters'
  | 'sweep'
  | 'writing';

export interface Result {
  /** `note`: deliberate or temporary, but worth knowing. `unchecked`: the check could not run. */
  readonly result: 'ok' | 'note' | 'problem' | 'unchecked';
  readonly message: string;
  readonly remedy: string | null;
}

export interface Finding extends Result {
  readonly check: CheckName;
  readonly subject: string;
  /** All the members that it is about, if it sums up several checks. */
  readonly accounts?: readonly string[];
}

/** The deployment that the checks examine, with its latest sweep. */
export interface Examined extends Access {
  readonly sweep: SweepRecord | undefined;
  readonly unreached: UnreachedAccounts | undefined;
  /** The accounts and projects that the filters leave. */
  readonly isChosen: AccountFilter;
}

export function ok(message: string): Result {
  return { result: 'ok', message, remedy: null };
}

export function note(message: string, remedy: string): Result {
  return { result: 'note', message, remedy };
}

export function problem(message: string, remedy: string): Result {
  return { result: 'problem', message, remedy };
}

export function resultOf({ message, remedy, waste }: Diagnosis): Result {
  if (remedy) return problem(message, remedy);
  return waste ? note(waste, 'Set `trail: false` in the config, and deploy.') : ok(message);
}

export const OWN_RIGHTS =
  "Run it with credentials that may read this: see the operator's policy in docs/commands.md.";

export function unchecked(error: unknown): Result {
  return { result: 'unchecked', message: errorText(error), remedy: OWN_RIGHTS };
}

/** Runs a check. If it throws, the result is `unchecked`, and the other checks go on. */
export async function attempt(
  check: CheckName,
  subject: string,
  read: () => Promise<Result>,
): Promise<Finding> {
  return { check, subject, ...(await read().catch(unchecked)) };
}
