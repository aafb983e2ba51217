import {
  ChangeResourceRecordSetsCommand,
  ListHostedZonesCommand,
  Route53Client,
  type Change,
  type ResourceRecordSet,
  type RRType,
} from '@aws-sdk/client-route-53';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { GLOBAL } from '../../../src/model/resource.js';
import { Sandbox, SANDBOX_HOME } from '../../../src/sandbox/sandbox.js';

let sandbox: Sandbox;
let route53: Sandbox['aws']['route53'];
beforeEach(() => {
  sandbox = new Sandbox();
  route53 = sandbox.aws.route53;
  route53.createZone('example.com', { id: 'Z1' });
});
afterEach(() => sandbox.dispose());

const set = (Name: string, Type: RRType = 'A', Value = '192.0.2.1'): ResourceRecordSet => ({
  Name,
  Type,
  TTL: 60,
  ResourceRecords: [{ Value }],
});
const step = (Action: Change['Action']) => (ResourceRecordSet: ResourceRecordSet) => ({
  Action,
  ResourceRecordSet,
});
const [create, remove, upsert] = [step('CREATE'), step('DELETE'), step('UPSERT')];
const many = (count: number, prefix = 'n') =>
  Array.from({ length: count }, (_, n) => set(`${prefix}${n}.example.com`));
const named = (name: string) => expect.objectContaining({ name });

describe('a change batch', () => {
  const a = set('a.example.com');
  const c = set('c.example.com', 'CNAME', 'host.example.net');
  const aAsCname = { ...c, Name: a.Name };

  it.each<[string, Change[], RegExp]>([
    [
      'creates what exists',
      [create(a)],
      /\[name='a.example.com.', type='A'\] but it already exists/,
    ],
    ['deletes what is absent', [remove(set('b.example.com'))], /but it was not found/],
    ['deletes one set twice', [remove(a), remove(a)], /but it was not found/],
    ['deletes with another TTL', [remove({ ...a, TTL: 61 })], /do not match the current values/],
    ['creates before it deletes', [create(aAsCname), remove(a)], /conflicts with other records/],
    ['adds to a CNAME', [create(set('c.example.com'))], /conflicting RRSet of type CNAME/],
    ['puts a CNAME at the apex', [create({ ...c, Name: 'example.com' })], /not permitted at apex/],
    ['leaves the zone', [create(set('notexample.com'))], /not permitted in zone/],
    ['has a long label', [create(set(`${'x'.repeat(64)}.example.com`))], /DomainLabelTooLong/],
    ['has a host for an address', [create(set('b.example.com', 'A', 'host'))], /IllegalIPv4/],
    ['has unquoted text', [create(set('b.example.com', 'TXT', 'text'))], /InvalidCharacterString/],
    [
      'mixes simple and routed',
      [create({ ...a, SetIdentifier: 'x', Weight: 1 })],
      /routing policy/,
    ],
    ['lacks a TTL', [create({ ...set('b.example.com'), TTL: undefined })], /exactly one of/],
    ['has 1,001 records', many(1000).map(create), /limit of 1000 exceeded/],
    ['has 500 upserts and one more', many(500).map(upsert), /limit of 1000 exceeded/],
    [
      'has 32,001 characters',
      many(600).map(({ Name }) => create(set(Name!, 'CNAME', `${'x'.repeat(50)}.example.net`))),
      /limit of 32000 exceeded/,
    ],
  ])('applies nothing if it %s', (_, changes, error) => {
    route53.change('Z1', [create(a), create(c)]);
    const before = route53.records('Z1');
    expect(() => route53.change('Z1', [create(set('ok.example.com')), ...changes])).toThrow(error);
    expect(route53.records('Z1')).toEqual(before);
  });

  it('changes a type when the deletion comes first', () => {
    route53.change('Z1', [create(a)]);
    route53.change('Z1', [remove(a), create(aAsCname)]);
    expect(route53.lookup('Z1', 'a.example.com')).toEqual(['host.example.net']);
  });

  it('leaves an audit event when it fails, and leaves out a request over 100 KB', () => {
    expect(() => route53.change('Z1', [remove(a)])).toThrow();
    route53.change('Z1', many(1000).map(create));
    expect(sandbox.bus.emitted.slice(-2).map(({ detail }) => detail)).toMatchObject([
      {
        errorCode: 'InvalidChangeBatch',
        responseElements: null,
        requestParameters: { hostedZoneId: 'Z1' },
      },
      { requestParameters: { omitted: true } },
    ]);
  });
});

describe('a listing', () => {
  it('is in ASCII order of the reversed labels, escaped, and starts at a position', () => {
    const names = ['b', 'x.a', 'A', 'a-b', '*.a'].map((label) => `${label}.example.com`);
    route53.change(
      'Z1',
      names.map((name) => create(set(name))),
    );

    const input = { HostedZoneId: 'Z1', StartRecordName: 'a-a.example.com', MaxItems: 4 };
    const page = route53.call('ListResourceRecordSets', input);

    expect(page.ResourceRecordSets!.map(({ Name }) => Name)).toEqual(
      ['a-b', 'a', '\\052.a', 'x.a'].map((label) => `${label}.example.com.`),
    );
    expect(page).toMatchObject({ IsTruncated: true, NextRecordName: 'b.example.com.' });
  });

  it('refuses a start type without a name', () => {
    const input = { HostedZoneId: 'Z1', StartRecordType: 'A' } as const;
    expect(() => route53.call('ListResourceRecordSets', input)).toThrow(named('InvalidInput'));
  });
});

describe('the limits', () => {
  const client = () =>
    sandbox.access().client(Route53Client, { ...SANDBOX_HOME, region: GLOBAL }, { maxAttempts: 1 });
  const admitted = async (calls: Promise<unknown>[]) =>
    (await sandbox.complete(Promise.allSettled(calls))).filter((one) => one.status === 'fulfilled')
      .length;
  const requests = (count: number) =>
    admitted(Array.from({ length: count }, () => client().send(new ListHostedZonesCommand())));
  const changes = (count: number, prefix: string) => {
    const ChangeBatch = { Changes: many(count, prefix).map(create) };
    return admitted([
      client().send(
        new ChangeResourceRecordSetsCommand({ HostedZoneId: '/hostedzone/Z1', ChangeBatch }),
      ),
    ]);
  };

  it('admit 50 requests at once, then 10 a second, of which another tool can take its share', async () => {
    expect(await requests(60)).toBe(50);
    await sandbox.runFor(1000);
    expect(await requests(20)).toBe(10);
    route53.shareLimits(0.8);
    await sandbox.runFor(1000);
    expect(await requests(20)).toBe(2);
  });

  it('admit 1,500 changes at once, then 100 a second', async () => {
    expect(await changes(1000, 'a')).toBe(1);
    expect(await changes(600, 'b')).toBe(0);
    await sandbox.runFor(1000);
    expect(await changes(600, 'b')).toBe(1);
  });
});

describe('associations', () => {
  const other = { account: '222222222222' };
  const vpcOf = (zone: string) => [...route53.zone(zone).vpcs.values()][0]!;
  let input: { HostedZoneId: string; VPC: ReturnType<typeof vpcOf> };
  beforeEach(() => {
    route53.createZone('corp.internal', { id: 'Z2', visibility: 'private' });
    route53.createZone('theirs.internal', { id: 'Z3', visibility: 'private', ...other });
    input = { HostedZoneId: 'Z2', VPC: vpcOf('Z3') };
  });

  it("across accounts need the zone's authorization and the VPC's owner", () => {
    const associate = (origin = {}) => route53.call('AssociateVPCWithHostedZone', input, origin);
    const revoke = () => route53.call('DeleteVPCAssociationAuthorization', input);
    expect(() => associate(other)).toThrow(named('NotAuthorizedException'));
    route53.call('CreateVPCAssociationAuthorization', input);
    expect(() => associate()).toThrow(named('InvalidVPCId'));
    associate(other);
    expect(() => associate(other)).toThrow(named('ConflictingDomainExists'));
    revoke();
    expect(revoke).toThrow(named('VPCAssociationAuthorizationNotFound'));

    const { VPCId, VPCRegion } = input.VPC;
    expect(
      route53.call('ListHostedZonesByVPC', { VPCId, VPCRegion }, other).HostedZoneSummaries,
    ).toMatchObject([
      { HostedZoneId: 'Z2', Owner: { OwningAccount: SANDBOX_HOME.account } },
      { HostedZoneId: 'Z3', Owner: { OwningAccount: other.account } },
    ]);
  });

  it('refuse a public zone, a second zone of one name, and the removal of the last VPC', () => {
    const VPC = vpcOf('Z2');
    const twin = route53.createZone('corp.internal', { visibility: 'private' });
    const associate = (HostedZoneId: string) => () =>
      route53.call('AssociateVPCWithHostedZone', { HostedZoneId, VPC });
    const disassociate = (HostedZoneId: string) => () =>
      route53.call('DisassociateVPCFromHostedZone', { HostedZoneId, VPC });
    expect(associate('Z1')).toThrow(named('PublicZoneVPCAssociation'));
    expect(associate(twin)).toThrow(named('ConflictingDomainExists'));
    expect(disassociate('Z2')).toThrow(named('LastVPCAssociation'));
    expect(disassociate(twin)).toThrow(named('VPCAssociationNotFound'));
  });
});
