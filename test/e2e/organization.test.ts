import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { EventBridge } from '@aws-sdk/client-eventbridge';
import { Organizations } from '@aws-sdk/client-organizations';
import { RDS } from '@aws-sdk/client-rds';
import { Route53 } from '@aws-sdk/client-route-53';
import { STS } from '@aws-sdk/client-sts';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import type { StatusRow } from '../../src/model/status.js';
import { deploy, type Deployment } from './deployment.js';
import { REGION, databaseInput, startMoto, type Moto } from './moto.js';
import { eventually } from './tools.js';

// The main stack is in the management account. Its zone is in `dns`, which shares the OU
// `workloads` with `lab`. Only the OU `production` below that, which holds `shop`, may claim names.

let moto: Moto;
let deployment: Deployment;
let units: Record<'workloads' | 'production', string>;
let dns: Account, shop: Account, lab: Account;
let zoneId: string;
const endpoints = new Map<string, string | undefined>();

interface Account {
  readonly id: string;
  client<Client>(type: new (config: object) => Client): Client;
}

beforeAll(async () => {
  moto = await startMoto();
  const organizations = moto.client(Organizations);
  const { Organization } = await organizations.createOrganization({ FeatureSet: 'ALL' });
  const root = (await organizations.listRoots({})).Roots![0]!.Id!;
  const createUnit = async (Name: string, ParentId: string) =>
    (await organizations.createOrganizationalUnit({ Name, ParentId })).OrganizationalUnit!.Id!;
  const workloads = await createUnit('workloads', root);
  units = { workloads, production: await createUnit('production', workloads) };
  dns = await createAccount('dns', root, workloads);
  lab = await createAccount('lab', root, workloads);
  shop = await createAccount('shop', root, units.production);

  const zone = { Name: 'example.com', CallerReference: 'test' };
  zoneId = (await dns.client(Route53).createHostedZone(zone)).HostedZone!.Id!;
  await createDatabase(shop, 'orders');
  await createDatabase(lab, 'trial');
  await createDatabase(dns, 'rogue');

  deployment = await deploy(moto, {
    organization: { id: Organization!.Id!, units: [workloads] },
    kinds: ['rds-instance'],
    zones: [{ domain: 'example.com', account: dns.id, claimants: [units.production] }],
  });
  await runStackSet([dns, lab, shop]);
});

afterAll(async () => {
  try {
    await deployment?.stop();
  } finally {
    await moto?.stop();
  }
});

async function createAccount(name: string, root: string, unit: string): Promise<Account> {
  const organizations = moto.client(Organizations);
  const created = await organizations.createAccount({
    AccountName: name,
    Email: `${name}@example.com`,
  });
  const id = created.CreateAccountStatus!.AccountId!;
  await organizations.moveAccount({
    AccountId: id,
    SourceParentId: root,
    DestinationParentId: unit,
  });
  const { Credentials } = await moto.client(STS).assumeRole({
    RoleArn: `arn:aws:iam::${id}:role/OrganizationAccountAccessRole`,
    RoleSessionName: 'test',
  });
  const as = {
    accessKeyId: Credentials!.AccessKeyId,
    secretAccessKey: Credentials!.SecretAccessKey,
    sessionToken: Credentials!.SessionToken,
  };
  return { id, client: (type) => moto.client(type, REGION, as) };
}

/** moto skips a StackSet in a template, so this deploys the StackSet's own template by hand. */
async function runStackSet(accounts: Account[]) {
  const { TemplateBody: main } = await moto
    .client(CloudFormation)
    .getTemplate({ StackName: 'Latebind' });
  const resources: { Type: string; Properties: { TemplateBody: string } }[] = Object.values(
    JSON.parse(main!).Resources,
  );
  const { TemplateBody } = resources.find(({ Type }) => Type.endsWith('::StackSet'))!.Properties;
  for (const account of accounts) {
    await account.client(CloudFormation).createStack({
      StackName: 'StackSet-Latebind-members',
      TemplateBody,
      Capabilities: ['CAPABILITY_NAMED_IAM'],
    });
  }
}

async function createDatabase(account: Account, name: string) {
  const Tags = [{ Key: 'latebind:dns', Value: `${name}.example.com` }];
  const { DBInstance } = await account
    .client(RDS)
    .createDBInstance({ ...databaseInput(name), Tags });
  endpoints.set(name, DBInstance!.Endpoint!.Address);
}

async function targetOf(name: string) {
  const { ResourceRecordSets } = await dns
    .client(Route53)
    .listResourceRecordSets({ HostedZoneId: zoneId });
  const record = ResourceRecordSets!.find(({ Name }) => Name === `${name}.example.com.`);
  return record?.ResourceRecords![0]!.Value!.replace(/\.$/, '');
}

it("gives each member the rules that forward to the main stack's bus", async () => {
  const events = shop.client(EventBridge);
  const { Targets } = await events.listTargetsByRule({ Rule: `Latebind-${REGION}-rds` });
  expect(Targets).toMatchObject([
    {
      Arn: expect.stringMatching(/:event-bus\/Latebind-inbox$/),
      RoleArn: expect.stringContaining(`${shop.id}:role/Latebind-${REGION}-forward/`),
    },
  ]);
});

it("writes members' records into another member's zone, if their OU may claim names", async () => {
  await moto.client(Organizations).moveAccount({
    AccountId: lab.id,
    SourceParentId: units.workloads,
    DestinationParentId: units.production,
  });
  // moto has no CloudTrail, so the test puts a synthetic event where the deployed rule sees it.
  // It starts the first sweep too.
  const Detail = JSON.stringify({
    eventName: 'MoveAccount',
    requestParameters: { accountId: lab.id },
  });
  await moto.client(EventBridge).putEvents({
    Entries: [{ Source: 'aws.organizations', DetailType: 'AWS API Call via CloudTrail', Detail }],
  });
  for (const name of ['orders', 'trial']) {
    await eventually(async () => expect(await targetOf(name)).toBe(endpoints.get(name)));
  }
  await eventually(async () => {
    const { stdout } = await deployment.latebind('status', '--json');
    const links: StatusRow[] = JSON.parse(stdout).links;
    expect(links.map(({ state }) => state).sort()).toEqual(['Denied', 'Ready', 'Ready']);
  });
  expect(await targetOf('rogue')).toBeUndefined();
});
