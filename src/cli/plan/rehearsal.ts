import type { Hint } from '../../engine/contracts/hint.js';
import { hintMessage, retryDelay, sendToSweep } from '../../engine/contracts/messages.js';
import type { Clock, Item, Log, Message } from '../../engine/contracts/ports.js';
import type { Change, Writer } from '../../engine/contracts/writer.js';
import { Ledger } from '../../engine/ledger/ledger.js';
import { MemberCache } from '../../engine/ledger/member-cache.js';
import { MemoryQueue } from '../../engine/ledger/memory-queue.js';
import { MemoryTable } from '../../engine/ledger/memory-table.js';
import { migrateCopy } from '../../engine/ledger/migration.js';
import { readSnapshot, type Snapshot } from '../../engine/ledger/snapshot.js';
import { createHandlers, type Handlers } from '../../handlers/runtime.js';
import type { Settings } from '../../model/config.js';
import { confirmDelay } from '../../model/kind.js';
import { resourceKey, type ResourceRef } from '../../model/resource.js';
import { statusReason } from '../../model/status.js';
import { WORKERS, type WorkerName } from '../../model/topology.js';
import { catalog } from '../../registry/registry.js';
import { collect } from '../../util/collect.js';
import type { Cloud } from '../connect/cloud.js';
import { CommandError } from '../output/exit.js';

/**
 * The plan refuses every write with this reason. The ledger's copy then still matches the cloud, so
 * a later change to the same link is planned from the real value.
 */
export const REHEARSED = statusReason('ValueDiffers', 'This change is only planned.');

const NO_SWEEP = { startedAt: 0, total: 0, done: 0, failures: [], requests: [], answered: [] };

/** Apply comes last, so that it sees all claims together. */
const ORDER: readonly WorkerName[] = ['sweep', 'discover', 'apply'];

/** A queue whose clock stands still, so that delayed retries and polls never run and it drains. */
class FrozenQueue extends MemoryQueue {
  constructor(worker: WorkerName) {
    super({ ...WORKERS[worker], delaySeconds: 0 }, { now: () => 0 });
  }

  override send(messages: readonly Message[]): Promise<void> {
    return super.send(
      messages.map((one) => (wakesWatchers(one) ? { ...one, delaySeconds: 0 } : one)),
    );
  }
}

/** Whether a delayed message passes on a change. A failed evaluation's retry waits longer. */
function wakesWatchers({ body, delaySeconds }: Message): boolean {
  if (!delaySeconds || delaySeconds * 1000 >= retryDelay(1)) return false;
  return (JSON.parse(body) as { latebind: Hint }).latebind.type === 'evaluate';
}

/** Runs the real handlers against the cloud, with an in-memory ledger and queues and no writes. */
export class Rehearsal {
  /** The latest change of each link. */
  readonly changes = new Map<string, Change>();

  readonly ledger: Ledger;
  private readonly queues: Record<'hints' | 'scopes' | 'sweeps', MemoryQueue>;
  private readonly handlers: Handlers;
  private readonly unread = new Map<string, string>();
  private lastError: unknown;
  private skippedMs = 0;

  constructor(
    cloud: Cloud,
    private readonly settings: Settings,
    items: readonly Item[],
    private readonly report: (text: string) => void,
  ) {
    const clock: Clock = {
      now: () => cloud.clock.now() + this.skippedMs,
      sleep: (ms) => cloud.clock.sleep(ms),
    };
    const table = new MemoryTable(items);
    this.ledger = new Ledger(table, clock);
    this.queues = {
      hints: new FrozenQueue('discover'),
      scopes: new FrozenQueue('apply'),
      sweeps: new FrozenQueue('sweep'),
    };
    this.handlers = createHandlers({
      settings,
      table,
      clock,
      queues: this.queues,
      aws: cloud.aws(settings),
      gcp: settings.gcp && cloud.gcp(settings),
      bus: { publish: () => Promise.resolve() },
      metrics: { record: () => undefined },
      log: this.log(),
      wrapWriter: (writer) => this.recording(writer),
    });
  }

  /** Sweeps, with the brake off. */
  async sweep(): Promise<void> {
    const { ledger } = this;
    await migrateCopy(ledger);
    await ledger.updateControl('brake', () => ({ on: false, since: 0 }));
    // The deployment's own sweep may be under way, and its messages are not in these queues.
    await ledger.updateControl('sweep', () => NO_SWEEP);
    await sendToSweep({ queues: this.queues }, [{}]);
    await this.drain();
  }

  /** Rereads each resource or tag that was missing once, without waiting for the usual delay. */
  async confirmRemovals(): Promise<void> {
    this.skippedMs = Math.max(...catalog.kinds.map(confirmDelay));
    const missed = (await collect(this.ledger.resources.all()))
      .map(({ value }) => value)
      .filter(({ gone, missingSince, vanished }) => !gone && (missingSince ?? vanished));
    await this.queues.hints.send(
      missed.map(({ ref, recheckAt: due = 0 }) => hintMessage({ type: 'recheck', ref, due })),
    );
    await this.drain();
  }

  /** The settings, with the accounts that the sweep found in the organization. */
  withMembers(): Promise<Settings> {
    return new MemberCache(this.ledger, this.settings).load();
  }

  snapshot(): Promise<Snapshot> {
    return readSnapshot(this.ledger);
  }

  /** The reads that failed. If there are any, the plan may be missing changes. */
  async failures(): Promise<string[]> {
    const { failures = [] } = (await this.ledger.control('sweep')) ?? {};
    return [...failures, ...[...this.unread].map(([key, error]) => `${key}: ${error}`)];
  }

  private async drain(): Promise<void> {
    for (;;) {
      const name = ORDER.find((one) => this.queues[WORKERS[one].queue].nextDueAt() === 0);
      if (!name) return;
      this.report(name === 'apply' ? 'Comparing links' : 'Reading resources');
      const queue = this.queues[WORKERS[name].queue];
      const batch = queue.receive(WORKERS[name].batchSize);
      const Records = batch.map(({ id, body }) => ({ messageId: id, body }));
      const { batchItemFailures } = await this.handlers[name]({ Records });
      if (batchItemFailures.length > 0) {
        throw new CommandError(`The plan could not be completed: ${String(this.lastError)}`);
      }
      for (const { id } of batch) queue.delete(id);
    }
  }

  private recording(writer: Writer): Writer {
    return {
      read: (links) => writer.read(links),
      write: (changes) => {
        for (const change of changes) this.changes.set(change.id, change);
        const refusal = { status: 'refused', why: REHEARSED } as const;
        return Promise.resolve(new Map(changes.map(({ id }) => [id, refusal])));
      },
    };
  }

  /** Collects failed reads from the log, because the first few do not show in any status. */
  private log(): Log {
    return {
      info: () => undefined,
      warn: (_message, { ref, error } = {}) => {
        if (ref) this.unread.set(resourceKey(ref as ResourceRef), String(error));
      },
      error: (_message, { error } = {}) => void (this.lastError = error),
    };
  }
}
