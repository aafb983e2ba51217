import { awaitsMigration } from '../engine/ledger/ledger.js';
import type { Engine } from '../engine/shared/context.js';
import type { Worker } from '../model/topology.js';
import { errorText } from '../util/error-text.js';

/** The part of Lambda's SQS event that the handlers use. */
export interface Batch {
  readonly Records: readonly { readonly messageId: string; readonly body: string }[];
}

export interface BatchResult {
  readonly batchItemFailures: { itemIdentifier: string }[];
}

export interface Received<Content> {
  readonly id: string;
  readonly content: Content;
}

/** The work of one function: it handles a batch, and returns the IDs of the messages that failed. */
export interface Consumer<Content> {
  parse(body: unknown): Content;
  handle(messages: readonly Received<Content>[], deadline: number): Promise<string[]>;
  /** Enqueues the messages again while the ledger awaits its migration. */
  postpone(contents: readonly Content[], deadline: number): Promise<void>;
}

export const MIGRATION_POLL_MS = 15_000;
/** New work starts only in this share of a function's time, so that it ends within a quarter. */
const WORKING_SHARE = 0.17;

export function batchHandler<Content>(
  { ledger, members, clock, log }: Engine,
  worker: Worker,
  consumer: Consumer<Content>,
): (batch: Batch) => Promise<BatchResult> {
  return async ({ Records }) => {
    const deadline = clock.now() + worker.timeoutSeconds * 1000 * WORKING_SHARE;
    const format = await ledger.open('write');
    await members.load();
    const messages = Records.flatMap(({ messageId: id, body }) => {
      try {
        return [{ id, content: consumer.parse(JSON.parse(body)) }];
      } catch (error) {
        // A message that cannot be parsed now never will be.
        log.warn('Dropped a message', { messageId: id, error: errorText(error).slice(0, 500) });
        return [];
      }
    });
    if (awaitsMigration(format)) {
      const contents = messages.map(({ content }) => content);
      await consumer.postpone(contents, deadline);
      return { batchItemFailures: [] };
    }
    const failed = messages.length > 0 ? await consumer.handle(messages, deadline) : [];
    return { batchItemFailures: failed.map((itemIdentifier) => ({ itemIdentifier })) };
  };
}

/** The IDs to hand back to the queue: none if the work succeeds. */
export function failuresOf(
  { log }: Engine,
  messages: readonly Received<unknown>[],
  work: Promise<unknown>,
): Promise<string[]> {
  return work.then(
    () => [],
    (error: unknown) => {
      log.error('Work failed, and will be tried again', { error: errorText(error) });
      return messages.map(({ id }) => id);
    },
  );
}
