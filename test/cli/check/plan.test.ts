import { expect, test } from '@jest/globals';
import { check, CONFIG, GCP, plan } from './run-check.js';

const tags = { 'latebind:dns': 'a.example.com' };
const labels = { 'latebind-dns': 'a_example_com', 'latebind-dns_ttl': '30' };

test.each([
  ['aws_db_instance.a', { tags, tags_all: tags }],
  ['aws_db_instance.defaults', { tags: null, tags_all: tags }],
  ['aws_db_instance.overridden', { tags, tags_all: { 'latebind:dns': 'b.example.com' } }],
  ['module.x.module.y.aws_lb.a[0]', { tags }],
  ['awscc_rds_db_instance.a', { tags: [{ key: 'latebind:dns', value: 'a.example.com' }] }],
  ['aws_autoscaling_group.a', { tag: [{ key: 'latebind:dns', value: 'a.example.com' }] }],
  ['aws_launch_template.a', { tag_specifications: [{ resource_type: 'instance', tags }] }],
  ['google_compute_instance.a', { project: 'acme', labels, tags: ['web'] }],
  ['google_compute_address.defaults', { labels: null, terraform_labels: labels }],
  ['google_sql_database_instance.a', { settings: [{ user_labels: labels }] }],
])('the declaration of %s is found', async (address, after) => {
  const config = `zones: [{ domain: example.com, claimants: [acme, "111111111111"] }]\n${GCP}`;
  const result = await check(plan({ [address]: { after } }), config, ['--account', '111111111111']);
  expect(result).toMatchObject({
    code: 0,
    unchecked: [],
    claims: [{ name: 'a.example.com', field: address }],
  });
});

test('what is destroyed or only read claims nothing', async () => {
  const result = await check(
    plan({
      'aws_db_instance.old': { actions: ['delete'], before: { tags }, after: null },
      'aws_db_instance.new': { actions: ['create', 'delete'], before: { tags }, after: { tags } },
      'data.aws_db_instance.seen': { after: { tags } },
    }),
  );
  expect(result).toMatchObject({ code: 0, claims: [{ field: 'aws_db_instance.new' }] });
});

test.each([
  [
    'one value',
    { after: { tags: {} }, after_unknown: { tags: { 'latebind:dns': true }, tags_all: true } },
  ],
  ['all tags', { after: {}, after_unknown: { tags: true, tags_all: true } }],
  [
    'a sensitive value',
    { after: { tags, tags_all: tags }, after_sensitive: { tags: { 'latebind:dns': true } } },
  ],
  ['sensitive tags', { after: { tags, tags_all: tags }, after_sensitive: { tags: true } }],
])('%s is unchecked', async (_, change) => {
  const result = await check(plan({ 'aws_db_instance.a': change }));
  expect(result).toMatchObject({
    code: 0,
    claims: [],
    unchecked: [{ field: 'aws_db_instance.a' }],
  });
});

test("another tag's unknown value does not matter", async () => {
  const change = { after: { tags }, after_unknown: { tags: { Owner: true }, tags_all: true } };
  expect(await check(plan({ 'aws_db_instance.a': change }))).toMatchObject({
    names: ['a.example.com'],
    unchecked: [],
  });
});

test('the state is read through its nested modules', async () => {
  const resources = [{ address: 'module.a.module.b.aws_lb.x', type: 'aws_lb', values: { tags } }];
  const root_module = { child_modules: [{ child_modules: [{ resources }] }] };
  const result = await check(JSON.stringify({ format_version: '1.0', values: { root_module } }));
  expect(result.names).toEqual(['a.example.com']);
});

test.each([
  [{ project: 'acme', labels: { 'latebind-dns': 'a.example.com' } }, /Write "_" for each dot/],
  [{ project: 'acme', labels: { 'latebind-dns': 'A_example_com' } }, /lower case/],
  [{ project: 'acme', labels: { 'latebind-dns': `${'a'.repeat(60)}_example_com` } }, /holds 63/],
  [{ project: 'acme', labels: { ...labels, 'latebind-dns_tll': '1' } }, /Did you mean "ttl"/],
  [{ project: 'other', labels }, /does not watch other/],
])('the labels %j are a fault', async (after, message) => {
  const config = `zones: [{ domain: example.com, project: acme }]\n${GCP}`;
  const { faults } = await check(plan({ 'google_redis_instance.a': { after } }), config);
  expect(faults).toMatchObject([{ message: expect.stringMatching(message) }]);
});

test('a region that is not watched is a fault', async () => {
  const text = plan({ 'aws_db_instance.a': { after: { tags, region: 'eu-west-1' } } });
  const { faults } = await check(text, `${CONFIG}regions: [us-east-1]`);
  expect(faults).toMatchObject([{ reason: 'NotWatched' }]);
});

test.each([
  ['{"@level":"info","type":"version"}\n{"@level":"info"}', /log of a plan/],
  ['{"format_version":"1.2","resource_chan', /not valid JSON/],
  ['{"format_version":"2.0"}', /versions 0 and 1/],
  ['{"format_version":"1.2","errored":true}', /plan failed/],
])('%s is refused with the remedy', async (text, message) => {
  const { code, faults } = await check(text);
  expect(code).toBe(1);
  expect(faults[0]?.message).toMatch(message);
  expect(faults[0]?.message).toContain('tofu show -json');
});
