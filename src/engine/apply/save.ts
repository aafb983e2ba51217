import { sameJson } from '../../util/same-json.js';
import { subjectOf } from '../ledger/history.js';
import type { HistoryEntry } from '../ledger/history-records.js';
import type { Intent, LinkRecord } from '../ledger/records.js';
import type { Engine } from '../shared/context.js';
import { originOf, ownerEntries, stateEntries } from './entries.js';
import { inspect, knownValues } from './ownership.js';
import type { Work } from './work.js';

// Saves a link's record together with its history. The entries go first, under the stored record's
// `historyKey`, and the new record moves that key on. A round that is repeated after a crash starts
// from the same record, so it replaces those entries instead of adding to them.

/** Notes what became of a write. Its entry is stored with the record that is saved next. */
export function noteOutcome(work: Work, intent: Intent | undefined, landed: boolean): void {
  if (intent?.entry) (work.outcomes ??= []).push({ intent, landed });
}

/** Notes the interrupted writes whose value the link turns out to have. */
export function noteLanded(work: Work): void {
  const { goal, read } = work;
  const { record, type } = goal;
  for (const intent of read ? record.intents : []) {
    const { value } = intent;
    const known = value === undefined || type.inParts ? knownValues(record) : [value];
    if (sameJson(inspect(goal, record, read?.live, known).current, value))
      noteOutcome(work, intent, true);
  }
}

/** Without `next`, removes the record. Returns false if someone else has written it meanwhile. */
export async function save(
  { ledger, catalog, settings, clock }: Engine,
  work: Work,
  next: LinkRecord | undefined,
  now = clock.now(),
): Promise<boolean> {
  const { stored, goal } = work;
  const { id: link, scope } = goal.record;
  const writes = writeEntries(work, next);
  const entries = [...ownerEntries(work, next, writes, now), ...writes];
  entries.push(...stateEntries(work, next, now));

  const key = stored ? (stored.value.historyKey ?? 0) : firstKey(work);
  const record = next && {
    ...next,
    intents: next.intents.map((one) => (fateOf(work, one) ? { ...one, entry: undefined } : one)),
    historyKey: entries.length > 0 ? Math.max(now, key + 1) : key || undefined,
    origin: stored?.value.origin,
  };
  const origin = record && originOf(goal, record);
  // A record from an earlier release is not written only to give it an origin.
  if (sameJson(record, stored?.value) && (!record?.origin || sameJson(origin, record.origin)))
    return true;

  if (entries.length > 0) {
    const item = { link, entries, pending: { scope, key } };
    await ledger.history(settings).put(subjectOf(catalog, link), `${link} ${key}`, item);
  }
  const { links } = ledger.scope(scope);
  if (!record) return stored !== undefined && links.remove(stored);
  const saved = await links.replace(stored, { ...record, origin });
  work.stored = saved ?? stored;
  return saved !== undefined;
}

/** A link's first record has no key to take over. Later keys are times, so this one is negative. */
function firstKey({ state }: Work): number {
  const declared = state.claims.filter(({ ended }) => ended === undefined);
  return -Math.min(...declared.map(({ declaredAt }) => declaredAt), Number.MAX_SAFE_INTEGER);
}

function writeEntries(work: Work, next: LinkRecord | undefined): HistoryEntry[] {
  return (work.stored?.value.intents ?? []).flatMap((intent) => {
    const { entry, value } = intent;
    const fate = fateOf(work, intent);
    if (!entry || fate) return entry && fate?.landed ? entry : [];
    const isOpen = next?.intents.some((one) => one.entry && sameJson(one.value, value));
    return isOpen ? [] : { ...entry, unconfirmed: true };
  });
}

function fateOf({ outcomes }: Work, { at, value }: Intent): { landed: boolean } | undefined {
  return outcomes?.find(({ intent }) => intent.at === at && sameJson(intent.value, value));
}
