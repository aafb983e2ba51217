import { placeKey, type Cloud, type Place } from '../../model/resource.js';
import { groupBy } from '../../util/collect.js';
import { chunks } from '../../util/concurrently.js';
import { hintBody, type Hint, type HintOf } from './hint.js';
import type { Clock, Message, Queue, Queues } from './ports.js';

// What latebind sends itself.

/** Asks apply to reconcile a scope. Apply skips it if the marks set until `at` are already handled. */
export interface ScopeMessage {
  readonly scope: string;
  readonly at: number;
  /** How often in a row the scope could not be read. */
  readonly failedReads?: number;
}

export type SweepOrder = Omit<HintOf<'sweep'>, 'type'>;

/** One account and region, or one Google project, for a sweep to read. */
export interface PlaceTask extends Place {
  /** List every kind, not only those that the ledger and the tag index point to. */
  readonly full?: boolean;
  /** The ledger had records of it when the sweep began. */
  readonly known?: boolean;
}

/** Some places of the sweep with this ID. */
export interface PlaceMessage {
  readonly sweep: number;
  readonly cloud: Cloud;
  readonly places: readonly PlaceTask[];
}

/** All places of a cloud have reported to the sweep that is under way. */
export interface ReportedMessage {
  readonly reported: true;
}

/** The daily audit, from the zone that follows `after`. */
export interface AuditMessage {
  readonly audit: {
    readonly after: string;
    /** The findings in the zones before. */
    readonly found: number;
    /** Some zones could not be listed. */
    readonly partial?: boolean;
  };
}

export type SweepMessage = PlaceMessage | ReportedMessage | AuditMessage | SweepOrder;

export const MAX_DELAY_SECONDS = 900;
const FIRST_RETRY_MS = 10_000;
const DECLARERS_PER_HINT = 25;

/** After this many tries by delayed message, about an hour's worth, the sweep takes over. */
export const MAX_RETRIES = 10;

export function retryDelay(failures: number): number {
  return Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), MAX_DELAY_SECONDS * 1000);
}

/** The account or project that a hint is about. The queue serves a busy one last. */
export function accountOfHint(hint: Hint): string | undefined {
  if (hint.type === 'evaluate') return accountOfDeclarer(hint.declarers[0] ?? '');
  return 'ref' in hint ? hint.ref.account : 'place' in hint ? hint.place.account : undefined;
}

/** Entries of the config and of stacks have none. */
export function accountOfDeclarer(key: string): string | undefined {
  return /^(?!config\/|stack\/)[^/]+\/([^/]+)\//.exec(key)?.[1];
}

export function hintMessage(hint: Hint, delayMs = 0): Message {
  const delaySeconds =
    delayMs > 0 ? Math.min(Math.ceil(delayMs / 1000), MAX_DELAY_SECONDS) : undefined;
  return { body: hintBody(hint), group: accountOfHint(hint), delaySeconds };
}

export function wakeMessages(declarers: readonly string[], delayMs = 0): Message[] {
  return [...groupBy(declarers, accountOfDeclarer).values()]
    .flatMap((ofAccount) => chunks(ofAccount, DECLARERS_PER_HINT))
    .map((some) => hintMessage({ type: 'evaluate', declarers: some }, delayMs));
}

/** What may withdraw a released address has a queue of its own, so that no backlog delays it. */
export function hintQueue({ queues }: { queues: Queues }, mayRelease?: boolean): Queue {
  return (mayRelease ? queues.releases : undefined) ?? queues.hints;
}

/**
 * A scope's message group. Scopes with four parts, such as log groups, share one for each account.
 * They draw on the same quotas and the same functions' policies, and thousands of them then take
 * only one of apply's two invocations.
 */
export function groupOf(scope: string): string {
  const parts = scope.split(':');
  return parts.length > 3 ? parts.slice(0, 2).join(':') : scope;
}

export function notifyScopes(
  { queues, clock }: { queues: Queues; clock: Clock },
  scopes: Iterable<string>,
  failedReadsOf?: (scope: string) => number | undefined,
): Promise<void> {
  const at = clock.now();
  return queues.scopes.send(
    [...new Set(scopes)].map((scope) => ({
      body: JSON.stringify({
        scope,
        at,
        failedReads: failedReadsOf?.(scope),
      } satisfies ScopeMessage),
      group: groupOf(scope),
    })),
  );
}

/** Tells a message from the others of its sweep. */
export function placeMessageKey({ places }: PlaceMessage): string {
  return places.slice(0, 1).map(placeKey).join();
}

/** Each message of places has a FIFO group of its own. The steps that start and end a sweep share one. */
export function sendToSweep(
  { queues }: { queues: Queues },
  messages: readonly SweepMessage[],
): Promise<void> {
  return queues.sweeps.send(
    messages.map((message) => ({
      body: JSON.stringify(message),
      group:
        'places' in message ? placeMessageKey(message) : 'audit' in message ? 'audit' : 'sweep',
    })),
  );
}
