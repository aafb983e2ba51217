import { describe, expect, it } from '@jest/globals';
import { Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Latebind } from '../../cdk/index.js';
import { recordChange } from './iam-questions.js';
import { actionsOf, deployedRole, isAllowed } from './iam.js';
import { GCP, HOME, mainTemplate, propertiesOf, quickApp } from './synthesize.js';

const OWN_PLUMBING = /^(dynamodb:|sqs:|logs:(CreateLogStream|PutLogEvents)$)/;
const READS = /^\w+:(Describe|List|Get|GET$)/;

const roleOf = (template: Template, name: string) =>
  deployedRole(template, `Latebind-us-east-1-${name}`, HOME.account);
const cloudActions = (template: Template, name: string) =>
  actionsOf(roleOf(template, name)).filter((action) => !OWN_PLUMBING.test(action));
const writeActions = (template: Template, name: string) =>
  cloudActions(template, name).filter((action) => !READS.test(action));

const writable = {
  zones: [{ domain: 'example.com', associate: [HOME.account] }],
  logs: { destinations: ['arn:aws:kinesis:*:*:stream/logs', 'arn:aws:lambda:*:*:function:ship'] },
  parameters: ['/app/'],
};

describe("the functions' permissions", () => {
  it('hold no write under an empty config', () => {
    expect(writeActions(mainTemplate({}), 'apply')).toEqual(['events:PutEvents']);
  });

  it('hold no write in observe mode, here or through a spoke', () => {
    const template = mainTemplate({ ...writable, mode: 'observe' });
    expect(writeActions(template, 'apply')).toEqual(['events:PutEvents']);
    expect(cloudActions(template, 'apply')).toContain('route53:ListResourceRecordSets');
  });

  it('cover only the kinds and link types in use', () => {
    const template = mainTemplate({ kinds: ['rds-instance'], zones: [{ domain: 'example.com' }] });
    const services = new Set(cloudActions(template, 'apply').map((one) => one.split(':')[0]));
    expect([...services]).toEqual(['events', 'rds', 'route53']);
    expect(writeActions(template, 'apply')).toEqual([
      'events:PutEvents',
      'route53:ChangeResourceRecordSets',
    ]);
  });

  it.each([
    ['certificates', ['acm', 'ec2', 'tag']],
    ['mail', ['ses']],
    ['delegation', []],
    ['routing', []],
  ] as const)('gain for `allow: [%s]` only reads of %j', (word, services) => {
    const [before, after] = [[], [word]].map((allow) =>
      cloudActions(
        mainTemplate({ kinds: ['rds-instance'], zones: [{ domain: 'example.com', allow }] }),
        'apply',
      ),
    );
    const added = after!.filter((action) => !before!.includes(action));
    expect([...new Set(added.map((one) => one.split(':')[0]))]).toEqual(services);
    expect(added.filter((action) => !READS.test(action))).toEqual([]);
  });

  it('let an NS set be written only below a zone that allows delegation', () => {
    const { statements } = roleOf(
      mainTemplate({
        zones: [
          { domain: 'example.com', allow: ['delegation'], protect: ['www.example.com'] },
          { domain: 'example.org', allow: ['certificates', 'mail', 'routing'] },
        ],
      }),
      'apply',
    );
    const names = ['team.example.com', 'example.com', 'www.example.com', 'team.example.org'];
    const mayWrite = (name: string) =>
      isAllowed(
        statements,
        recordChange('arn:aws:route53:::hostedzone/Z1', [{ name, type: 'NS' }]),
      );
    expect(names.filter(mayWrite)).toEqual(['team.example.com']);
  });

  it('let only apply write', () => {
    const template = mainTemplate(writable);
    expect(writeActions(template, 'discover')).toEqual(['events:PutEvents']);
    expect(writeActions(template, 'sweep')).toEqual(['events:PutEvents']);
    expect(writeActions(template, 'apply')).toEqual(
      expect.arrayContaining(['logs:PutSubscriptionFilter', 'ssm:PutParameter', 'iam:PassRole']),
    );
  });

  it("let only apply assume a spoke's write role, and only in the configured accounts", () => {
    const template = mainTemplate({ ...writable, accounts: ['222222222222'] });
    const mayAssume = (name: string, account: string, access: string) =>
      isAllowed(roleOf(template, name).statements, {
        action: 'sts:AssumeRole',
        resource: `arn:aws:iam::${account}:role/Latebind-us-east-1-spoke-${access}`,
      });
    expect(mayAssume('apply', '222222222222', 'write')).toBe(true);
    expect(mayAssume('apply', '999999999999', 'write')).toBe(false);
    for (const name of ['discover', 'sweep']) {
      expect(mayAssume(name, '222222222222', 'read')).toBe(true);
      expect(mayAssume(name, '222222222222', 'write')).toBe(false);
    }
  });

  it("let the public function put Google's events, and do nothing else", () => {
    const template = mainTemplate({ ...writable, gcp: { ...GCP, pushAccount: 'push@acme.test' } });
    const push = roleOf(template, 'push');
    const mayPut = (source: string) =>
      isAllowed(push.statements, {
        action: 'events:PutEvents',
        resource: `arn:aws:events:us-east-1:${HOME.account}:event-bus/default`,
        context: { 'events:source': source },
      });
    expect(actionsOf(push)).toEqual([
      'events:PutEvents',
      'logs:CreateLogStream',
      'logs:PutLogEvents',
    ]);
    expect([mayPut('latebind.gcp'), mayPut('latebind')]).toEqual([true, false]);
  });
});

describe("IAM's size limits", () => {
  const manyZones = (count: number, pinned: boolean) =>
    Array.from({ length: count }, (_, n) => ({
      domain: `team-${n}.example.com`,
      ...(pinned && { zone: `Z${String(n).padStart(19, '0')}` }),
    }));

  it.each([
    ['400 zones by name', manyZones(400, false)],
    ['50 zones by ID', manyZones(50, true)],
  ])('hold with %s and 100 accounts', (_, zones) => {
    const accounts = Array.from({ length: 100 }, (_, n) => String(200000000000 + n));
    const stack = new Stack(quickApp(), 'Latebind', { env: HOME });
    new Latebind(stack, 'Latebind', { zones, accounts });
    const template = Template.fromStack(stack);

    const policies = propertiesOf(template, 'AWS::IAM::ManagedPolicy');
    const ofApply = policies.filter(({ Roles }) => JSON.stringify(Roles).includes('Apply'));
    expect(ofApply.length).toBeLessThanOrEqual(10);
    for (const { PolicyDocument } of policies) {
      expect(JSON.stringify(PolicyDocument).length).toBeLessThanOrEqual(6144);
    }
    const { statements } = roleOf(template, 'apply');
    const refused = zones.filter(
      ({ domain, zone = 'Z1' }) =>
        !isAllowed(
          statements,
          recordChange(`arn:aws:route53:::hostedzone/${zone}`, [{ name: `db.${domain}` }]),
        ),
    );
    expect(refused).toEqual([]);
  });

  const manyVpcs = Array.from({ length: 300 }, (_, n) => `vpc-${String(n).padStart(17, '0')}`);

  it.each([
    ['400 zones by ID', manyZones(400, true), 'exceed what a role can hold'],
    ['300 VPCs', [{ domain: 'a.com', associate: manyVpcs }], 'exceeds what a policy can hold'],
  ])('refuse %s, with the remedy', (_, zones, cause) => {
    expect(() => mainTemplate({ zones })).toThrow(new RegExp(`${cause}. Shorten the lists`));
  });
});
