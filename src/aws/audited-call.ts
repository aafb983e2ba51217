import { DECLARATION_KEY } from '../model/declaration-key.js';
import type { AuditedCall } from '../engine/contracts/hint.js';
import { valueFingerprint } from '../engine/shared/history.js';
import { request, textsAt, valuesAt } from './event-paths.js';

const UNTAGGING_CALL = /^(Delete|Remove|Untag)/;
const CHANGED_SET = request('changeBatch.changes.resourceRecordSet');

/** Who made the call that a CloudTrail event reports, and what it shows. Other events give nothing. */
export function auditedAwsCall(event: unknown): AuditedCall | undefined {
  const first = (...paths: string[]): string | undefined =>
    paths.flatMap((path) => textsAt(event, `detail.${path}`))[0];
  // A service that acts by itself has no ARN.
  const actor = first('userIdentity.arn', 'userIdentity.invokedBy');
  const [name, at] = [first('eventName'), Date.parse(first('eventTime') ?? '')];
  if (!actor || !name || Number.isNaN(at)) return undefined;

  const tags = tagsIn(valuesAt(event, 'detail.requestParameters')).filter(([key]) =>
    DECLARATION_KEY.test(key),
  );
  const removes = UNTAGGING_CALL.test(name);
  const values = ['resourceRecords.value', 'aliasTarget.dNSName'].flatMap((path) =>
    textsAt(event, `${CHANGED_SET}.${path}`),
  );
  return {
    actor,
    name,
    at,
    tags: Object.fromEntries(tags.map(([key, value]) => [key, removes ? null : value])),
    values: valuesAt(event, CHANGED_SET).length > 0 ? values.map(valueFingerprint) : undefined,
  };
}

/** Services log tags as pairs, as a map or, to remove them, as a list of keys. */
function tagsIn(value: unknown, isTags = false): [string, string | null][] {
  if (typeof value === 'string') return isTags ? [[value, null]] : [];
  if (typeof value !== 'object' || value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => tagsIn(item, isTags));
  const [key] = isTags ? textsAt(value, 'key') : [];
  if (key) return [[key, textsAt(value, 'value')[0] ?? '']];
  return Object.entries(value).flatMap(([member, inner]): [string, string | null][] =>
    isTags && typeof inner === 'string'
      ? [[member, inner]]
      : tagsIn(inner, isTags || /^tag|Tag/.test(member)),
  );
}
