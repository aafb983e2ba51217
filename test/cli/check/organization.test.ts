import { describe, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { checkConfig } from '../../../src/config/check.js';
import { futileEntries } from '../../../src/config/futile-settings.js';
import { SANDBOX_HOME as home } from '../../../src/sandbox/sandbox.js';
import { check, tagged, template } from './run-check.js';

const OU = 'ou-ab12-11111111';
const [MEMBER, OTHER, EXCLUDED] = ['222222222222', '333333333333', '444444444444'];
const BASE = {
  organization: { id: 'o-a1b2c3d4e5', units: ['r-ab12'], exclude: [EXCLUDED] },
  regions: ['us-east-1'],
  zones: [{ domain: 'example.com', claimants: [OU], associate: [OU] }],
};
const config = (more: object = {}) => stringify({ ...BASE, ...more });
const entry = (each: object, dns = '@name@.example.com') => ({
  links: { all: { each: { kind: 'rds-instance', ...each }, dns } },
});
const saying = (pattern: RegExp) => ({ message: expect.stringMatching(pattern) });
const arn = (account: string) => `arn:aws:rds:us-east-1:${account}:db:orders`;

describe('an organization', () => {
  test("admits a member's tag, and says that membership is not known", async () => {
    const file = template({ Db: tagged('db.example.com') });
    expect(await check(file, config(), ['--account', MEMBER])).toMatchObject({
      code: 0,
      names: ['db.example.com'],
      unchecked: [
        saying(/cannot be known offline/),
        saying(/only if the account is in the right OU/),
      ],
    });
    expect((await check(file, config(), ['--account', EXCLUDED])).faults).toMatchObject([
      { reason: 'ClaimantNotAllowed' },
    ]);
  });

  test("does not call a member's source unwatched, but does an excluded account's", async () => {
    const faults = async (account: string) => {
      const file = template({ Db: tagged(`db.example.com from=${arn(account)}`) });
      return (await check(file, config({ shared: ['arn:*'] }), ['--account', MEMBER])).faults;
    };
    expect(await faults(OTHER)).toEqual([]);
    expect(await faults(EXCLUDED)).toMatchObject([{ reason: 'NotWatched' }]);
  });

  test('has selectors over OUs, which find nothing without it', async () => {
    const links = { db: { dns: `db.example.com where:app=shop account=${OU}` } };
    expect((await check([], config({ links }))).faults).toEqual([]);
    const alone = stringify({ zones: [{ domain: 'example.com' }], links });
    expect((await check([], alone)).faults).toMatchObject([{ reason: 'NotWatched' }]);
  });

  test('has no warning at synthesis for a claimant that may be a member', () => {
    const warnings = (claimant: string) => {
      const { config } = checkConfig({
        ...BASE,
        zones: [{ domain: 'a.com', claimants: [claimant] }],
      });
      return futileEntries({ ...config!, home });
    };
    expect(warnings(MEMBER)).toEqual([]);
    expect(warnings(EXCLUDED)).toMatchObject([saying(/exclude/)]);
  });
});

test.each([
  [{ accounts: [EXCLUDED] }, 'organization.exclude[0]', /also under `accounts`/],
  [
    { organization: undefined, zones: [{ domain: 'a.com', associate: [OU] }] },
    'zones[0].associate[0]',
    /no `organization`/,
  ],
  [
    { organization: undefined, zones: [{ domain: 'example.com' }], ...entry({ accounts: [OU] }) },
    'links.all.each.accounts[0]',
    /no `organization`/,
  ],
  [{ kinds: ['ec2-vpc'], ...entry({}) }, 'links.all.each.kind', /Add it to `kinds`/],
  [entry({ regions: ['eu-west-1'] }), 'links.all.each.regions[0]', /Add it to `regions`/],
  [entry({ accounts: ['acme'] }), 'links.all.each.accounts[0]', /another cloud/],
  [
    { links: { z: { on: 'route53-zone/example.com', vpcs: 'vpc-0abc' } } },
    'links.z',
    /Write its ARN/,
  ],
  [entry({}, '*.db.example.com'), 'links.all', /A tag may not claim the wildcard/],
  [entry({}, `@name@.example.com type=a`), 'links.all', /only have a CNAME/],
  [
    {
      zones: [{ domain: 'example.com', claimants: [OTHER] }],
      accounts: [MEMBER],
      ...entry({ accounts: [MEMBER] }),
    },
    'links.all',
    /may not claim/,
  ],
])('%j is a fault', async (more, field, cause) => {
  expect(await check([], config(more))).toMatchObject({
    code: 1,
    faults: [{ field, ...saying(cause) }],
  });
});

describe('an each entry', () => {
  test('is not denied if a placeholder could lead to a domain that admits it', async () => {
    const zones = [
      { domain: 'example.com', claimants: [OTHER] },
      { domain: 'eu.example.com', claimants: [MEMBER] },
    ];
    const more = {
      zones,
      accounts: [MEMBER],
      ...entry({ accounts: [MEMBER] }, 'db.@tag:area@.example.com'),
    };
    expect((await check([], config(more))).faults).toEqual([]);
  });

  test('may name a source that is not shared', async () => {
    const more = {
      accounts: [MEMBER],
      ...entry({ accounts: [MEMBER] }, `db.example.com from=${arn(OTHER)}`),
    };
    expect(await check([], config(more))).toMatchObject({ code: 0, notes: [] });
  });

  test('gets a note if all its matches would compete for one name', async () => {
    const notes = async (more: object) => (await check([], config(more))).notes;
    expect(await notes(entry({}, 'db.example.com'))).toMatchObject([saying(/Every match claims/)]);
    expect(await notes(entry({}))).toEqual([]);
    expect(await notes(entry({ kind: 'ec2-instance' }, 'web.example.com pool=true'))).toEqual([]);
  });
});
