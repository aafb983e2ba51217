import type { EventFacts } from '../engine/contracts/hint.js';
import { DECLARATION_KEY } from '../model/declaration-key.js';
import { request, response, textsAt, valuesAt } from './event-paths.js';
import { TAG_CHANGE } from './event-selectors.js';
import type { AwsEvent, EventSource } from './kind.js';

// Works out what an event shows about a resource's tags, so that discover can skip the read of a
// resource that nothing uses. An event that leaves any doubt gives no facts.

/** CloudTrail replaces a request or response over 100 KB with an object that has this member. */
export const OMITTED = [request('omitted'), response('omitted')];

const MOST_TAG_TEXTS = 250;
const REDACTED = /^(HIDDEN_DUE_TO|\*\*\*)/;
/** After these calls, a resource can have tags that were copied and do not appear in the event. */
const COPYING_CALL = /^(Restore|Copy|Switchover)|ReadReplica$/;
const COPYING_MEMBER =
  /^(snapshot(Name|Arns.*|Identifier)|launchTemplate|replicationSource.*|new[A-Z].*)$/;
const CREATING_CALL = /^Create(?!Tags)/;
const DELETING_CALL =
  /^(Delete|Terminate|Release|StopTask)(?!Tags|MountTarget|UserPoolDomain|Bucket.)/;
const TAGGING_CALL = /^(?!Delete|Remove|Untag).*Tag/;
/** The fields in which a service's native event says what happened. */
const NATIVE_SUMMARY = ['detail.state', 'detail.EventCategories'];
const ARRIVAL = /creation|restoration|configuration change|notification|running/;

/** Whether the event is a call that deletes the resources it names. */
export function isDeletion({ detail: { eventName } }: AwsEvent): boolean {
  return typeof eventName === 'string' && DELETING_CALL.test(eventName);
}

export function factsOf(event: AwsEvent, source: EventSource): EventFacts | undefined {
  const { eventName, requestParameters, responseElements, tags } = event.detail;
  const call = typeof eventName === 'string' ? eventName : undefined;
  const tagTexts = [...new Set(tagTextsIn({ requestParameters, responseElements, tags }))];
  if (
    tagTexts.length > MOST_TAG_TEXTS ||
    tagTexts.some((text) => DECLARATION_KEY.test(text) || REDACTED.test(text)) ||
    OMITTED.some((path) => valuesAt(event, path).length > 0)
  ) {
    return undefined;
  }
  if (event.source === TAG_CHANGE.source) return tags ? { change: 'changed', tagTexts } : undefined;
  if (!call) {
    const summary = NATIVE_SUMMARY.flatMap((path) => textsAt(event, path)).join();
    return { change: summary === '' || ARRIVAL.test(summary) ? 'arrived' : 'changed', tagTexts };
  }
  const copies =
    COPYING_CALL.test(call) ||
    Object.keys(requestParameters ?? {}).some((member) => COPYING_MEMBER.test(member));
  if (copies || (TAGGING_CALL.test(call) && tagTexts.length === 0)) return undefined;
  if (call.startsWith('Start')) return { change: 'arrived', tagTexts };
  const creates = source.tags !== undefined || CREATING_CALL.test(call);
  return { change: creates ? 'created' : 'changed', tagTexts };
}

/**
 * Services log tags in many shapes, so this collects every key and string under a member whose name
 * contains "tag".
 */
function tagTextsIn(value: unknown, isTags = false): string[] {
  if (typeof value === 'string') return isTags ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => tagTextsIn(item, isTags));
  return Object.entries(value).flatMap(([member, inner]) => [
    ...(isTags ? [member] : []),
    ...tagTextsIn(inner, isTags || /^tag|Tag/.test(member)),
  ]);
}
