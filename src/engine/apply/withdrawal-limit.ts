import { digest } from '../../util/digest.js';
import { HOUR_MS } from '../../util/durations.js';
import type { Engine } from '../shared/context.js';

/** Returns the links that fit under `maxWithdrawalsPerHour`. A retried link counts once. */
export async function reserveWithdrawals(
  { ledger, settings, clock }: Engine,
  links: readonly string[],
): Promise<Set<string>> {
  let granted = new Set<string>();
  if (links.length === 0) return granted;
  await ledger.updateControl('withdrawals', (stored = {}) => {
    const now = clock.now();
    const recent = new Map(Object.entries(stored).filter(([, at]) => at > now - HOUR_MS));
    granted = new Set();
    for (const link of links) {
      const key = digest(link).slice(0, 10);
      if (!recent.has(key) && recent.size >= settings.maxWithdrawalsPerHour) continue;
      recent.set(key, recent.get(key) ?? now);
      granted.add(link);
    }
    return Object.fromEntries(recent);
  });
  return granted;
}
