import { expect, test } from '@jest/globals';
import { check, plan, tagged, template } from './run-check.js';

const GROUPS = 'arn:aws:elasticloadbalancing:*:*:targetgroup';
const CONFIG = `targetGroups: ['${GROUPS}/orders/*']\n`;
const FROM = 'from=rds-instance/orders';

function group(value: string, Name = 'orders', TargetType = 'ip') {
  const resource = tagged(value, 'AWS::ElasticLoadBalancingV2::TargetGroup', 'latebind:targets');
  return { ...resource, Properties: { ...resource.Properties, Name, TargetType } };
}

test.each([
  ['orders', 'ip', FROM, undefined],
  ['orders', 'ip', 'where:app=web port=8080', undefined],
  ['other', 'ip', FROM, 'NameNotAllowed'],
  ['orders', 'instance', FROM, 'UnsupportedTarget'],
  ['orders', 'ip', `${FROM} use=reader`, 'InvalidOption'],
  ['orders', 'ip', 'from=logs-log-group/app', 'WrongKind'],
  ['orders', 'ip', 'port=80', 'MissingSource'],
])('the group %s of the type %s with "%s" has the fault %s', async (name, type, value, reason) => {
  const after = { name, target_type: type, tags: { 'latebind:targets': value } };
  const files = [
    template({ a: group(value, name, type) }),
    plan({ 'aws_lb_target_group.a': { after } }),
  ];
  const { faults } = await check(files, CONFIG);
  expect(faults).toMatchObject(reason ? [{ reason }, { reason }] : []);
});

test('two groups do not compete', async () => {
  const resources = { a: group(FROM, 'a'), b: group('where:app=web', 'b') };
  expect((await check(template(resources), `targetGroups: ['${GROUPS}/*']`)).faults).toEqual([]);
});

test('a config without targetGroups is told to add it', async () => {
  const { faults } = await check(template({ a: group(FROM) }));
  expect(JSON.stringify(faults)).toContain('`targetGroups`');
});

test("a pattern that lacks the group's ID is a fault", async () => {
  const { faults } = await check([], `targetGroups: ['${GROUPS}/orders']`);
  expect(faults).toMatchObject([{ message: expect.stringContaining('Add /*') }]);
});
