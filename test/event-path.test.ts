import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import { brokenEventPaths } from '../src/deploy/event-path/index.js';
import type { ConfigInput } from '../src/model/config.js';
import type { Place } from '../src/model/resource.js';
import { actionsOf, deployedRole } from './cdk/iam.js';
import { HOME, synthesize } from './cdk/synthesize.js';
import { DENIED, Scene } from './support/scene.js';

const SPOKE = { account: '222222222222', region: 'eu-central-1' };
const CONFIG: ConfigInput = { accounts: [SPOKE.account], regions: [HOME.region, SPOKE.region] };

let scene: Scene;
beforeEach(async () => {
  scene = await Scene.start(CONFIG);
});

const faults = () => scene.complete(brokenEventPaths(scene.access('sweep')));
const like = (pattern: RegExp) => expect.stringMatching(pattern);
const checkCalls = () =>
  scene.wire.calls.filter(
    ({ service, operation }) => service === 'cloudtrail' || operation === 'ListRules',
  );

describe('the faults of event paths', () => {
  test('are none in a sound deployment', async () => {
    expect(await faults()).toEqual([]);
  });

  test('name each stopped trail, and each rule that is disabled or missing', async () => {
    scene.aws.cloudtrail.stopLogging(SPOKE);
    scene.aws.events.disableRule('spokes');
    scene.aws.events.deleteRule('rds', SPOKE);
    expect(await faults()).toEqual([
      like(/^trail 222222222222 eu-central-1: audit is not logging/),
      like(/^rule 111111111111 us-east-1: Rules disabled: Latebind-us-east-1-spokes.*enable-rule/),
      like(/^rule 222222222222 eu-central-1: Rules missing.*Spoke-222222222222-eu-central-1/),
    ]);
  });

  test('include a check that is refused, with the stack that holds the role', async () => {
    scene.wire.inject(({ account, region }) =>
      account === SPOKE.account && region === SPOKE.region ? DENIED : undefined,
    );
    const remedy = 'could not be checked.*earlier version.*Spoke-222222222222-us-east-1';
    expect(await faults()).toEqual(
      ['trail', 'rule'].map((step) => like(new RegExp(`^${step} 222222222222 eu-c.*${remedy}`))),
    );
  });

  test('include a check that times out, without blaming permissions', async () => {
    scene.wire.inject(({ service, account, region }) =>
      service === 'cloudtrail' && account === HOME.account && region === HOME.region
        ? { type: 'lose-reply' }
        : undefined,
    );
    expect(await faults()).toEqual([like(/^trail .* could not be checked \(Timeout[^)]*\)\.$/)]);
  });

  test('cost one look at a trail that serves several regions', async () => {
    const TrailARN = `arn:aws:cloudtrail:us-east-1:${HOME.account}:trail/all`;
    scene.aws.cloudtrail.setTrails(HOME.account, [
      {
        account: HOME.account,
        TrailARN,
        HomeRegion: HOME.region,
        IsMultiRegionTrail: true,
        IncludeGlobalServiceEvents: true,
        IsLogging: true,
        EventSelectors: [{ ReadWriteType: 'All' }],
      },
    ]);
    expect(await faults()).toEqual([]);
    const looks = checkCalls().filter(
      ({ account, operation }) => account === HOME.account && operation === 'GetTrailStatus',
    );
    expect(looks).toHaveLength(1);
  });
});

const BREAKS: [string, Partial<Place>, () => void][] = [
  ['a stopped trail', HOME, () => scene.aws.cloudtrail.stopLogging()],
  ["a spoke's stopped trail", SPOKE, () => scene.aws.cloudtrail.stopLogging(SPOKE)],
  ['a disabled rule', HOME, () => scene.aws.events.disableRule('elasticloadbalancing')],
  [
    "a spoke's disabled rule",
    SPOKE,
    () => scene.aws.events.disableRule('elasticloadbalancing', SPOKE),
  ],
  [
    "a spoke's deleted rule",
    SPOKE,
    () => scene.aws.events.deleteRule('elasticloadbalancing', SPOKE),
  ],
  ["the inbox's disabled rule", SPOKE, () => scene.aws.events.disableRule('spokes')],
];

describe('the sweep', () => {
  const measured = (metric: string) =>
    scene.stack.metrics.filter(({ name }) => name === metric).map(({ value }) => value);
  const zones = [{ domain: 'example.com', claimants: [HOME.account, SPOKE.account] }];

  test.each(BREAKS)('makes up for %s, and reports it to the alarm', async (_, place, breakIt) => {
    scene = await Scene.start({ ...CONFIG, zones, alarms: true });
    expect(measured('EventPathFaults')).toEqual([]);
    breakIt();
    const tags = { 'latebind:dns': 'shop.example.com' };
    scene.aws.resources.create('elbv2-load-balancer', { ...place, tags });
    await scene.runUntilIdle();
    expect(await scene.states()).toEqual([]);

    await scene.sweep();
    expect(await scene.states()).toEqual(['Ready/InSync']);
    expect(measured('SweepFailures')).toEqual([]);
    expect(measured('EventPathFaults')).toEqual([1]);
  });

  test('does not look at trails and rules without alarms', async () => {
    scene.aws.cloudtrail.stopLogging();
    await scene.sweep();
    expect(checkCalls()).toEqual([]);
  });
});

test.each([
  ['releases', HOME],
  ['spoke-releases', SPOKE],
])('the disabled rule %s stops only its own copy of an event', async (rule, place) => {
  const send = jest.spyOn(scene.stack.queues.releases, 'send');
  const { instances } = scene.aws.ec2;
  const terminateOne = async () => {
    instances.delete(instances.create({ ...place, delayMs: 0 }));
    await scene.runUntilIdle();
  };
  await terminateOne();
  expect(send).toHaveBeenCalled();
  send.mockClear();
  const hinted = jest.spyOn(scene.stack.queues.hints, 'send');
  scene.aws.events.disableRule(rule);
  await terminateOne();
  expect(send).not.toHaveBeenCalled();
  expect(JSON.stringify(hinted.mock.calls)).toContain('shutting-down');
  expect(await faults()).toEqual([like(new RegExp(`disabled: Latebind-us-east-1-${rule}\\.`))]);
});

test.each([
  ['s3-website', HOME, () => scene.aws.s3.buckets],
  ['s3-website', SPOKE, () => scene.aws.s3.buckets],
  ['beanstalk-environment', HOME, () => scene.aws.beanstalk.environments],
])('a deleted %s in %j loses its record by the releases queue alone', async (kind, place, of) => {
  const zones = [{ domain: 'example.com', claimants: [HOME.account, SPOKE.account] }];
  scene = await Scene.start({ ...CONFIG, zones, kinds: [kind] });
  const [name, fleet] = ['www.example.com', of()];
  const tags = { 'latebind:dns': name };
  const source = fleet.create({
    ...place,
    ...(kind === 's3-website' ? { name } : {}),
    tags,
    isWebsite: true,
  });
  await scene.runUntilIdle();
  expect(scene.records()).toMatchObject([{ name }]);

  const service = kind === 's3-website' ? 's3' : 'elasticbeanstalk';
  for (const rule of [service, 'spokes']) scene.aws.events.disableRule(rule);
  fleet.delete(source);
  await scene.runUntilIdle();
  expect(scene.records()).toEqual([]);
});

test.each([true, false])(
  'with alarms: %s, the sweep may make the checks or not',
  async (alarms) => {
    await faults();
    const made = [...new Set(checkCalls().map((call) => `${call.service}:${call.operation}`))];
    expect(made).toHaveLength(4);

    const stacks = synthesize({ ...CONFIG, alarms });
    const roles = [
      deployedRole(stacks.Latebind!, 'Latebind-us-east-1-sweep', HOME.account),
      deployedRole(
        stacks[`LatebindSpoke-${SPOKE.account}-us-east-1`]!,
        'Latebind-us-east-1-spoke-read',
        SPOKE.account,
      ),
    ];
    for (const role of roles) {
      expect(made.filter((action) => actionsOf(role).includes(action))).toEqual(alarms ? made : []);
    }
  },
);
