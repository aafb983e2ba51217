import type { Kind } from '../../model/kind.js';
import { keyPrefix, resourceKey } from '../../model/resource.js';
import { kindNamed } from '../catalog.js';
import { chunks, CLOUD_CONCURRENCY, concurrently } from '../concurrently.js';
import type { Engine } from '../context.js';
import type { HintOf } from '../hint.js';
import { whyUnwatched } from '../visibility.js';
import type { Observer, Request } from './observer.js';

/** A hint that asks for a read of the cloud. */
export type Look = HintOf<'resource' | 'recheck' | 'survey'>;

const IDS_PER_CALL = 50;

export function kindOf({ catalog }: Engine, look: Look): Kind {
  return kindNamed(catalog, look.type === 'survey' ? look.kind : look.ref.kind);
}

/** One look for each resource or place, under its one name, and only where the config allows it. */
export async function distinctLooks(engine: Engine, looks: readonly Look[]): Promise<Look[]> {
  const distinct = new Map<string, Look>();
  for (const hinted of looks) {
    const look = await canonical(engine, hinted);
    if (!look) continue;
    const key = look.type === 'survey' ? keyPrefix(look.kind, look.place) : resourceKey(look.ref);
    const other = distinct.get(key);
    if (!other || weight(look) > weight(other)) distinct.set(key, look);
  }
  return [...distinct.values()];
}

/** An event's look covers a recheck, and a later recheck an earlier one. */
function weight(look: Look): number {
  if (look.type === 'recheck') return look.due;
  return look.type === 'resource' && look.announced ? Infinity : Number.MAX_SAFE_INTEGER;
}

async function canonical(engine: Engine, look: Look): Promise<Look | undefined> {
  const { settings, sources } = engine;
  const place = look.type === 'survey' ? look.place : look.ref;
  const kind = kindOf(engine, look);
  const account = await sources.canonicalAccount(kind.cloud, place.account);
  if (whyUnwatched(kind, { ...place, account }, settings)) return undefined;
  return look.type === 'survey'
    ? { ...look, place: { ...place, account } }
    : { ...look, ref: { ...look.ref, account } };
}

/** Leaves out the rechecks that a later read has made needless. */
export async function dueLooks(
  { ledger }: Engine,
  observer: Observer,
  looks: Look[],
): Promise<Look[]> {
  const rechecked = looks.flatMap((look) => (look.type === 'recheck' ? resourceKey(look.ref) : []));
  const records = await ledger.resources.getMany(rechecked);
  return looks.filter((look) => {
    if (look.type !== 'recheck') return true;
    const stored = records.get(resourceKey(look.ref));
    const due = (stored?.value.recheckAt ?? Infinity) <= look.due;
    if (stored && !due) observer.resend(stored);
    return due;
  });
}

/** Reads many resources with one call where their kind allows it. Gives the looks that are left. */
export async function readBursts(
  engine: Engine,
  observer: Observer,
  looks: readonly Look[],
  deadline: number,
): Promise<Look[]> {
  const bursts = new Map<string, Request[]>();
  for (const look of looks) {
    if (look.type === 'survey' || !kindOf(engine, look).listsByIds) continue;
    const place = keyPrefix(look.ref.kind, look.ref);
    bursts.set(place, [...(bursts.get(place) ?? []), requestOf(look)]);
  }
  const calls = [...bursts.values()].flatMap((requests) => chunks(requests, IDS_PER_CALL));
  const read = await concurrently(
    calls.filter(({ length }) => length > 1),
    async (requests) => (engine.clock.now() > deadline ? [] : observer.observeTogether(requests)),
    CLOUD_CONCURRENCY,
  );
  const done = new Set(read.flat().map(resourceKey));
  return looks.filter((look) => look.type === 'survey' || !done.has(resourceKey(look.ref)));
}

export async function take({ log }: Engine, observer: Observer, look: Look): Promise<void> {
  if (look.type !== 'survey') return void (await observer.observe(requestOf(look)));
  const error = await observer.survey(look.kind, look.place);
  if (error) log.warn('A listing failed', { kind: look.kind, place: look.place, error });
}

function requestOf(look: HintOf<'resource' | 'recheck'>): Request {
  const { ref } = look;
  return look.type === 'resource' ? { ref, announced: look.announced, byEvent: true } : { ref };
}
