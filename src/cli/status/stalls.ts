import { defaultSettings, type Settings } from '../../model/config.js';
import { MISSED_SWEEPS, WORKERS } from '../../model/topology.js';
import { DAY_MS } from '../../util/durations.js';
import type { Deployment } from '../connect/deployment.js';
import { roughly } from '../options/duration.js';
import { counted } from '../output/plural.js';
import { styled, type Terminal } from '../output/terminal.js';

const FORGOTTEN_BRAKE_MS = DAY_MS;

/** A problem with the whole deployment, which no single status row shows. */
export interface Stall {
  readonly reason: 'SweepOverdue' | 'DeadLetters' | 'BrakeLeftOn';
  readonly message: string;
}

export async function readStalls(deployment: Deployment): Promise<Stall[]> {
  const found = await Promise.all(
    [overdueSweep, deadLetters, forgottenBrake].map((read) => read(deployment)),
  );
  return found.filter((stall) => stall !== undefined);
}

/** Warns that an answer from the ledger may be out of date. */
export async function warnOfStalls(terminal: Terminal, deployment: Deployment): Promise<void> {
  for (const { message } of await readStalls(deployment)) {
    terminal.notice(styled('yellow', 'warning'), `: ${message}`);
  }
}

/** A sweep is overdue after three intervals, but never before it could have timed out. */
export function overdueAfterMs({ sweepMinutes }: Settings): number {
  return Math.max(MISSED_SWEEPS * sweepMinutes * 60, WORKERS.sweep.visibilitySeconds) * 1000;
}

async function overdueSweep(deployment: Deployment): Promise<Stall | undefined> {
  const { ledger, clock, cloud, settings = defaultSettings(cloud.home) } = deployment;
  const sweep = await ledger.control('sweep');
  const finishedAt = sweep?.finishedAt ?? sweep?.previousFinishedAt;
  // If sweeps keep starting but never finish, the last start is recent. Count from the stack's
  // creation.
  const since = finishedAt ?? Math.min(sweep?.startedAt ?? Infinity, deployment.createdAt);
  const age = clock.now() - since;
  if (age < overdueAfterMs(settings)) return undefined;
  const message = `The sweep is overdue: none has finished for ${roughly(age)}, and one is due every ${counted(settings.sweepMinutes, 'minute')}. The states may be out of date. Run "latebind doctor".`;
  return { reason: 'SweepOverdue', message };
}

async function deadLetters({ cloud, deadLetterUrls }: Deployment): Promise<Stall | undefined> {
  // The IAM policy for `status` does not allow this call, so ignore a failure. `doctor` reports it.
  const lengths = await Promise.all(
    deadLetterUrls.map((url) => cloud.queueLength(url).catch(() => 0)),
  );
  const total = lengths.reduce((sum, length) => sum + length, 0);
  if (!(total > 0)) return undefined;
  const message = `The dead-letter queues hold ${counted(total, 'message')} that failed on every retry. "latebind doctor" says what to do.`;
  return { reason: 'DeadLetters', message };
}

async function forgottenBrake({ ledger, clock }: Deployment): Promise<Stall | undefined> {
  const brake = await ledger.control('brake');
  if (!brake?.on || clock.now() - brake.since < FORGOTTEN_BRAKE_MS) return undefined;
  const message =
    'The brake has been left on for over a day. Until "latebind brake off", even links to deleted resources stay.';
  return { reason: 'BrakeLeftOn', message };
}
