import type { Settings } from '../../model/config.js';
import type { Catalog } from '../contracts/catalog.js';
import type { Bus, Clock, Log, Metrics, Queues, Sources } from '../contracts/ports.js';
import type { Writer } from '../contracts/writer.js';
import type { Ledger } from '../ledger/ledger.js';
import type { MemberCache } from '../ledger/member-cache.js';

/** All that discover, apply and the sweep work with. */
export interface Engine {
  readonly settings: Settings;
  readonly catalog: Catalog;
  readonly ledger: Ledger;
  /** Keeps `settings.members` up to date. */
  readonly members: MemberCache;
  readonly sources: Sources;
  readonly queues: Queues;
  readonly bus: Bus;
  readonly clock: Clock;
  readonly log: Log;
  readonly metrics: Metrics;
  writerFor(scope: string): Writer;
}
