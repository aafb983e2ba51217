import type { Outcome } from '../../engine/contracts/writer.js';
import { byType, growthOf, needsAsMuch, sizeOf, type Edit, type Size } from './edits.js';

/** The result of sending one batch. */
export type Reply<Raw> =
  | 'out-of-time'
  /** The outcome of each edit. An edit without an outcome is sent again. */
  | { readonly outcomeOf: (edit: Edit<Raw>) => Outcome | undefined }
  /** The provider refused the batch without naming the bad edit. This is that edit's outcome. */
  | { readonly alone: Outcome };

export interface Channel<Raw> {
  /** Whether a batch of this size fits in one request. */
  fits(size: Size): boolean;
  /** The most record sets that the next request should hold, if the rate limit requires one. */
  pace?(): number;
  send(batch: readonly Edit<Raw>[]): Promise<Reply<Raw>>;
}

/** Writes the edits in as few atomic batches as possible, and returns an outcome for each link. */
export async function writeInBatches<Raw>(
  edits: readonly Edit<Raw>[],
  channel: Channel<Raw>,
): Promise<Map<string, Outcome>> {
  // Only a full pool with both IPv4 and IPv6 addresses is too large for one request. It is split by
  // record type, so each set is still replaced atomically.
  const parts = edits.map((edit) => (channel.fits(sizeOf(edit)) ? [edit] : byType(edit)));
  const outcomes = await sendAll(
    parts.flat().filter((edit) => sizeOf(edit).sets > 0),
    channel,
  );
  const outcomeOf = (part: Edit<Raw>): Outcome =>
    outcomes.get(part) ?? { status: sizeOf(part).sets > 0 ? 'deferred' : 'done' };
  return new Map(
    edits.flatMap(({ ids }, index) =>
      ids.map((id) => [id, overall((parts[index] ?? []).map(outcomeOf))]),
    ),
  );
}

async function sendAll<Raw>(
  edits: readonly Edit<Raw>[],
  channel: Channel<Raw>,
): Promise<Map<Edit<Raw>, Outcome>> {
  const outcomes = new Map<Edit<Raw>, Outcome>();
  const isOpen = (edit: Edit<Raw>): boolean => !outcomes.has(edit);
  // A batch is taken from one group. There is one group until a refused batch is split to find the
  // bad edit.
  const groups = [byNeedOfRoom(edits).flat()];
  for (let group = groups.shift(); group; group = groups.shift()) {
    const open = group.filter(isOpen);
    const batch = firstBatch(open, channel);
    const [first] = batch;
    if (!first) continue;
    const reply = await channel.send(batch);
    if (reply === 'out-of-time') break;

    if ('outcomeOf' in reply) {
      for (const edit of batch) {
        const outcome = reply.outcomeOf(edit);
        if (outcome) outcomes.set(edit, outcome);
      }
    } else if (batch.length > 1) {
      groups.unshift(...inTwo(batch), open.slice(batch.length));
      continue;
    } else {
      // If the zone is full, edits that need as much room would fail too. Fail them without sending
      // them, to save the account's request rate.
      const full = reply.alone.status === 'refused' && reply.alone.why.reason === 'QuotaFull';
      const alike = full ? edits.filter((edit) => isOpen(edit) && needsAsMuch(edit, first)) : [];
      for (const edit of [first, ...alike]) outcomes.set(edit, reply.alone);
    }
    groups.unshift(open);
  }
  return outcomes;
}

/** Two groups: the edits that need no room in the zone, and those that add record sets. */
function byNeedOfRoom<Raw>(edits: readonly Edit<Raw>[]): Edit<Raw>[][] {
  return [edits.filter((edit) => growthOf(edit) <= 0), edits.filter((edit) => growthOf(edit) > 0)];
}

function inTwo<Raw>(batch: readonly Edit<Raw>[]): Edit<Raw>[][] {
  const sorts = byNeedOfRoom(batch);
  const half = Math.ceil(batch.length / 2);
  return sorts.every(({ length }) => length > 0)
    ? sorts
    : [batch.slice(0, half), batch.slice(half)];
}

/** The longest prefix of the edits that fits in one request. It has at least one edit. */
function firstBatch<Raw>(edits: readonly Edit<Raw>[], channel: Channel<Raw>): Edit<Raw>[] {
  const pace = channel.pace?.() ?? Infinity;
  let size: Size | undefined;
  const firstOver = edits.findIndex((edit) => {
    size = sizeOf(edit, size);
    return size.sets > pace || !channel.fits(size);
  });
  return edits.slice(0, firstOver < 0 ? undefined : Math.max(firstOver, 1));
}

/**
 * Combines the outcomes of a link's parts. A partial write is `unknown`, so that apply reads the
 * link again.
 */
function overall(parts: readonly Outcome[]): Outcome {
  const failure = parts.find(({ status }) => status !== 'done');
  if (!failure) return { status: 'done' };
  const mayHaveApplied = parts.some(({ status }) => status === 'done' || status === 'unknown');
  if (!mayHaveApplied || failure.status === 'unknown') return failure;
  const why = failure.status === 'refused' ? ` ${failure.why.message}` : '';
  return { status: 'unknown', message: `Only some of its sets were replaced.${why}` };
}
