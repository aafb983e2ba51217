import { describe, expect, test } from '@jest/globals';
import { ApiError } from '../../../src/sandbox/gcp/endpoint.js';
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

const MAP = 'projects/acme/global/urlMaps/web';
const BLUE = 'projects/acme/global/backendServices/blue';
const GREEN = 'projects/acme/global/backendServices/green';
const RULES = { hostRules: [{ hosts: ['example.com'], pathMatcher: 'all' }] };

const link = (words: string) => ({ web: { 'url-map': `${MAP} ${words}` } });
const maps = () => sandbox.gcp.links.urlMaps;

function createBackends() {
  for (const name of ['blue', 'green']) sandbox.gcp.backendServices.create({ project, name });
}

describe('a map that does not exist', () => {
  test('waits for its backend, naming it, and is then created once', async () => {
    await deploy(link(`from=${BLUE}`));
    expect(await settled()).toMatchObject([
      { id: `url-map:${MAP}`, state: 'Waiting', message: mentioning('blue') },
    ]);

    createBackends();

    expect(await settled()).toMatchObject([{ state: 'Ready', value: BLUE, owned: true }]);
    expect(maps().defaultService(MAP)).toBe(BLUE);
    await sandbox.sweep();
    expect(writes()).toEqual(['compute.urlMaps.create']);
  });

  test('moves to a backend bucket by a patch, and goes with its entry', async () => {
    createBackends();
    const bucket = sandbox.gcp.backendBuckets.create({ project, name: 'static' });
    await deploy(link(`from=${BLUE}`));
    const { id } = maps().find(MAP)!;

    await deploy(link('from=gcp-backend-bucket/static'));
    expect(maps().defaultService(MAP)).toBe(bucket);
    expect(maps().find(MAP)).toMatchObject({ id });

    await deploy({});
    expect(maps().find(MAP)).toBeUndefined();
    expect(await settled()).toEqual([]);
  });

  test('is kept once someone has added rules to it', async () => {
    createBackends();
    await deploy(link(`from=${BLUE}`));
    maps().put(MAP, RULES);

    await deploy({});

    expect(maps().find(MAP)).toMatchObject(RULES);
    expect(await settled()).toMatchObject([
      { state: 'Conflict', message: mentioning('hostRules') },
    ]);
  });

  test('is deleted only once no proxy uses it', async () => {
    createBackends();
    await deploy(link(`from=${BLUE}`));
    maps().inUse.add(MAP);

    await deploy({});
    expect(await settled()).toMatchObject([{ state: 'Failed', message: mentioning('being used') }]);

    maps().inUse.clear();
    await sandbox.sweep();
    expect(maps().find(MAP)).toBeUndefined();
  });

  test.each([
    ['its reply is lost', () => sandbox.wire.injectOnce(isGoogleWrite, { type: 'lose-reply' })],
    [
      'the function dies',
      () => sandbox.wire.injectOnce(isGoogleWrite, { type: 'crash', when: 'after' }),
    ],
    ['its operation takes minutes', () => (maps().operationMs = 200_000)],
  ])('is owned although %s', async (_, fault) => {
    createBackends();
    fault();
    await deploy(link(`from=${BLUE}`));
    expect(await settled()).toMatchObject([{ state: 'Ready', owned: true }]);
  });

  test("shows an operation's error, and recovers", async () => {
    createBackends();
    maps().operationError = new ApiError(403, 'quotaExceeded', "Quota 'URL_MAPS' exceeded.");
    await deploy(link(`from=${BLUE}`));
    expect(await settled()).toMatchObject([
      { state: 'Failed', owned: false, message: mentioning("Quota 'URL_MAPS'") },
    ]);

    maps().operationError = undefined;
    await sandbox.sweep();
    expect(await settled()).toMatchObject([{ state: 'Ready' }]);
  });
});

describe("someone else's map", () => {
  test('is a conflict, and stays untouched when the entry goes', async () => {
    createBackends();
    maps().put(MAP, { defaultService: GREEN });

    await deploy(link(`from=${BLUE}`));
    expect(await settled()).toMatchObject([{ state: 'Conflict', message: mentioning(GREEN) }]);
    await deploy({});

    expect(writes()).toEqual([]);
  });

  test('once adopted, is patched in one field and never deleted', async () => {
    createBackends();
    maps().put(MAP, { defaultService: GREEN, description: 'theirs', ...RULES });

    await deploy(link(`from=${BLUE} adopt=true`));
    expect(maps().defaultService(MAP)).toBe(BLUE);
    sandbox.gcp.backendServices.delete(BLUE);
    await sandbox.runUntilIdle();
    await deploy({});

    expect(maps().find(MAP)).toMatchObject({ description: 'theirs', ...RULES });
    expect(writes()).toEqual(['compute.urlMaps.update']);
  });

  test('keeps its default redirect, even if adopted', async () => {
    createBackends();
    maps().put(MAP, { defaultUrlRedirect: { httpsRedirect: true } });

    await deploy(link(`from=${BLUE} adopt=true`));

    expect(await settled()).toMatchObject([{ state: 'Conflict', message: mentioning('redirect') }]);
    expect(writes()).toEqual([]);
  });
});

test('drift is repaired on its audit entry, until the link is contested', async () => {
  createBackends();
  await deploy(link(`from=${BLUE}`));
  for (const expected of [BLUE, BLUE, BLUE, GREEN]) {
    maps().put(MAP, { defaultService: GREEN }, 'terraform@example.com');
    await sandbox.runFor(60_000);
    expect(maps().defaultService(MAP)).toBe(expected);
  }
  expect(await sandbox.status()).toMatchObject([
    { state: 'Contested', message: expect.stringMatching(/terraform@example.com.*ignore_changes/) },
  ]);
});

test('self-links, relative names and project numbers give one link and no rewrite', async () => {
  createBackends();
  const numbered = (name: string) =>
    name.replace(project, sandbox.gcp.server.projectNumber(project));
  const spellings = [
    (name: string) => name,
    (name: string) => `https://www.googleapis.com/compute/beta/${name}`,
    (name: string) => `//compute.googleapis.com/${numbered(name)}`,
  ];
  for (const spell of spellings) {
    await deploy({ web: { 'url-map': `${spell(MAP)} from=${spell(BLUE)}` } });
    expect(await settled()).toMatchObject([{ id: `url-map:${MAP}`, state: 'Ready', owned: true }]);
  }
  expect(writes()).toEqual(['compute.urlMaps.create']);
});

test.each([
  [`projects/acme/regions/us-east1/urlMaps/web from=${BLUE}`, 'UnsupportedTarget', 'us-east1'],
  [`projects/other/global/urlMaps/web from=${BLUE}`, 'NotWatched', 'gcp.projects'],
  [`projects/999/global/urlMaps/web from=${BLUE}`, 'NotWatched', 'gcp.projects'],
  [`web from=${BLUE}`, 'InvalidName', 'projects/PROJECT/global/urlMaps/NAME'],
  [`${MAP} from=projects/acme/topics/web`, 'WrongKind', 'gcp-backend-service'],
  [MAP, 'MissingSource', 'from='],
  [`${MAP} from=${BLUE} mode=observe`, 'ValueDiffers', 'absent'],
])('"%s" writes nothing: %s', async (words, reason, text) => {
  createBackends();
  await deploy({ web: { 'url-map': words } });
  expect(await settled()).toMatchObject([{ reason, message: mentioning(text) }]);
  expect(writes()).toEqual([]);
});
