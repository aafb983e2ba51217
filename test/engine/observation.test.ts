import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { kindNamed } from '../../src/engine/contracts/catalog.js';
import {
  lookupResultOf,
  nextRecord,
  type Observation,
} from '../../src/engine/discover/observation.js';
import type { ResourceRecord } from '../../src/engine/ledger/records.js';
import type { Resource } from '../../src/model/resource.js';
import { defaultSettings } from '../../src/model/config.js';
import { SANDBOX_HOME } from '../../src/sandbox/sandbox.js';
import { catalog } from '../../src/registry/registry.js';

// The rules of "When a link is removed" in docs/declarations.md.

const TAG = 'latebind:dns';
const ref = { kind: 'rds-instance', account: '111111111111', region: 'us-east-1', id: 'db' };
const resource: Resource = { ref, uri: 'db', phase: 'ready', tags: { [TAG]: 'a' }, attributes: {} };
const found = (change: Partial<Resource>) =>
  ({ reading: { status: 'found', resource: { ...resource, ...change } } }) as const;

const READS = {
  found: found({}),
  untagged: found({ tags: {} }),
  'tags unreadable': found({ tags: undefined }),
  creating: found({ phase: 'pending' }),
  deleting: found({ phase: 'deleting' }),
  missing: { reading: { status: 'missing' } },
  'missing after its delete event': {
    reading: { status: 'missing' },
    byEvent: true,
    deleted: true,
  },
  'found after its delete event': { ...found({}), byEvent: true, deleted: true },
  failed: { reading: { status: 'failed', message: 'Denied.' } },
} satisfies Record<string, Omit<Observation, 'ref'>>;

type Read = readonly [second: number, what: keyof typeof READS];

/** The record of a tagged resource after these further reads. */
function after(reads: readonly Read[], kind = 'rds-instance'): ResourceRecord {
  const terms = {
    kind: kindNamed(catalog, kind),
    keywords: ['dns'],
    searches: [],
    settings: defaultSettings(SANDBOX_HOME),
  };
  return reads.reduce(
    (record, [second, what]) =>
      nextRecord(record, { ref, ...READS[what] }, { ...terms, now: second * 1000 }),
    nextRecord(undefined, { ref, ...READS.found }, { ...terms, now: -1000 }),
  );
}

const presenceOf = (record: ResourceRecord): string => lookupResultOf(record, 'db').presence;

describe('a database', () => {
  test.each<[string, Read[], string]>([
    ['being deleted', [[0, 'deleting']], 'absent'],
    ['not found once', [[0, 'missing']], 'doubtful'],
    [
      'not found for under 2 minutes',
      [
        [0, 'missing'],
        [119, 'missing'],
      ],
      'doubtful',
    ],
    [
      'not found for 2 minutes',
      [
        [0, 'missing'],
        [120, 'missing'],
      ],
      'absent',
    ],
    [
      'found in between',
      [
        [0, 'missing'],
        [60, 'found'],
        [120, 'missing'],
      ],
      'doubtful',
    ],
    [
      'not found, then unreadable',
      [
        [0, 'missing'],
        [120, 'failed'],
      ],
      'doubtful',
    ],
    [
      'deleted 9 s ago',
      [
        [0, 'missing after its delete event'],
        [9, 'missing'],
      ],
      'doubtful',
    ],
    [
      'deleted 10 s ago',
      [
        [0, 'missing after its delete event'],
        [10, 'missing'],
      ],
      'absent',
    ],
    [
      'gone soon after its delete event',
      [
        [0, 'found after its delete event'],
        [10, 'missing'],
        [20, 'missing'],
      ],
      'absent',
    ],
    [
      'gone long after a delete event',
      [
        [0, 'found after its delete event'],
        [60, 'missing'],
        [70, 'missing'],
      ],
      'doubtful',
    ],
    [
      'unreadable twice',
      [
        [0, 'failed'],
        [10, 'failed'],
      ],
      'present',
    ],
    [
      'unreadable three times',
      [
        [0, 'failed'],
        [10, 'failed'],
        [30, 'failed'],
      ],
      'doubtful',
    ],
    [
      'gone, then unreadable',
      [
        [0, 'missing'],
        [120, 'missing'],
        [130, 'failed'],
      ],
      'absent',
    ],
    [
      'gone, then made again',
      [
        [0, 'missing'],
        [120, 'missing'],
        [130, 'found'],
      ],
      'present',
    ],
  ])('%s', (_, reads, presence) => {
    expect(presenceOf(after(reads))).toBe(presence);
  });

  test.each<[string, Read[], boolean]>([
    [
      'removed under 2 minutes ago',
      [
        [0, 'untagged'],
        [119, 'untagged'],
      ],
      true,
    ],
    [
      'removed 2 minutes ago',
      [
        [0, 'untagged'],
        [120, 'untagged'],
      ],
      false,
    ],
    [
      'put back in between',
      [
        [0, 'untagged'],
        [60, 'found'],
        [120, 'untagged'],
      ],
      true,
    ],
    [
      'unreadable for a day',
      [
        [0, 'tags unreadable'],
        [86_400, 'tags unreadable'],
      ],
      true,
    ],
    [
      'removed, then unreadable',
      [
        [0, 'untagged'],
        [120, 'tags unreadable'],
      ],
      true,
    ],
  ])('with its tag %s', (_, reads, declares) => {
    expect(after(reads).declares ?? false).toBe(declares);
  });

  test.each<[string, Read[], number | undefined]>([
    ['at rest', [[0, 'found']], undefined],
    ['being created', [[0, 'creating']], 9],
    [
      'being created for 30 minutes',
      [
        [0, 'creating'],
        [1800, 'creating'],
      ],
      1860,
    ],
    [
      'being created for a day',
      [
        [0, 'creating'],
        [86_400, 'creating'],
      ],
      undefined,
    ],
    ['not found', [[0, 'missing']], 10],
    ['untagged', [[0, 'untagged']], 120],
    [
      'unreadable twice',
      [
        [0, 'failed'],
        [10, 'failed'],
      ],
      30,
    ],
  ])('is read again in time when it is %s', (_, reads, second) => {
    expect(after(reads).recheckAt).toBe(second && second * 1000);
  });
});

test('an instance, whose public address returns to a pool, is confirmed after 10 s', () => {
  const twice = (what: Read[1], second: number) =>
    after(
      [
        [0, what],
        [second, what],
      ],
      'ec2-instance',
    );
  expect([9, 10].map((second) => presenceOf(twice('missing', second)))).toEqual([
    'doubtful',
    'absent',
  ]);
  expect([9, 10].map((second) => twice('untagged', second).declares)).toEqual([true, undefined]);
});

describe('for any reads', () => {
  function holds(kinds: Read[1][], property: (reads: Read[]) => void): void {
    const step = fc.tuple(fc.constantFrom(1, 10, 60, 119, 120, 4000), fc.constantFrom(...kinds));
    const reads = fc.array(step, { minLength: 1, maxLength: 8 }).map((steps) => {
      let second = 0;
      return steps.map(([wait, what]): Read => [(second += wait), what]);
    });
    fc.assert(fc.property(reads, property), { seed: 1, numRuns: 500 });
  }

  /** The seconds between the first and the last such read since the resource was last found. */
  function spanOf(reads: Read[], what: Read[1]): number {
    const since = reads.slice(reads.findLastIndex(([, one]) => one === 'found') + 1);
    const seconds = since.filter(([, one]) => one === what).map(([second]) => second);
    return (seconds.at(-1) ?? 0) - (seconds[0] ?? 0);
  }

  test('a resource is gone exactly when two reads 2 minutes apart have missed it', () => {
    holds(['found', 'missing', 'failed'], (reads) => {
      expect(presenceOf(after(reads)) === 'absent').toBe(spanOf(reads, 'missing') >= 120);
    });
  });

  test('a tag is gone exactly when two reads 2 minutes apart have missed it', () => {
    holds(['found', 'untagged', 'tags unreadable', 'failed'], (reads) => {
      expect(!after(reads).declares).toBe(spanOf(reads, 'untagged') >= 120);
    });
  });

  test('a removal that waits for its second read has that read scheduled', () => {
    holds(['found', 'missing', 'untagged', 'failed'], (reads) => {
      const record = after(reads);
      const waits = !record.gone && (record.missingSince ?? record.vanished) !== undefined;
      expect(!waits || record.recheckAt! > reads.at(-1)![0] * 1000).toBe(true);
    });
  });
});
