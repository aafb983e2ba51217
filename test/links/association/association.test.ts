import type { VPCRegion } from '@aws-sdk/client-route-53';
import { afterEach, describe, expect, it } from '@jest/globals';
import type { ConfigInput } from '../../../src/model/config.js';
import type { Tags } from '../../../src/model/resource.js';
import type { Handle } from '../../../src/sandbox/aws/drivers.js';
import { awsError } from '../../../src/sandbox/aws/errors.js';
import { Sandbox } from '../../../src/sandbox/sandbox.js';
import { calling, cloudWrites, denied, HOME, SPOKE, THIRD, ungrantedCalls } from '../aws-calls.js';

const FRANKFURT = 'eu-central-1';
const ID = `association:Z1:vpc-0abc:${FRANKFURT}`;
const STEPS = [
  'CreateVPCAssociationAuthorization',
  'AssociateVPCWithHostedZone',
  'DeleteVPCAssociationAuthorization',
];
const CONFIG: ConfigInput = {
  regions: ['us-east-1', FRANKFURT],
  accounts: [SPOKE, THIRD],
  kinds: ['ec2-vpc'],
  zones: [{ domain: '*.internal', associate: [HOME, SPOKE, THIRD] }],
};

let sandbox: Sandbox;
afterEach(() => {
  const ungranted = ungrantedCalls(sandbox);
  sandbox.dispose();
  expect(ungranted).toEqual([]);
});

function start(config: ConfigInput = {}) {
  sandbox = new Sandbox({ ...CONFIG, ...config }).deploy({ announced: false });
  createVpc('vpc-0001', {}, HOME, 'us-east-1');
}

function createVpc(name: string, tags: Tags = {}, account = SPOKE, region = FRANKFURT) {
  return sandbox.aws.ec2.vpcs.create({ name, tags, account, region, delayMs: 0 });
}

const createZone = (tags?: Tags, id = 'Z1', vpc = 'vpc-0001') =>
  sandbox.aws.route53.createZone('corp.internal', { id, vpc, tags });
const vpcsOf = (zone = 'Z1') =>
  [...sandbox.aws.route53.zone(zone).vpcs.values()].map(({ VPCId }) => VPCId).sort();
const authorizations = () => [...sandbox.aws.route53.zone('Z1').authorizations.values()];
const inputFor = ({ ref }: Handle, HostedZoneId = 'Z1') => ({
  HostedZoneId,
  VPC: { VPCId: ref.id, VPCRegion: ref.region as VPCRegion },
});

function associateByHand(vpc: Handle, zone = 'Z1') {
  const { call } = sandbox.aws.route53;
  call('CreateVPCAssociationAuthorization', inputFor(vpc, zone));
  call('AssociateVPCWithHostedZone', inputFor(vpc, zone), { account: vpc.ref.account });
  call('DeleteVPCAssociationAuthorization', inputFor(vpc, zone));
}

async function settled() {
  await sandbox.runUntilIdle();
  return sandbox.status();
}

/** A VPC of another account and region that asks for an existing zone. */
function declare(words = 'corp.internal') {
  createZone();
  return createVpc('vpc-0abc', { 'latebind:zones': words });
}

describe('a resolver VPC in another account and region', () => {
  it.each([
    ['zones', 'corp.internal'],
    ['zones', 'Corp.Internal. Z1'],
    ['zones', '/hostedzone/Z1'],
    ['vpcs', 'vpc-0abc'],
    ['vpcs', `vpc-0abc:${FRANKFURT}  VPC-0ABC`],
    ['vpcs', `arn:aws:ec2:${FRANKFURT}:${SPOKE}:vpc/vpc-0abc`],
    ['vpcs', 'where:role=resolver'],
  ])('has one ID when declared as %s=%s', async (keyword, words) => {
    start();
    const tag = { [`latebind:${keyword}`]: words };
    createVpc('vpc-0abc', { role: 'resolver', ...(keyword === 'zones' && tag) });
    createZone(keyword === 'vpcs' ? tag : undefined);

    expect(await settled()).toMatchObject([{ id: ID, state: 'Ready', owned: true }]);
    expect(vpcsOf()).toEqual(['vpc-0001', 'vpc-0abc']);
    expect(cloudWrites(sandbox).map(({ operation, account }) => [operation, account])).toEqual([
      [STEPS[0], HOME],
      [STEPS[1], SPOKE],
      [STEPS[2], HOME],
    ]);
    await sandbox.sweep();
    expect(cloudWrites(sandbox)).toHaveLength(3);
  });

  it('needs only `accounts` and `associate` when the region is given', async () => {
    start({ regions: undefined, zones: [{ domain: 'corp.internal', associate: ['vpc-0abc'] }] });
    createVpc('vpc-0abc');
    createZone({ 'latebind:vpcs': `vpc-0abc:${FRANKFURT}` });
    expect(await settled()).toMatchObject([{ id: ID, state: 'Ready' }]);
  });

  it('stays while either side declares it, and alone leaves when neither does', async () => {
    start();
    const vpc = declare();
    associateByHand(createVpc('vpc-0fff'));
    sandbox.aws.route53.tagZone('Z1', { 'latebind:vpcs': 'vpc-0abc' });
    expect(await settled()).toMatchObject(Array(2).fill({ id: ID, state: 'Ready' }));

    sandbox.aws.ec2.vpcs.untag(vpc, ['latebind:zones']);
    expect(await settled()).toMatchObject([{ id: ID, state: 'Ready' }]);
    expect(cloudWrites(sandbox)).toHaveLength(3);

    sandbox.aws.route53.tagZone('Z1', {}, ['latebind:vpcs']);
    expect(await settled()).toEqual([]);
    expect(vpcsOf()).toEqual(['vpc-0001', 'vpc-0fff']);
  });

  it('waits for the zone, and for the zone that replaces it', async () => {
    start();
    createVpc('vpc-0abc', { 'latebind:zones': 'corp.internal' });
    expect(await settled()).toMatchObject([{ state: 'Waiting', reason: 'ZoneNotFound' }]);
    createZone();
    expect(await settled()).toMatchObject([{ id: ID, state: 'Ready' }]);
    sandbox.aws.route53.deleteZone('Z1');
    expect(await settled()).toMatchObject([{ reason: 'ZoneNotFound' }]);
    createZone(undefined, 'Z2');
    expect(await settled()).toMatchObject([{ id: ID.replace('Z1', 'Z2'), state: 'Ready' }]);
  });

  it('waits for the VPC, and goes with it', async () => {
    start();
    createZone({ 'latebind:vpcs': 'vpc-0abc' });
    expect(await settled()).toMatchObject([{ state: 'Waiting', reason: 'SourceNotFound' }]);
    const vpc = createVpc('vpc-0abc');
    expect(await settled()).toMatchObject([{ id: ID, state: 'Ready' }]);
    sandbox.aws.ec2.vpcs.delete(vpc);
    expect(await settled()).toMatchObject([{ state: 'Waiting' }]);
    expect(vpcsOf()).toEqual(['vpc-0001']);
  });

  it('follows the matches of a selector', async () => {
    start();
    createZone({ 'latebind:vpcs': 'where:role=resolver' });
    const [first, second] = ['vpc-0a', 'vpc-0b'].map((id) => createVpc(id, { role: 'resolver' }));
    await settled();
    expect(vpcsOf()).toEqual(['vpc-0001', 'vpc-0a', 'vpc-0b']);
    sandbox.aws.ec2.vpcs.untag(first!, ['role']);
    await settled();
    expect(vpcsOf()).toEqual(['vpc-0001', 'vpc-0b']);
    sandbox.aws.ec2.vpcs.untag(second!, ['role']);
    expect(await settled()).toMatchObject([{ reason: 'NoMatch' }]);
    expect(vpcsOf()).toEqual(['vpc-0001']);
  });

  it.each([
    ['pause', 'Paused'],
    ['observe', 'Drifted'],
  ])('is never written with mode=%s', async (mode, state) => {
    start();
    declare(`corp.internal mode=${mode}`);
    expect(await settled()).toMatchObject([{ id: ID, state }]);
    await sandbox.sweep();
    expect(cloudWrites(sandbox)).toEqual([]);
  });

  it("is Contested when the zone's own tool keeps removing it", async () => {
    start();
    const vpc = declare();
    const actor = `arn:aws:sts::${HOME}:assumed-role/crossplane/run`;
    for (await settled(); vpcsOf().includes('vpc-0abc'); await sandbox.runFor(60_000)) {
      sandbox.aws.route53.call('DisassociateVPCFromHostedZone', inputFor(vpc), { actor });
      expect(cloudWrites(sandbox).length).toBeLessThanOrEqual(4 * STEPS.length);
    }
    const [row] = await sandbox.status();
    expect(row).toMatchObject({ id: ID, state: 'Contested' });
    for (const word of [actor, 'ignore_changes', 'managementPolicies', 'CloudFormation']) {
      expect(row!.message).toContain(word);
    }
  });
});

it.each([
  ['vpc-0abc where:role=resolver', 'InvalidOption'],
  ['mode=observe', 'MissingSource'],
  ['arn:aws:ec2:us-east-1:999999999999:vpc/vpc-0abc', 'NotWatched'],
])('refuses vpcs=%s', async (words, reason) => {
  start();
  createVpc('vpc-0abc');
  createZone({ 'latebind:vpcs': words });
  expect(await settled()).toMatchObject([{ reason }]);
  expect(cloudWrites(sandbox)).toEqual([]);
});

describe('choosing the zone', () => {
  it('is a Conflict between two of one name, unless one is already bound', async () => {
    start();
    declare();
    await settled();
    createVpc('vpc-0002', {}, HOME, 'us-east-1');
    createZone(undefined, 'Z2', 'vpc-0002');
    await settled();
    createVpc('vpc-0def', { 'latebind:zones': 'corp.internal' });
    const rows = await settled();
    expect(rows.map(({ reason }) => reason).sort()).toEqual(['AmbiguousZone', 'InSync']);
    expect(rows.find(({ state }) => state === 'Conflict')!.message).toMatch(/Z1.*Z2/);
    expect(vpcsOf('Z2')).toEqual(['vpc-0002']);
  });

  it('passes over a public zone of that name, and refuses one by its ID', async () => {
    start();
    sandbox.aws.route53.createZone('corp.internal', { id: 'ZPUBLIC' });
    declare('corp.internal ZPUBLIC');
    const reasons = (await settled()).map(({ reason }) => reason);
    expect(reasons.sort()).toEqual(['InSync', 'UnsupportedTarget']);
  });
});

describe('`associate`', () => {
  it.each([
    ['zones', 'corp.internal'],
    ['zones', 'Z1'],
    ['zones', 'other.example'],
    ['vpcs', 'vpc-0abc'],
    ['vpcs', 'where:role=resolver'],
  ])('denies %s=%s for a VPC that it does not list', async (keyword, words) => {
    start({ zones: [{ domain: 'corp.internal', associate: [THIRD] }] });
    const tag = { [`latebind:${keyword}`]: words };
    createVpc('vpc-0abc', { role: 'resolver', ...(keyword === 'zones' && tag) });
    createZone(keyword === 'vpcs' ? tag : undefined);
    expect(await settled()).toMatchObject([{ state: 'Denied', reason: 'AssociationNotAllowed' }]);
    expect(cloudWrites(sandbox)).toEqual([]);
  });

  it('removes nothing when it is narrowed', async () => {
    start();
    declare();
    await settled();
    sandbox.wire.calls.length = 0;
    sandbox.deploy({ config: { ...CONFIG, zones: [{ domain: 'corp.internal' }] } });
    await sandbox.sweep();
    expect(await settled()).toMatchObject([{ state: 'Denied' }]);
    expect(vpcsOf()).toContain('vpc-0abc');
  });
});

describe('what Route 53 answers', () => {
  it('retries ConcurrentModification while three VPCs join together', async () => {
    start();
    for (const operation of [STEPS[0]!, STEPS[0]!, STEPS[2]!]) {
      const error = awsError('ConcurrentModification', 'Another user is changing this zone.');
      sandbox.wire.injectOnce(calling(operation), { type: 'refuse', error });
    }
    createVpc('vpc-0a');
    createVpc('vpc-0b');
    createVpc('vpc-0c', {}, THIRD);
    createZone({ 'latebind:vpcs': 'vpc-0a vpc-0b vpc-0c' });
    expect(await settled()).toMatchObject(Array(3).fill({ state: 'Ready', owned: true }));
    expect(vpcsOf()).toHaveLength(4);
    expect(authorizations()).toEqual([]);
  });

  it('takes ConflictingDomainExists for success if someone else just made this association', async () => {
    start();
    const vpc = declare();
    const stop = sandbox.wire.afterWrite(({ operation }) => {
      if (operation !== STEPS[0]) return;
      stop();
      associateByHand(vpc);
    });
    expect(await settled()).toMatchObject([{ state: 'Ready', owned: false }]);
    sandbox.aws.ec2.vpcs.untag(vpc, ['latebind:zones']);
    await settled();
    expect(vpcsOf()).toContain('vpc-0abc');
  });

  it('withdraws its authorization after a crash, although the claim has ended with retain=true', async () => {
    start();
    createZone();
    sandbox.wire.injectOnce(calling(STEPS[1]!), { type: 'crash', when: 'after' });
    const vpc = createVpc('vpc-0abc', { 'latebind:zones': 'corp.internal retain=true' });
    await sandbox.runUntil(() => vpcsOf().includes('vpc-0abc'));
    sandbox.aws.ec2.vpcs.untag(vpc, ['latebind:zones']);
    expect(await settled()).toEqual([]);
    expect(vpcsOf()).toContain('vpc-0abc');
    expect(authorizations()).toEqual([]);
  });

  it('withdraws an authorization that arrives after someone else made the association', async () => {
    start();
    const vpc = declare();
    const stop = sandbox.wire.inject((call) => {
      if (call.operation !== STEPS[0]) return undefined;
      stop();
      associateByHand(vpc);
      return { type: 'lose-reply', lateByMs: 240_000 };
    });
    await settled();
    expect(authorizations()).toEqual([]);
  });

  it('leaves an authorization that someone else made', async () => {
    start();
    const vpc = declare();
    sandbox.aws.route53.call('CreateVPCAssociationAuthorization', inputFor(vpc));
    expect(await settled()).toMatchObject([{ state: 'Ready', owned: true }]);
    await sandbox.sweep();
    sandbox.aws.ec2.vpcs.untag(vpc, ['latebind:zones']);
    expect(await settled()).toEqual([]);
    expect(vpcsOf()).toEqual(['vpc-0001']);
    expect(authorizations()).toHaveLength(1);
  });

  it('takes it for a Conflict if the VPC has another zone of that name', async () => {
    start();
    declare('Z1');
    sandbox.aws.route53.createZone('corp.internal', { id: 'Z9', account: SPOKE, vpc: 'vpc-0abc' });
    expect(await settled()).toMatchObject([
      { reason: 'DomainAlreadyAssociated', owned: false, message: expect.stringContaining('Z9') },
    ]);
    expect(authorizations()).toEqual([]);
  });

  it('succeeds in removing an association that is already gone', async () => {
    start();
    const vpc = declare();
    await settled();
    sandbox.wire.inject((call) => {
      if (call.operation === 'DisassociateVPCFromHostedZone') {
        sandbox.aws.route53.call('DisassociateVPCFromHostedZone', inputFor(vpc));
      }
      return undefined;
    });
    sandbox.aws.ec2.vpcs.untag(vpc, ['latebind:zones']);
    expect(await settled()).toEqual([]);
    expect(cloudWrites(sandbox).at(-1)!.error).toBe('VPCAssociationNotFound');
  });

  it("keeps and reports a zone's last association, without trying to remove it", async () => {
    start();
    const vpc = declare();
    await settled();
    const first = {
      HostedZoneId: 'Z1',
      VPC: { VPCId: 'vpc-0001', VPCRegion: 'us-east-1' as const },
    };
    sandbox.aws.route53.call('DisassociateVPCFromHostedZone', first);
    sandbox.aws.ec2.vpcs.untag(vpc, ['latebind:zones']);
    await settled();
    await sandbox.sweep();
    expect(await settled()).toMatchObject([{ id: ID, reason: 'LastAssociation' }]);
    expect(cloudWrites(sandbox)).toHaveLength(STEPS.length);

    sandbox.aws.route53.call('AssociateVPCWithHostedZone', first);
    await sandbox.sweep();
    expect(await settled()).toEqual([]);
    expect(vpcsOf()).toEqual(['vpc-0001']);
  });
});

describe.each(STEPS)('trouble at %s', (operation) => {
  it.each([
    { type: 'crash', when: 'before' },
    { type: 'crash', when: 'after' },
    { type: 'lose-reply' },
  ] as const)('%j leaves the association owned and no authorization', async (fault) => {
    start();
    sandbox.wire.injectOnce(calling(operation), fault);
    declare();
    expect(await settled()).toMatchObject([{ state: 'Ready', owned: true }]);
    expect(sandbox.wire.calls.filter((call) => call.fault)).toHaveLength(1);
    expect(vpcsOf()).toContain('vpc-0abc');
    expect(authorizations()).toEqual([]);
  });

  it('leaves nothing if the claim ends before the retry', async () => {
    start();
    const vpc = declare();
    sandbox.wire.injectOnce(calling(operation), { type: 'crash', when: 'after' });
    sandbox.wire.afterWrite((call) => {
      if (call.fault) sandbox.aws.ec2.vpcs.untag(vpc, ['latebind:zones']);
    });
    expect(await settled()).toEqual([]);
    expect(vpcsOf()).toEqual(['vpc-0001']);
    expect(authorizations()).toEqual([]);
  });
});

it('withdraws an authorization later if that is refused at first', async () => {
  start();
  const repair = sandbox.wire.inject((call) =>
    call.operation === STEPS[2] ? denied(call) : undefined,
  );
  declare();
  await sandbox.runFor(30 * 60_000);
  expect(await sandbox.status()).toMatchObject([
    { reason: 'WriteUnconfirmed', message: expect.stringContaining(STEPS[2]!) },
  ]);
  repair();
  await sandbox.sweep();
  expect(await settled()).toMatchObject([{ state: 'Ready', owned: true }]);
  expect(authorizations()).toEqual([]);
});

it.each(['vpc-0b', `arn:aws:ec2:us-east-1:${HOME}:vpc/vpc-0b`])(
  'keeps a VPC that was taken off the list until %s exists',
  async (name) => {
    start();
    createVpc('vpc-0a');
    createZone({ 'latebind:vpcs': 'vpc-0a' });
    await settled();
    sandbox.aws.route53.tagZone('Z1', { 'latebind:vpcs': name });
    await settled();
    expect(vpcsOf()).toEqual(['vpc-0001', 'vpc-0a']);
    createVpc('vpc-0b', {}, HOME, 'us-east-1');
    await settled();
    expect(vpcsOf()).toEqual(['vpc-0001', 'vpc-0b']);
  },
);

describe('a spoke that denies access', () => {
  async function stateByVpc() {
    await sandbox.runFor(10 * 60_000);
    const rows = await sandbox.status();
    return rows.map(({ id, reason }) => `${id?.split(':')[2]} ${reason}`).sort();
  }

  it('to writes fails only its own links, and leaves no authorization', async () => {
    start();
    const repair = sandbox.wire.inject((call) =>
      call.account === THIRD && call.writes ? denied(call) : undefined,
    );
    createVpc('vpc-0a');
    createVpc('vpc-0c', {}, THIRD);
    createZone({ 'latebind:vpcs': 'vpc-0a vpc-0c' });
    expect(await stateByVpc()).toEqual(['vpc-0a InSync', 'vpc-0c MissingPermission']);
    expect(authorizations()).toEqual([]);
    repair();
    await sandbox.sweep();
    expect(await stateByVpc()).toEqual(['vpc-0a InSync', 'vpc-0c InSync']);
  });

  it('to everything deletes nothing, and holds up no other account', async () => {
    start();
    createVpc('vpc-0c', {}, THIRD);
    createZone({ 'latebind:vpcs': 'vpc-0c' });
    await settled();
    sandbox.wire.inject((call) => (call.account === THIRD ? denied(call) : undefined));
    createVpc('vpc-0a');
    sandbox.aws.route53.tagZone('Z1', { 'latebind:vpcs': 'vpc-0c vpc-0a' });
    await sandbox.runFor(40 * 60_000);
    await sandbox.sweep();
    expect(await stateByVpc()).toEqual(['vpc-0a InSync', 'vpc-0c ReadFailed']);
    expect(vpcsOf()).toEqual(['vpc-0001', 'vpc-0a', 'vpc-0c']);
  });
});

describe('a zone with 300 VPCs', () => {
  /** Its last VPC is latebind's. */
  async function fullZone() {
    start();
    createZone({ 'latebind:vpcs': 'vpc-0abd' });
    const theirs = Array.from({ length: 298 }, (_, n) => createVpc(`vpc-1${n}`, {}, HOME));
    for (const vpc of theirs) associateByHand(vpc);
    for (const name of ['vpc-0abc', 'vpc-0abd']) createVpc(name, {}, HOME);
    await sandbox.runUntilIdle();
    expect(vpcsOf()).toHaveLength(300);
    return theirs;
  }

  it('swaps one for another', async () => {
    await fullZone();
    sandbox.aws.route53.tagZone('Z1', { 'latebind:vpcs': 'vpc-0abc' });
    await sandbox.runUntilIdle();
    expect(await sandbox.status()).toMatchObject([{ id: ID, state: 'Ready' }]);
    expect(vpcsOf()).not.toContain('vpc-0abd');
  });

  it('gives the room that another tool frees to one that waits', async () => {
    const theirs = await fullZone();
    sandbox.aws.route53.tagZone('Z1', { 'latebind:vpcs': 'vpc-0abc vpc-0abd' });
    await sandbox.runUntilIdle();
    expect(await sandbox.status()).toMatchObject([{ reason: 'QuotaFull' }, { state: 'Ready' }]);
    sandbox.aws.route53.call('DisassociateVPCFromHostedZone', inputFor(theirs[0]!));
    await sandbox.runUntilIdle();
    expect(vpcsOf()).toContain('vpc-0abc');
  });
});
