import { beforeEach, describe, expect, test } from '@jest/globals';
import { gcpKinds } from '../../../src/gcp/kinds/index.js';
import type { ConfigInput } from '../../../src/model/config.js';
import {
  deploy,
  isGoogleWrite,
  mentioning,
  project,
  sandbox,
  settled,
  useDeployment,
  writes,
} from './deployed.js';

useDeployment();

const NAME = 'api.example.com';
const ADDRESS = 'projects/acme/global/addresses/staticip';
const API = { api: { dns: `${NAME} from=${ADDRESS}` } };

let zone: string;
const createZone = () => sandbox.gcp.zones.create({ project, name: 'main', domain: 'example.com' });
beforeEach(() => void (zone = createZone()));

function deployZone(links: ConfigInput['links'] = {}, rule: object = {}) {
  return deploy(links, { zones: [{ domain: 'example.com', project, ...rule }] });
}

const records = () => sandbox.gcp.links.records;
const lookup = (name = NAME) =>
  records()
    .list(zone, name)
    .flatMap(({ values }) => values);
const reserve = (ip: string, labels?: Record<string, string>) =>
  sandbox.gcp.addresses.create({ project, name: 'staticip', ip, labels });

async function replaceAddress(ip: string) {
  sandbox.gcp.addresses.delete(ADDRESS);
  reserve(ip);
  await sandbox.runUntilIdle();
}

describe('a Google source', () => {
  test('an address that is yet to be reserved is waited for, followed and withdrawn', async () => {
    await deployZone(API);
    expect(await settled()).toMatchObject([
      { id: `dns:acme/main:${NAME}`, state: 'Waiting', message: mentioning('staticip') },
    ]);

    reserve('203.0.113.1');
    expect(await settled()).toMatchObject([{ state: 'Ready', owned: true }]);
    expect(records().list(zone)).toEqual([
      { name: NAME, type: 'A', ttl: 60, values: ['203.0.113.1'] },
    ]);

    await replaceAddress('203.0.113.2');
    expect(lookup()).toEqual(['203.0.113.2']);
    await sandbox.sweep();
    expect(writes()).toHaveLength(2);

    sandbox.gcp.addresses.delete(ADDRESS);
    await sandbox.runUntilIdle();
    expect(records().list(zone)).toEqual([]);
  });

  test("a GKE Service's name follows its address, and is never blank", async () => {
    await deployZone({ shop: { dns: `${NAME} from=gke-service/shop/web` } });
    const service = sandbox.gcp.gke.createService({ project, name: 'shop/web' });
    await sandbox.runUntilIdle();
    const first = service.ip;
    const seen = [lookup()];
    sandbox.wire.afterWrite((call) => isGoogleWrite(call) && seen.push(lookup()));

    service.changeIp();
    await sandbox.runUntilIdle();

    expect(seen).toEqual([[first], [service.ip]]);
  });

  test('labels declare a name and its options', async () => {
    await deployZone();
    reserve('203.0.113.1', { 'latebind-dns': 'api_example_com', 'latebind-dns_ttl': '30' });
    await sandbox.runUntilIdle();
    expect(records().list(zone)).toMatchObject([{ name: NAME, ttl: 30, values: ['203.0.113.1'] }]);
  });

  test('a wildcard is written once, and withdrawn', async () => {
    reserve('203.0.113.1');
    await deployZone({ all: { dns: `*.app.example.com from=${ADDRESS}` } });
    await sandbox.sweep();
    expect(lookup('*.app.example.com')).toEqual(['203.0.113.1']);
    await deployZone({});
    expect(records().list(zone)).toEqual([]);
    expect(writes()).toHaveLength(2);
  });
});

describe('an AWS source', () => {
  const tags = { 'latebind:dns': NAME };

  test("a load balancer's tag gives a CNAME, which goes with it", async () => {
    await deployZone({}, { claimants: [sandbox.settings.home.account] });
    const { loadBalancers } = sandbox.aws.elbv2;
    const balancer = loadBalancers.create({ name: 'web', tags });
    await sandbox.runUntilIdle();
    expect(records().list(zone)).toMatchObject([
      { name: NAME, type: 'CNAME', values: [expect.stringMatching(/^web-.*amazonaws\.com\.$/)] },
    ]);

    loadBalancers.delete(balancer);
    await sandbox.runUntilIdle();
    expect(records().list(zone)).toEqual([]);
  });

  test('is denied unless its account is a claimant', async () => {
    await deployZone();
    sandbox.aws.elbv2.loadBalancers.create({ name: 'web', tags });
    expect(await settled()).toMatchObject([{ reason: 'ClaimantNotAllowed' }]);
    expect(writes()).toEqual([]);
  });
});

describe('other writers', () => {
  const theirs = { name: NAME, type: 'A', ttl: 300, values: ['198.51.100.9'] };

  test("someone else's record is a conflict, and outlasts the claim", async () => {
    reserve('203.0.113.1');
    records().put(zone, theirs);
    await deployZone(API);
    expect(await settled()).toMatchObject([{ reason: 'ForeignValue' }]);
    await deployZone({});
    expect(records().list(zone)).toEqual([theirs]);
  });

  test('the name is taken as soon as they give it up', async () => {
    reserve('203.0.113.1');
    records().put(zone, theirs);
    await deployZone(API);
    records().remove(zone, NAME, 'A');
    await sandbox.runUntilIdle();
    expect(lookup()).toEqual(['203.0.113.1']);
  });

  test('adopting replaces the address, and leaves the TXT record', async () => {
    reserve('203.0.113.1');
    records().put(zone, theirs);
    records().put(zone, { name: NAME, type: 'TXT', values: ['"keep"'] });
    await deployZone({ api: { dns: `${API.api.dns} adopt=true` } });
    expect(lookup().sort()).toEqual(['"keep"', '203.0.113.1']);
  });

  test('a set with a routing policy is never replaced', async () => {
    reserve('203.0.113.1');
    records().put(zone, { ...theirs, values: [], routingPolicy: { geo: { items: [] } } });
    await deployZone({ api: { dns: `${API.api.dns} adopt=true` } });
    expect(await settled()).toMatchObject([{ state: 'Conflict' }]);
    expect(writes()).toEqual([]);
  });

  test('a deletion repeats the TTL that was read, and a 412 leads to another read', async () => {
    reserve('203.0.113.1');
    await deployZone(API);
    const ours = { name: NAME, type: 'A', values: ['203.0.113.1'] };
    // Their audit entries are lost, so only the reads can tell.
    const { server } = sandbox.gcp;
    const { auditDelay } = server;
    const setTtlUnseen = (ttl: number) => {
      server.auditDelay = () => undefined;
      records().put(zone, { ...ours, ttl });
      server.auditDelay = auditDelay;
    };
    setTtlUnseen(30);
    const stop = sandbox.wire.inject((call) => {
      if (!isGoogleWrite(call)) return undefined;
      stop();
      setTtlUnseen(45);
      return undefined;
    });

    await replaceAddress('203.0.113.2');

    expect(records().list(zone)).toEqual([{ ...ours, ttl: 60, values: ['203.0.113.2'] }]);
    expect(sandbox.wire.calls.filter(isGoogleWrite).slice(1)).toMatchObject([
      { error: 'conditionNotMet', input: { body: { deletions: [{ ttl: 30 }] } } },
      { outcome: 'done', input: { body: { deletions: [{ ttl: 45 }] } } },
    ]);
  });

  test('a zone that is made again gets its records back', async () => {
    reserve('203.0.113.1');
    await deployZone(API);
    sandbox.gcp.zones.delete(zone);
    createZone();
    await sandbox.runUntilIdle();
    expect(lookup()).toEqual(['203.0.113.1']);
  });
});

describe('faults', () => {
  test.each([
    { type: 'lose-reply' },
    { type: 'lose-reply', lateByMs: 60_000 },
    { type: 'crash', when: 'after' },
  ] as const)('after %j the record is still owned', async (fault) => {
    reserve('203.0.113.1');
    sandbox.wire.injectOnce(isGoogleWrite, fault);
    await deployZone(API);
    expect(await settled()).toMatchObject([{ state: 'Ready', owned: true }]);
    await deployZone({});
    expect(records().list(zone)).toEqual([]);
  });

  test.each(['forbid', 'loseProject'] as const)('%s deletes nothing', async (fault) => {
    const { backendServices, topics, buckets, serviceAccounts } = sandbox.gcp;
    reserve('203.0.113.1');
    buckets.create({ project, name: 'assets' });
    const from = (resources: { create(options: { project: string; name: string }): string }) =>
      resources.create({ project, name: 'web' });
    const job = 'projects/acme/locations/us-east1/jobs/tick';
    await deployZone({
      ...API,
      map: { 'url-map': `projects/acme/global/urlMaps/web from=${from(backendServices)}` },
      job: { 'scheduler-job': { name: job, from: from(topics), schedule: '* * * * *' } },
      role: { 'bucket-member': `assets role=roles/storage.admin from=${from(serviceAccounts)}` },
    });
    const before = writes();
    expect(before).toHaveLength(4);

    const restore = sandbox.gcp[fault](project);
    await sandbox.sweep();
    await sandbox.sweep();
    expect(await settled()).toMatchObject(Array(4).fill({ state: 'Failed', owned: true }));

    restore();
    await sandbox.sweep();
    expect(await settled()).toMatchObject(Array(4).fill({ state: 'Ready', owned: true }));
    expect(writes()).toEqual(before);
  });

  test('a missing permission to write is named', async () => {
    reserve('203.0.113.1');
    const readOnly = gcpKinds.flatMap(({ permissions }) => permissions);
    sandbox.gcp.server.granted = new Set([...readOnly, 'dns.resourceRecordSets.list']);
    await deployZone(API);
    expect(await settled()).toMatchObject([
      {
        reason: 'MissingPermission',
        message: expect.stringMatching(/dns.changes.create.*infra\/gcp/),
      },
    ]);
  });
});
