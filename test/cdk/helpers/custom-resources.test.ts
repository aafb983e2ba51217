import { describe, expect, test } from '@jest/globals';
import { Aws, Duration, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import {
  LatebindLink,
  LatebindReference,
  type LatebindLinkProps,
  type LatebindReferenceProps,
} from '../../../cdk/helpers/index.js';
import { ATTRIBUTES } from '../../../src/model/resource.js';
import { LINK, REFERENCE, Stacks } from '../../cloudformation/stacks.js';
import { Scene } from '../../support/scene.js';
import { propertiesOf, quickApp } from '../synthesize.js';

const newStack = () => new Stack(quickApp(), 'Shop');
const ServiceToken = { 'Fn::ImportValue': 'Latebind-ServiceToken' };

describe('LatebindReference', () => {
  test('imports the token, and has a getter for each attribute', () => {
    const stack = newStack();
    const found = new LatebindReference(stack, 'Cache', {
      reference: { where: { app: 'shop' }, region: 'eu-west-1' },
      timeout: Duration.minutes(5),
      revision: '2',
    });
    expect(propertiesOf(Template.fromStack(stack), REFERENCE)).toEqual([
      {
        ServiceToken,
        ServiceTimeout: '300',
        Reference: 'where:app=shop region=eu-west-1',
        Revision: '2',
      },
    ]);
    for (const attribute of ATTRIBUTES) {
      const getter = attribute.replace(/-(.)/, (_, letter) => letter.toUpperCase());
      const [resource, name] = stack.resolve(found[getter as 'id'])['Fn::GetAtt'];
      expect([resource, name.toLowerCase()]).toEqual(['Cache', getter.toLowerCase()]);
    }
  });

  test.each<[LatebindReferenceProps['reference'], string]>([
    ['rds-instanse/orders', 'Shop/Ref: "rds-instanse/orders" is not a reference'],
    [{}, 'not one reference or one where: selector'],
    [{ where: { app: Aws.STACK_NAME }, account: Aws.ACCOUNT_ID, kind: 'rds' }, 'no kind "rds"'],
    ['ec2-vpc/main', 'It has no endpoint. Use one of: id'],
    ['arn:aws:kinesis:us-east-1:111111111111:stream/logs', 'It has no endpoint'],
  ])('refuses %j', (reference, message) => {
    expect(() => new LatebindReference(newStack(), 'Ref', { reference }).endpoint).toThrow(message);
  });

  test('leaves a token to the deployment', () => {
    const stack = newStack();
    new LatebindReference(stack, 'Ref', { reference: Aws.STACK_NAME });
    expect(propertiesOf(Template.fromStack(stack), REFERENCE)).toEqual([
      { ServiceToken, Reference: { Ref: 'AWS::StackName' } },
    ]);
  });
});

describe('LatebindLink', () => {
  test.each<[LatebindLinkProps, string]>([
    [{}, 'declares nothing'],
    [{ dns: 'db.example.com' }, 'dns needs a source'],
    [{ on: 'nonsense', dns: 'db.example.com' }, 'on: "nonsense" is not a reference'],
    [{ on: 'rds-instance/db', zones: 'corp.internal' }, 'zones belongs on: ec2-vpc'],
    [{ on: Aws.STACK_NAME, logs: {} }, 'logs needs a source'],
    [{ on: Aws.STACK_NAME, dns: { names: 'db.example.com', ttl: 1.5 } }, '"ttl=1.5"'],
    [{ on: 'rds-instance/db', dsn: 'db.example.com' } as LatebindLinkProps, 'Unknown key "dsn"'],
  ])('refuses %j', (props, message) => {
    expect(() => new LatebindLink(newStack(), 'Link', props)).toThrow(message);
  });

  test('takes a token for `on`', () => {
    const stack = newStack();
    new LatebindLink(stack, 'Link', {
      on: Aws.STACK_NAME,
      logs: { where: { app: 'a' }, slot: 'b' },
    });
    expect(propertiesOf(Template.fromStack(stack), LINK)).toEqual([
      { ServiceToken, on: { Ref: 'AWS::StackName' }, 'logs:b': { where: { app: 'a' } } },
    ]);
  });
});

test('the function understands what both synthesize, and answers what their getters read', async () => {
  const stack = newStack();
  const where = { Name: 'the shop' };
  const link = new LatebindLink(stack, 'Link', {
    dns: { names: ['a.example.com', 'b.example.com'], where, ttl: 5 },
    parameter: { names: '/app/db', where, format: 'host=@endpoint@ port=@port@' },
  });
  const found = new LatebindReference(stack, 'Ref', { reference: 'rds-instance/orders' });
  const template = Template.fromStack(stack);

  const scene = await Scene.start({ parameters: ['/app/'] });
  const { endpoint } = scene.aws.rds.instances.create({ name: 'orders', tags: where, delayMs: 0 });
  const stacks = new Stacks(scene);
  const read = async (type: string, tokens: unknown[]) => {
    const properties = propertiesOf(template, type)[0];
    const { Data } = await stacks.ask('Create', type, properties, { LogicalResourceId: type });
    return tokens.map((token) => Data?.[stack.resolve(token)['Fn::GetAtt'][1]]);
  };
  expect(await read(LINK, [link.linkId, link.state, link.message])).toEqual([
    'dns:ZEXAMPLE:a.example.com',
    'Ready',
    expect.stringContaining('as declared'),
  ]);
  const [port, ...rest] = await read(REFERENCE, [found.port, found.endpoint, found.kind]);
  expect(rest).toEqual([endpoint, 'rds-instance']);
  expect(scene.records()).toMatchObject([{ ttl: 5 }, { ttl: 5 }]);
  expect(scene.aws.ssm.parameters()).toEqual({ '/app/db': `host=${endpoint} port=${port}` });
});

test('the function validates and delegates what LatebindLink synthesizes', async () => {
  const scene = await Scene.start({
    zones: [{ domain: 'example.com', allow: ['certificates', 'delegation'] }],
  });
  const { arn } = scene.aws.acm.certificates.create({ domains: ['shop.example.com'], delayMs: 0 });
  const child = scene.aws.route53.createZone('team.example.com');
  const stack = newStack();
  new LatebindLink(stack, 'Validation', { on: arn, validate: {} });
  new LatebindLink(stack, 'Delegation', { on: `route53-zone/${child}`, delegate: { ttl: 60 } });

  const stacks = new Stacks(scene);
  for (const [index, properties] of propertiesOf(Template.fromStack(stack), LINK).entries())
    await stacks.ask('Create', LINK, properties, { LogicalResourceId: `Link${index}` });
  expect(scene.records().map(({ type, ttl }) => `${type} ${ttl}`)).toEqual(['CNAME 300', 'NS 60']);
});
