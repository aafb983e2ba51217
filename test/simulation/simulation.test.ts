import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { MUTATIONS } from '../../scripts/mutations.js';
import { historyOf, type History } from './history.js';
import { OWN_THEMES, play } from './play.js';
import { shrink } from './shrink.js';
import { THEMES } from './themes.js';

const SAMPLES_PER_THEME = 4;
const histories = Array.from({ length: 500 }, (_, seed) => historyOf(seed + 1));

test.each(Object.keys({ ...THEMES, ...OWN_THEMES }))(
  'a sample of histories of %s passes',
  async (theme) => {
    const sample = histories.filter((one) => one.theme === theme).slice(0, SAMPLES_PER_THEME);
    const reports = [];
    for (const history of sample) reports.push(await play(history));
    expect(reports.map(({ violation }) => violation)).toEqual(
      Array(SAMPLES_PER_THEME).fill(undefined),
    );
    expect(reports.flatMap(({ story }) => story).join('\n')).toContain('latebind makes');
  },
);

test('a seed replays to the same story, faults and all', async () => {
  const history = histories.find(({ faults, steps }) => faults.length > 6 && steps.length > 15)!;
  const [first, second] = [await play(history), await play(historyOf(history.seed))];
  expect(Object.keys(first.counts).join()).toContain('fault:');
  expect(second.story).toEqual(first.story);
});

test('a failure shrinks to the steps and faults that it needs', async () => {
  const fails = ({ steps, faults }: History) =>
    faults.includes('crash') &&
    /create.*rename/.test(steps.map(({ action }) => action.replace(/^create.*/, 'create')).join());
  const smallest = await shrink(histories.find(fails)!, async (history) => fails(history));
  expect(smallest).toMatchObject({
    faults: ['crash'],
    steps: [
      { action: expect.stringContaining('create'), pause: 'idle' },
      { action: 'rename', pause: 'idle' },
    ],
  });
});

describe('the mutations', () => {
  test('cover all twelve invariants', () => {
    expect(new Set(MUTATIONS.map(({ invariant }) => invariant)).size).toBe(12);
  });

  test.each(MUTATIONS)('still apply: $fault', ({ file, from }) => {
    expect(readFileSync(file, 'utf8').split(from)).toHaveLength(2);
  });
});
