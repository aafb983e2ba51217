import type { Resource } from '../../model/resource.js';

export type Lifecycle = Pick<Resource, 'phase' | 'settling' | 'stopped'>;

/** A service's status words, in lower case. Any other word means ready. */
export interface StatusWords {
  readonly pending: readonly string[];
  readonly deleting: readonly string[];
  readonly settling?: readonly string[];
  readonly stopped?: readonly string[];
}

/** `usable` is false while the resource lacks its endpoint, whatever its status says. */
export function lifecycleOf(
  status: string | undefined,
  words: StatusWords,
  usable = true,
): Lifecycle {
  const isIn = (list?: readonly string[]): boolean =>
    list?.includes(status?.toLowerCase() ?? '') ?? false;
  if (isIn(words.deleting)) return { phase: 'deleting' };
  if (isIn(words.pending) || !usable) return { phase: 'pending' };
  return {
    phase: 'ready',
    ...(isIn(words.settling) && { settling: true }),
    ...(isIn(words.stopped) && { stopped: true }),
  };
}

/** A rename can wait for the maintenance window, and then happens with no event. */
export function awaitingRename(lifecycle: Lifecycle, newName: string | undefined): Lifecycle {
  return newName && lifecycle.phase === 'ready' ? { ...lifecycle, settling: true } : lifecycle;
}
