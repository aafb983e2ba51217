import { DAY_MS } from '../../util/durations.js';

export const REPLACEMENT_AGE_MS = DAY_MS;

/** Whether a resource was created after the holder and is under a day old. */
export function isRecentReplacement(
  holderCreatedAt: number,
  createdAt: number,
  now: number,
): boolean {
  return createdAt > holderCreatedAt && now - createdAt < REPLACEMENT_AGE_MS;
}
