import type { History, Step } from './history.js';

/** A history that still `fails`, from which no single step or fault can be taken or simplified. */
export async function shrink(
  history: History,
  fails: (history: History) => Promise<boolean>,
): Promise<History> {
  let smallest = history;
  const attempt = async (change: Partial<History>): Promise<boolean> => {
    const smaller = { ...smallest, ...change };
    if (await fails(smaller)) smallest = smaller;
    return smallest === smaller;
  };

  for (let before; before !== smallest;) {
    before = smallest;
    if (smallest.faults.length > 1) await attempt({ faults: [] });
    for (let size = smallest.steps.length >> 1; size > 0; size >>= 1) {
      for (let start = smallest.steps.length - size; start >= 0; start -= size) {
        await attempt({ steps: smallest.steps.toSpliced(start, size) });
      }
    }
    for (const fault of smallest.faults) {
      await attempt({ faults: smallest.faults.filter((other) => other !== fault) });
    }
    for (const simplify of [withoutOption, withRest]) {
      for (const [index, step] of smallest.steps.entries()) {
        const simpler = simplify(step);
        if (simpler) await attempt({ steps: smallest.steps.with(index, simpler) });
      }
    }
  }
  return smallest;
}

function withoutOption(step: Step): Step | undefined {
  return step.wish.option && { ...step, wish: { ...step.wish, option: undefined } };
}

/** A pause that stays short is then part of the cause. */
function withRest(step: Step): Step | undefined {
  return step.pause === 'idle' ? undefined : { ...step, pause: 'idle' };
}
