import { chunks, concurrently } from '../../util/concurrently.js';
import { wakeMessages } from '../contracts/messages.js';
import type { Evaluator, Task } from '../discover/evaluator.js';
import type { Engine } from '../shared/context.js';

const DECLARERS_AT_ONCE = 25;
const CHUNKS_AT_ONCE = 4;
/** Work goes to discover only near the time-out, since discover does not wait for rival claims. */
const OVERTIME_MS = 8 * 60_000;

/**
 * Evaluates any number of declarers in bounded memory. Those that are still waiting long after
 * `deadline` are left to discover, except config entries, which only the sweep may change.
 */
export async function evaluateInChunks(
  { clock, queues }: Engine,
  evaluator: Evaluator,
  tasks: readonly Task[],
  deadline: number,
): Promise<void> {
  const evaluate = async (some: Task[]): Promise<void> => {
    const canWait =
      clock.now() > deadline + OVERTIME_MS && some.every(({ entry }) => entry === undefined);
    if (canWait) await queues.hints.send(wakeMessages(some.map(({ key }) => key)));
    else await evaluator.run(some);
  };
  await concurrently(chunks(tasks, DECLARERS_AT_ONCE), evaluate, CHUNKS_AT_ONCE);
}
