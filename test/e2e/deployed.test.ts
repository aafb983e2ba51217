import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { EC2 } from '@aws-sdk/client-ec2';
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { EventBridge } from '@aws-sdk/client-eventbridge';
import { Firehose } from '@aws-sdk/client-firehose';
import { RDS } from '@aws-sdk/client-rds';
import { Route53 } from '@aws-sdk/client-route-53';
import { SQS } from '@aws-sdk/client-sqs';
import { SSM } from '@aws-sdk/client-ssm';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import type { StatusRow } from '../../src/model/status.js';
import { deploy, type Deployment } from './deployment.js';
import { ACCOUNT, REGION, startMoto, type Moto } from './moto.js';
import { eventually } from './tools.js';

const SECOND_REGION = 'eu-central-1';

let moto: Moto;
let deployment: Deployment;
let route53: Route53;
let zoneId: string;

beforeAll(async () => {
  moto = await startMoto();
  route53 = moto.client(Route53);
  zoneId = await createZone('example.com');
  deployment = await deploy(moto, {
    regions: [REGION, SECOND_REGION],
    // moto cannot list some of the others.
    kinds: [
      'rds-instance',
      'elbv2-load-balancer',
      'ec2-instance',
      'ec2-vpc',
      'logs-log-group',
      'firehose-stream',
    ],
    zones: [{ domain: 'example.com' }, { domain: 'corp.internal', associate: [ACCOUNT] }],
    logs: { destinations: [`arn:aws:firehose:*:${ACCOUNT}:deliverystream/*`] },
    parameters: ['/app/'],
  });
});

afterAll(async () => {
  try {
    await deployment?.stop();
  } finally {
    await moto?.stop();
  }
});

async function createZone(Name: string, VPCId?: string) {
  const { HostedZone } = await route53.createHostedZone({
    Name,
    CallerReference: Name,
    ...(VPCId && { VPC: { VPCId, VPCRegion: REGION } }),
    // moto needs a comment on a private zone.
    HostedZoneConfig: { PrivateZone: VPCId !== undefined, Comment: 'test' },
  });
  return HostedZone!.Id!.replace('/hostedzone/', '');
}

async function createDatabase(name: string, tags: Record<string, string>) {
  const { DBInstance } = await moto.client(RDS).createDBInstance({
    DBInstanceIdentifier: name,
    DBInstanceClass: 'db.t4g.micro',
    Engine: 'postgres',
    AllocatedStorage: 20,
    MasterUsername: 'root',
    MasterUserPassword: 'not-a-secret',
    Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value })),
  });
  await audit('rds', 'CreateDBInstance', { dBInstanceIdentifier: name });
  return DBInstance!.Endpoint!;
}

/** moto has no CloudTrail, so the test puts a synthetic event where the deployed rules see it. */
async function audit(service: string, eventName: string, request: object, response?: object) {
  const detail = {
    eventSource: `${service}.amazonaws.com`,
    eventName,
    userIdentity: { sessionContext: { sessionIssuer: { userName: 'pipeline' } } },
    requestParameters: request,
    responseElements: response ?? null,
  };
  const DetailType = 'AWS API Call via CloudTrail';
  await moto.client(EventBridge).putEvents({
    Entries: [{ Source: `aws.${service}`, DetailType, Detail: JSON.stringify(detail) }],
  });
}

async function recordsNamed(name: string) {
  const { ResourceRecordSets } = await route53.listResourceRecordSets({ HostedZoneId: zoneId });
  return ResourceRecordSets!.filter(({ Name }) => Name === `${name}.`);
}

async function expectRecord(name: string, record: object) {
  await eventually(async () => expect(await recordsNamed(name)).toMatchObject([record]));
}

async function status() {
  const { code, stdout, stderr } = await deployment.latebind('status', '--json');
  if (code === 2) throw new Error(stderr);
  return { code, links: JSON.parse(stdout).links as StatusRow[] };
}

async function rowDeclaredBy(text: string) {
  return (await status()).links.find(({ declaredBy }) => declaredBy.includes(text));
}

async function sync() {
  expect(await deployment.latebind('sync')).toMatchObject({ code: 0 });
}

describe('a deployment on moto', () => {
  it("writes a tagged database's record and parameter on its event", async () => {
    const { Address, Port } = await createDatabase('orders', {
      'latebind:dns': 'orders.example.com ttl=30',
      'latebind:parameter': '/app/orders-url format=postgres://@endpoint@:@port@',
    });

    await expectRecord('orders.example.com', {
      Type: 'CNAME',
      TTL: 30,
      ResourceRecords: [{ Value: Address }],
    });
    const { Parameter } = await eventually(() =>
      moto.client(SSM).getParameter({ Name: '/app/orders-url' }),
    );
    expect(Parameter!.Value).toBe(`postgres://${Address}:${Port}`);
    await eventually(async () => {
      const { code, links } = await status();
      expect(code).toBe(0);
      expect(links).toContainEqual(
        expect.objectContaining({
          id: `dns:${zoneId}:orders.example.com`,
          state: 'Ready',
          owned: true,
        }),
      );
    });
  });

  it('finds by `sync` what a CloudFormation stack made without any event', async () => {
    const Tags = [{ Key: 'latebind:dns', Value: 'reports.example.com' }];
    const Properties = {
      DBInstanceIdentifier: 'reports',
      DBInstanceClass: 'db.t4g.micro',
      Engine: 'postgres',
      AllocatedStorage: '20',
      MasterUsername: 'root',
      MasterUserPassword: 'not-a-secret',
      Tags,
    };
    const template = { Resources: { Reports: { Type: 'AWS::RDS::DBInstance', Properties } } };
    await moto
      .client(CloudFormation)
      .createStack({ StackName: 'reports', TemplateBody: JSON.stringify(template) });
    const { DBInstances } = await moto
      .client(RDS)
      .describeDBInstances({ DBInstanceIdentifier: 'reports' });

    await sync();

    expect(await recordsNamed('reports.example.com')).toMatchObject([
      { Type: 'CNAME', ResourceRecords: [{ Value: DBInstances![0]!.Endpoint!.Address }] },
    ]);
  });

  it('gives a load balancer an alias', async () => {
    const { Subnets } = await moto.client(EC2).describeSubnets({});
    const elb = moto.client(ElasticLoadBalancingV2);
    const { LoadBalancers } = await elb.createLoadBalancer({
      Name: 'web',
      Type: 'network',
      Subnets: [Subnets![0]!.SubnetId!],
      Tags: [{ Key: 'latebind:dns', Value: 'web.example.com' }],
    });
    const { LoadBalancerArn, DNSName, CanonicalHostedZoneId } = LoadBalancers![0]!;
    const loadBalancers = [{ loadBalancerArn: LoadBalancerArn }];
    await audit('elasticloadbalancing', 'CreateLoadBalancer', {}, { loadBalancers });

    await expectRecord('web.example.com', {
      Type: 'A',
      AliasTarget: {
        HostedZoneId: CanonicalHostedZoneId,
        DNSName: expect.stringContaining(DNSName!),
      },
    });
  });

  it("removes an instance's record when the instance is terminated", async () => {
    const ec2 = moto.client(EC2);
    const Tags = [{ Key: 'latebind:dns', Value: 'bastion.example.com' }];
    const { Instances } = await ec2.runInstances({
      ImageId: 'ami-12c6146b',
      MinCount: 1,
      MaxCount: 1,
      TagSpecifications: [{ ResourceType: 'instance', Tags }],
    });
    const { InstanceId, PublicIpAddress } = Instances![0]!;
    const instancesSet = { items: [{ instanceId: InstanceId }] };
    await audit('ec2', 'RunInstances', {}, { instancesSet });
    await expectRecord('bastion.example.com', {
      Type: 'A',
      ResourceRecords: [{ Value: PublicIpAddress }],
    });

    await ec2.terminateInstances({ InstanceIds: [InstanceId!] });
    await audit('ec2', 'TerminateInstances', { instancesSet });

    await eventually(async () => expect(await recordsNamed('bastion.example.com')).toEqual([]));
  });

  it('lets a selector wait for a Firehose stream', async () => {
    const logs = moto.client(CloudWatchLogs);
    const logGroupName = '/aws/eks/shop/cluster';
    await logs.createLogGroup({ logGroupName, tags: { 'latebind:logs': 'where:app=archive' } });
    await audit('logs', 'CreateLogGroup', { logGroupName });
    await eventually(async () =>
      expect(await rowDeclaredBy(logGroupName)).toMatchObject({ state: 'Waiting' }),
    );

    const { DeliveryStreamARN } = await moto.client(Firehose).createDeliveryStream({
      DeliveryStreamName: 'archive',
      ExtendedS3DestinationConfiguration: {
        BucketARN: 'arn:aws:s3:::archive',
        RoleARN: `arn:aws:iam::${ACCOUNT}:role/archive`,
      },
      Tags: [{ Key: 'app', Value: 'archive' }],
    });
    await audit('firehose', 'CreateDeliveryStream', { deliveryStreamName: 'archive' });

    await eventually(async () => {
      const { subscriptionFilters } = await logs.describeSubscriptionFilters({ logGroupName });
      expect(subscriptionFilters).toMatchObject([
        {
          filterName: 'latebind',
          destinationArn: DeliveryStreamARN,
          roleArn: `arn:aws:iam::${ACCOUNT}:role/Latebind-${REGION}-log-delivery`,
        },
      ]);
    });
  });

  it('associates a VPC of a second region, and keeps the first', async () => {
    const first = await moto.client(EC2).createVpc({ CidrBlock: '10.1.0.0/16' });
    const Id = await createZone('corp.internal', first.Vpc!.VpcId);
    const second = await moto.client(EC2, SECOND_REGION).createVpc({
      CidrBlock: '10.2.0.0/16',
      TagSpecifications: [
        { ResourceType: 'vpc', Tags: [{ Key: 'latebind:zones', Value: 'corp.internal' }] },
      ],
    });

    await sync();

    expect((await route53.getHostedZone({ Id })).VPCs).toEqual([
      { VPCId: first.Vpc!.VpcId, VPCRegion: REGION },
      { VPCId: second.Vpc!.VpcId, VPCRegion: SECOND_REGION },
    ]);
  });

  it('leaves a foreign record alone, and `status` asks for a person', async () => {
    const foreign = {
      Name: 'legacy.example.com.',
      Type: 'CNAME' as const,
      TTL: 300,
      ResourceRecords: [{ Value: 'old.example.net' }],
    };
    await route53.changeResourceRecordSets({
      HostedZoneId: zoneId,
      ChangeBatch: { Changes: [{ Action: 'CREATE', ResourceRecordSet: foreign }] },
    });
    await createDatabase('legacy', { 'latebind:dns': 'legacy.example.com' });

    await eventually(async () =>
      expect(await rowDeclaredBy('db:legacy')).toMatchObject({ state: 'Conflict', owned: false }),
    );
    expect((await status()).code).toBe(1);
    expect(await recordsNamed('legacy.example.com')).toEqual([foreign]);
  });

  it('has logged JSON and its metrics, and no error or dead letter', async () => {
    const entries = deployment.logs().map((line) => JSON.parse(line));
    expect(entries.filter(({ level }) => level === 'ERROR')).toEqual([]);
    const metrics = entries.flatMap(({ _aws }) => _aws?.CloudWatchMetrics ?? []);
    for (const Name of ['LinksWritten', 'LinksNeedingPerson', 'SweepsCompleted']) {
      expect(metrics).toContainEqual({
        Namespace: 'Latebind',
        Dimensions: [['Stack']],
        Metrics: [{ Name, Unit: 'Count' }],
      });
    }
    for (const QueueUrl of deployment.outputs.DeadLetterQueueUrls!.split(',')) {
      expect((await moto.client(SQS).receiveMessage({ QueueUrl })).Messages ?? []).toEqual([]);
    }
  });
});
