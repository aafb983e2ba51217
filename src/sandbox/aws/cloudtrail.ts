import type { AwsEvent } from '../../aws/kind.js';
import type { World } from '../world.js';
import type { CallContext, TrailShape } from './service.js';

const MAX_FIELD_BYTES = 100 * 1024;
const MAX_ERROR_LENGTH = 1024;

export interface AuditedCall extends TrailShape {
  /** `rds`, for the source `aws.rds`. */
  readonly service: string;
  readonly eventName: string;
  readonly error?: Error;
}

/** The event that EventBridge makes of one call. */
export function trailEvent(world: World, call: CallContext, audited: AuditedCall): AwsEvent {
  const { service, error } = audited;
  return {
    source: `aws.${service}`,
    'detail-type': 'AWS API Call via CloudTrail',
    account: call.account,
    region: call.region,
    resources: [],
    detail: {
      eventVersion: '1.11',
      userIdentity: userIdentity(call),
      eventTime: new Date(world.clock.now()).toISOString().replace(/\.\d+/, ''),
      eventSource: `${service}.amazonaws.com`,
      eventName: audited.eventName,
      awsRegion: call.region,
      ...(error && {
        errorCode: service === 'ec2' ? `Client.${error.name}` : error.name,
        errorMessage: error.message.slice(0, MAX_ERROR_LENGTH),
      }),
      requestParameters: field(audited.requestParameters),
      responseElements: error ? null : field(audited.responseElements),
      eventID: world.random.uuid(),
      readOnly: false,
      eventType: 'AwsApiCall',
      managementEvent: true,
      recipientAccountId: call.account,
      eventCategory: 'Management',
    },
  };
}

function userIdentity({ actor, account }: CallContext): object {
  const [, partition, role] = /^arn:([^:]+):sts::\d+:assumed-role\/([^/]+)\//.exec(actor) ?? [];
  if (!role) return { type: 'IAMUser', arn: actor, accountId: account };
  const arn = `arn:${partition}:iam::${account}:role/${role}`;
  return {
    type: 'AssumedRole',
    arn: actor,
    accountId: account,
    sessionContext: { sessionIssuer: { type: 'Role', arn, accountId: account, userName: role } },
  };
}

function field(value: unknown): unknown {
  const json = JSON.stringify(value ?? {});
  if (json === '{}') return null;
  if (json.length <= MAX_FIELD_BYTES) return value;
  return { omitted: true, originalSize: json.length, reason: 'The field is too large.' };
}
