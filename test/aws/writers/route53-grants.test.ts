import { expect, it } from '@jest/globals';
import { recordGrants } from '../../../src/aws/writers/route53/grants.js';
import { configSchema, type ConfigInput } from '../../../src/model/config.js';
import { SANDBOX_HOME as home } from '../../../src/sandbox/sandbox.js';

const CHANGE = 'route53:ChangeResourceRecordSets';
const NAMES = `${CHANGE}NormalizedRecordNames`;
const arn = (id: string) => `arn:aws:route53:::hostedzone/${id}`;
const grants = (config: ConfigInput, account = home.account) =>
  recordGrants({ ...configSchema.parse(config), home }, account);
const writable = (config: ConfigInput, account?: string) =>
  grants(config, account).flatMap(({ resources, conditions }) => {
    const names = conditions?.['ForAllValues:StringLike']?.[NAMES];
    return names ? [[...resources, names]] : [];
  });

it('allows only creating and deleting addresses under the domain, and denies what is protected', () => {
  const protect = ['WWW.example.com.', '*.example.com'];
  expect(grants({ zones: [{ domain: 'example.com', zone: '/hostedzone/Z1', protect }] })).toEqual([
    { access: 'read', actions: ['route53:ListResourceRecordSets'], resources: [arn('Z1')] },
    {
      access: 'write',
      actions: [CHANGE],
      resources: [arn('Z1')],
      conditions: {
        'ForAllValues:StringLike': { [NAMES]: ['example.com', '*.example.com'] },
        'ForAllValues:StringEquals': {
          [`${CHANGE}RecordTypes`]: ['A', 'AAAA', 'CNAME'],
          [`${CHANGE}Actions`]: ['CREATE', 'DELETE'],
        },
      },
    },
    {
      access: 'write',
      effect: 'Deny',
      actions: [CHANGE],
      resources: [arn('*')],
      conditions: {
        'ForAnyValue:StringEquals': { [NAMES]: ['www.example.com', '\\052.example.com'] },
      },
    },
  ]);
});

it('lets one batch hold the names of all rules that may mean its zone', () => {
  const zones = [
    { domain: 'a.example.com', zone: 'Z1' },
    { domain: '*.corp.internal', zone: 'corp.internal' },
  ];
  expect(writable({ zones })).toEqual([
    [arn('Z1'), ['a.example.com', '*.a.example.com', '*.corp.internal']],
    [arn('*'), ['*.corp.internal']],
  ]);
});

it('grants each account only its own zones', () => {
  const zones = [{ domain: 'example.com', account: '222222222222' }];
  expect(grants({ zones })).toEqual([]);
  expect(writable({ zones }, '222222222222')).toHaveLength(1);
});

it.each<ConfigInput>([
  { mode: 'observe', zones: [{ domain: 'example.com' }] },
  { zones: [{ domain: 'example.com', mode: 'observe' }] },
])('grants no write under %j', (config) => {
  expect(grants(config).map(({ access }) => access)).toEqual(['read']);
});

it('keeps each statement within one managed policy, and loses no name', () => {
  const zones = Array.from({ length: 300 }, (_, n) => ({ domain: `team-${n}.example.com` }));
  expect(Math.max(...grants({ zones }).map((one) => JSON.stringify(one).length))).toBeLessThan(
    5900,
  );
  expect(writable({ zones }).flatMap(([, names]) => names)).toHaveLength(600);
});
