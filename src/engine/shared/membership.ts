import { placesOf } from '../../model/kind.js';
import { LEFT, type Member } from '../../model/member.js';
import { isWatchedAccount } from '../../model/watched.js';
import { CLOUD_CONCURRENCY, concurrently } from '../../util/concurrently.js';
import { errorText } from '../../util/error-text.js';
import { sameJson } from '../../util/same-json.js';
import { hintMessage, sendToSweep } from '../contracts/messages.js';
import type { Stored } from '../ledger/partition.js';
import type { MemberRecord } from '../ledger/records.js';
import type { Engine } from './context.js';

// Brings accounts from Organizations into the ledger. As with resources, an item is read before the
// cloud is, so that a stale answer overwrites nothing.

/** Reads every account. A listing that fails throws, and changes nothing. */
export async function refreshMembers(engine: Engine): Promise<void> {
  const { ledger, sources } = engine;
  const stored = await ledger.members.byId();
  const listed = new Map((await sources.listMembers()).map((member) => [member.id, member]));
  // Pages are no snapshot, so only a read of its own shows that an account has left.
  const unlisted = [...stored].filter(([id, { value }]) => !listed.has(id) && value.state !== LEFT);
  const found = await concurrently(unlisted, ([id]) => sources.readMember(id), CLOUD_CONCURRENCY);
  for (const member of found) if (member) listed.set(member.id, member);

  const saved = await concurrently(new Set([...stored.keys(), ...listed.keys()]), (id) =>
    save(engine, stored.get(id), listed.get(id)),
  );
  await publish(engine, saved.flat(), () => Promise.resolve());
}

/**
 * Reads one account. If it has changed, it is listed at once, and a sweep does the rest. A read
 * that fails changes nothing, and is left to the next sweep.
 */
export async function refreshMember(engine: Engine, id: string): Promise<void> {
  const { ledger, sources, settings, catalog, queues, log } = engine;
  const stored = await ledger.members.get(id);
  let found;
  try {
    found = await sources.readMember(id);
  } catch (error) {
    return log.warn('An account could not be read', { account: id, error: errorText(error) });
  }
  await publish(engine, await save(engine, stored, found), async () => {
    const kinds = isWatchedAccount(id, settings) ? catalog.kinds : [];
    await queues.hints.send(
      kinds.flatMap((kind) =>
        placesOf(kind, settings, [id]).map((place) =>
          hintMessage({ type: 'survey', kind: kind.name, place }),
        ),
      ),
    );
    await sendToSweep(engine, [{}]);
  });
}

/** Returns the record if it has a change to pass on. Another reader's newer one is left to it. */
async function save(
  { ledger }: Engine,
  stored: Stored<MemberRecord> | undefined,
  found: Member | undefined,
): Promise<Stored<MemberRecord>[]> {
  const known = stored && { ...stored.value, unsent: undefined };
  const next = found ?? (known && { ...known, units: [], state: LEFT });
  if (!next || sameJson(next, known)) return stored?.value.unsent ? [stored] : [];
  const saved = await ledger.members.replace(stored, { ...next, unsent: true });
  return saved ? [saved] : [];
}

async function publish(
  { ledger, members, log }: Engine,
  changed: readonly Stored<MemberRecord>[],
  notify: () => Promise<void>,
): Promise<void> {
  if (changed.length > 0) await ledger.updateControl('membersRevision', (last = 0) => last + 1);
  await members.load();
  if (changed.length === 0) return;
  await notify();
  await concurrently(changed, async (stored) => {
    const { id, units, state } = stored.value;
    log.info('An account has changed', { account: id, units, state });
    await ledger.members.amend({ ...stored, value: { ...stored.value, unsent: undefined } });
  });
}
