import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { elect, VACANT, type Election } from '../../src/engine/apply/holders.js';
import type { Claim, HolderState } from '../../src/engine/ledger/records.js';
import { resourceKey } from '../../src/model/resource.js';
import { statusReason } from '../../src/model/status.js';
import { claim, CREATING, DAY, DELETED, LOST, NOW, UNTAGGED } from '../support/claims.js';

// The rows are those of "Who holds a link" in docs/declarations.md.

const NEW = { createdAt: NOW - DAY + 1 };
const HELD = { ...VACANT, holders: ['db'] };
const SOURCE = { kind: 'rds-instance', account: 'home', region: 'us-east-1', id: 'source' };

function run(before: HolderState, claims: Claim[], live?: unknown, written = live): Election {
  return elect(before, {
    claims,
    now: NOW,
    written,
    isLive: ({ value }) => value !== undefined && value === live,
    isPermitted: ({ account }) => account !== 'denied',
    isExclusive: ({ declarer }) => declarer === 'zone',
    same: Object.is,
  });
}

const names = (claims: readonly Pick<Claim, 'declarer'>[]): string =>
  claims.map(({ declarer }) => declarer).join();
/** The holders that are still declared. */
const holdersOf = ({ holders }: Election): string => names(holders.filter(({ ended }) => !ended));

test.each([
  ['is untagged', 'a tag', UNTAGGED, {}, ''],
  ['is untagged', 'an entry', UNTAGGED, { trusted: true }, 'b'],
  ['is deleted', 'a tag', DELETED, {}, 'b'],
])('an exclusive holder that %s, and %s on a new source', (_how, _what, left, other, holders) => {
  const claims = [claim('zone', left), claim('b', { ...NEW, ...other })];
  expect(holdersOf(run({ ...VACANT, holders: ['zone'] }, claims, 'zone'))).toBe(holders);
});

describe('db holds the link', () => {
  const db = claim('db');
  const deleted = claim('db', DELETED);
  const waiting = claim('db', { ...LOST, source: { ref: SOURCE, label: 'source' } });
  const sourceTag = claim(resourceKey(SOURCE), { ...DELETED, value: 'db' });

  test.each<[string, Claim[], string]>([
    [
      '8: its source, made again with the tag that it had',
      [waiting, claim(resourceKey(SOURCE), { ...NEW, lostValue: 'db' })],
      resourceKey(SOURCE),
    ],
    [
      "5: a rename of its source, while an edit's selector is ambiguous",
      [
        { ...waiting, verdict: statusReason('AmbiguousSource', '') },
        sourceTag,
        claim('b', { immutableId: sourceTag.immutableId }),
      ],
      'b',
    ],
    [
      '9: a selector whose next source is being created',
      [{ ...waiting, verdict: statusReason('SourceNotReady', '') }, sourceTag, claim('b', NEW)],
      'db',
    ],
    [
      '9: its source had a tag with another value',
      [waiting, { ...sourceTag, value: 'other' }, claim('b', NEW)],
      'db',
    ],
    ['9: its source, made again with a new tag', [waiting, claim(resourceKey(SOURCE), NEW)], 'db'],
    [
      '1: paused, against a priority',
      [claim('db', { mode: 'pause' }), claim('b', { priority: 1 })],
      'db',
    ],
    [
      '1: paused and without a source',
      [claim('db', { ...LOST, mode: 'pause' }), claim('b', { priority: 1 })],
      'db',
    ],
    [
      '2: the highest priority',
      [db, claim('b', { priority: 1 }), claim('c', { priority: 2 })],
      'c',
    ],
    ['3: an equal claim', [db, claim('b', NEW)], 'db'],
    ['3: a claim with the same value', [db, claim('b', { value: 'db' })], 'db,b'],
    [
      '3: two higher claims that differ',
      [db, claim('b', { priority: 1 }), claim('c', { priority: 1 })],
      'db',
    ],
    ["3: another account's priority", [db, claim('b', { priority: 9, account: 'other' })], 'db'],
    ['3: a priority that is not ready', [db, claim('b', { ...CREATING, priority: 1 })], 'db'],
    [
      '3: its source cannot be read',
      [claim('db', { standing: 'hold' }), claim('b', { priority: -1 })],
      'db',
    ],
    [
      '4: the same value, before a replacement',
      [deleted, claim('b', NEW), claim('c', { value: 'db' })],
      'c',
    ],
    [
      '5: a rename, before a standby',
      [deleted, claim('b', { priority: -1 }), claim('c', { immutableId: 'db' })],
      'c',
    ],
    [
      '5: no rename by a switchover',
      [deleted, claim('b', { immutableId: 'db', retired: true })],
      '',
    ],
    [
      '7: the highest standby',
      [deleted, claim('b', { priority: -2 }), claim('c', { priority: -1 })],
      'c',
    ],
    [
      '7: a standby, before a replacement',
      [deleted, claim('b', NEW), claim('c', { priority: -1 })],
      'c',
    ],
    ['7: a standby, for a lost source', [waiting, claim('b', { priority: -1 })], 'b'],
    [
      '7: no standby of another account',
      [deleted, claim('b', { priority: -1, account: 'other' })],
      '',
    ],
    [
      '7: a standby, not its copy',
      [deleted, claim('b', { ...NEW, priority: -1 }), claim('c', { priority: -1 })],
      'c',
    ],
    ['8: a replacement', [deleted, claim('b', NEW)], 'b'],
    ['8: a moved tag', [claim('db', UNTAGGED), claim('b', { declaredAt: NOW - 120_000 })], 'b'],
    ["8: the replacement of a reference's source", [waiting, sourceTag, claim('b', NEW)], 'b'],
    ['9: a new resource beside a waiting reference', [waiting, claim('b', NEW)], 'db'],
    ['10: a day-old copy', [deleted, claim('b', { createdAt: NOW - DAY })], ''],
    [
      '10: a copy that is older than the holder',
      [claim('db', { ...DELETED, createdAt: NOW - 1 }), claim('b', NEW)],
      '',
    ],
    ['10: a copy first seen with the deletion', [deleted, claim('b', { declaredAt: NOW })], ''],
    ['10: two replacements', [deleted, claim('b', NEW), claim('c', NEW)], ''],
    ['10: a replacement that is denied', [deleted, claim('b', { ...NEW, account: 'denied' })], ''],
  ])('row %s', (_, claims, holders) => {
    expect(holdersOf(run(HELD, claims, 'db'))).toBe(holders);
  });

  test('row 6: the link points at a claim, even one that was passed over', () => {
    const other = claim('b');
    const claims = [deleted, other, claim('c', { priority: -1 })];
    expect(holdersOf(run({ ...HELD, passedOver: [other] }, claims, 'b', 'db'))).toBe('b');
  });

  test('claims that shared it and now differ leave it with the unchanged one', () => {
    const claims = [claim('db', { value: 'changed' }), claim('b', { value: 'db' })];
    expect(holdersOf(run({ ...VACANT, holders: ['db', 'b'] }, claims, 'db'))).toBe('b');
  });

  test('the same holds for a link that latebind did not write', () => {
    const claims = [claim('db', { value: 'changed' }), claim('b', { value: 'db' })];
    const election = elect(
      { ...VACANT, holders: ['db', 'b'] },
      {
        claims,
        now: NOW,
        written: undefined,
        isLive: ({ value }) => value === 'db',
        isPermitted: () => true,
        same: Object.is,
      },
    );
    expect(holdersOf(election)).toBe('b');
  });

  test('a pool admits the members of its account and priority', () => {
    const pooled = true;
    const members = [claim('db', { pooled }), claim('b', { pooled })];
    const others = [claim('c', { pooled, account: 'other' }), claim('d', { pooled, priority: -1 })];
    expect(holdersOf(run(HELD, [...members, ...others, claim('e')], 'db'))).toBe('db,b');
  });

  test('a standby learns until when it would take over', () => {
    const next = claim('b', NEW);
    expect(run(HELD, [db, next], 'db').successors).toEqual({ claims: [next], until: NOW + 1 });
    expect(run(HELD, [db, claim('b')], 'db').successors).toEqual({ claims: [] });
  });
});

describe('nobody holds the link', () => {
  test.each<[string, Claim[], string]>([
    ['11: the claim that it points at', [claim('b'), claim('live')], 'live'],
    ['11: unless that is outranked', [claim('b', { priority: 1 }), claim('live')], 'b'],
    ['12: the highest priority', [claim('b'), claim('c', { priority: 1 })], 'c'],
    ['12: claims that agree', [claim('b'), claim('c', { value: 'b', account: 'other' })], 'b,c'],
    ['13: equal claims', [claim('b'), claim('c')], ''],
    ['13: two accounts', [claim('b'), claim('c', { priority: 1, account: 'other' })], ''],
  ])('row %s', (_, claims, holders) => {
    const election = run(VACANT, claims, 'live');
    expect([holdersOf(election), election.tied]).toEqual([holders, holders ? [] : claims]);
  });
});

describe('over several elections', () => {
  /** Returns the holders after each. The link has the last holder's value. */
  function holdersThrough(...rounds: Claim[][]): string[] {
    let [state, live]: [HolderState, unknown] = [HELD, 'db'];
    return rounds.map((claims) => {
      const election = run(state, claims, live);
      [state, live] = [election.holderState, election.holders[0]?.value];
      return holdersOf(election);
    });
  }
  const [db, copy] = [claim('db', { priority: 2 }), claim('copy', { priority: 2 })];
  const [second, third] = [claim('second', { priority: 1 }), claim('third')];

  test('a standby still takes over after the holder was renamed', () => {
    const renamed = claim('renamed', { priority: 2, immutableId: 'db' });
    expect(
      holdersThrough(
        [{ ...db, ...DELETED }, renamed, second],
        [{ ...renamed, ...DELETED }, second],
      ),
    ).toEqual(['renamed', 'second']);
  });

  test('standbys take over one after the other', () => {
    expect(
      holdersThrough([{ ...db, ...DELETED }, second, third], [{ ...second, ...DELETED }, third]),
    ).toEqual(['second', 'third']);
  });

  test.each([
    ['is deleted', DELETED],
    ['loses its address', LOST],
  ])('a copy does not take the link from the standby when the holder %s', (_, fate) => {
    const after = [{ ...db, ...fate }, copy, second];
    expect(holdersThrough(after, after)).toEqual(['second', 'second']);
  });

  test('a holder that gets its address back takes the link back from its standby', () => {
    const stopped = [{ ...db, ...LOST }, copy, second];
    expect(holdersThrough(stopped, stopped, [db, copy, second]).at(-1)).toBe('db');
  });

  test('an entry whose source comes back takes the link back from its standby', () => {
    const entry = { ...db, immutableId: undefined };
    expect(holdersThrough([{ ...entry, ...LOST }, second], [entry, second])).toEqual([
      'second',
      'db',
    ]);
  });

  test('a standby that is not ready when the holder goes takes over once it is', () => {
    expect(
      holdersThrough([{ ...db, ...DELETED }, { ...second, ...CREATING }, third], [second, third]),
    ).toEqual(['third', 'second']);
  });

  test('a copy does not become a standby when the holder raises its priority', () => {
    const raised = claim('db', { priority: 3 });
    expect(holdersThrough([db, copy], [raised, copy], [{ ...raised, ...DELETED }, copy])).toEqual([
      'db',
      'db',
      '',
    ]);
  });

  test('a claim that was passed over waits, also through a rename, until it is edited', () => {
    const { holderState } = run(HELD, [{ ...db, ...DELETED }, copy], 'db');
    const vacant = { ...holderState, holders: [] };
    expect(holdersOf(run(vacant, [{ ...copy, declarer: 'renamed' }]))).toBe('');
    expect(holdersOf(run(vacant, [claim('copy', { priority: 3 })]))).toBe('copy');
  });

  test('a replacement that is still being created is not passed over', () => {
    const claims = [
      claim('db', DELETED),
      claim('b', { ...NEW, ...CREATING }),
      claim('c', CREATING),
    ];
    expect(names(run(HELD, claims, 'db').holderState.passedOver)).toBe('c');
  });
});

describe('for any claims', () => {
  const traits = {
    priority: fc.integer({ min: 0, max: 2 }),
    account: fc.constantFrom('home', 'home', 'home', 'other', 'denied'),
    createdAt: fc.constantFrom(NOW - 40 * DAY, NOW - 2 * DAY, NOW - 1000),
  };
  const rivals = fc
    .array(
      fc.tuple(
        fc.record(traits),
        fc.constantFrom('x', 'y', 'z'),
        fc.constantFrom({}, {}, CREATING, LOST),
      ),
    )
    .map((all) =>
      all
        .slice(0, 5)
        .map(([own, value, fate], index) => claim(`r${index}`, { ...own, value, ...fate })),
    );
  const holder = fc
    .tuple(traits.priority, fc.constantFrom({}, LOST, DELETED, UNTAGGED))
    .map(([priority, fate]) => claim('db', { priority, ...fate }));
  const holds = (property: (db: Claim, others: Claim[]) => void): void =>
    fc.assert(fc.property(holder, rivals, property), { seed: 1, numRuns: 1000 });

  test('a new holder is ready and permitted, and all holders have one value', () => {
    holds((db, others) => {
      const { holders } = run(HELD, [db, ...others], 'db');
      const unfit = holders.filter(
        ({ standing, account }) => standing !== 'ready' || account === 'denied',
      );
      expect(unfit.filter((one) => one !== db)).toEqual([]);
      expect(new Set(holders.map(({ value }) => value)).size).toBe(1);
    });
  });

  test('their order does not change the value', () => {
    holds((db, others) => {
      const valueFor = (claims: Claim[]) => run(HELD, claims, 'db').holders[0]?.value;
      expect(valueFor([...others.toReversed(), db])).toBe(valueFor([db, ...others]));
    });
  });

  test('a second election changes neither the value nor whose settings count', () => {
    const party = fc.tuple(
      fc.record({ ...traits, mode: fc.constantFrom(undefined, undefined, 'pause' as const) }),
      fc.constantFrom('x', 'y'),
      fc.constantFrom({}, {}, {}, LOST, DELETED, UNTAGGED),
      fc.constantFrom('', 'holders', 'copies', 'passedOver'),
    );
    const outcome = ({ holders }: Election) => {
      const declared = holders.filter(({ ended }) => !ended);
      const isPaused = declared.some(({ meaning }) => meaning.mode);
      const lead = isPaused ? undefined : declared.find(({ standing }) => standing === 'ready');
      return { declared: new Set(declared), lead, isPaused };
    };
    const property = fc.property(fc.array(party, { maxLength: 5 }), (parties) => {
      const claims = parties.map(([own, value, fate, role], index) =>
        claim(`r${index}`, { ...own, value: role === 'holders' ? 'x' : value, ...fate }),
      );
      const as = (role: string) => claims.filter((_, index) => parties[index]![3] === role);
      const holders = as('holders').map(({ declarer }) => declarer);
      const live = holders.length > 0 ? 'x' : undefined;
      const before = { holders, copies: as('copies'), passedOver: as('passedOver') };
      const first = run(before, claims, live);
      const { lead, isPaused } = outcome(first);
      const second = run(first.holderState, claims, isPaused ? live : lead?.value);
      expect(outcome(second)).toEqual(outcome(first));
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  test("a copy that is over a day old never gets the link, whatever the holder's fate", () => {
    holds((db, others) => {
      const copy = claim('copy', { priority: db.meaning.priority, createdAt: NOW - 2 * DAY });
      const claims = [db, copy, ...others];
      const first = run(HELD, claims, 'db');
      const second = run(first.holderState, claims, first.holders[0]?.value);
      expect([...first.holders, ...second.holders]).not.toContain(copy);
    });
  });
});

test('a renamed resource that stands by behind its old name is no copy', () => {
  const claims = [claim('db'), claim('renamed', { immutableId: 'db' }), claim('other')];
  expect(names(run(HELD, claims, 'db').holderState.copies)).toBe('other');
});

test('a shared link stays with the unchanged claim while the config allows neither', () => {
  const denied = { account: 'denied' };
  const claims = [claim('changed', denied), claim('db', denied)];
  expect(holdersOf(run({ ...VACANT, holders: ['changed', 'db'] }, claims, 'db'))).toBe('db');
});

test('a paused holder without a source keeps the link when the other holder changes its value', () => {
  const claims = [claim('renamed'), claim('paused', { ...LOST, mode: 'pause', value: 'db' })];
  expect(holdersOf(run({ ...VACANT, holders: ['renamed', 'paused'] }, claims, 'db'))).toBe(
    'paused',
  );
});

test.each([{}, LOST])('a paused holder without a source guards the link that it shares', (fate) => {
  const claims = [
    claim('paused', { ...LOST, mode: 'pause', value: 'db' }),
    claim('db', fate),
    claim('higher', { priority: 1 }),
  ];
  expect(holdersOf(run({ ...VACANT, holders: ['db', 'paused'] }, claims, 'db'))).toBe('db,paused');
});

test("a copy is passed over if a lower priority succeeds the tag of an entry's source", () => {
  const claims = [
    claim('db', { ...LOST, source: { ref: SOURCE, label: 'source' } }),
    claim(resourceKey(SOURCE), { ...DELETED, value: 'db', priority: 1 }),
    claim('copy', { priority: 1 }),
    claim('lower'),
  ];
  const { holderState } = run(HELD, claims);
  expect(holdersOf(run(holderState, claims, 'lower'))).toBe('lower');
});
