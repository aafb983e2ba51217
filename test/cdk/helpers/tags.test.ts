import { describe, expect, test } from '@jest/globals';
import * as cdk from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { CfnAutoScalingGroup } from 'aws-cdk-lib/aws-autoscaling';
import { Certificate, CertificateValidation } from 'aws-cdk-lib/aws-certificatemanager';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { ApplicationLoadBalancer, CfnTargetGroup } from 'aws-cdk-lib/aws-elasticloadbalancingv2';
import { Stream } from 'aws-cdk-lib/aws-kinesis';
import { LogGroup } from 'aws-cdk-lib/aws-logs';
import * as rds from 'aws-cdk-lib/aws-rds';
import { CfnHostedZone, PrivateHostedZone, PublicHostedZone } from 'aws-cdk-lib/aws-route53';
import { CfnEmailIdentity } from 'aws-cdk-lib/aws-ses';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { LatebindTags } from '../../../cdk/helpers/index.js';
import { awsKinds } from '../../../src/registry/registry.js';
import { propertiesOf, quickApp } from '../synthesize.js';

const GUARD = 'Custom::LatebindZoneGuard';
const newStack = () => new cdk.Stack(quickApp(), 'Shop');
const database = (scope: cdk.Stack, id = 'Db') => new rds.CfnDBInstance(scope, id);
const zoneIn = (scope: cdk.Stack, name = 'example.com', id = 'Zone') =>
  new CfnHostedZone(scope, id, { name });
const resourcesOf = (stack: cdk.Stack) => Template.fromStack(stack).toJSON().Resources;

/** `[type, key, value]` of each of latebind's tags in the template. */
function tagsIn(stack: cdk.Stack) {
  return Object.values<{ Type: string; Properties?: Record<string, object[]> }>(
    resourcesOf(stack),
  ).flatMap(({ Type, Properties }) =>
    ((Properties?.Tags ?? Properties?.HostedZoneTags ?? []) as { Key: string; Value: unknown }[])
      .filter(({ Key }) => Key.startsWith('latebind'))
      .map(({ Key, Value }) => [Type, Key, Value]),
  );
}

describe('the tag', () => {
  test('declares the targets of a target group, and of nothing else', () => {
    const stack = newStack();
    const options = { from: 'rds-instance/orders', port: 5432 };
    LatebindTags.of(new CfnTargetGroup(stack, 'Group', { targetType: 'ip' })).targets(options);
    expect(tagsIn(stack)).toEqual([
      [
        CfnTargetGroup.CFN_RESOURCE_TYPE_NAME,
        'latebind:targets',
        'from=rds-instance/orders port=5432',
      ],
    ]);
    expect(() => LatebindTags.of(database(stack)).targets(options)).toThrow(/belongs on/);
  });

  test('declares validation, delegation and routing, each only where it belongs', () => {
    const stack = newStack();
    const certificate = new Certificate(stack, 'Certificate', {
      domainName: 'shop.example.com',
      validation: CertificateValidation.fromDns(),
    });
    const zone = new PublicHostedZone(stack, 'Team', { zoneName: 'team.example.com' });
    const healthCheck = '11111111-2222-3333-4444-555555555555';
    LatebindTags.of(certificate).validate();
    LatebindTags.of(new CfnEmailIdentity(stack, 'Mail', { emailIdentity: 'a.org' })).validate();
    LatebindTags.of(zone).delegate({ ttl: 60 });
    LatebindTags.of(database(stack)).dns('db.example.org', { weight: 0, set: 'a', healthCheck });
    expect(tagsIn(stack).map(([, key, value]) => `${key}=${value}`)).toEqual([
      'latebind:validate=true',
      'latebind:delegate=true ttl=60',
      'latebind:validate=true',
      `latebind:dns=db.example.org weight=0 set=a health-check=${healthCheck}`,
    ]);
    expect(() => LatebindTags.of(zone).validate()).toThrow(/belongs on/);
    expect(() => LatebindTags.of(certificate).delegate()).toThrow(/belongs on/);
  });

  test('reaches the instances of an Auto Scaling group', () => {
    const stack = newStack();
    const group = new CfnAutoScalingGroup(stack, 'Group', {
      instanceId: 'i-0123456789abcdef0',
      minSize: '1',
      maxSize: '3',
    });
    LatebindTags.of(group).dns('web.example.com', { pool: true });
    expect(resourcesOf(stack).Group.Properties.Tags).toEqual([
      { Key: 'latebind:dns', Value: 'web.example.com pool=true', PropagateAtLaunch: true },
    ]);
  });

  test.each([{ use: 'public-ip' }, { pool: true }] as const)('must fit the kind: %j', (options) => {
    const tags = LatebindTags.of(database(newStack()));
    expect(() => tags.dns('db.example.com', options)).toThrow('the kind rds-instance');
  });

  test("goes on the construct's own resource, and on none of its children", () => {
    const stack = newStack();
    const vpc = new Vpc(stack, 'Vpc');
    const cluster = new rds.DatabaseCluster(stack, 'Cluster', {
      engine: rds.DatabaseClusterEngine.AURORA_POSTGRESQL,
      parameterGroup: rds.ParameterGroup.fromParameterGroupName(stack, 'Group', 'default'),
      writer: rds.ClusterInstance.serverlessV2('Writer'),
      vpc,
    });
    LatebindTags.of(vpc).zones(['corp.internal', 'Z0123ABC'], { retain: true });
    LatebindTags.of(cluster)
      .dns('db.example.com', { ttl: 30, zone: 'private', mode: undefined })
      .dns('read.example.com', { slot: 'read', use: 'reader' })
      .parameter('/app/db', { format: 'pg://@endpoint@:@port@' });
    LatebindTags.of(new ApplicationLoadBalancer(stack, 'Web', { vpc })).dns('web.example.com');
    LatebindTags.of(new LogGroup(stack, 'Logs')).logs({
      where: { app: 'shop' },
      kind: ['kinesis-stream', 'firehose-stream'],
    });
    const zone = new PrivateHostedZone(stack, 'Zone', { zoneName: 'corp.internal', vpc });
    LatebindTags.of(zone).vpcs([], { where: { role: 'resolver' } });
    LatebindTags.of(new Stream(stack, 'Stream')).parameter('/app/stream', { slot: 'a' });

    expect(tagsIn(stack)).toEqual([
      ['AWS::EC2::VPC', 'latebind:zones', 'corp.internal Z0123ABC retain=true'],
      ['AWS::RDS::DBCluster', 'latebind:dns', 'db.example.com ttl=30 zone=private'],
      ['AWS::RDS::DBCluster', 'latebind:dns:read', 'read.example.com use=reader'],
      ['AWS::RDS::DBCluster', 'latebind:parameter', '/app/db format=pg://@endpoint@:@port@'],
      ['AWS::ElasticLoadBalancingV2::LoadBalancer', 'latebind:dns', 'web.example.com'],
      [
        'AWS::Logs::LogGroup',
        'latebind:logs',
        'where:app=shop kind=kinesis-stream+firehose-stream',
      ],
      ['AWS::Route53::HostedZone', 'latebind:vpcs', 'where:role=resolver'],
      ['AWS::Kinesis::Stream', 'latebind-parameter-a', '/app/stream'],
    ]);
  });

  test.each(awsKinds.flatMap(({ cloudFormation }) => cloudFormation))('fits %s', (type) => {
    const [, service = '', name] = type.replace('::Serverless::', '::sam::').split('::');
    const classes = cdk[`aws_${service.toLowerCase()}` as 'aws_rds'];
    const Resource = classes[`Cfn${name}` as 'CfnDBInstance'];
    const stack = newStack();
    // Whatever the class requires is given as a token, until it asks for no more.
    const props: Record<string, unknown> = {};
    let resource: cdk.CfnResource | undefined;
    while (!resource) {
      try {
        resource = new Resource(stack, 'Thing', props);
      } catch (error) {
        const [, missing] = /missing required property: (\w+)/.exec(String(error)) ?? [];
        if (!missing) throw error;
        const isText = /(Arn|Id|Name|role)$/.test(missing);
        props[missing] = isText ? cdk.Aws.STACK_NAME : { Ref: 'AWS::StackName' };
        stack.node.tryRemoveChild('Thing');
      }
    }
    LatebindTags.of(resource).parameter('/app/id', { use: 'id' });

    const { Properties } = stack.resolve(
      (resource as unknown as { _toCloudFormation(): object })._toCloudFormation(),
    ).Resources.Thing;
    const key = type === 'AWS::Kinesis::Stream' ? 'latebind-parameter' : 'latebind:parameter';
    const tags =
      Properties.Tags ??
      Properties.HostedZoneTags ??
      Properties.FileSystemTags ??
      Properties.UserPoolTags;
    // The CDK's class for each type decides whether its tags are a list or a map.
    expect(tags).toEqual(
      Array.isArray(tags) ? [{ Key: key, Value: '/app/id use=id' }] : { [key]: '/app/id use=id' },
    );
  });

  test('takes tokens and constructs, and keeps the other tags', () => {
    const stack = newStack();
    const parameter = (id: string, type: string) => new cdk.CfnParameter(stack, id, { type });
    const db = new rds.CfnDBInstance(stack, 'Db', { tags: [{ key: 'team', value: 'shop' }] });
    LatebindTags.of(db, { teardown: 'none' })
      .dns(`db.${parameter('Domain', 'String').valueAsString}`, {
        ttl: parameter('Ttl', 'Number').valueAsNumber,
        zone: new PublicHostedZone(stack, 'Zone', { zoneName: 'example.com' }),
      })
      .dns(parameter('Names', 'CommaDelimitedList').valueAsList, { slot: 'more' });
    const words = [
      'db.',
      { Ref: 'Domain' },
      ' ttl=',
      { Ref: 'Ttl' },
      ' zone=',
      { Ref: 'ZoneA5DE4B68' },
    ];
    expect(resourcesOf(stack).Db.Properties.Tags).toEqual([
      { Key: 'latebind:dns', Value: { 'Fn::Join': ['', words] } },
      { Key: 'latebind:dns:more', Value: { 'Fn::Join': [' ', { Ref: 'Names' }] } },
      { Key: 'team', Value: 'shop' },
    ]);
  });

  const token = cdk.Aws.STACK_NAME;
  test.each<[string, (tags: LatebindTags, stack: cdk.Stack) => unknown]>([
    ['Shop/Db: latebind:dns: "db": Write the whole name', (tags) => tags.dns('db')],
    ['Name at least one record', (tags) => tags.dns([])],
    ['"ttl=-1"', (tags) => tags.dns(token, { ttl: -1, from: token })],
    ['Did you mean "ttl"?', (tags) => tags.dns('db.example.com', { tll: 5 } as object)],
    [
      'both name the source',
      (tags) => tags.dns('a.example.com', { from: 'rds-instance/a', where: { a: 'b' } }),
    ],
    ['Unknown key "dns:My-Slot"', (tags) => tags.dns('db.example.com', { slot: 'My-Slot' })],
    ['logs belongs on: logs-log-group', (tags) => tags.logs({ from: token })],
    ['Write `wildcard: true`', (tags) => tags.dns(`*.${token}`)],
    ['refuses "?" in a tag', (tags) => tags.parameter('/app/db', { format: '@endpoint@?ssl' })],
    [
      'contains white space',
      (tags) => tags.dns('db.example.com', { where: { Name: 'a mode=pause' } }),
    ],
    ['has 257 characters', (tags) => tags.parameter(`/${'a'.repeat(256)}`)],
    ['Give one of the two a `slot`', (tags) => tags.dns('a.example.com').dns('b.example.com')],
    ['does not read AWS::SQS::Queue', (_, stack) => LatebindTags.of(new Queue(stack, 'Q'))],
    ['no resource of its own', (_, stack) => LatebindTags.of(stack)],
    [
      'no resource of its own',
      (_, stack) => LatebindTags.of(LogGroup.fromLogGroupName(stack, 'G', 'g')),
    ],
    [
      'cannot tag this',
      (_, stack) => LatebindTags.of(new cdk.CfnResource(stack, 'R', { type: 'AWS::EC2::VPC' })),
    ],
  ])('is refused with: %s', (message, declare) => {
    const stack = newStack();
    const tags = LatebindTags.of(database(stack));
    expect(() => declare(tags, stack)).toThrow(message);
  });

  test('may have 256 characters', () => {
    const stack = newStack();
    LatebindTags.of(database(stack)).parameter(`/${'a'.repeat(255)}`);
    expect(tagsIn(stack)[0]![2]).toHaveLength(256);
  });
});

describe('a zone beside the resource', () => {
  test('gets one guard, whenever it is added, and only if it may hold the name', () => {
    const stack = newStack();
    LatebindTags.of(database(stack, 'One')).dns('one.example.com');
    LatebindTags.of(database(stack, 'Two')).dns(['two.example.org', 'TWO-@id@.Example.com.']);
    LatebindTags.of(database(stack, 'Apart')).dns('db.notexample.com');
    zoneIn(stack, 'example.com.');
    zoneIn(stack, 'example.net', 'Other');
    const guards = Template.fromStack(stack).findResources(GUARD);
    expect(Object.values(guards).map(({ Properties }) => Properties)).toEqual([
      {
        ServiceToken: { 'Fn::ImportValue': 'Latebind-ServiceToken' },
        HostedZoneId: { Ref: 'Zone' },
      },
    ]);
    const { One, Two, Apart } = resourcesOf(stack);
    const guard = Object.keys(guards);
    expect([One.DependsOn, Two.DependsOn, Apart.DependsOn]).toEqual([guard, guard, undefined]);
  });

  test('is guarded if the name is a token, and only if its condition holds', () => {
    const stack = newStack();
    const expression = cdk.Fn.conditionEquals(cdk.Aws.REGION, 'us-east-1');
    zoneIn(stack).cfnOptions.condition = new cdk.CfnCondition(stack, 'Wanted', { expression });
    LatebindTags.of(database(stack), { latebind: 'Dns' }).dns(`db.${cdk.Aws.STACK_NAME}`);
    Template.fromStack(stack).hasResource(GUARD, {
      Condition: Match.absent(),
      Properties: {
        ServiceToken: { 'Fn::ImportValue': 'Dns-ServiceToken' },
        HostedZoneId: { 'Fn::If': ['Wanted', { Ref: 'Zone' }, 'NONE'] },
      },
    });
  });

  test('is guarded from a nested stack', () => {
    const stack = newStack();
    zoneIn(stack);
    LatebindTags.of(database(new cdk.NestedStack(stack, 'Data'))).dns('db.example.com');
    const template = Template.fromStack(stack);
    template.hasResource('AWS::CloudFormation::Stack', {
      DependsOn: Object.keys(template.findResources(GUARD)),
    });
    template.resourceCountIs(GUARD, 1);
  });

  test('is guarded in its own stack if `zone` gives it', () => {
    const stack = newStack();
    const dns = new cdk.Stack(stack.node.root as cdk.App, 'Dns');
    const zone = new PublicHostedZone(dns, 'Zone', { zoneName: 'example.com' });
    LatebindTags.of(database(stack)).dns('db.example.com', { zone });
    expect(propertiesOf(Template.fromStack(dns), GUARD)).toHaveLength(1);
    expect(stack.dependencies).toEqual([dns]);
  });

  test('is an error where the zone has to go first', () => {
    const stack = newStack();
    const vpc = new Vpc(stack, 'Vpc');
    new PrivateHostedZone(stack, 'Zone', { zoneName: 'example.com', vpc });
    LatebindTags.of(vpc).dns('db.example.com', { from: 'rds-instance/db' });
    Annotations.fromStack(stack).hasError('*', Match.stringLikeRegexp('with a LatebindLink'));
  });
});
