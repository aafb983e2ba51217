import { configSchema, type ConfigInput, type Settings } from '../../src/model/config.js';

// Synthetic events, in the shapes that AWS documents.

export const PLACE = { account: '111111111111', region: 'us-east-1' };

export function settingsFor(config: ConfigInput = {}, home = {}): Settings {
  const fullHome = { ...PLACE, partition: 'aws', stack: 'Latebind', ...home };
  return { ...configSchema.parse(config), home: fullHome };
}

export function nativeEvent(
  service: string,
  type: string,
  detail: object,
  resources: string[] = [],
) {
  return { source: `aws.${service}`, 'detail-type': type, ...PLACE, resources, detail };
}

export function auditEvent(
  service: string,
  eventName: string,
  requestParameters: unknown,
  more: object = {},
) {
  const detail = { eventName, requestParameters, responseElements: null, ...more };
  return nativeEvent(service, 'AWS API Call via CloudTrail', detail);
}

export function byRole(userName: string) {
  const arn = `arn:aws:sts::${PLACE.account}:assumed-role/${userName}/run`;
  return { userIdentity: { arn, sessionContext: { sessionIssuer: { userName } } } };
}

export function recordChange(more: object = {}) {
  const resourceRecordSet = { name: 'db.example.com.', type: 'CNAME' };
  const changeBatch = { changes: [{ action: 'DELETE', resourceRecordSet }] };
  return auditEvent(
    'route53',
    'ChangeResourceRecordSets',
    { hostedZoneId: 'Z1', changeBatch },
    more,
  );
}

export function stackEvent(stack: string, status: string) {
  return nativeEvent('cloudformation', 'CloudFormation Stack Status Change', {
    'stack-id': `arn:aws:cloudformation:us-east-1:${PLACE.account}:stack/${stack}/0a1b`,
    'status-details': { status },
  });
}
