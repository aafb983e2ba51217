import type { ChangeResourceRecordSetsRequest } from '@aws-sdk/client-route-53';
import type { Call } from '../../src/sandbox/wire.js';
import type { Question } from './iam.js';

// What IAM is asked for each call, after AWS's Service Authorization Reference. It shares nothing
// with the grants. A call that is not listed is asked for `*`, which only a grant on `*` allows.

type Input = Record<string, string> & { VPC?: { VPCId: string; VPCRegion: string } };

const OWN_QUEUES: Record<string, string> = {
  hints: 'LatebindHintsQueue94002588.Arn',
  scopes: 'LatebindScopesQueue69C44614.Arn',
  sweeps: 'LatebindSweepsQueueE10D75CB.Arn',
};

export function questionsFor(call: Call): Question[] {
  const { service, operation, account, region } = call;
  const input = call.input as Input;
  const action = `${service}:${operation}`;
  const arn = (resource: string) => `arn:aws:${service}:${region}:${account}:${resource}`;

  switch (service) {
    case 'dynamodb':
      return [{ action, resource: 'LatebindLedger956029B9.Arn' }];
    case 'sqs':
      return [{ action: 'sqs:SendMessage', resource: OWN_QUEUES[input.queue!]! }];
    case 'sts':
      // It is asked with each call that uses the role.
      return [];
    case 'events':
      if (operation !== 'PutEvents') break;
      return [
        { action, resource: arn('event-bus/default'), context: { 'events:source': 'latebind' } },
      ];
    case 'dns':
      // A name is resolved without AWS's APIs.
      return [];
    case 's3':
      if (operation !== 'ListBuckets') break;
      return [{ action: 's3:ListAllMyBuckets', resource: '*' }];
    case 'elasticloadbalancing':
      if (!operation.endsWith('egisterTargets')) break;
      return [{ action, resource: input.TargetGroupArn! }];
    case 'apigateway': {
      const path = ['/domainnames', input.domainName ?? []].flat().join('/');
      return [{ action: 'apigateway:GET', resource: `arn:aws:apigateway:${region}::${path}` }];
    }
    case 'ssm': {
      const names = [input.Names ?? input.Name!].flat();
      return names.map((name) => ({ action, resource: arn(`parameter${name}`) }));
    }
    case 'lambda':
      if (!/Policy|Permission/.test(operation)) break;
      return [
        {
          action,
          resource: input.FunctionName!,
          // For a removal, it is the principal of the statement, which latebind added.
          context: { 'lambda:Principal': input.Principal ?? 'logs.amazonaws.com' },
        },
      ];
    case 'logs':
      if (!operation.includes('SubscriptionFilter')) break;
      return subscriptionQuestions(action, arn(`log-group:${input.logGroupName}:*`), input);
    case 'route53':
      return route53Questions(action, input);
  }
  return [{ action, resource: '*' }];
}

function subscriptionQuestions(action: string, group: string, input: Input): Question[] {
  const { destinationArn, roleArn } = input;
  const questions: Question[] = [{ action, resource: group }];
  if (destinationArn?.startsWith('arn:aws:logs:')) {
    questions.push({ action, resource: destinationArn });
  }
  if (roleArn) {
    // It is reported not to set iam:PassedToService.
    questions.push({ action: 'iam:PassRole', resource: roleArn });
  }
  return questions;
}

function route53Questions(action: string, input: Input): Question[] {
  const zone = input.HostedZoneId ?? input.Id;
  const resource = zone ? `arn:aws:route53:::hostedzone/${zone.replace('/hostedzone/', '')}` : '*';
  if (action === 'route53:ChangeResourceRecordSets') {
    const { ChangeBatch } = input as unknown as ChangeResourceRecordSetsRequest;
    const changes = ChangeBatch!.Changes!.map(({ Action, ResourceRecordSet }) => ({
      action: Action!,
      name: ResourceRecordSet!.Name!,
      type: ResourceRecordSet!.Type!,
    }));
    return [recordChange(resource, changes)];
  }
  const vpc = input.VPC && `VPCId=${input.VPC.VPCId},VPCRegion=${input.VPC.VPCRegion}`;
  const question = { action, resource, context: { 'route53:VPCs': vpc } };
  const looksUpVpc = /:(Associate|Disassociate)VPC/.test(action);
  return looksUpVpc ? [question, { action: 'ec2:DescribeVpcs', resource: '*' }] : [question];
}

export function recordChange(
  resource: string,
  changes: { name: string; type?: string; action?: string }[],
): Question {
  const key = 'route53:ChangeResourceRecordSets';
  const normalized = (name: string) => name.toLowerCase().replace(/\.$/, '').replace('*', '\\052');
  return {
    action: key,
    resource,
    context: {
      [`${key}NormalizedRecordNames`]: changes.map(({ name }) => normalized(name)),
      [`${key}RecordTypes`]: changes.map(({ type = 'A' }) => type),
      [`${key}Actions`]: changes.map(({ action = 'CREATE' }) => action),
    },
  };
}
