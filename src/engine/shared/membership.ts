import { placesOf } from '../../model/kind.js';
import { LEFT, type Member } from '../../model/member.js';
import { CLOUD_CONCURRENCY, concurrently } from '../../util/concurrently.js';
import { errorText } from '../../util/error-text.js';
import { sameJson } from '../../util/same-json.js';
import { hintMessage, sendToSweep } from '../contracts/messages.js';
import type { Stored } from '../ledger/partition.js';
import type { MemberRecord } from '../ledger/records.js';
import type { Engine } from './context.js';

// Brings accounts from Organizations into the ledger. As with resources, an item is read before the
// cloud is, so that a stale answer overwrites nothing.

/** About five seconds of single reads. For more accounts than this, a listing is faster. */
const FEW_ACCOUNTS = 15;
/** Listing more would take apply a third of its time-out. */
const MOST_LISTED = 1600;
const LISTING_LASTS_MS = 60_000;

type Changed = readonly Stored<MemberRecord>[];

/** Reads every account for a sweep, which then covers what has changed. A failure throws. */
export async function refreshAllMembers(engine: Engine): Promise<void> {
  await publish(engine, await readAll(engine), () => Promise.resolve());
}

/** Reads some accounts. One that has changed is listed at once, and a sweep does the rest. */
export async function refreshMembers(engine: Engine, ids: readonly string[]): Promise<void> {
  const { ledger, sources } = engine;
  const readOne = async (id: string): Promise<Changed> =>
    save(engine, await ledger.members.get(id), await ask(sources.readMember(id)));
  const changed = await concurrently(ids, (id) => unlessFailed(engine, readOne(id)));
  await publish(engine, changed.flat(), listAndSweep);
}

/** Like `refreshMembers`, but in a burst of writes one listing serves all accounts for a minute. */
export async function confirmMembers(engine: Engine, ids: readonly string[]): Promise<void> {
  const { members, settings, clock } = engine;
  if (ids.length === 0) return;
  if (ids.length <= FEW_ACCOUNTS) return refreshMembers(engine, ids);
  const isRecent = clock.now() < members.listedAt + LISTING_LASTS_MS;
  if (isRecent || (settings.members?.size ?? 0) > MOST_LISTED) return;
  await publish(engine, await unlessFailed(engine, readAll(engine)), listAndSweep);
  members.listedAt = clock.now();
}

async function readAll(engine: Engine): Promise<Changed> {
  const { ledger, sources } = engine;
  const stored = await ledger.members.byId();
  const listed = new Map((await ask(sources.listMembers())).map((member) => [member.id, member]));
  // Pages are no snapshot, so only a read of its own shows that an account has left.
  const unlisted = [...stored].filter(([id, { value }]) => !listed.has(id) && value.state !== LEFT);
  const found = await concurrently(
    unlisted,
    ([id]) => ask(sources.readMember(id)),
    CLOUD_CONCURRENCY,
  );
  for (const member of found) if (member) listed.set(member.id, member);

  const saved = await concurrently(new Set([...stored.keys(), ...listed.keys()]), (id) =>
    save(engine, stored.get(id), listed.get(id)),
  );
  return saved.flat();
}

/** Tells a failure of Organizations from one of the ledger, which must stop the write. */
class OrganizationError extends Error {}

function ask<Answer>(call: Promise<Answer>): Promise<Answer> {
  return call.catch((cause: unknown) => {
    throw new OrganizationError(errorText(cause), { cause });
  });
}

/** While Organizations does not answer, the ledger's accounts count. The sweep reports it. */
function unlessFailed({ log }: Engine, reading: Promise<Changed>): Promise<Changed> {
  return reading.catch((error: unknown) => {
    if (!(error instanceof OrganizationError)) throw error;
    log.warn('The organization could not be read', { error: errorText(error) });
    return [];
  });
}

/** Returns the record if it has a change to pass on. It never overwrites another reader's. */
async function save(
  { ledger }: Engine,
  stored: Stored<MemberRecord> | undefined,
  found: Member | undefined,
): Promise<Changed> {
  const known = stored && { ...stored.value, unsent: undefined };
  const next = found ?? (known && { ...known, units: [], state: LEFT });
  if (!next || sameJson(next, known)) return stored?.value.unsent ? [stored] : [];
  const saved = await ledger.members.replace(stored, { ...next, unsent: true });
  // The reader that came first may not have told the other processes yet, this one included.
  const latest = saved ?? (await ledger.members.get(next.id));
  return latest?.value.unsent ? [latest] : [];
}

async function publish(
  engine: Engine,
  changed: Changed,
  notify: (engine: Engine, ids: string[]) => Promise<void>,
): Promise<void> {
  const { ledger, members, log } = engine;
  if (changed.length > 0) await ledger.updateControl('membersRevision', (last = 0) => last + 1);
  await members.load();
  if (changed.length === 0) return;
  await notify(
    engine,
    changed.map(({ value }) => value.id),
  );
  await concurrently(changed, async (stored) => {
    const { id, units, state } = stored.value;
    log.info('An account has changed', { account: id, units, state });
    await ledger.members.amend({ ...stored, value: { ...stored.value, unsent: undefined } });
  });
}

/** Discover lists the accounts, because a sweep that is under way could take minutes to reach them. */
async function listAndSweep(engine: Engine, ids: string[]): Promise<void> {
  const { catalog, settings, queues } = engine;
  await queues.hints.send(
    catalog.kinds.flatMap((kind) =>
      placesOf(kind, settings, ids).map((place) =>
        hintMessage({ type: 'survey', kind: kind.name, place }),
      ),
    ),
  );
  await sendToSweep(engine, [{}]);
}
