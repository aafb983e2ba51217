import type { Change } from '../../engine/contracts/writer.js';
import { groupBy } from '../../util/collect.js';
import { sameJson } from '../../util/same-json.js';
import { isAt, type DnsTarget, type DnsValue, type LiveSet, type RecordSet } from './records.js';

/** The deletions and additions at one name. They share a batch, so the name always resolves. */
export interface Edit<Raw = unknown> {
  /** The links whose changes it makes. */
  readonly ids: readonly string[];
  readonly target: DnsTarget;
  readonly remove: readonly LiveSet<Raw>[];
  /** `like` is the replaced set. The new set keeps its settings that latebind does not manage, which `was` lacks. */
  readonly add: readonly {
    readonly set: RecordSet;
    readonly like?: Raw;
    readonly was?: RecordSet;
  }[];
}

/** The size of a batch, in the units that providers limit. */
export interface Size {
  readonly sets: number;
  readonly values: number;
  readonly characters: number;
}

type DnsChange<Raw> = Change<DnsTarget, DnsValue, readonly LiveSet<Raw>[]>;

/** One edit for each change, or for several that must be made together. */
export function editsOf<Raw>(changes: readonly DnsChange<Raw>[]): Edit<Raw>[] {
  return [...groupBy(changes, ({ batch, id }) => batch ?? id).values()].map((some) =>
    some.map(editOf).reduce((a, b) => ({
      ...a,
      ids: [...a.ids, ...b.ids],
      remove: [...a.remove, ...b.remove],
      add: [...a.add, ...b.add],
    })),
  );
}

function editOf<Raw>({ id, target, live = [], from = [], to = [] }: DnsChange<Raw>): Edit<Raw> {
  const has = (value: DnsValue, set: RecordSet): boolean =>
    value.some((other) => sameJson(other, set));
  const before = from.flatMap((was) =>
    live
      .filter((one) => isAt(target, one) && one.set.type === was.type)
      .map((one) => ({ was, one })),
  );
  return {
    ids: [id],
    target,
    remove: before.filter(({ was }) => !has(to, was)).map(({ one }) => one),
    add: to
      .filter((set) => !has(from, set))
      .map((set) => {
        const { was, one } = before.find(({ was }) => was.type === set.type) ?? before[0] ?? {};
        return { set, like: one?.raw, was };
      }),
  };
}

/** Splits an edit into one edit for each record type. */
export function byType<Raw>(edit: Edit<Raw>): Edit<Raw>[] {
  const types = new Set([...edit.remove, ...edit.add].map(({ set }) => set.type));
  return [...types].map((type) => ({
    ...edit,
    remove: edit.remove.filter(({ set }) => set.type === type),
    add: edit.add.filter(({ set }) => set.type === type),
  }));
}

export function sizeOf(edit: Edit, before: Size = { sets: 0, values: 0, characters: 0 }): Size {
  const sets = [...edit.remove, ...edit.add].map(({ set }) => set);
  const values = sets.flatMap(valuesOf);
  return {
    sets: before.sets + sets.length,
    values: before.values + values.length,
    // A host is sent with its final dot.
    characters: before.characters + values.join('.').length + 1,
  };
}

/** The number of record sets that the edit adds to the zone. Negative if it removes more. */
export function growthOf({ add, remove }: Edit): number {
  return add.length - remove.length;
}

/** Whether `edit` would exceed any quota that `refused` exceeded. */
export function needsAsMuch(edit: Edit, refused: Edit): boolean {
  const largest = ({ add }: Edit): number =>
    Math.max(...add.map(({ set }) => valuesOf(set).length));
  const growth = growthOf(refused);
  return growth > 0 && growthOf(edit) >= growth && largest(edit) >= largest(refused);
}

function valuesOf(set: RecordSet): readonly string[] {
  return 'values' in set ? set.values : [set.alias.host];
}
