import { expect, test } from '@jest/globals';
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

const ROLE = 'roles/storage.objectViewer';
const EMAIL = 'reader@acme.iam.gserviceaccount.com';
const MEMBER = `serviceAccount:${EMAIL}`;
const ID = `bucket-member:assets:${ROLE}:${MEMBER}`;
const LINK = { reader: { 'bucket-member': `assets role=${ROLE} from=${EMAIL}` } };

const policies = () => sandbox.gcp.links.bucketPolicies;
const viewers = () => policies().members('assets', ROLE);
const createBucket = (owner = project) =>
  sandbox.gcp.buckets.create({ project: owner, name: 'assets' });
const createAccount = () => sandbox.gcp.serviceAccounts.create({ project, name: 'reader' });

test('waits for the account and the bucket, naming each, and then grants the role', async () => {
  await deploy(LINK);
  const waiting = await settled();
  expect(waiting.map(({ state }) => state)).toEqual(['Waiting', 'Waiting']);
  expect(waiting.map(({ message }) => message)).toEqual(
    expect.arrayContaining([mentioning('bucket assets'), mentioning(EMAIL)]),
  );

  createAccount();
  expect(await settled()).toMatchObject([
    { id: ID, state: 'Waiting', message: mentioning('bucket assets') },
  ]);

  createBucket();
  expect(await settled()).toMatchObject([{ id: ID, state: 'Ready', owned: true }]);
  expect(viewers()).toEqual([MEMBER]);
  await sandbox.sweep();
  expect(writes()).toHaveLength(1);
});

test('every other binding and condition outlasts the link', async () => {
  createAccount();
  createBucket();
  const condition = { title: 'logs', expression: 'resource.name.startsWith("logs/")' };
  const conditional = { role: ROLE, members: [MEMBER], condition };
  const admins = { role: 'roles/storage.admin', members: [MEMBER] };
  const theirs = [conditional, admins, { role: ROLE, members: ['user:ada@example.com'] }];
  policies().set('assets', theirs);

  await deploy(LINK);
  expect(viewers()).toEqual(['user:ada@example.com', MEMBER]);
  await deploy({});

  expect(policies().bindings('assets')).toEqual(theirs);
});

test('a member that was there before stays foreign', async () => {
  createAccount();
  createBucket();
  policies().grant('assets', ROLE, MEMBER);

  await deploy(LINK);
  expect(await settled()).toMatchObject([{ state: 'Ready', owned: false }]);
  await deploy({});

  expect(viewers()).toEqual([MEMBER]);
});

test('a revoked role is granted again, on the audit entry alone', async () => {
  createAccount();
  createBucket();
  await deploy(LINK);
  policies().revoke('assets', ROLE, MEMBER);
  await sandbox.runUntilIdle();
  expect(viewers()).toEqual([MEMBER]);
});

test("a deleted account's entry is removed, but not that of its predecessor", async () => {
  createBucket();
  const first = createAccount();
  policies().grant('assets', ROLE, MEMBER);
  sandbox.gcp.serviceAccounts.delete(first);
  const predecessor = viewers();
  const second = createAccount();
  await deploy(LINK);
  expect(viewers()).toEqual([...predecessor, MEMBER]);

  sandbox.gcp.serviceAccounts.delete(second);
  await sandbox.runUntilIdle();

  expect(viewers()).toEqual(predecessor);
});

test.each([0, 600_000])('an account made again %i ms later gets the role', async (ms) => {
  createBucket();
  const account = createAccount();
  await deploy(LINK);

  sandbox.gcp.serviceAccounts.delete(account);
  await sandbox.runFor(ms);
  createAccount();

  expect(await settled()).toMatchObject([{ state: 'Ready', owned: true }]);
  expect(viewers()).toEqual([MEMBER]);
});

test.each([5_000, 600_000])('a bucket made again %i ms later gets the member', async (ms) => {
  createAccount();
  const bucket = createBucket();
  await deploy(LINK);

  sandbox.gcp.buckets.delete(bucket);
  await sandbox.runFor(ms);
  createBucket();

  expect(await settled()).toMatchObject([{ state: 'Ready', owned: true }]);
  expect(viewers()).toEqual([MEMBER]);
});

test('a bucket of that name in an unwatched project is never written to', async () => {
  createAccount();
  createBucket('stranger');
  await deploy(LINK);
  expect(await settled()).toMatchObject([
    { state: 'Waiting', message: mentioning('gcp.projects') },
  ]);
  expect(writes()).toEqual([]);
});

test('`kinds` without buckets is named, and takes no role away', async () => {
  createAccount();
  createBucket();
  await deploy(LINK);

  await deploy(LINK, { kinds: ['gcp-service-account'] });

  expect(await settled()).toContainEqual(
    expect.objectContaining({ state: 'Denied', message: mentioning('gcp-bucket') }),
  );
  expect(viewers()).toEqual([MEMBER]);
});

test('after a lost reply the member is owned, and goes with the entry', async () => {
  createAccount();
  createBucket();
  sandbox.wire.injectOnce(isGoogleWrite, { type: 'lose-reply' });
  await deploy(LINK);
  expect(viewers()).toEqual([MEMBER]);
  await deploy({});
  expect(viewers()).toEqual([]);
});

test('a changed role is granted, and the old one withdrawn', async () => {
  createAccount();
  createBucket();
  await deploy(LINK);
  const role = 'roles/storage.objectUser';
  await deploy({ reader: { 'bucket-member': `gs://assets role=${role} from=${MEMBER}` } });
  expect([viewers(), policies().members('assets', role)]).toEqual([[], [MEMBER]]);
});

test.each([
  [`assets from=${EMAIL}`, 'InvalidOption', 'role=roles/'],
  [`assets role=objectViewer from=${EMAIL}`, 'InvalidOption', 'role=roles/'],
  [`gs://assets/logs role=${ROLE} from=${EMAIL}`, 'InvalidName', "bucket's name"],
  [`assets role=${ROLE} from=allUsers`, 'InvalidReference', 'allUsers'],
])('"%s" is %s', async (words, reason, text) => {
  await deploy({ reader: { 'bucket-member': words } });
  expect(await settled()).toMatchObject([{ reason, message: mentioning(text) }]);
});
