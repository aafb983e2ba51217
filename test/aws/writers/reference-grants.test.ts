import { describe, expect, it } from '@jest/globals';
import type { Grant } from '../../../src/aws/writer.js';
import { associationGrants } from '../../../src/aws/writers/association-grants.js';
import { logDeliveryGrants, logsGrants } from '../../../src/aws/writers/logs-grants.js';
import { parameterWriter } from '../../../src/aws/writers/parameter.js';
import { awsWriters } from '../../../src/aws/writers/index.js';
import { configSchema, type ConfigInput } from '../../../src/model/config.js';

const [HOME, SPOKE, THIRD] = ['111111111111', '222222222222', '333333333333'];
const TOKEN = '${Token[AWS.AccountId.1]}';

function settingsOf(config: ConfigInput, account = HOME) {
  const home = { account, region: 'us-east-1', partition: 'aws', stack: 'Latebind' };
  return { ...configSchema.parse({ accounts: [SPOKE, THIRD], ...config }), home };
}

const actions = (grants: Grant[]) => grants.flatMap((grant) => grant.actions).sort();
const grantOf = (grants: Grant[], action: string) =>
  grants.find((grant) => grant.actions.includes(action));

const EVERYTHING: ConfigInput = {
  zones: [{ domain: 'corp.internal', associate: [HOME, SPOKE] }],
  logs: { destinations: ['arn:aws:*:*:*:*'] },
  parameters: ['/app/'],
  targetGroups: ['arn:aws:elasticloadbalancing:*:*:targetgroup/*'],
};

const referenceWriters = awsWriters.filter(({ name }) => name !== 'route53');

describe.each(referenceWriters.map((writer) => [writer.name, writer] as const))(
  'the %s writer',
  (_name, writer) => {
    it('needs nothing when the config gives it no work', () => {
      expect(writer.grants(settingsOf({ zones: [{ domain: 'corp.internal' }] }), HOME)).toEqual([]);
    });

    it('needs nothing in an account that is not watched', () => {
      expect(writer.grants(settingsOf(EVERYTHING), '999999999999')).toEqual([]);
    });

    it('only reads while observing', () => {
      const granted = actions(writer.grants(settingsOf({ ...EVERYTHING, mode: 'observe' }), HOME));
      expect(granted).not.toEqual([]);
      expect(granted.filter((action) => !/:(Get|List|Describe)/.test(action))).toEqual([]);
    });
  },
);

describe('associations', () => {
  it("splits the work between the zone's account and the VPC's", () => {
    const settings = settingsOf({ zones: [{ domain: 'a.b', zone: 'Z1', associate: [SPOKE] }] });
    expect(actions(associationGrants(settings, HOME))).toEqual([
      'ec2:DescribeVpcs',
      'route53:CreateVPCAssociationAuthorization',
      'route53:DeleteVPCAssociationAuthorization',
      'route53:DisassociateVPCFromHostedZone',
      'route53:GetHostedZone',
      'route53:ListVPCAssociationAuthorizations',
    ]);
    expect(associationGrants(settings, SPOKE)).toEqual([
      {
        access: 'write',
        actions: ['route53:AssociateVPCWithHostedZone'],
        resources: ['arn:aws:route53:::hostedzone/Z1'],
      },
      { access: 'write', actions: ['ec2:DescribeVpcs'], resources: ['*'] },
    ]);
    expect(associationGrants(settings, THIRD)).toEqual([]);
  });

  it('authorizes nothing within one account', () => {
    const settings = settingsOf({ zones: [{ domain: 'a.b', associate: [HOME] }] });
    expect(actions(associationGrants(settings, HOME)).join()).not.toContain('Authorization');
  });

  it('confines an account to the VPCs that are listed by ID', () => {
    const settings = settingsOf({ zones: [{ domain: 'a.b', associate: ['vpc-0abc', THIRD] }] });
    const conditionsIn = (account: string) =>
      grantOf(associationGrants(settings, account), 'route53:AssociateVPCWithHostedZone')!
        .conditions;
    expect(conditionsIn(SPOKE)).toEqual({
      StringLike: { 'route53:VPCs': ['VPCId=vpc-0abc,VPCRegion=*'] },
    });
    expect(conditionsIn(THIRD)).toBeUndefined();
  });

  it('works in a stack for no particular account', () => {
    const settings = settingsOf({ zones: [{ domain: 'a.b', associate: [HOME] }] }, TOKEN);
    expect(actions(associationGrants(settings, TOKEN))).toContain(
      'route53:AssociateVPCWithHostedZone',
    );
  });
});

describe('logs', () => {
  const streams = `arn:aws:firehose:*:${HOME}:deliverystream/logs-*`;

  it('passes a role that reaches only the listed streams, only in their account', () => {
    const settings = settingsOf({ logs: { destinations: [streams] } });
    // A stream's processing function may be part of a loop.
    expect(actions(logsGrants(settings, HOME)).filter((one) => one.startsWith('lambda:'))).toEqual([
      'lambda:GetFunctionConfiguration',
    ]);
    expect(grantOf(logsGrants(settings, HOME), 'iam:PassRole')!.resources).toEqual([
      `arn:aws:iam::${HOME}:role/Latebind-us-east-1-log-delivery`,
    ]);
    expect(logDeliveryGrants(settings, HOME).map(({ resources }) => resources)).toEqual([
      [streams],
    ]);
    expect([...logsGrants(settings, SPOKE), ...logDeliveryGrants(settings, SPOKE)]).toEqual([]);
  });

  it('needs no role for functions, and can open them only to CloudWatch Logs', () => {
    const settings = settingsOf({ logs: { destinations: ['arn:aws:lambda:*:*:function:ship'] } });
    expect(logDeliveryGrants(settings, SPOKE)).toEqual([]);
    expect(actions(logsGrants(settings, SPOKE))).not.toContain('iam:PassRole');
    expect(grantOf(logsGrants(settings, SPOKE), 'lambda:AddPermission')).toMatchObject({
      resources: [`arn:aws:lambda:*:${SPOKE}:function:ship`],
      conditions: { StringEquals: { 'lambda:Principal': 'logs.amazonaws.com' } },
    });
  });

  it("may subscribe to another account's logical destination", () => {
    const central = 'arn:aws:logs:*:444444444444:destination:*';
    const grants = logsGrants(settingsOf({ logs: { destinations: [central] } }), SPOKE);
    expect(grantOf(grants, 'logs:PutSubscriptionFilter')!.resources).toContain(central);
  });

  it('keeps the delivery role while observing, and in a stack for no particular account', () => {
    const settings = settingsOf({ mode: 'observe', logs: { destinations: [streams] } }, TOKEN);
    expect(logDeliveryGrants(settings, TOKEN)[0]!.resources).toEqual([streams]);
  });
});

it('grants parameters by whole levels', () => {
  const grants = parameterWriter.grants(settingsOf({ parameters: ['/app', '/db/'] }), SPOKE);
  expect(grantOf(grants, 'ssm:PutParameter')!.resources).toEqual(
    ['/app/*', '/app', '/db/*'].map((path) => `arn:aws:ssm:*:${SPOKE}:parameter${path}`),
  );
});
