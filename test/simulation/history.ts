import fc from 'fast-check';
import { FAULTS, type FaultName } from './faults.js';
import { THEMES, type ThemeName } from './themes.js';

// A history is plain data, so that it shrinks. A number in it picks one of whatever there is to
// pick from when its step comes, and a step that cannot be done then is skipped.

export type Option =
  | 'ttl=30'
  | 'priority=1'
  | 'priority=2'
  | 'retain=true'
  | 'mode=pause'
  | 'mode=observe'
  | 'adopt=true';

/** A declaration, before a theme has put it into words. */
export interface Wish {
  readonly link: number;
  readonly source: number;
  readonly option: Option | undefined;
}

const pick = fc.noBias(fc.nat(59));

function weighted<const Value>(...choices: [weight: number, value: Value][]) {
  return fc.noBias(
    fc.constantFrom(...choices.flatMap(([weight, value]) => Array<Value>(weight).fill(value))),
  );
}

const wish = fc.record({
  link: pick,
  source: pick,
  option: weighted<Option | undefined>(
    [14, undefined],
    [2, 'ttl=30'],
    [2, 'priority=1'],
    [1, 'priority=2'],
    [1, 'retain=true'],
    [1, 'mode=pause'],
    [1, 'mode=observe'],
    [1, 'adopt=true'],
  ),
});

const action = weighted(
  [8, 'create'],
  [2, 'create-old'],
  [7, 'tag'],
  [5, 'set-entry'],
  [3, 'label'],
  [6, 'delete'],
  [3, 'untag'],
  [2, 'remove-entry'],
  [2, 'flicker'],
  [3, 'mistype'],
  [3, 'restore'],
  [4, 'replace'],
  [4, 'rename'],
  [3, 'switch-over'],
  [6, 'stop-or-start'],
  [3, 'overwrite'],
  [4, 'imitate'],
  [3, 'erase'],
  [2, 'fight'],
  [2, 'adopt'],
  [1, 'narrow-or-widen'],
  [1, 'observe-or-write'],
  [1, 'brake-or-resume'],
  [1, 'remake-zone'],
  [2, 'sweep'],
  [1, 'let-a-day-pass'],
  [1, 'outage'],
);

/** Milliseconds; or until nothing is left to happen; or that, without faults and with a sweep. */
const pause = weighted<number | 'idle' | 'swept'>(
  [3, 0],
  [1, 1200],
  [1, 2500],
  [2, 6500],
  [1, 8000],
  [2, 30_000],
  [1, 125_000],
  [1, 200_000],
  [5, 'idle'],
  [1, 'swept'],
);

const step = fc.record({ action, subject: pick, wish, pause });

type Sample<Of> = Of extends fc.Arbitrary<infer Value> ? Value : never;
export type Step = Sample<typeof step>;

export interface History {
  readonly theme: ThemeName;
  /** Decides the latencies, which calls fail, and the IDs that the clouds generate. */
  readonly seed: number;
  readonly faults: readonly FaultName[];
  readonly steps: readonly Step[];
}

const themes = Object.entries(THEMES).map(([name, { weight }]): [number, ThemeName] => [
  weight,
  name as ThemeName,
]);

export const histories: fc.Arbitrary<History> = fc.record({
  theme: fc.noShrink(weighted(...themes)),
  seed: fc.noShrink(fc.noBias(fc.nat())),
  faults: fc.noBias(fc.subarray([...FAULTS])),
  steps: fc.noBias(fc.array(step, { maxLength: 60, size: 'max' })),
});

export function choose<Item>(items: readonly Item[], number: number): Item | undefined {
  return items[number % items.length];
}
