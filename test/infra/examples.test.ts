import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { check, plan } from '../cli/check/run-check.js';

const read = (file: string) => readFileSync(`infra/examples/${file}`, 'utf8');
const pairs = (file: string, pattern: RegExp) =>
  Object.fromEntries([...read(file).matchAll(pattern)].map(([, key, value]) => [key, value]));
const manifest = (file: string) => parseAllDocuments(read(file))[0]!.toJS();

// `check` reads templates and plans, so the other formats' tags are put into a plan.
const planned = (type: string, after: object) => plan({ [`${type}.example`]: { after } });

test.each([
  ['cloudformation', () => read('cloudformation/template.yaml'), ['cache', 'db', 'app', 'api']],
  [
    'opentofu-database',
    () =>
      planned('aws_db_instance', {
        tags: pairs('opentofu-database/main.tf', /"(latebind\S+)" += "(.*)"/g),
      }),
    ['orders'],
  ],
  [
    'aws-cli',
    () =>
      planned('aws_elasticache_cluster', {
        tags: pairs('aws-cli/cache.sh', /'Key=(.*),Value=(.*)'/g),
      }),
    ['redis', 'sessions'],
  ],
  [
    'gcloud',
    () =>
      planned('google_redis_instance', {
        labels: pairs('gcloud/redis.sh', /(latebind-\w+)=(\w+)/g),
      }),
    ['queue'],
  ],
  [
    'config-connector',
    () => planned('google_redis_instance', manifest('config-connector/redis.yaml').metadata),
    ['carts'],
  ],
])('%s claims its names', async (_, contents, hosts) => {
  const result = await check(contents(), read('latebind.yaml'), ['--account', '111111111111']);
  expect(result).toMatchObject({ faults: [], unchecked: [] });
  expect(result.names).toEqual(hosts.map((host) => `${host}.example.com`));
});

test('crossplane claims a filter', async () => {
  const contents = planned(
    'aws_cloudwatch_log_group',
    manifest('crossplane/logs.yaml').spec.forProvider,
  );
  expect(await check(contents, read('latebind.yaml'))).toMatchObject({
    faults: [],
    claims: [{ type: 'logs' }],
  });
});

test('opentofu-resolve has valid references', async () => {
  const references = [...read('opentofu-resolve/main.tf').matchAll(/reference += "(.*)"/g)];
  const resources = references.map(([, Reference], index) => [
    `R${index}`,
    { Type: 'Custom::LatebindReference', Properties: { Reference } },
  ]);
  const contents = JSON.stringify({ Resources: Object.fromEntries(resources) });
  expect(references).toHaveLength(2);
  expect(await check(contents, read('latebind.yaml'))).toMatchObject({ faults: [], unchecked: [] });
});
