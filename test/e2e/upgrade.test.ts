import { execFileSync } from 'node:child_process';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { EventBridge } from '@aws-sdk/client-eventbridge';
import { RDS } from '@aws-sdk/client-rds';
import { Route53 } from '@aws-sdk/client-route-53';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { StatusRow } from '../../src/model/status.js';
import { deploy, type Deployment } from './deployment.js';
import { databaseInput, startMoto, type Moto } from './moto.js';
import { checkOutFormat1 } from './released.js';
import { eventually } from './tools.js';

const STATEFUL = ['AWS::DynamoDB::Table', 'AWS::SQS::Queue', 'AWS::Logs::LogGroup'];
const CONFIG = {
  kinds: ['rds-instance'],
  zones: [{ domain: 'example.com' }],
  links: { selected: { dns: 'selected.example.com where:app=orders' } },
};

const released = checkOutFormat1();
let moto: Moto;
let deployment: Deployment | undefined;

beforeAll(async () => {
  execFileSync(process.execPath, ['scripts/build.js', 'code', 'bundles'], { cwd: released });
  moto = await startMoto();
});

afterAll(async () => {
  try {
    await deployment?.stop();
  } finally {
    await moto?.stop();
  }
});

function createDatabase(name: string) {
  return moto.client(RDS).createDBInstance({
    ...databaseInput(name),
    Tags: [
      { Key: 'latebind:dns', Value: `${name}.example.com` },
      { Key: 'app', Value: name },
    ],
  });
}

/** moto's CloudFormation sends no events, so the test sends the one that ends a deployment. */
async function announce(status: string) {
  const { Stacks } = await moto.client(CloudFormation).describeStacks({ StackName: 'Latebind' });
  const detail = { 'stack-id': Stacks![0]!.StackId, 'status-details': { status } };
  const DetailType = 'CloudFormation Stack Status Change';
  await moto.client(EventBridge).putEvents({
    Entries: [{ Source: 'aws.cloudformation', DetailType, Detail: JSON.stringify(detail) }],
  });
}

/** Each stateful resource of the template, with the properties whose change would replace it. */
async function statefulResources() {
  const cloudFormation = moto.client(CloudFormation);
  const { TemplateBody } = await cloudFormation.getTemplate({ StackName: 'Latebind' });
  const resources: Record<string, { Type: string; Properties?: Record<string, unknown> }> =
    JSON.parse(TemplateBody!).Resources;
  return Object.entries(resources)
    .filter(([, { Type }]) => STATEFUL.includes(Type))
    .map(([id, { Type, Properties: given = {} }]) => {
      const name = given.TableName ?? given.QueueName ?? given.LogGroupName;
      return [id, Type, name, given.KeySchema, given.FifoQueue];
    });
}

async function links() {
  const { stdout, stderr } = await deployment!.latebind('status', '--json');
  if (!stdout) throw new Error(stderr);
  const rows = JSON.parse(stdout).links as StatusRow[];
  return rows.map(({ id, state, owned }) => [id?.split(':').at(-1), state, owned]);
}

const owned = (...names: string[]) => names.map((name) => [`${name}.example.com`, 'Ready', true]);
const recordWrites = () => moto.log.filter((line) => /POST \S+\/rrset/.test(line)).length;

test('`cdk deploy` upgrades a stack of format 1 in place', async () => {
  await moto.client(Route53).createHostedZone({ Name: 'example.com', CallerReference: 'one' });
  await createDatabase('orders');
  deployment = await deploy(moto, CONFIG, released);
  await announce('CREATE_COMPLETE');
  await eventually(async () => expect(await links()).toEqual(owned('orders', 'selected')));
  const [stateful, outputs, writes] = [
    await statefulResources(),
    deployment.outputs,
    recordWrites(),
  ];
  expect(stateful.length).toBeGreaterThan(6);
  expect(writes).toBeGreaterThan(0);
  await deployment.stop();

  deployment = await deploy(moto, CONFIG);
  expect(await statefulResources()).toEqual(expect.arrayContaining(stateful));
  expect(deployment.outputs.LedgerTable).toBe(outputs.LedgerTable);
  expect(await links()).toEqual(owned('orders', 'selected'));

  // The migration waits for more than two minutes, and `sync` waits for it.
  await announce('UPDATE_COMPLETE');
  expect(await deployment.latebind('sync', '--timeout', '5m')).toMatchObject({ code: 0 });
  expect(await links()).toEqual(owned('orders', 'selected'));
  expect(recordWrites()).toBe(writes);

  await createDatabase('users');
  expect(await deployment.latebind('sync')).toMatchObject({ code: 0 });
  expect(await links()).toEqual(owned('orders', 'selected', 'users'));
  expect(deployment.logs().filter((line) => line.includes('"ERROR"'))).toEqual([]);
}, 480_000);
