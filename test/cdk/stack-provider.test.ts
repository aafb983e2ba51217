import { describe, expect, it } from '@jest/globals';
import { Stack } from 'aws-cdk-lib';
import { Match, Template } from 'aws-cdk-lib/assertions';
import { Latebind, LatebindReference } from '../../cdk/index.js';
import type { ConfigInput } from '../../src/model/config.js';
import { GUARD, LINK, REFERENCE, Stacks } from '../cloudformation/stacks.js';
import { Scene, ZONE } from '../support/scene.js';
import { questionsFor } from './iam-questions.js';
import { actionsOf, deployedRole, isAllowed } from './iam.js';
import { HOME, propertiesOf, quickApp, synthesize } from './synthesize.js';

const OTHER = '222222222222';
const config: ConfigInput = {
  accounts: [OTHER],
  zones: [{ domain: 'example.com' }],
  shared: [`arn:aws:rds:*:${OTHER}:db:*`],
  parameters: ['/app/'],
};
const stacks = synthesize(config);
const main = stacks.Latebind!;
const role = deployedRole(main, 'Latebind-us-east-1-stack', HOME.account);
const idOf = (type: string, Properties: object) =>
  Object.keys(main.findResources(type, { Properties }))[0];

describe('the function', () => {
  it('is exported, may poll, and has no resource policy', () => {
    const id = idOf('AWS::Lambda::Function', { Handler: 'stack.handler', RecursiveLoop: 'Allow' });
    main.hasOutput('ServiceToken', {
      Value: { 'Fn::GetAtt': [id, 'Arn'] },
      Export: { Name: 'Latebind-ServiceToken' },
    });
    main.hasResourceProperties('AWS::Lambda::EventSourceMapping', {
      FunctionName: { Ref: id },
      BatchSize: 1,
      FunctionResponseTypes: ['ReportBatchItemFailures'],
    });
    main.hasResourceProperties('AWS::SQS::Queue', {
      QueueName: 'Latebind-stacks',
      RedrivePolicy: Match.anyValue(),
    });
    expect(propertiesOf(main, 'AWS::Lambda::Permission')).toEqual([]);
  });

  it('may only read, apart from its own ledger, queues, logs and events', () => {
    const reader = deployedRole(main, 'Latebind-us-east-1-discover', HOME.account);
    expect(actionsOf(role)).toEqual(actionsOf(reader));
    const resource = `arn:aws:iam::${OTHER}:role/Latebind-us-east-1-spoke-write`;
    expect(isAllowed(role.statements, { action: 'sts:AssumeRole', resource })).toBe(false);
  });

  it('is allowed every call that it makes', async () => {
    const scene = await Scene.start(config);
    const shop = new Stacks(scene);
    const own = await scene.boundDatabase();
    const theirs = scene.aws.rds.instances.create({ account: OTHER, tags: { a: 'b' }, delayMs: 0 });
    const entry = { dns: `far.example.com from=${theirs.arn}`, on: own.arn, parameter: '/app/db' };
    await shop.ask('Create', REFERENCE, { Reference: `where:a=b account=${OTHER}` });
    await shop.ask('Update', REFERENCE, { Reference: 'where:latebind:dns=db.example.com' });
    await shop.ask('Create', LINK, entry);
    await shop.ask('Update', LINK, { dns: 'far.example.com where:no=match kind=rds-proxy' });
    await shop.ask('Delete', LINK, entry);
    scene.aws.rds.instances.delete(own, { silent: true });
    await shop.ask('Delete', GUARD, { HostedZoneId: ZONE });
    expect(shop.answers.map(({ Status }) => Status)).toEqual(Array(6).fill('SUCCESS'));

    const spokeName = 'Latebind-us-east-1-spoke-read';
    const spoke = deployedRole(stacks[`LatebindSpoke-${OTHER}-us-east-1`]!, spokeName, OTHER);
    const assume = {
      action: 'sts:AssumeRole',
      resource: `arn:aws:iam::${OTHER}:role/${spokeName}`,
      context: { 'aws:PrincipalArn': `arn:aws:iam::${HOME.account}:role/Latebind-us-east-1-stack` },
    };
    expect([role.statements, spoke.trust].map((one) => isAllowed(one, assume))).toEqual([
      true,
      true,
    ]);

    // The response URL carries its own permission.
    const calls = scene.wire.calls.filter(
      (one) => one.function === 'stack' && one.service !== 's3',
    );
    const ownQueue = `${idOf('AWS::SQS::Queue', { QueueName: 'Latebind-stacks' })}.Arn`;
    const refused = calls.flatMap((call) => {
      const polls = (call.input as { queue?: string }).queue === 'stacks';
      const questions = polls
        ? [{ action: 'sqs:SendMessage', resource: ownQueue }]
        : questionsFor(call);
      const { statements } = call.account === OTHER ? spoke : role;
      return questions.filter((question) => !isAllowed(statements, question));
    });
    expect(new Set(calls.map(({ service }) => service)).size).toBeGreaterThan(10);
    expect(refused).toEqual([]);
  });
});

describe('a custom resource', () => {
  it('in the main stack imports nothing, and is deleted before the queues', () => {
    const stack = new Stack(quickApp(), 'Dns');
    new Latebind(stack, 'Latebind');
    new LatebindReference(stack, 'Db', { reference: 'rds-instance/db' });
    const template = Template.fromStack(stack);
    const { Properties, DependsOn } = template.toJSON().Resources.Db;
    expect(Properties.ServiceToken).toHaveProperty('Fn::GetAtt');
    const mappings = Object.keys(template.findResources('AWS::Lambda::EventSourceMapping'));
    expect(DependsOn).toEqual(expect.arrayContaining(mappings));
  });

  it('in another stack of the app is deployed after the construct that it is given', () => {
    const app = quickApp();
    const [dns, shop] = [new Stack(app, 'Dns'), new Stack(app, 'Shop')];
    const latebind = new Latebind(dns, 'Latebind');
    new LatebindReference(shop, 'Db', { reference: 'rds-instance/db', latebind });
    Template.fromStack(shop).resourceCountIs(REFERENCE, 1);
    expect(shop.dependencies).toEqual([dns]);
  });
});
