import type { Config } from '../../model/config.js';
import { placeKey, resourceKey } from '../../model/resource.js';
import { sameJson } from '../../util/same-json.js';
import type { Clock, Item, Table } from '../contracts/ports.js';
import { ByPlace, placeFirst } from './by-place.js';
import { History, HISTORY_PREFIX } from './history.js';
import { KeySet } from './key-set.js';
import { pagedTable, type PagedTable } from './paged-table.js';
import { Partition } from './partition.js';
import { Pauses } from './pauses.js';
import {
  FORMAT_VERSION,
  type Controls,
  type DeclarerRecord,
  type FormatRecord,
  type MemberRecord,
  type PlaceRecord,
  type PlaceResult,
  type ResourceRecord,
} from './records.js';
import { ScopeLedger } from './scope.js';
import { Searches } from './searches.js';
import { UrgentScopes } from './urgent-scopes.js';
import { Versioned } from './versioned.js';

/** A partition key bears 1,000 write units a second. Changing this needs a migration. */
const SHARDS = 8;

export class LedgerFormatError extends Error {
  override readonly name = 'LedgerFormatError';

  constructor(found: number) {
    super(
      `The ledger has format version ${found}, and this latebind reads up to ${FORMAT_VERSION}. Upgrade latebind.`,
    );
  }
}

/** Everything that latebind remembers, laid out in one table. docs/architecture.md has the keys. */
export class Ledger {
  readonly table: PagedTable;
  readonly resources: ByPlace<ResourceRecord>;
  readonly declarers: ByPlace<DeclarerRecord>;
  readonly searches: Searches;
  readonly members: Versioned<MemberRecord>;
  readonly places: Versioned<PlaceRecord>;
  readonly urgentScopes: UrgentScopes;
  readonly pauses: Pauses;
  readonly formats: Versioned<FormatRecord>;

  /** With `unmigrated`, single records are read from where format 1 has them. */
  constructor(
    private readonly rawTable: Table,
    private readonly clock: Clock,
    readonly unmigrated = false,
  ) {
    const table = (this.table = pagedTable(rawTable));
    const byPlace = <Value>(name: string, keyOf: (value: Value) => string): ByPlace<Value> =>
      unmigrated
        ? new ByPlace(new Partition(table, name), keyOf, clock)
        : new ByPlace(new Partition(table, name, SHARDS), keyOf, clock, placeFirst);
    this.resources = byPlace<ResourceRecord>('resource', ({ ref }) => resourceKey(ref));
    this.declarers = byPlace<DeclarerRecord>('declarer', ({ key }) => key);
    this.searches = new Searches(table, SHARDS, clock);
    this.members = this.versioned('member', ({ id }) => id);
    this.places = this.versioned('place', ({ place }) => placeKey(place));
    this.urgentScopes = new UrgentScopes(table, clock);
    this.pauses = new Pauses(table, clock);
    this.formats = this.versioned('meta', () => 'format');
  }

  /** Refuses a ledger of a later release. A writer also stamps a new one with its format. */
  async open(access: 'read' | 'write'): Promise<FormatRecord> {
    const stored = (await this.formats.get('format'))?.value;
    if (stored && stored.format > FORMAT_VERSION) throw new LedgerFormatError(stored.format);
    const current = { format: FORMAT_VERSION };
    if (!stored && access === 'write') await this.formats.replace(undefined, current);
    return stored ?? current;
  }

  /** Every item but the history, as it is stored, to make a copy. The functions may not scan. */
  rawItems(): AsyncIterable<Item> {
    return this.rawTable.scan(HISTORY_PREFIX);
  }

  history({ historyDays }: Pick<Config, 'historyDays'>): History {
    return new History(this.table, this.clock, historyDays);
  }

  placeResults(sweep: number): Partition<PlaceResult> {
    return new Partition(this.table, `sweep#${sweep}`);
  }

  scope(scope: string): ScopeLedger {
    return new ScopeLedger(this.table, scope, this.clock);
  }

  /** The declarers that depend on a resource or on a search. */
  watchers(topic: string): KeySet {
    return new KeySet(new Partition(this.table, `watch#${topic}`));
  }

  /** The keys of the resources that may match a search. Each one's own record decides. */
  matches(searchId: string): KeySet {
    return new KeySet(new Partition(this.table, `match#${searchId}`));
  }

  async control<Name extends keyof Controls>(name: Name): Promise<Controls[Name] | undefined> {
    return (await this.controls(name).get(name))?.value;
  }

  /** Applies `change` to the current value, again if another writer came between. */
  async updateControl<Name extends keyof Controls>(
    name: Name,
    change: (current: Controls[Name] | undefined) => Controls[Name] | undefined,
  ): Promise<void> {
    const store = this.controls(name);
    for (;;) {
      const stored = await store.get(name);
      const value = change(stored?.value);
      if (
        value === undefined ||
        sameJson(value, stored?.value) ||
        (await store.replace(stored, value))
      )
        return;
    }
  }

  private controls<Name extends keyof Controls>(name: Name): Versioned<Controls[Name]> {
    return this.versioned('control', () => name);
  }

  private versioned<Value>(pk: string, keyOf: (value: Value) => string): Versioned<Value> {
    return new Versioned(new Partition(this.table, pk), keyOf, this.clock);
  }
}

/** Whether the records are still where format 1 has them. Functions wait until they are not. */
export function awaitsMigration({ format, migratingSince }: FormatRecord): boolean {
  return format < FORMAT_VERSION || migratingSince !== undefined;
}
