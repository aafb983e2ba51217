import { unescape } from 'node:querystring';
import { z } from 'zod';
import type { Hint } from '../engine/contracts/hint.js';
import type { Settings } from '../model/config.js';
import { DECLARATION_KEY } from '../model/declaration-key.js';
import { isSweptIn } from '../model/kind.js';
import { GLOBAL, resourceKey, type Place, type ResourceRef, type Tags } from '../model/resource.js';
import { quote } from '../model/suggest.js';
import { holdsZone, isWatchedAccount } from '../model/watched.js';
import { parseArn } from './arn.js';
import { factsOf, isDeletion, OMITTED } from './event-facts.js';
import { textsAt, valuesAt } from './event-paths.js';
import {
  selects,
  STACK_CHANGE,
  stackIdPrefix,
  TAG_CHANGE,
  writingRoleNames,
} from './event-selectors.js';
import type { AwsEvent, AwsKind, EventSource } from './kind.js';
import { MEMBERSHIP_EVENTS, membershipHints } from './membership-events.js';
import type { AwsWriter } from './writer.js';

/** A malformed, failed or unknown event. Retrying it cannot help. */
export class UnusableEventError extends Error {
  override readonly name = 'UnusableEventError';
}

export interface EventContext {
  readonly kinds: readonly AwsKind[];
  readonly writers: readonly AwsWriter[];
  readonly settings: Settings;
}

const envelopeSchema = z.looseObject({
  source: z.string(),
  'detail-type': z.string(),
  account: z.string().regex(/^\d{12}$/, 'Expected an account ID'),
  region: z.string().min(1),
  resources: z.array(z.string()).optional(),
  detail: z.record(z.string(), z.unknown()),
});

const CALLER_ROLE = 'detail.userIdentity.sessionContext.sessionIssuer.userName';

/** Turns an EventBridge event into hints. There are none if it concerns nothing that is watched. */
export function hintsFromAwsEvent(body: unknown, context: EventContext): Hint[] {
  const { kinds, writers, settings } = context;
  const event = checked(body);
  const ownRoles = writingRoleNames(settings);
  if (textsAt(event, CALLER_ROLE).some((role) => ownRoles.includes(role))) return [];
  if (is(event, STACK_CHANGE))
    return isOwnDeployment(event, settings) ? [{ type: 'sweep', migrateAt: 0 }] : [];
  if (settings.members && selects(MEMBERSHIP_EVENTS, event))
    return membershipHints(event, settings);

  const sources = kinds.flatMap((kind) =>
    sourcesFor(kind, event).map((source) => ({ kind, source })),
  );
  const touching = writers.filter(({ events }) => events.some((one) => selects(one, event)));
  if (sources.length === 0 && touching.length === 0) {
    throw new UnusableEventError(`No kind or writer knows the event ${describe(event)}.`);
  }
  return distinct([
    ...unknownSender(event, settings),
    ...sources.flatMap(({ kind, source }) => hintsForKind(kind, source, event, settings)),
    ...touching.flatMap((writer) => writer.touched(event)),
  ]);
}

/** An event shows that its account has a spoke, so the event of its arrival must have been lost. */
function unknownSender({ account }: AwsEvent, settings: Settings): Hint[] {
  const isKnown = isWatchedAccount(account, settings) || holdsZone(account, settings);
  return settings.members && !isKnown ? [{ type: 'member', account }] : [];
}

function checked(body: unknown): AwsEvent {
  const { data: event, error } = envelopeSchema.safeParse(body);
  if (error) {
    const faults = error.issues.slice(0, 3).map(({ path, message }) => {
      return path.length > 0 ? `${path.join('.')}: ${message}` : message;
    });
    throw new UnusableEventError(`This is not an EventBridge event (${faults.join('; ')}).`);
  }
  const [errorCode] = textsAt(event, 'detail.errorCode');
  if (errorCode) {
    throw new UnusableEventError(`The call ${describe(event)} failed with ${quote(errorCode)}.`);
  }
  return event;
}

function describe(event: AwsEvent): string {
  const [name = event['detail-type']] = textsAt(event, 'detail.eventName');
  return `${quote(name)} of ${quote(event.source)}`;
}

function is(event: AwsEvent, type: { source: string; detailType: string }): boolean {
  return event.source === type.source && event['detail-type'] === type.detailType;
}

function isOwnDeployment(event: AwsEvent, { home }: Settings): boolean {
  const [stackId] = textsAt(event, 'detail.stack-id');
  const [status] = textsAt(event, 'detail.status-details.status');
  const finished = STACK_CHANGE.statuses.some((one) => one === status);
  return (
    finished && event.account === home.account && stackId?.startsWith(stackIdPrefix(home)) === true
  );
}

function sourcesFor(kind: AwsKind, event: AwsEvent): EventSource[] {
  if (!is(event, TAG_CHANGE)) return kind.events.filter((source) => selects(source, event));
  // A tag event without an ARN is dropped, because it would cause every kind to be listed.
  return event.resources?.some(parseArn) ? [{ service: 'tag', paths: ['resources'] }] : [];
}

function hintsForKind(
  kind: AwsKind,
  source: EventSource,
  event: AwsEvent,
  settings: Settings,
): Hint[] {
  const present = (path: string): boolean => valuesAt(event, path).length > 0;
  if (source.unless?.some(present)) return [];

  const place = { account: event.account, region: kind.global ? GLOBAL : event.region };
  // A sender controls all but the envelope, so it is believed only about its own account.
  const watched = (one: Place): boolean =>
    one.account === event.account && isSweptIn(kind, one, settings);
  const texts = source.paths.flatMap((path) => textsAt(event, path));
  const announced = source.tags === undefined ? undefined : declarationsAt(event, source.tags);
  const [facts, deleted] = [factsOf(event, source), isDeletion(event) || undefined];
  const hints = texts
    .flatMap((text) => refFor(kind, text, place, settings) ?? [])
    .filter(watched)
    .map((ref): Hint => ({ type: 'resource', ref, announced, deleted, facts }));

  const incomplete = texts.length === 0 || OMITTED.some(present);
  if (incomplete && watched(place)) hints.push({ type: 'survey', kind: kind.name, place, facts });
  return hints;
}

function refFor(
  kind: AwsKind,
  text: string,
  place: Place,
  settings: Settings,
): ResourceRef | undefined {
  // REST APIs log their path parameters URL-encoded.
  const plain = /^arn(:|%3A)/i.test(text) ? unescape(text) : text;
  const arn = parseArn(plain);
  if (arn) {
    const name = kind.nameIn?.(plain);
    const ref = name ? { kind: kind.name, ...place, id: name } : kind.parse(plain, settings);
    return ref && { ...ref, account: arn.accountId || place.account };
  }
  const id = kind.idFromEvent ? kind.idFromEvent(plain) : plain;
  return id === undefined ? undefined : { kind: kind.name, ...place, id };
}

/** The latebind tags in a list of pairs, or in a map. */
function declarationsAt(event: AwsEvent, path: string): Tags | undefined {
  const entries = valuesAt(event, path)
    .flatMap((tags): [string, unknown][] => {
      const [key] = textsAt(tags, 'key');
      const pair: [string, unknown][] = key ? [[key, textsAt(tags, 'value')[0] ?? '']] : [];
      return [...pair, ...Object.entries(tags ?? {})];
    })
    .filter((entry): entry is [string, string] => {
      return DECLARATION_KEY.test(entry[0]) && typeof entry[1] === 'string';
    });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** An event often names one resource twice. The hint that includes its declarations is kept. */
function distinct(hints: readonly Hint[]): Hint[] {
  const kept = new Map<string, Hint>();
  for (const hint of hints) {
    const key = hint.type === 'resource' ? resourceKey(hint.ref) : JSON.stringify(hint);
    if (!kept.has(key) || (hint.type === 'resource' && hint.announced)) kept.set(key, hint);
  }
  return [...kept.values()];
}
