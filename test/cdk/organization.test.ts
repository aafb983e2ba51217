import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { App, Stack } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { Latebind } from '../../cdk/latebind.js';
import { addManagementTemplate, addMemberTemplate } from '../../cdk/stacks.js';
import { deployedRules } from '../../src/deploy/event-path/deployed-rules.js';
import { rolesFingerprint } from '../../src/deploy/grants.js';
import { configSchema, type ConfigInput } from '../../src/model/config.js';
import { SANDBOX_HOME } from '../../src/sandbox/sandbox.js';
import { actionsOf, deployedRole, isAllowed } from './iam.js';
import {
  HOME,
  mainTemplate,
  memberTemplate,
  propertiesOf,
  quickApp,
  synthesize,
} from './synthesize.js';

const UNIT = 'ou-ab12-00000001';
const [MEMBER, DNS, LISTED, EXCLUDED, MANAGEMENT] = ['2', '3', '4', '5', '9'].map((digit) =>
  digit.repeat(12),
) as [string, string, string, string, string];
const organization = { id: 'o-a1b2c3d4e5', units: [UNIT] };
const config: ConfigInput = {
  organization: { ...organization, exclude: [EXCLUDED], management: MANAGEMENT },
  accounts: [LISTED],
  regions: ['eu-central-1', 'eu-west-2'],
  zones: [{ domain: 'example.com', account: DNS, claimants: [UNIT] }],
  parameters: ['/app/'],
};
const IRELAND = { ...HOME, region: 'eu-west-1' };
const stacks = synthesize(config, IRELAND);
const main = stacks.Latebind!;
const members = memberTemplate(main);

const stackSetOf = (template: Template) =>
  propertiesOf(template, 'AWS::CloudFormation::StackSet')[0];

/** The resources that CloudFormation would create from the members' template. */
function createdIn(account: string, region: string) {
  const { Conditions, Resources } = members.toJSON();
  const pseudo: Record<string, string> = { 'AWS::AccountId': account, 'AWS::Region': region };
  const value = (node: unknown): unknown => {
    if (typeof node === 'string') return node;
    const [name, operand] = Object.entries(node as object)[0]!;
    if (name === 'Ref') return pseudo[operand];
    if (name === 'Condition') return value(Conditions[operand]);
    const values = (operand as unknown[]).map(value);
    return {
      'Fn::Equals': values[0] === values[1],
      'Fn::Not': !values[0],
      'Fn::And': values.every(Boolean),
      'Fn::Or': values.some(Boolean),
    }[name];
  };
  const created = Object.keys(Resources).filter((id) => {
    const { Condition } = Resources[id];
    return !Condition || value({ Condition });
  });
  return created.map((id) => Resources[id]);
}

describe('the StackSet', () => {
  it('follows accounts into and out of the OUs, and survives their failures', () => {
    expect(stackSetOf(main)).toMatchObject({
      PermissionModel: 'SERVICE_MANAGED',
      AutoDeployment: { Enabled: true, RetainStacksOnAccountRemoval: false },
      OperationPreferences: { FailureTolerancePercentage: 100 },
      StackInstancesGroup: [
        {
          DeploymentTargets: { OrganizationalUnitIds: [UNIT] },
          Regions: ['eu-west-1', 'eu-central-1', 'eu-west-2', 'us-east-1'],
        },
      ],
    });
  });

  it.each([
    ['SELF', {}],
    ['SELF', { management: HOME.account }],
    ['DELEGATED_ADMIN', { management: MANAGEMENT }],
    ['DELEGATED_ADMIN', { admin: MANAGEMENT }],
  ])('is called as %s with %j', (CallAs, keys) => {
    const template = mainTemplate({ organization: { ...organization, ...keys } });
    expect(stackSetOf(template)).toMatchObject({ CallAs });
  });

  it("is the app's only way into the members, a zone's account included", () => {
    const accounts = Object.keys(stacks).flatMap((name) => /\d{12}/.exec(name) ?? []);
    expect([...new Set(accounts)]).toEqual([HOME.account, LISTED]);
    expect(Object.keys(synthesize({ organization }))).toEqual(['Latebind']);
  });

  it("leaves a zone's account to the CDK if it is excluded, and gives it only its zones", () => {
    const spoke = synthesize({ ...config, organization: { ...organization, exclude: [DNS] } })[
      `LatebindSpoke-${DNS}-us-east-1`
    ]!;
    const actions = actionsOf(deployedRole(spoke, 'Latebind-us-east-1-spoke-write', DNS));
    expect(actions).toContain('route53:ChangeResourceRecordSets');
    expect(actions.filter((action) => /^(ssm|rds):/.test(action))).toEqual([]);
  });

  it('is not made, and nothing is granted for it, without `organization`', () => {
    const text = JSON.stringify(synthesize({ accounts: [LISTED] }));
    expect(text).not.toMatch(/StackSet|organizations|GetTagKeys|Org(ID|Paths)|ListRules/);
  });

  it("needs the main stack's account", () => {
    expect(() => synthesize({ organization }, {})).toThrow(/organization: .*give the stack an env/);
  });

  it('takes a template that is too long to be inline from a file', () => {
    const parameters = Array.from({ length: 70 }, (_, n) => `/${'team'.repeat(10)}-${n}/`);
    const app = new App({ context: { 'aws:cdk:bundling-stacks': [] } });
    const stack = new Stack(app, 'Latebind', { env: HOME });
    const zones = Array.from({ length: 40 }, (_, n) => ({
      domain: `${n}.example.com`,
      zone: `Z${n}`,
      account: DNS,
    }));
    new Latebind(stack, 'Latebind', { organization, parameters, zones });
    const { TemplateBody, TemplateURL } = stackSetOf(Template.fromStack(stack));
    expect(TemplateBody).toBeUndefined();
    const [file] = /\w{64}\.json/.exec(JSON.stringify(TemplateURL))!;
    const text = readFileSync(join(app.outdir, `asset.${file}`), 'utf8');
    expect(text.length).toBeGreaterThan(51_200);
    expect(
      actionsOf(deployedRole(Template.fromString(text), 'Latebind-us-east-1-spoke-write', DNS)),
    ).toContain('ssm:PutParameter');
  });
});

describe("the members' template", () => {
  it('needs no bootstrapping, and is the one that `-c members=true` prints', () => {
    expect(Object.keys(members.toJSON()).sort()).toEqual([
      'Conditions',
      'Description',
      'Resources',
    ]);
    const printed = addMemberTemplate(quickApp(), configSchema.parse(config), IRELAND);
    expect(Template.fromStack(printed).toJSON()).toEqual(members.toJSON());
  });

  it('names no account that the config does not, and nor does the main stack', () => {
    const text = JSON.stringify(
      mainTemplate({
        organization,
        zones: [{ domain: 'a.example', associate: [UNIT] }],
        parameters: ['/app/'],
      }),
    );
    expect([...new Set(text.match(/\b\d{12}\b/g))]).toEqual([HOME.account]);
  });

  it.each([HOME.account, LISTED, EXCLUDED, MANAGEMENT])('creates nothing in %s', (account) => {
    for (const region of ['eu-west-1', 'eu-central-1', 'us-east-1']) {
      expect(createdIn(account, region)).toEqual([]);
    }
  });

  it.each(['eu-west-1', 'eu-central-1', 'us-east-1'])(
    'has named roles in one region, and in %s the rules that `doctor` expects',
    (region) => {
      const created = createdIn(MEMBER, region).map(({ Type, Properties }) => ({
        Type,
        ...Properties,
      }));
      expect(created.filter(({ RoleName }) => RoleName)).toHaveLength(
        region === 'eu-west-1' ? 2 : 0,
      );

      // At run time the members are known, which must change nothing.
      const known = Array.from({ length: 1000 }, (_, n) => String(600_000_000_000 + n));
      const settings = {
        ...configSchema.parse(config),
        home: { ...SANDBOX_HOME, ...IRELAND },
        members: new Map(known.map((id) => [id, { id, units: [UNIT], state: 'ACTIVE' }])),
      };
      const rules = createdIn(DNS, region).filter(({ Type }) => Type === 'AWS::Events::Rule');
      expect(rules.map(({ Properties }) => [Properties.Name, Properties.EventPattern])).toEqual(
        deployedRules(settings, { account: DNS, region }).map(({ name, pattern }) => [
          name,
          pattern,
        ]),
      );
      for (const { Properties } of rules) {
        expect(Properties.Description.endsWith(rolesFingerprint(settings))).toBe(true);
      }
    },
  );

  it("forwards every member's events about parameters, and Route 53's only from the zones", () => {
    const patternOf = (name: string) =>
      propertiesOf(members, 'AWS::Events::Rule').find(({ Name }) => Name.endsWith(name))
        .EventPattern;
    expect(patternOf('-ssm').account).toBeUndefined();
    expect(patternOf('-route53').account).toEqual([DNS]);
  });

  it("trusts the main stack's account to read, and only apply to write", () => {
    const trusts = (access: string, role: string) => {
      const { trust } = deployedRole(members, `Latebind-eu-west-1-spoke-${access}`, MEMBER);
      expect(trust.map(({ Principal }) => Principal)).toEqual([
        { AWS: `arn:aws:iam::${HOME.account}:root` },
      ]);
      const context = { 'aws:PrincipalArn': `arn:aws:iam::${HOME.account}:role/${role}` };
      return isAllowed(trust, { action: 'sts:AssumeRole', resource: '*', context });
    };
    const roles = ['operator', 'Latebind-eu-west-1-sweep', 'Latebind-eu-west-1-apply'];
    expect(roles.map((role) => trusts('write', role))).toEqual([false, false, true]);
    expect(trusts('read', 'operator')).toBe(true);
  });
});

describe('the inbox', () => {
  const open = propertiesOf(main, 'AWS::Events::EventBusPolicy')
    .map(({ Statement }) => Statement)
    .filter(({ Principal }) => Principal === '*');
  const admits = (id: string | undefined, role: string) =>
    isAllowed(open, {
      action: 'events:PutEvents',
      resource: `arn:aws:events:eu-west-1:${HOME.account}:event-bus/Latebind-inbox`,
      context: {
        'aws:PrincipalOrgID': id,
        'aws:PrincipalArn': `arn:aws:iam::${MEMBER}:role${role}`,
      },
    });
  const forwarderOf = (template: Template) =>
    `${propertiesOf(template, 'AWS::IAM::Role').find(({ Policies }) => Policies).Path}Generated`;

  it("admits the organization's forwarding roles, and nobody else", () => {
    expect(admits(organization.id, forwarderOf(members))).toBe(true);
    expect(admits(organization.id, '/developer')).toBe(false);
    expect(admits('o-zzzzzzzzzz', forwarderOf(members))).toBe(false);
    expect(admits(undefined, forwarderOf(members))).toBe(false);
  });

  it("gets membership events from the management account's template, which holds nothing else", () => {
    const add = (given: ConfigInput) =>
      addManagementTemplate(quickApp(), configSchema.parse(given), IRELAND);
    const template = Template.fromStack(add(config));
    expect(Object.keys(template.toJSON().Resources)).toHaveLength(2);
    template.hasResourceProperties('AWS::Events::Rule', {
      EventPattern: { source: ['aws.organizations'] },
    });
    expect(admits(organization.id, forwarderOf(template))).toBe(true);
    expect(() => add({ organization })).toThrow(/already take the events/);
    expect(() => add({})).toThrow(/the config has none/);
  });
});

it.each([
  [1, { organization, trail: true }],
  [0, { organization }],
  [0, { trail: true }],
])('warns %i times of a second trail with %j', (count, props) => {
  const stack = new Stack(quickApp(), 'Latebind', { env: HOME });
  new Latebind(stack, 'Latebind', props);
  const warnings = Annotations.fromStack(stack).findWarning(
    '*',
    Match.stringLikeRegexp('second copy'),
  );
  expect(warnings).toHaveLength(count);
});
