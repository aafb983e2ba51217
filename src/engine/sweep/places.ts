import { placesOf, type Kind } from '../../model/kind.js';
import { placeKey, type Cloud, type Place } from '../../model/resource.js';
import { groupBy } from '../../util/collect.js';
import { DAY_MS } from '../../util/durations.js';
import type { PlaceTask } from '../contracts/messages.js';
import type { PlaceRecord } from '../ledger/records.js';
import type { Engine } from '../shared/context.js';

// Decides what a sweep does in each place, and which places share a message.

/** The total weight of one message's places. An empty place weighs 1, and a full listing fills it. */
const MESSAGE_WEIGHT = 20;
const RECORDS_PER_WEIGHT = 50;

/** The kinds that the sweep covers in a place. None if the place is not watched. */
export function kindsIn({ catalog, settings }: Engine, { account, region }: Place): Kind[] {
  return catalog.kinds.filter((kind) =>
    placesOf(kind, settings, [account]).some((place) => place.region === region),
  );
}

/** An organization has too many places to list every kind in each at every sweep. */
export function usesTagIndex({ settings }: Engine, cloud: Cloud): boolean {
  return cloud === 'aws' && settings.organization !== undefined;
}

/** One for each kind in each place. */
export function allListings({ catalog, settings }: Engine): { cloud: Cloud; place: Place }[] {
  return catalog.kinds.flatMap((kind) =>
    placesOf(kind, settings).map((place) => ({ cloud: kind.cloud, place })),
  );
}

export interface SweepPlan {
  readonly messages: readonly { cloud: Cloud; places: PlaceTask[] }[];
  readonly listings: number;
}

export async function planSweep(
  engine: Engine,
  full: boolean,
  lastStart = Infinity,
): Promise<SweepPlan> {
  const { ledger, clock } = engine;
  const listings = allListings(engine);
  const places = new Map(listings.map((one) => [placeKey(one.place), one]));
  const indexed = usesTagIndex(engine, 'aws');
  const records = indexed ? await ledger.places.byId() : undefined;
  const known = indexed ? await recordsByPlace(engine) : undefined;

  const now = clock.now();
  const earlier = [...places.keys()].flatMap((key) => records?.get(key)?.value ?? []);
  const spared = sparedPlaces(earlier, now, Math.max(0, now - lastStart));

  const tasks = [...places].map(([key, { cloud, place }]) => {
    const record = records?.get(key)?.value;
    const count = known?.get(key) ?? 0;
    const lists = full || !spared.has(key);
    const task = { ...place, full: lists || undefined, known: count > 0 || undefined };
    const weight =
      lists && !record?.unreachable ? MESSAGE_WEIGHT : 1 + count / RECORDS_PER_WEIGHT + +lists;
    return { cloud, task, weight };
  });
  // An account's places stay together, so that one process assumes its role once.
  const inOrder = [...groupBy(tasks, ({ task }) => task.account).values()].flat();
  const messages: { cloud: Cloud; places: PlaceTask[]; weight: number }[] = [];
  for (const { cloud, task, weight } of inOrder.toSorted((a, b) => +isWhole(a) - +isWhole(b))) {
    const last = messages.at(-1);
    if (last?.cloud === cloud && last.weight + weight <= MESSAGE_WEIGHT) {
      last.places.push(task);
      last.weight += weight;
    } else messages.push({ cloud, places: [task], weight });
  }
  return {
    messages: messages.map(({ cloud, places }) => ({ cloud, places })),
    listings: listings.length,
  };
}

/**
 * The places that need no full listing now. Each sweep takes its share of a day's listings, oldest
 * first, so that no sweep has to make them all.
 */
function sparedPlaces(
  records: readonly PlaceRecord[],
  now: number,
  sinceLastMs: number,
): Set<string> {
  const recent = records
    .filter(({ listedAt = -Infinity }) => now < listedAt + DAY_MS)
    .sort((a, b) => (a.listedAt ?? 0) - (b.listedAt ?? 0));
  const share = Math.floor((records.length * sinceLastMs) / DAY_MS);
  const overdue = records.length - recent.length;
  return new Set(recent.slice(Math.max(0, share - overdue)).map(({ place }) => placeKey(place)));
}

function isWhole({ weight }: { weight: number }): boolean {
  return weight >= MESSAGE_WEIGHT;
}

/** One pass over the ledger here spares each empty place its own queries. */
async function recordsByPlace({ ledger }: Engine): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  for (const records of [ledger.resources.all(), ledger.declarers.all()]) {
    for await (const { value, expiring } of records) {
      const key = value.ref && !expiring ? placeKey(value.ref) : undefined;
      if (key) counts.set(key, (counts.get(key) ?? 0) + 1);
    }
  }
  return counts;
}
