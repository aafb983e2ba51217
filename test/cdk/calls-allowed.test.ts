import { beforeAll, describe, expect, it } from '@jest/globals';
import type { Template } from 'aws-cdk-lib/assertions';
import type { ConfigInput } from '../../src/model/config.js';
import type { StatusRow } from '../../src/model/status.js';
import { awsKinds } from '../../src/registry/registry.js';
import type { Handle } from '../../src/sandbox/aws/drivers.js';
import { Sandbox } from '../../src/sandbox/sandbox.js';
import type { Call } from '../../src/sandbox/wire.js';
import { EVERY_KIND } from '../aws/kind-bench.js';
import { questionsFor, recordChange } from './iam-questions.js';
import { actionsOf, deployedRole, isAllowed, type Question } from './iam.js';
import { HOME, memberTemplate, stackSetTemplate, synthesize } from './synthesize.js';

const MAIN = HOME.account;
const WATCHED = '222222222222';
const ZONE_OWNER = '333333333333';
const ARCHIVE = '444444444444';
const PLACES = [HOME, { account: WATCHED, region: 'eu-central-1' }];

const config: ConfigInput = {
  regions: ['us-east-1', 'eu-central-1'],
  accounts: [WATCHED],
  maxWithdrawalsPerHour: 1000,
  zones: [
    {
      domain: 'example.com',
      zone: 'ZPUBLIC',
      claimants: [MAIN, WATCHED],
      allow: ['wildcard', 'certificates', 'mail', 'delegation', 'routing'],
      protect: ['www.example.com'],
    },
    {
      domain: '*.corp.internal',
      account: ZONE_OWNER,
      claimants: [MAIN],
      associate: [WATCHED, 'vpc-0a'],
    },
    { domain: 'home.internal', associate: [MAIN, WATCHED] },
  ],
  shared: [`arn:aws:logs:*:${ARCHIVE}:destination:*`],
  logs: {
    destinations: [
      'arn:aws:kinesis:*:*:stream/logs',
      'arn:aws:firehose:*:*:deliverystream/logs',
      'arn:aws:lambda:*:*:function:logs',
      `arn:aws:logs:*:${ARCHIVE}:destination:*`,
    ],
  },
  parameters: ['/app/'],
  kinds: EVERY_KIND,
  targetGroups: ['arn:aws:elasticloadbalancing:*:*:targetgroup/front/*'],
};

const stacks = synthesize(config);
const stackSet = stackSetTemplate(config);
const spokeTemplates: Record<string, (account: string) => Template> = {
  'CDK spokes': (account) => stacks[`LatebindSpoke-${account}-us-east-1`]!,
  'the StackSets template': () => stackSet,
};

const roleArn = (account: string, name: string) =>
  `arn:aws:iam::${account}:role/Latebind-us-east-1-${name}`;
const roleIn = (template: Template, account: string, name: string) =>
  deployedRole(template, `Latebind-us-east-1-${name}`, account);

/** Whether a function may ask this in an account, directly or through that account's role. */
function permits(
  spokeOf: (account: string) => Template,
  main = stacks.Latebind!,
  pathOf: (account: string) => string | undefined = () => undefined,
) {
  const roles = new Map<string, ReturnType<typeof deployedRole>>();
  const role = (account: string, name: string) => {
    const template = account === MAIN ? main : spokeOf(account);
    if (!roles.has(account + name)) roles.set(account + name, roleIn(template, account, name));
    return roles.get(account + name)!;
  };
  return (caller: string, account: string, question: Question) => {
    const own = role(MAIN, caller).statements;
    const path = pathOf(account);
    const context = {
      ...question.context,
      'aws:PrincipalAccount': account,
      'aws:PrincipalOrgPaths': path && [path],
    };
    if (account === MAIN) return isAllowed(own, { ...question, context });
    const name = caller === 'apply' ? 'spoke-write' : 'spoke-read';
    const { trust, statements } = role(account, name);
    const assume = {
      action: 'sts:AssumeRole',
      resource: roleArn(account, name),
      context: {
        'aws:PrincipalArn': roleArn(MAIN, caller),
        'aws:ResourceOrgID': path?.split('/')[0],
      },
    };
    return (
      isAllowed(own, assume) &&
      isAllowed(trust, assume) &&
      isAllowed(statements, { ...question, context })
    );
  };
}

/** Makes every kind and every link in two accounts, sweeps, and takes the links down again. */
async function liveThroughEverything(given = config, prepare?: (sandbox: Sandbox) => void) {
  const sandbox = new Sandbox(given);
  const { route53, resources, logs } = sandbox.aws;
  try {
    prepare?.(sandbox);
    route53.createZone('example.com', { id: 'ZPUBLIC' });
    route53.createZone('home.internal', { visibility: 'private' });
    route53.createZone('shop.corp.internal', { visibility: 'private', account: ZONE_OWNER });
    await sandbox.deploy().runUntilIdle();

    const declarers: Handle[] = [];
    const certificates: Handle[] = [];
    const declare = (kind: string, options: object, tags: Record<string, string>) =>
      declarers.push(resources.create(kind, { ...options, tags }));

    for (const place of PLACES) {
      for (const { name: kind } of awsKinds.filter(({ name }) => name !== 'route53-zone')) {
        declare(kind, place, { 'latebind-parameter': `/app/${kind} use=id` });
      }
      const name = `db-${place.account}`;
      declare('rds-instance', place, { 'latebind-dns': `${name}.example.com wildcard=true` });
      declare('elbv2-load-balancer', place, { 'latebind-dns': `web-${name}.example.com` });
      declare('rds-instance', place, { 'latebind-dns': `one-${name}.example.com weight=1 set=a` });
      const tags = { 'latebind-validate': 'true' };
      const domain = `site-${name}.example.com`;
      certificates.push(sandbox.aws.acm.certificates.create({ ...place, domains: [domain], tags }));
      declare('ses-identity', { ...place, name: domain }, tags);
      const child = { account: place.account, name: `team-${name}.example.com` };
      declare('route53-zone', child, { 'latebind-delegate': 'true' });
      const vpc = { ...place, name: place.account === MAIN ? 'vpc-0a' : 'vpc-0b' };
      declare('ec2-vpc', vpc, { 'latebind-zones': 'home.internal shop.corp.internal' });

      for (const kind of ['ec2-vpc-endpoint', 'ecs-task', 'rds-instance']) {
        const { arn } = resources.create(kind, place);
        declare(
          'elbv2-target-group',
          { ...place, name: 'front' },
          { 'latebind-targets': `from=${arn}` },
        );
      }

      const archive = { ...place, account: ARCHIVE, admits: 'organization' as const };
      const destinations = [
        ...['kinesis-stream', 'firehose-stream', 'lambda-function'].map((kind) =>
          resources.create(kind, { ...place, name: 'logs' }),
        ),
        logs.destinations.create(archive),
      ];
      for (const { arn } of destinations) {
        declare('logs-log-group', place, { 'latebind-logs': `from=${arn}` });
      }
    }
    declare('ec2-instance', HOME, { 'latebind-dns': 'vm.shop.corp.internal' });
    await sandbox.runUntilIdle();
    await sandbox.sweep();
    const rows = await sandbox.status();

    const keys = ['parameter', 'dns', 'zones', 'logs', 'targets', 'validate', 'delegate'].map(
      (type) => `latebind-${type}`,
    );
    for (const declarer of declarers) resources.untag(declarer, keys);
    for (const certificate of certificates) resources.delete(certificate);
    await sandbox.runUntilIdle();
    await sandbox.sweep();
    expect(await sandbox.status()).toEqual([]);
    return { calls: sandbox.wire.calls, rows };
  } finally {
    sandbox.dispose();
  }
}

function refusedAmong(calls: Call[], may: ReturnType<typeof permits>) {
  const asked = calls.flatMap((call) =>
    questionsFor(call).map((question) => [call.function, call.account, question] as const),
  );
  return [...new Map(asked.map((one) => [JSON.stringify(one), one])).values()]
    .filter((one) => !may(...one))
    .map(
      ([caller, account, { action, resource }]) => `${caller} in ${account}: ${action} ${resource}`,
    );
}

let calls: Call[];
let rows: readonly StatusRow[];
beforeAll(async () => {
  ({ calls, rows } = await liveThroughEverything());
});

describe('the history behind this test', () => {
  it('wrote every link that it declared', () => {
    expect(rows.filter(({ state, owned }) => state !== 'Ready' || !owned)).toEqual([]);
    expect(rows.length).toBeGreaterThan(2 * awsKinds.length);
  });

  it.each([
    [MAIN, 'apply'],
    [WATCHED, 'spoke-write'],
    [ZONE_OWNER, 'spoke-write'],
  ])('used every action that %s grants to %s', (account, name) => {
    const template = account === MAIN ? stacks.Latebind! : spokeTemplates['CDK spokes']!(account);
    const asked = calls.filter((call) => call.account === account).flatMap(questionsFor);
    const used = new Set(asked.map(({ action }) => action));
    // Lambda itself uses these, and the sandbox has no STS.
    const byThePlatform = /^(sts:|logs:(CreateLogStream|PutLogEvents)|sqs:(?!SendMessage))/;
    const granted = actionsOf(roleIn(template, account, name));
    expect(granted.filter((action) => !used.has(action) && !byThePlatform.test(action))).toEqual(
      [],
    );
  });
});

describe.each(Object.entries(spokeTemplates))('the policies, with %s,', (_, spokeOf) => {
  const may = permits(spokeOf);

  it('allow every call that the functions made', () => {
    expect(refusedAmong(calls, may)).toEqual([]);
  });

  it('allow none of those writes to discover or the sweep', () => {
    const own = ['dynamodb', 'sqs', 'events'];
    const writes = calls.filter(({ writes, service }) => writes && !own.includes(service));
    const allowed = writes.filter((call) =>
      ['discover', 'sweep'].some((caller) => may(caller, call.account, questionsFor(call)[0]!)),
    );
    expect(writes).not.toEqual([]);
    expect(allowed).toEqual([]);
  });

  const zone = (id: string) => `arn:aws:route53:::hostedzone/${id}`;
  const record = (id: string, ...names: string[]) =>
    recordChange(
      zone(id),
      names.map((name) => ({ name })),
    );
  const inPublicZone = (change: object) =>
    recordChange(zone('ZPUBLIC'), [{ name: 'db.example.com', ...change }]);

  it.each<[string, string, Question]>([
    ['another domain', MAIN, record('ZPUBLIC', 'db.example.org')],
    ['a name that only ends alike', MAIN, record('ZPUBLIC', 'notexample.com')],
    ['a batch with one such name', MAIN, record('ZPUBLIC', 'db.example.com', 'db.example.org')],
    ['a protected name', MAIN, record('ZPUBLIC', 'db.example.com', 'WWW.example.com.')],
    ['another zone of that name', MAIN, record('ZOTHER', 'db.example.com')],
    ['a TXT record', MAIN, inPublicZone({ type: 'TXT' })],
    ['an overwrite', MAIN, inPublicZone({ action: 'UPSERT' })],
    ["another account's names", ZONE_OWNER, record('Z1', 'db.example.com')],
    [
      'a target in another group',
      WATCHED,
      {
        action: 'elasticloadbalancing:RegisterTargets',
        resource: `arn:aws:elasticloadbalancing:us-east-1:${WATCHED}:targetgroup/other/0123`,
      },
    ],
    ['a record in an account without zones', WATCHED, record('Z1', 'vm.shop.corp.internal')],
    [
      "an association made by the zone's account",
      ZONE_OWNER,
      { action: 'route53:AssociateVPCWithHostedZone', resource: zone('Z1') },
    ],
    [
      'a parameter outside the prefixes',
      WATCHED,
      { action: 'ssm:PutParameter', resource: `arn:aws:ssm:us-east-1:${WATCHED}:parameter/apple` },
    ],
    [
      'a permission on another function',
      MAIN,
      {
        action: 'lambda:AddPermission',
        resource: `arn:aws:lambda:us-east-1:${MAIN}:function:billing`,
        context: { 'lambda:Principal': 'logs.amazonaws.com' },
      },
    ],
    [
      'passing another role',
      MAIN,
      {
        action: 'iam:PassRole',
        resource: `arn:aws:iam::${MAIN}:role/admin`,
        context: { 'iam:PassedToService': 'logs.amazonaws.com' },
      },
    ],
  ])('deny %s even to apply', (_, account, question) => {
    expect(may('apply', account, question)).toBe(false);
  });
});

const ORGANIZATION = 'o-a1b2c3d4e5';
const [WORKLOADS, PRODUCTION, OUTSIDE] = [1, 2, 3].map((n) => `ou-ab12-0000000${n}`) as [
  string,
  string,
  string,
];
const STAGING_ACCOUNT = '555555555555';
const DEPARTED = '666666666666';
const STRANGER = '777777777777';
const MANAGEMENT = '999999999999';
const PATHS: Record<string, string> = {
  [MAIN]: `${ORGANIZATION}/r-ab12/`,
  [MANAGEMENT]: `${ORGANIZATION}/r-ab12/`,
  [WATCHED]: `${ORGANIZATION}/r-ab12/${WORKLOADS}/${PRODUCTION}/`,
  [ZONE_OWNER]: `${ORGANIZATION}/r-ab12/${WORKLOADS}/`,
  [STAGING_ACCOUNT]: `${ORGANIZATION}/r-ab12/${WORKLOADS}/`,
  [DEPARTED]: `${ORGANIZATION}/r-ab12/${OUTSIDE}/`,
  [STRANGER]: `o-zzzzzzzzzz/r-ab12/${WORKLOADS}/${PRODUCTION}/`,
};

describe.each([
  ['the main stack', undefined],
  ['the management account', MANAGEMENT],
])('in an organization that %s lists, the policies', (_, admin) => {
  const byUnit: ConfigInput = {
    ...config,
    accounts: [],
    alarms: true,
    organization: { id: ORGANIZATION, units: [WORKLOADS], admin },
    zones: [
      { ...config.zones![0]!, claimants: [MAIN, PRODUCTION] },
      { ...config.zones![1]!, associate: [PRODUCTION, 'vpc-0a'] },
      { domain: 'home.internal', associate: [MAIN, PRODUCTION] },
    ],
  };
  const deployed = synthesize(byUnit);
  const members = memberTemplate(deployed.Latebind!);
  const spokeOf = (account: string) => deployed[`LatebindSpoke-${account}-us-east-1`] ?? members;
  const may = permits(spokeOf, deployed.Latebind, (account) => PATHS[account]);

  it('allow every call that the functions made', async () => {
    const history = await liveThroughEverything(byUnit, ({ aws: { organization } }) => {
      const parent = organization.createUnit({ name: 'workloads' });
      const unit = organization.createUnit({ name: 'production', parent });
      organization.addAccount({ id: WATCHED, unit });
      organization.addAccount({ id: ZONE_OWNER, unit: parent });
      organization.addAccount({ id: STAGING_ACCOUNT, unit: parent });
      organization.addAccount({ id: MANAGEMENT });
      organization.management = admin ?? MAIN;
    });
    expect(history.rows.filter(({ state, owned }) => state !== 'Ready' || !owned)).toEqual([]);
    expect(history.rows.length).toBeGreaterThan(2 * awsKinds.length);
    const made = history.calls.map((one) => `${one.function} ${one.operation} ${one.account}`);
    expect([...new Set(made)]).toEqual(
      expect.arrayContaining([
        `sweep ListAccounts ${admin ?? MAIN}`,
        `apply DescribeAccount ${admin ?? MAIN}`,
        `sweep GetTagKeys ${STAGING_ACCOUNT}`,
        `sweep ListRules ${STAGING_ACCOUNT}`,
        `apply AssociateVPCWithHostedZone ${WATCHED}`,
        `apply ChangeResourceRecordSets ${ZONE_OWNER}`,
      ]),
    );
    expect(refusedAmong(history.calls, may)).toEqual([]);
  });

  it('let each function read the organization, in that account only', () => {
    const question = { action: 'organizations:ListParents', resource: '*' };
    for (const caller of ['discover', 'apply', 'sweep', 'stack']) {
      const allowed = Object.keys(PATHS).filter((account) => may(caller, account, question));
      expect(allowed).toEqual([admin ?? MAIN]);
    }
  });

  const resource = 'arn:aws:route53:::hostedzone/Z1';
  const parameter = (account: string) => ({
    action: 'ssm:PutParameter',
    resource: `arn:aws:ssm:us-east-1:${account}:parameter/app/db`,
  });
  const ofVpc = (action: string) => () => ({
    action: `route53:${action}`,
    resource,
    context: { 'route53:VPCs': 'VPCId=vpc-0c,VPCRegion=us-east-1' },
  });

  it.each<[string, (account: string) => Question, string[]]>([
    ['a record', () => recordChange(resource, [{ name: 'a.shop.corp.internal' }]), [ZONE_OWNER]],
    ['a record outside the zones', () => recordChange(resource, [{ name: 'a.example.org' }]), []],
    ['an association', ofVpc('AssociateVPCWithHostedZone'), [MAIN, WATCHED]],
    ['an authorization', ofVpc('CreateVPCAssociationAuthorization'), [MAIN, ZONE_OWNER]],
    ['a parameter of its own', parameter, [MAIN, WATCHED, ZONE_OWNER, STAGING_ACCOUNT]],
    ["one member's parameter", () => parameter(WATCHED), [WATCHED]],
  ])('let only the right accounts write %s, and only for apply', (_, ask, expected) => {
    const writers = (caller: string) =>
      Object.keys(PATHS).filter((account) => may(caller, account, ask(account)));
    expect(writers('apply')).toEqual(expected);
    expect(['discover', 'sweep', 'stack'].flatMap(writers)).toEqual([]);
  });

  it('let nothing be read in another organization', () => {
    const question = { action: 'rds:DescribeDBInstances', resource: '*' };
    expect(may('sweep', WATCHED, question)).toBe(true);
    expect(may('sweep', STRANGER, question)).toBe(false);
  });
});
