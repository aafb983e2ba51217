import type { Clock, ItemKey } from '../contracts/ports.js';
import { keyPart, type Partition, type Stored } from './partition.js';

/** Far longer than any function or message can hold a stale read. */
const TOMBSTONE_SECONDS = 2 * 24 * 3600;

export function tombstoneExpiry(clock: Clock): number {
  return Math.floor(clock.now() / 1000) + TOMBSTONE_SECONDS;
}

/** Records under optimistic locking: a write succeeds only over the version that was read. */
export class Versioned<Value> {
  constructor(
    protected readonly partition: Partition<Value>,
    protected readonly keyOf: (value: Value) => string,
    private readonly clock: Clock,
    /** Rearranges a key, so that records which are listed together share a prefix. */
    private readonly arrange = (key: string) => key,
  ) {}

  get(key: string): Promise<Stored<Value> | undefined> {
    return this.partition.get(this.sortKey(key));
  }

  async getMany(keys: readonly string[]): Promise<Map<string, Stored<Value>>> {
    return this.byKey(await this.partition.getMany(keys.map((key) => this.sortKey(key))));
  }

  /** Every record, with only one page in memory at a time. */
  all(): AsyncIterable<Stored<Value>> {
    return this.partition.stream();
  }

  async byId(): Promise<Map<string, Stored<Value>>> {
    return this.byKey(await this.partition.list());
  }

  itemKey(value: Value): ItemKey {
    return this.partition.itemKey(this.sortKey(this.keyOf(value)));
  }

  /** Undefined if someone else has written since `previous` was read. */
  async replace(
    previous: Stored<Value> | undefined,
    value: Value,
    expiring = false,
  ): Promise<Stored<Value> | undefined> {
    const was = previous?.version ?? 0;
    // Versions follow the clock, so they keep rising after a record has expired.
    const stored = { value, version: Math.max(was + 1, this.clock.now()), expiring };
    return (await this.write(stored, was)) ? stored : undefined;
  }

  /** Saves a record whose outbox was sent. The version stays, so no other writer has to retry. */
  async amend(stored: Stored<Value>): Promise<void> {
    await this.write(stored, stored.version);
  }

  remove({ value, version }: Stored<Value>): Promise<boolean> {
    return this.partition.delete(this.sortKey(this.keyOf(value)), { is: version });
  }

  private write({ value, version, expiring }: Stored<Value>, was: number): Promise<boolean> {
    return this.partition.put(this.sortKey(this.keyOf(value)), value, {
      version,
      condition: { is: was },
      expiresAt: expiring ? tombstoneExpiry(this.clock) : undefined,
    });
  }

  private sortKey(key: string): string {
    return keyPart(this.arrange(key), 1024);
  }

  protected byKey(all: readonly Stored<Value>[]): Map<string, Stored<Value>> {
    return new Map(all.map((stored) => [this.keyOf(stored.value), stored]));
  }
}
