import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { spyOn } from 'jest-mock';
import { systemClock } from '../../src/engine/contracts/ports.js';
import { createGcpAccess } from '../../src/gcp/clients.js';
import { defaultCredentialsTransport, federatedTransport } from '../../src/gcp/credentials.js';
import type { GcpTransport } from '../../src/gcp/transport.js';
import { GCP, kindNamed, localServer, settingsFor, type Reply } from './fixtures.js';

const settings = settingsFor();
const aws = {
  accessKeyId: 'ASIAEXAMPLE',
  secretAccessKey: 'aws-secret',
  sessionToken: 'aws-session',
};
const request = { method: 'GET', url: new URL('https://dns.googleapis.com/v1'), timeoutMs: 60_000 };

let seen: { path: string; authorization?: string; body: string }[];
let replies: Record<string, Reply | undefined>;
let server: Awaited<ReturnType<typeof localServer>>;
let transport: GcpTransport;

beforeEach(async () => {
  seen = [];
  replies = {
    sts: { json: { access_token: 'federated', expires_in: 3600 } },
    iamcredentials: { json: { accessToken: 'impersonated', expireTime: '2999-01-01T00:00:00Z' } },
    dns: { json: { fine: true } },
    compute: { json: { address: '203.0.113.7', selfLink: 'projects/acme/global/addresses/web' } },
  };
  server = await localServer(({ url = '', headers }, body) => {
    seen.push({ path: decodeURIComponent(url), authorization: headers.authorization, body });
    return replies[url.slice(1, url.indexOf('.'))];
  });
  transport = federatedTransport(
    settings,
    async () => aws,
    (url) => url.replace('https:/', server.url),
  );
});
afterEach(() => server.close());

test('AWS credentials become one token of the service account, which the Compute client uses too', async () => {
  const gcp = createGcpAccess({ settings, clock: systemClock, transport });
  const kind = kindNamed('gcp-address');

  const [response, address] = await Promise.all([
    transport(request),
    kind.read(gcp, kind.parse(kind.examples[0]!, settings)!),
  ]);

  expect(response).toEqual({ status: 200, body: '{"fine":true}' });
  expect(address?.attributes['public-ip']).toBe('203.0.113.7');
  const [exchange, impersonation, ...calls] = seen;
  const form = new URLSearchParams(exchange!.body);
  expect(form.get('audience')).toBe(`//iam.googleapis.com/${GCP.identityProvider}`);
  const proof = decodeURIComponent(form.get('subject_token')!);
  expect(proof).toMatch(/sts\.us-east-1\.amazonaws\.com.*GetCallerIdentity/);
  expect(proof).toContain('Credential=ASIAEXAMPLE/');
  expect(proof).toContain(aws.sessionToken);
  expect(proof).not.toContain(aws.secretAccessKey);
  expect(impersonation).toMatchObject({
    path: `/iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/${GCP.serviceAccount}:generateAccessToken`,
    authorization: 'Bearer federated',
  });
  expect(calls.map(({ authorization }) => authorization)).toEqual([
    'Bearer impersonated',
    'Bearer impersonated',
  ]);
});

test('an answered call leaves no timer running', async () => {
  const [started, cleared] = [spyOn(globalThis, 'setInterval'), spyOn(globalThis, 'clearInterval')];
  try {
    await transport(request);
    expect(cleared).toHaveBeenCalledWith(started.mock.results[0]!.value);
  } finally {
    started.mockRestore();
    cleared.mockRestore();
  }
});

test.each([503, 401, 302])('a write that is answered %i is sent once', async (status) => {
  replies.dns = { status, headers: { location: `${server.url}/dns.elsewhere` } };

  expect(await transport({ ...request, method: 'POST', body: '{"a":1}' })).toMatchObject({
    status,
  });
  expect(seen.slice(2)).toMatchObject([{ body: '{"a":1}' }]);
});

test('a refused exchange names the cause and the remedy, and nothing is sent', async () => {
  replies.sts = {
    status: 400,
    json: {
      error: 'unauthorized_client',
      error_description: 'Rejected by the attribute condition.',
    },
  };

  await expect(transport(request)).rejects.toMatchObject({
    message: expect.stringMatching(/attribute condition.*Check gcp\.identityProvider/),
    sent: false,
  });
  expect(seen).toHaveLength(1);
});

test('an exchange that hangs is given up, and does not hold up the next', async () => {
  const { sts } = replies;
  replies.sts = undefined;
  const hanging = transport({ ...request, timeoutMs: 1000 });
  await expect(hanging).rejects.toThrow(/Could not sign in to Google \(no answer in time\)/);

  replies.sts = sts;
  expect(await transport(request)).toMatchObject({ status: 200 });
});

test('a call that hangs is given up', async () => {
  await transport(request);
  replies.dns = undefined;
  await expect(transport({ ...request, timeoutMs: 50 })).rejects.toThrow(/abort|timeout/i);
});

test('a process that is busy for longer than the time-out does not blame Google', async () => {
  await transport(request);
  const call = transport({ ...request, timeoutMs: 2000 });
  await setImmediate();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2100);

  expect(await call).toMatchObject({ status: 200 });
});

test('without application default credentials, the command says how to get them', async () => {
  const home = await mkdtemp(join(tmpdir(), 'latebind-'));
  const before = { ...process.env };
  Object.assign(process.env, { HOME: home, APPDATA: home, CLOUDSDK_CONFIG: home });
  try {
    await expect(defaultCredentialsTransport(settings)(request)).rejects.toThrow(
      /gcloud auth application-default login/,
    );
  } finally {
    process.env = before;
    await rm(home, { recursive: true });
  }
});
