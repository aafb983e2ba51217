import { expect, test } from '@jest/globals';
import { latebind } from '../cli/operating/operator.js';
import { GCP, isGoogleWrite } from '../gcp/writers/harness.js';
import { NEWCOMER, SHOP, startOrganization } from '../support/organization.js';
import { isChange, MINUTE, Scene, ZONE } from '../support/scene.js';

// An intent outlasts its write by up to 15 minutes. It must not change what happens meanwhile.

const NAME = 'db.example.com';
const JOB = 'projects/acme/locations/us-east1/jobs/tick';
const TOPIC = 'projects/acme/topics/tick';

test('an adopted job is not deleted with its entry, after a lost reply', async () => {
  const scene = Scene.undeployed({ gcp: GCP });
  scene.gcp.topics.create({ project: 'acme', name: 'tick' });
  const { jobs } = scene.gcp.links;
  const pubsubTarget = { topicName: 'projects/acme/topics/old', data: 'eA==' };
  jobs.put(JOB, { schedule: '0 * * * *', pubsubTarget });
  scene.wire.injectOnce(isGoogleWrite, { type: 'lose-reply' });
  const links = { tick: { 'scheduler-job': { name: JOB, from: TOPIC, adopt: true } } };
  scene.deploy({ config: { gcp: GCP, links } });
  await scene.runFor(5 * MINUTE);
  expect(await scene.states()).toEqual(['Ready/InSync']);
  await scene.deploy({ config: { gcp: GCP, links: {} } }).runUntilIdle();
  expect(scene.wire.calls.filter(isGoogleWrite).map(({ operation }) => operation)).toEqual([
    'cloudscheduler.jobs.update',
  ]);
});

const LOGS = {
  kinds: ['logs-log-group', 'firehose-stream'],
  logs: { destinations: ['arn:aws:*:*:*:*ship*'] },
};
async function subscribed(lost: string) {
  const scene = await Scene.start(LOGS);
  const stream = scene.aws.firehose.streams.create({ name: 'ship', delayMs: 0 });
  scene.wire.injectOnce(({ operation }) => operation === lost, { type: 'lose-reply' });
  const group = scene.aws.logs.groups.create({
    name: 'g',
    tags: { 'latebind:logs': `from=${stream.arn}` },
  });
  await scene.runFor(MINUTE);
  expect(await scene.states()).toEqual(['Ready/InSync']);
  scene.aws.logs.groups.untag(group, ['latebind:logs']);
  await scene.runFor(4 * MINUTE);
  expect(scene.aws.logs.filters(group)).toEqual([]);
  return { scene, stream, group };
}

test('a filter that someone makes after latebind confirmed its own deletion stays', async () => {
  const { scene, stream, group } = await subscribed('PutSubscriptionFilter');
  scene.aws.logs.call('PutSubscriptionFilter', {
    logGroupName: 'g',
    filterName: 'latebind',
    filterPattern: '',
    destinationArn: stream.arn,
    roleArn: 'arn:aws:iam::111111111111:role/theirs',
  });
  await scene.runUntilIdle();
  expect(scene.aws.logs.filters(group)).toHaveLength(1);
});

test.each(['PutSubscriptionFilter', 'DeleteSubscriptionFilter'])(
  'a deleted filter has no row, after a lost reply to %s',
  async (lost) => {
    const { scene } = await subscribed(lost);
    expect(await scene.states()).toEqual([]);
  },
);

test('removing the entry leaves an adopted record, after a write that was sent twice', async () => {
  const scene = await Scene.start();
  const db = scene.aws.rds.instances.create({ name: 'db', delayMs: 0 });
  scene.aws.route53.putRecord(ZONE, { name: NAME, type: 'CNAME', values: ['old.example.net'] });
  scene.wire.injectOnce(isChange, { type: 'lose-reply', lateByMs: 2 * MINUTE });
  const zones = [{ domain: 'example.com' }];
  scene.deploy({
    config: { zones, links: { db: { dns: `${NAME} from=rds-instance/db adopt=true` } } },
  });
  await scene.runFor(5 * MINUTE);
  expect(scene.lookup(NAME)).toEqual([db.endpoint]);
  await scene.redeploy({ links: {} });
  expect(scene.lookup(NAME)).toEqual([db.endpoint]);
});

test.each([true, false])('remove succeeds at once (with a standby: %s)', async (hasStandby) => {
  const { scene, organization, units } = await startOrganization();
  organization.addAccount({ id: NEWCOMER, unit: units.production });
  await scene.sweep();
  scene.wire.injectOnce(isChange, { type: 'lose-reply', lateByMs: 4 * MINUTE });
  scene.database('db', NAME, { account: SHOP });
  await scene.runFor(MINUTE);
  const standbys = hasStandby ? [scene.database('next', NAME, { account: NEWCOMER })] : [];
  await scene.runFor(4 * MINUTE);
  organization.moveAccount(SHOP, units.staging);
  await scene.runFor(MINUTE);
  expect(await latebind(scene, `remove ${NAME} --yes`)).toMatchObject({ code: 0 });
  await scene.runFor(MINUTE);
  expect(scene.lookup(NAME)).toEqual(standbys.map(({ endpoint }) => endpoint));
});

test('a record that someone makes after an unconfirmed deletion is not overwritten', async () => {
  const scene = await Scene.start();
  const database = await scene.boundDatabase();
  scene.wire.injectOnce(isChange, { type: 'crash', when: 'after' });
  scene.aws.resources.delete(database);
  await scene.runFor(MINUTE);
  scene.aws.route53.putRecord(ZONE, { name: NAME, type: 'CNAME', values: ['theirs.example.net'] });
  await scene.boundDatabase('next');
  expect(scene.lookup(NAME)).toEqual(['theirs.example.net']);
  expect(await scene.states()).toEqual(['Conflict/ForeignValue']);
});

test('half of an alias pair goes with its source, after a crash before the deletion', async () => {
  const scene = await Scene.start();
  const tags = { 'latebind:dns': NAME };
  const balancer = scene.aws.elbv2.loadBalancers.create({ name: 'web', tags, delayMs: 0 });
  scene.aws.elbv2.setIpAddressType(balancer, 'dualstack');
  await scene.runUntilIdle();
  expect(scene.records()).toHaveLength(2);
  scene.wire.injectOnce(isChange, { type: 'crash', when: 'before' });
  scene.aws.route53.deleteRecord(ZONE, NAME, 'AAAA');
  scene.aws.resources.delete(balancer, { delayMs: 0 });
  await scene.runUntilIdle();
  expect(scene.records()).toEqual([]);
});

test('drift is repaired on a record that follows a deletion that was sent twice', async () => {
  const scene = await Scene.start();
  const database = await scene.boundDatabase();
  scene.wire.injectOnce(isChange, { type: 'lose-reply', lateByMs: 2 * MINUTE });
  scene.aws.resources.delete(database, { delayMs: 0 });
  await scene.runFor(4 * MINUTE);
  const next = scene.database('next', NAME);
  await scene.runFor(2 * MINUTE);
  scene.aws.route53.putRecord(ZONE, { name: NAME, type: 'CNAME', values: ['oops.example.net'] });
  await scene.runUntilIdle();
  expect(scene.lookup(NAME)).toEqual([next.endpoint]);
});

test('remove deletes a creation that arrives late, if the standbys are tied', async () => {
  const { scene, organization, units } = await startOrganization();
  organization.addAccount({ id: NEWCOMER, unit: units.production });
  await scene.sweep();
  scene.wire.injectOnce(isChange, { type: 'lose-reply', lateByMs: 10 * MINUTE });
  scene.database('db', NAME, { account: SHOP });
  await scene.runFor(MINUTE);
  for (const name of ['one', 'two']) scene.database(name, NAME, { account: NEWCOMER });
  await scene.runFor(2 * MINUTE);
  organization.moveAccount(SHOP, units.staging);
  await scene.runFor(MINUTE);
  expect(await latebind(scene, `remove ${NAME} --yes`)).toMatchObject({ code: 0 });
  await scene.runUntilIdle();
  expect(scene.records()).toEqual([]);
});

test('half of an alias pair that someone makes after an unconfirmed deletion stays', async () => {
  const scene = await Scene.start();
  const tags = { 'latebind:dns': NAME };
  const balancer = scene.aws.elbv2.loadBalancers.create({ name: 'web', tags, delayMs: 0 });
  scene.aws.elbv2.setIpAddressType(balancer, 'dualstack');
  await scene.runUntilIdle();
  const [theirs] = scene.records();
  scene.wire.injectOnce(isChange, { type: 'crash', when: 'after' });
  scene.aws.resources.untag(balancer, ['latebind:dns']);
  await scene.runFor(3 * MINUTE);
  expect(scene.records()).toEqual([]);
  scene.aws.route53.putRecord(ZONE, theirs!);
  await scene.runUntilIdle();
  expect(scene.records()).toEqual([theirs]);
});
