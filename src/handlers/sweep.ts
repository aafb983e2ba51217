import pMap from 'p-map';
import pRetry from 'p-retry';
import { sweepMessageSchema } from '../engine/contracts/message-schemas.js';
import {
  hintMessage,
  sendToSweep,
  type AuditMessage,
  type PlaceMessage,
  type SweepMessage,
  type SweepOrder,
} from '../engine/contracts/messages.js';
import { awaitsMigration } from '../engine/ledger/ledger.js';
import { migrate } from '../engine/ledger/migration.js';
import type { Engine } from '../engine/shared/context.js';
import { concludeSweep, startSweep, sweepPlaces } from '../engine/sweep/sweep.js';
import { groupBy } from '../util/collect.js';
import { HOUR_MS } from '../util/durations.js';
import { errorText } from '../util/error-text.js';
import { continueAudit, orderAuditIfDue } from './audit.js';
import { failuresOf, MIGRATION_POLL_MS, type Consumer } from './batch.js';
import type { Ports } from './engine.js';
import { reportEventPaths } from './event-paths.js';

/**
 * The migration waits for the deployment's event, because a deployment that fails rolls back to
 * code that cannot read the new format. If that event is lost, it starts after this long.
 */
const DEPLOYMENT_MS = HOUR_MS;
const RETRIES = 2;
const PAUSE_MS = 5000;

export function sweepConsumer(engine: Engine, ports: Ports): Consumer<SweepMessage> {
  /** The messages are one cloud's places, one audit, or steps of the sweep as a whole. */
  function run(messages: readonly SweepMessage[], deadline: number): Promise<void> {
    const [audit, places] = [messages.find(isAudit), messages.filter(isPlaces)];
    if (audit) return continueAudit(engine, ports, audit, deadline);
    return places.length > 0
      ? sweepPlaces(engine, places, deadline)
      : coordinate(messages, deadline);
  }

  async function coordinate(messages: readonly SweepMessage[], deadline: number): Promise<void> {
    const orders = messages.filter(isOrder);
    if (orders.length < messages.length) await concludeSweep(engine, deadline);
    const started = orders.length > 0 && (await startSweep(engine, orders));
    if (started && engine.settings.audit) await orderAuditIfDue(engine);
    if (started && engine.settings.alarms) await reportEventPaths(engine, ports.aws);
  }

  // The queue returns a failed message only after 15 minutes, and the whole sweep would wait.
  function persistently<Result>(work: () => Promise<Result>): Promise<Result> {
    return pRetry(work, {
      retries: RETRIES,
      minTimeout: PAUSE_MS,
      factor: 1,
      onFailedAttempt: (error) =>
        engine.log.warn('A step of the sweep failed', { error: errorText(error) }),
    });
  }

  return {
    parse: (body) => sweepMessageSchema.parse(body),

    async handle(messages, deadline) {
      const batches = groupBy(messages, ({ id, content }) =>
        isPlaces(content) ? content.cloud : isAudit(content) ? id : 'coordination',
      );
      const failures = await pMap(batches.values(), (batch) => {
        const contents = batch.map(({ content }) => content);
        return failuresOf(
          engine,
          batch,
          persistently(() => run(contents, deadline)),
        );
      });
      return failures.flat();
    },

    // Orders arrive in the FIFO group of format 1's sweeps, so none of those is running now.
    async postpone(messages, deadline) {
      const { ledger, clock, queues } = engine;
      const orders = messages.filter(isOrder);
      const migrateAt = Math.min(
        ...orders.map((order) => order.migrateAt ?? clock.now() + DEPLOYMENT_MS),
      );
      if (clock.now() >= migrateAt) {
        const format = await persistently(() => migrate(ledger, clock, deadline));
        if (!awaitsMigration(format)) return sendToSweep(engine, orders);
      }
      const requests = new Set(orders.map(({ request }) => request));
      await queues.hints.send(
        [...requests].map((request) =>
          hintMessage({ type: 'sweep', request, migrateAt }, MIGRATION_POLL_MS),
        ),
      );
    },
  };
}

function isPlaces(message: SweepMessage): message is PlaceMessage {
  return 'places' in message;
}

function isAudit(message: SweepMessage): message is AuditMessage {
  return 'audit' in message;
}

function isOrder(message: SweepMessage): message is SweepOrder {
  return !(isPlaces(message) || isAudit(message) || 'reported' in message);
}
