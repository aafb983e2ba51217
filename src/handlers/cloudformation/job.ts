import { z } from 'zod';
import { MAX_DELAY_SECONDS } from '../../engine/contracts/messages.js';
import type { Message } from '../../engine/contracts/ports.js';
import { requestSchema, timeoutMs } from './request.js';

/** A message on the provider's own queue. */
export const jobSchema = z.object({
  /** A `poll` does the work. The `backstop` reports a timeout if the polls crash or hang. */
  role: z.enum(['poll', 'backstop']),
  request: requestSchema,
  issuedAt: z.number(),
});

export type Job = z.output<typeof jobSchema>;

export const SHORTEST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 120_000;
const LONGEST_MARGIN_MS = 60_000;

/** When CloudFormation stops waiting for a response. */
export function expiryOf({ request, issuedAt }: Job): number {
  return issuedAt + timeoutMs(request);
}

/** When the job reports a timeout. A poll does so first, as it knows what is missing. */
export function deadlineOf(job: Job): number {
  const margin = Math.min(timeoutMs(job.request) / 3, LONGEST_MARGIN_MS);
  return expiryOf(job) - (job.role === 'poll' ? margin : margin / 2);
}

/** The delay before the next run. It grows to a quarter of the time waited: polls can be costly. */
export function pauseOf(job: Job, now: number): number {
  const left = deadlineOf(job) - now;
  if (job.role === 'backstop') return left;
  return Math.min(Math.max((now - job.issuedAt) / 4, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS, left);
}

export function messageOf(job: Job, delayMs: number): Message {
  const delaySeconds = Math.min(Math.max(Math.ceil(delayMs / 1000), 0), MAX_DELAY_SECONDS);
  return { body: JSON.stringify(job), delaySeconds };
}
