import pMap from 'p-map';
import { auditedAwsCall } from '../aws/audited-call.js';
import { hintsFromAwsEvent } from '../aws/events.js';
import type { AuditedCall, Hint } from '../engine/contracts/hint.js';
import { hintSchema } from '../engine/contracts/message-schemas.js';
import { hintMessage, sendToSweep } from '../engine/contracts/messages.js';
import { discover } from '../engine/discover/discover.js';
import type { Engine } from '../engine/shared/context.js';
import { auditedGcpCall, GCP_EVENT_SOURCE, hintsFromGcpEvent } from '../gcp/events.js';
import type { Settings } from '../model/config.js';
import { clip } from '../model/suggest.js';
import { awsKinds, awsWriters, gcpKinds, gcpWriters } from '../registry/registry.js';
import { failuresOf, MIGRATION_POLL_MS, type Consumer } from './batch.js';

const MOST_TEXTS = 50;

export function discoverConsumer(engine: Engine): Consumer<Hint[]> {
  return {
    parse: (body) => hintsIn(body, engine.settings),

    async handle(messages, deadline) {
      const run = (some: typeof messages): Promise<string[]> => {
        const hints = some.flatMap(({ content }) => content);
        return failuresOf(engine, some, discover(engine, hints, deadline));
      };
      const failures = await run(messages);
      if (failures.length <= 1) return failures;
      // Retry each message alone, so that a bad one takes no other to the dead-letter queue.
      return (await pMap(messages, (message) => run([message]), { concurrency: 4 })).flat();
    },

    // An order for a sweep is passed on, since the sweep function runs the migration.
    async postpone(contents) {
      const hints = contents.flat();
      await sendToSweep(
        engine,
        hints.filter((hint) => hint.type === 'sweep'),
      );
      const waiting = hints.filter((hint) => hint.type !== 'sweep');
      await engine.queues.hints.send(waiting.map((hint) => hintMessage(hint, MIGRATION_POLL_MS)));
    },
  };
}

function hintsIn(body: unknown, settings: Settings): Hint[] {
  const { latebind, source, time } = (body ?? {}) as Record<string, unknown>;
  if (latebind !== undefined) return [hintSchema.parse(latebind)];
  const isGoogle = source === GCP_EVENT_SOURCE;
  const hints = isGoogle
    ? hintsFromGcpEvent(body, { kinds: gcpKinds, writers: gcpWriters, settings })
    : hintsFromAwsEvent(body, { kinds: awsKinds, writers: awsWriters, settings });
  const call = bounded(isGoogle ? auditedGcpCall(body) : auditedAwsCall(body));
  // Google's entries get their envelope on delivery, which may be late or repeated.
  const eventAt = call?.at ?? (Date.parse(String(time)) || undefined);
  return hints.map((hint) => {
    if (hint.type !== 'resource') return hint.type === 'touched' ? { ...hint, call } : hint;
    return { ...hint, call, eventAt: hint.facts?.tagTexts.length === 0 ? undefined : eventAt };
  });
}

/** The sender chooses these texts and their length. */
function bounded(call: AuditedCall | undefined): AuditedCall | undefined {
  if (!call) return undefined;
  const { actor, name, tags = {}, values } = call;
  return {
    ...call,
    actor: clip(actor),
    name: clip(name),
    tags: Object.fromEntries(Object.entries(tags).slice(0, MOST_TEXTS)),
    values: values && [...new Set(values)].slice(0, MOST_TEXTS),
  };
}
