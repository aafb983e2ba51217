import type { Clock, Message, Queue } from '../contracts/ports.js';

const MAX_DELAY_SECONDS = 900;
const MAX_BODY_BYTES = 1024 * 1024;
/** A standard queue serves a group last once it has taken this share of the processing time. */
const NOISY_SHARE = 0.1;

export interface QueueSettings {
  readonly fifo: boolean;
  readonly delaySeconds: number;
  readonly visibilitySeconds: number;
  readonly maxReceives: number;
}

export interface QueuedMessage {
  readonly id: string;
  readonly body: string;
  readonly group: string | undefined;
  /** Epoch milliseconds. */
  readonly sentAt: number;
  readonly receives: number;
}

interface Entry extends QueuedMessage {
  receives: number;
  visibleAt: number;
  receivedAt?: number;
}

/** A queue in memory, with SQS's delays, visibility, FIFO groups, fairness and dead letters. */
export class MemoryQueue implements Queue {
  readonly deadLetters: QueuedMessage[] = [];

  /** In the order in which they were sent. */
  private readonly entries = new Map<string, Entry>();
  /** For each group with messages: how many, and how long its deleted ones were in flight. */
  private readonly loads = new Map<string | undefined, { size: number; busyMs: number }>();
  private sent = 0;

  /** `onSend` lets a consumer sleep until there is work. */
  constructor(
    private readonly settings: QueueSettings,
    private readonly clock: Pick<Clock, 'now'>,
    private readonly onSend?: () => void,
  ) {}

  /** Delayed and in-flight messages count too. */
  get size(): number {
    return this.entries.size;
  }

  /** Those that no consumer has received yet. */
  get waiting(): QueuedMessage[] {
    return [...this.entries.values()].filter(({ receives }) => receives === 0);
  }

  send(messages: readonly Message[]): Promise<void> {
    const problem = messages.map((message) => this.problemWith(message)).find(Boolean);
    if (problem) return Promise.reject(new Error(problem));

    const sentAt = this.clock.now();
    for (const { body, group, delaySeconds = this.settings.delaySeconds } of messages) {
      const id = `message-${++this.sent}`;
      const visibleAt = sentAt + delaySeconds * 1000;
      this.entries.set(id, { id, body, group, sentAt, visibleAt, receives: 0 });
      const load = this.loads.get(group) ?? { size: 0, busyMs: 0 };
      this.loads.set(group, { ...load, size: load.size + 1 });
    }
    this.onSend?.();
    return Promise.resolve();
  }

  /** Up to `limit` visible messages. They come back after the visibility time unless deleted. */
  receive(limit: number): QueuedMessage[] {
    const noisy = this.noisyGroups();
    const quiet = noisy.size < this.loads.size ? this.take(limit, noisy) : [];
    return noisy.size > 0 ? [...quiet, ...this.take(limit - quiet.length, new Set())] : quiet;
  }

  delete(id: string): void {
    const entry = this.entries.get(id);
    const load = entry && this.loads.get(entry.group);
    if (!load) return;
    this.entries.delete(id);
    load.busyMs += this.clock.now() - (entry.receivedAt ?? this.clock.now());
    if (--load.size === 0) this.loads.delete(entry.group);
  }

  /** When `receive` next has something to do, which may be past. Undefined if it is empty. */
  nextDueAt(): number | undefined {
    const groups = new Set<string | undefined>();
    const now = this.clock.now();
    let due = Infinity;
    for (const { group, visibleAt } of this.entries.values()) {
      if (groups.has(group)) continue;
      if (this.settings.fifo) groups.add(group);
      due = Math.min(due, visibleAt);
      if (due <= now) break;
    }
    return due === Infinity ? undefined : due;
  }

  private take(limit: number, leftOut: ReadonlySet<string | undefined>): QueuedMessage[] {
    const now = this.clock.now();
    const batch: QueuedMessage[] = [];
    const blocked = new Set(leftOut);
    for (const entry of this.entries.values()) {
      if (batch.length >= limit) break;
      if (blocked.has(entry.group)) continue;
      if (entry.visibleAt > now) {
        if (this.settings.fifo) blocked.add(entry.group);
      } else if (entry.receives >= this.settings.maxReceives) {
        this.delete(entry.id);
        this.deadLetters.push(entry);
      } else {
        entry.receives++;
        entry.receivedAt = now;
        entry.visibleAt = now + this.settings.visibilitySeconds * 1000;
        batch.push({ ...entry });
      }
    }
    return batch;
  }

  /** A message without a group counts as a group of its own, which is never noisy. */
  private noisyGroups(): Set<string | undefined> {
    if (this.settings.fifo) return new Set();
    const loads = [...this.loads];
    const most = loads.reduce((sum, [, { busyMs }]) => sum + busyMs, 0) * NOISY_SHARE;
    return new Set(loads.flatMap(([group, { busyMs }]) => (group && busyMs > most ? group : [])));
  }

  private problemWith({ body, group, delaySeconds }: Message): string | undefined {
    const bytes = Buffer.byteLength(body);
    if (bytes === 0 || bytes > MAX_BODY_BYTES) {
      return `A message takes 1 byte to 1 MiB, not ${bytes} bytes.`;
    }
    if (this.settings.fifo && group === undefined) return 'A FIFO queue needs a message group.';
    if (delaySeconds === undefined) return undefined;
    if (this.settings.fifo) return 'A FIFO queue takes no delay for a single message.';
    if (Number.isInteger(delaySeconds) && delaySeconds >= 0 && delaySeconds <= MAX_DELAY_SECONDS) {
      return undefined;
    }
    return `A delay is a whole number of seconds up to ${MAX_DELAY_SECONDS}, not ${delaySeconds}.`;
  }
}
