import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { matchesPattern } from '../../src/sandbox/event-pattern.js';
import { Sandbox } from '../../src/sandbox/sandbox.js';

describe('a pattern', () => {
  it.each([
    [{ a: ['x', 'y'] }, { a: 'y' }, true],
    [{ a: ['x'] }, { a: 'X' }, false],
    [{ a: ['1'] }, { a: 1 }, false],
    [{ a: ['x'], b: ['x'] }, { a: 'x' }, false],
    [{ a: ['x'] }, { a: ['w', 'x'] }, true],
    [{ a: { b: ['x'] } }, { a: [{ b: 'w' }, { b: 'x' }] }, true],
    [{ a: [{ prefix: 'Create' }] }, { a: 'CreateFunction2015' }, true],
    [{ a: [{ prefix: 'Create' }] }, { a: 'Delete' }, false],
    [{ a: [{ 'anything-but': ['x'] }] }, { a: 'y' }, true],
    [{ a: [{ 'anything-but': ['x'] }] }, { a: 'x' }, false],
    [{ a: [{ 'anything-but': ['x'] }] }, {}, false],
    [{ a: { b: [{ exists: false }] } }, {}, true],
    [{ a: [{ exists: false }] }, { a: null }, false],
    [{ a: [{ exists: true }] }, { a: { b: 'not a leaf' } }, false],
  ])('%j against %j gives %s', (pattern, event, expected) => {
    expect(matchesPattern(pattern, event)).toBe(expected);
  });

  it('throws on an operator that it does not know', () => {
    expect(() => matchesPattern({ a: [{ cidr: '10.0.0.0/8' }] }, {})).toThrow('cidr');
  });
});

describe('the bus', () => {
  let sandbox: Sandbox;
  let arrived: string[];
  beforeEach(() => {
    sandbox = new Sandbox(
      { regions: ['eu-west-1'], zones: [{ domain: 'example.com' }] },
      { home: { region: 'eu-west-1' } },
    );
    arrived = [];
    sandbox.bus.connect(sandbox.settings, {
      send: async ([message]) => void arrived.push(/(\w+)-name/.exec(message!.body)![1]!),
    });
  });
  afterEach(() => sandbox.dispose());

  it('delivers only what a rule in a watched place matches', async () => {
    const audit = (name: string, eventName: string, origin = {}) =>
      sandbox.world.emit({
        source: 'aws.rds',
        'detail-type': 'AWS API Call via CloudTrail',
        account: '111111111111',
        region: 'eu-west-1',
        detail: { eventName, id: `${name}-name` },
        ...origin,
      });
    audit('watched', 'CreateDBInstance');
    audit('call', 'CreateDBSnapshot');
    audit('region', 'CreateDBInstance', { region: 'us-east-1' });
    audit('account', 'CreateDBInstance', { account: '222222222222' });
    sandbox.aws.route53.createZone('global-name.com');

    await sandbox.runFor(5000);

    expect(arrived).toEqual(['watched', 'global']);
  });

  it('loses, doubles and reorders events when told to', async () => {
    const plans = [[], [3000, 4000], [10]];
    sandbox.bus.deliveries = () => plans.shift()!;
    for (const name of ['lost', 'doubled', 'early'])
      sandbox.aws.route53.createZone(`${name}-name.com`);

    await sandbox.runFor(5000);

    expect(arrived).toEqual(['early', 'doubled', 'doubled']);
  });
});
