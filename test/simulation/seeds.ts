import fc from 'fast-check';
import { histories, type History } from './history.js';
import { play } from './play.js';
import type { Report } from './report.js';

export function historyOf(seed: number): History {
  return fc.sample(histories, { seed, numRuns: 1 })[0]!;
}

/** The smallest history found that fails the same check as this seed's. */
export async function shrink(
  seed: number,
  violation: string,
): Promise<{ history: History; report: Report }> {
  const checkOf = (text: string | undefined): string | undefined => text?.split(':')[0];
  const passes = async (history: History): Promise<boolean> =>
    checkOf((await play(history)).violation) !== checkOf(violation);
  const { counterexample } = await fc.check(fc.asyncProperty(histories, passes), {
    seed,
    numRuns: 1,
  });
  if (!counterexample)
    throw new Error(`Seed ${seed} did not fail again: the run is not repeatable.`);
  const [history] = counterexample;
  return { history, report: await play(history) };
}
