import type { Change as SetChange } from '@aws-sdk/client-route-53';
import type { Clock } from '../../../engine/ports.js';
import type { Outcome } from '../../../engine/writer.js';
import { toSetChanges, type RecordChange } from './mapping.js';
import type { Pacer } from './pacer.js';
import { diagnose } from './refusals.js';

const MAX_ELEMENTS = 1000;
const MAX_CHARACTERS = 32_000;

/** One link's part of a batch. It is never split, so its name never goes blank. */
interface Edit {
  readonly change: RecordChange;
  readonly steps: readonly SetChange[];
}

export interface Channel {
  readonly clock: Clock;
  readonly pacer: Pacer;
  readonly deadline: number;
  /** One attempt. False if the deadline passed before it could start. */
  send(steps: SetChange[]): Promise<boolean>;
}

/** Writes the changes in few batches, and gives each link its own outcome. */
export async function writeInBatches(
  changes: readonly RecordChange[],
  channel: Channel,
): Promise<Map<string, Outcome>> {
  const edits = changes.map((change) => ({ change, steps: toSetChanges(change) }));
  const outcomes = new Map<string, Outcome>(
    edits.map(({ change, steps }) => [change.id, { status: steps.length ? 'deferred' : 'done' }]),
  );
  // No batch spans two groups. Only the search for a bad link makes more than one.
  const groups: Edit[][] = [edits.filter(({ steps }) => steps.length > 0)];
  for (let group = groups.shift(); group; group = groups.shift()) {
    if (group.length === 0) continue;
    const batch = firstBatch(group, channel.pacer.batchSize);
    const result = await attempt(batch, channel, outcomes);
    if (result === 'out-of-time') break;

    const rest = group.slice(batch.length);
    if (result === 'split') {
      const half = Math.ceil(batch.length / 2);
      groups.unshift(batch.slice(0, half), batch.slice(half), rest);
    } else {
      const open = batch.filter(({ change }) => outcomes.get(change.id)?.status === 'deferred');
      groups.unshift([...open, ...rest]);
    }
  }
  return outcomes;
}

/** As many edits from the front as one request may hold, and at least one. */
function firstBatch(edits: readonly Edit[], maxChanges: number): Edit[] {
  let [changes, elements, characters] = [0, 0, 0];
  const firstOver = edits.findIndex(({ steps }) => {
    for (const { ResourceRecordSet: set } of steps) {
      const values = set?.ResourceRecords?.map(({ Value }) => Value) ?? [set?.AliasTarget?.DNSName];
      changes += 1;
      elements += values.length;
      characters += values.join('').length;
    }
    return changes > maxChanges || elements > MAX_ELEMENTS || characters > MAX_CHARACTERS;
  });
  return edits.slice(0, firstOver < 0 ? undefined : Math.max(firstOver, 1));
}

/** Sends one batch, and records the outcomes that this settles. */
async function attempt(
  batch: readonly Edit[],
  channel: Channel,
  outcomes: Map<string, Outcome>,
): Promise<'continue' | 'split' | 'out-of-time'> {
  const { clock, pacer, deadline } = channel;
  const steps = batch.flatMap((edit) => edit.steps);
  const settle = (outcomeFor: (change: RecordChange) => Outcome | undefined): 'continue' => {
    for (const { change } of batch) {
      outcomes.set(change.id, outcomeFor(change) ?? { status: 'deferred' });
    }
    return 'continue';
  };

  const wait = Math.max(0, pacer.readyAt(steps.length) - clock.now());
  if (clock.now() + wait > deadline) return 'out-of-time';
  if (wait > 0) await clock.sleep(wait);

  try {
    if (!(await channel.send(steps))) return 'out-of-time';
    pacer.admitted(steps.length);
    return settle(() => ({ status: 'done' }));
  } catch (error) {
    const diagnosis = diagnose(error);
    if (diagnosis.type === 'throttled') {
      pacer.throttled();
      return 'continue';
    }
    pacer.admitted(steps.length);
    if (diagnosis.type === 'all') return settle(diagnosis.outcome);
    const { named, alone } = diagnosis;
    if (batch.some(({ change }) => named.has(change.target.name))) {
      return settle(({ target }) => named.get(target.name));
    }
    return batch.length === 1 ? settle(() => alone) : 'split';
  }
}
