import { destinationsFrom } from '../../links/logs.js';
import { watchedAccounts, type Settings } from '../../model/config.js';
import { arnOf } from '../arn.js';
import { logDeliveryRoleName, roleArn } from '../role-names.js';
import type { Grant } from '../writer.js';

export const LOGS_PRINCIPAL = 'logs.amazonaws.com';

export function logsGrants(settings: Settings, account: string): Grant[] {
  if (!hasWork(settings, account)) return [];
  const groups = logGroupsOf(settings, account);
  const functions = destinationsFrom(account, settings, 'lambda');
  const passesRole = logDeliveryGrants(settings, account).length > 0;
  const grants: Grant[] = [
    { access: 'read', actions: ['logs:DescribeSubscriptionFilters'], resources: [groups] },
    { access: 'read', actions: ['lambda:GetPolicy'], resources: functions },
    {
      access: 'write',
      actions: ['logs:PutSubscriptionFilter'],
      resources: [groups, ...destinationsFrom(account, settings, 'logs')],
    },
    { access: 'write', actions: ['logs:DeleteSubscriptionFilter'], resources: [groups] },
    {
      access: 'write',
      actions: ['lambda:AddPermission', 'lambda:RemovePermission'],
      resources: functions,
      conditions: { StringEquals: { 'lambda:Principal': LOGS_PRINCIPAL } },
    },
    {
      access: 'write',
      actions: ['iam:PassRole'],
      resources: passesRole ? [logDeliveryRoleArn(settings, account)] : [],
      conditions: {
        StringLike: { 'iam:PassedToService': [LOGS_PRINCIPAL, 'logs.*.amazonaws.com'] },
      },
    },
  ];
  return grants.filter(
    ({ access, resources }) =>
      resources.length > 0 && (access === 'read' || settings.mode === 'write'),
  );
}

/** What the delivery role of an account may do. Where this is empty, the role is not needed. */
export function logDeliveryGrants(settings: Settings, account: string): Grant[] {
  if (!hasWork(settings, account)) return [];
  const leavesAccount = destinationsFrom(account, settings, 'logs').length > 0;
  const grants: Grant[] = [
    {
      access: 'write',
      actions: ['kinesis:PutRecord'],
      resources: destinationsFrom(account, settings, 'kinesis'),
    },
    {
      access: 'write',
      actions: ['firehose:PutRecord', 'firehose:PutRecordBatch'],
      resources: destinationsFrom(account, settings, 'firehose'),
    },
    // A logical destination that admits an organization checks the sender through this role.
    {
      access: 'write',
      actions: ['logs:PutLogEvents'],
      resources: leavesAccount ? [logGroupsOf(settings, account)] : [],
    },
  ];
  // Also while observing: the filters written before still deliver through this role.
  return grants.filter(({ resources }) => resources.length > 0);
}

export function logDeliveryRoleArn({ home }: Settings, account: string): string {
  return roleArn(home, account, logDeliveryRoleName(home));
}

function hasWork(settings: Settings, account: string): boolean {
  return (
    watchedAccounts(settings).includes(account) && destinationsFrom(account, settings).length > 0
  );
}

function logGroupsOf(settings: Settings, account: string): string {
  return arnOf(settings, 'logs', { account, region: '*' }, 'log-group:*');
}
