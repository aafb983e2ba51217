import { HOUR_MS } from '../util/durations.js';
import type { Resource } from './resource.js';

export type Lifecycle = Pick<Resource, 'phase' | 'cause' | 'settling' | 'stopped'>;

/** A service's status values, in lower case. Any other is ready, unless it matches `FAILURE`. */
export interface StatusWords {
  readonly pending?: readonly string[];
  readonly deleting?: readonly string[];
  readonly unavailable?: readonly string[];
  readonly settling?: readonly string[];
  readonly stopped?: readonly string[];
}

/** A pattern, because services name their failure statuses alike and keep adding new ones. */
const FAILURE = /(failed|failure|error)$|^(incompatible|inaccessible|insufficient)-|^storage-full$/;
const SETUP_MS = HOUR_MS;

/** `usable` is false while the resource lacks its endpoint, whatever its status says. */
export function lifecycleOf(
  status: string | undefined,
  words: StatusWords,
  usable = true,
): Lifecycle {
  const word = status?.toLowerCase() ?? '';
  const isIn = (list?: readonly string[]): boolean => list?.includes(word) ?? false;
  if (isIn(words.deleting)) return { phase: 'deleting' };
  if (isIn(words.unavailable) || FAILURE.test(word))
    return unavailable(`has the status "${status}"`);
  if (isIn(words.pending) || !usable) return { phase: 'pending' };
  return {
    phase: 'ready',
    ...(isIn(words.settling) && { settling: true }),
    ...(isIn(words.stopped) && { stopped: true }),
  };
}

export function unavailable(cause: string): Lifecycle {
  return { phase: 'unavailable', cause };
}

/**
 * The lifecycle of a resource that needs a working part, such as a cluster that needs an instance.
 * Undefined if a part is ready. A new resource without parts is `pending`, so it is polled.
 */
export function lackingPart(
  part: string,
  parts: readonly Lifecycle[],
  ageMs: number,
): Lifecycle | undefined {
  const has = (phase: Resource['phase']): boolean => parts.some((one) => one.phase === phase);
  if (has('ready')) return undefined;
  if (has('pending')) return { phase: 'pending', cause: `has no ${part} that is ready yet` };
  if (parts.length > 0) return unavailable(`has no ${part} that works`);
  return { phase: ageMs < SETUP_MS ? 'pending' : 'unavailable', cause: `has no ${part}` };
}

/** A rename can wait for the maintenance window, and then happens with no event. */
export function awaitingRename(lifecycle: Lifecycle, newName: string | undefined): Lifecycle {
  return newName && lifecycle.phase === 'ready' ? { ...lifecycle, settling: true } : lifecycle;
}
