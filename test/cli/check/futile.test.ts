import { describe, expect, test } from '@jest/globals';
import { awsKinds } from '../../../src/registry/registry.js';
import { HOUR, kindBench } from '../../aws/kind-bench.js';
import { check, CONFIG, GCP, plan, tagged, template } from './run-check.js';

const ZONES = `zones:
  - { domain: example.com, allow: [apex] }
  - { domain: corp.internal, visibility: private, associate: [vpc-0abc] }
  - { domain: shop.example.org, zone: Z0123, allow: [apex] }
  - { domain: example.net, project: acme, claimants: ['111111111111'] }
parameters: [/app/]
logs: { destinations: ['arn:aws:kinesis:*:*:stream/a*'] }
shared: ['*']
${GCP}`;
const HOME = ['--account', '111111111111'];
const BALANCER = 'from=elbv2-load-balancer/web';
const saying = (message: RegExp) => ({ message: expect.stringMatching(message) });

/** The same declaration in the config, in a template's tag and link, and in a plan. */
async function faultsEverywhere(keyword: string, words: string) {
  const key = `latebind:${keyword}`;
  const Link = { Type: 'Custom::LatebindLink', Properties: { [keyword]: words } };
  const results = [
    await check([], `${ZONES}links: { a: { ${keyword}: '${words}' } }`),
    await check(template({ It: tagged(words, 'AWS::EC2::Instance', key) }), ZONES, HOME),
    await check(template({ Link }), ZONES, HOME),
    await check(plan({ 'aws_instance.a': { after: { tags: { [key]: words } } } }), ZONES, HOME),
  ];
  return results.map(({ faults }) => faults);
}

describe('a declaration that can get no value', () => {
  test.each([
    ['dns', 'a.example.com from=rds-instance/orders type=a', /only have a CNAME/],
    ['dns', 'a.example.com from=rds-instance/orders type=alias', /only have a CNAME/],
    ['dns', 'a.example.com from=rds-instance/orders use=reader', /use=reader/],
    ['dns', 'example.com from=rds-instance/orders', /apex/],
    ['dns', `example.com ${BALANCER} type=cname`, /apex/],
    ['dns', `a.example.com ${BALANCER} pool=true`, /needs IP addresses/],
    ['dns', `a.example.net ${BALANCER} type=alias`, /only have a CNAME/],
    ['dns', 'a.corp.internal from=cloudfront-distribution/E1 type=a', /only have a CNAME/],
    [
      'dns',
      'a.example.com where:a=b kind=ec2-elastic-ip type=aaaa',
      /does not fit an IPv4 address\./,
    ],
    ['dns', 'a.example.com from=ec2-instance/web type=cname', /does not fit/],
    ['dns', '@location@.example.com from=rds-instance/orders', /has no location/],
    ['dns', 'a.example.com where:a=b project=other', /searches no account, project or region/],
    [
      'dns',
      'a.example.com where:a=b kind=rds-instance project=acme',
      /searches no account, project or region/,
    ],
    [
      'dns',
      'a.example.com where:a=b kind=rds-instance network=default',
      /searches no account, project or region/,
    ],
    [
      'dns',
      'a.example.com from=rds-instance/orders region=us-east1',
      /searches no account, project or region/,
    ],
    [
      'dns',
      'a.example.com from=gke-cluster/shop account=111111111111',
      /searches no account, project or region/,
    ],
    [
      'dns',
      'a.example.com from=gke-cluster/shop region=us-east-1',
      /searches no account, project or region/,
    ],
    ['dns', 'a.corp.internal from=rds-instance/orders zone=both', /No public zone/],
    ['parameter', '/app/a from=rds-proxy/orders use=port', /has no port/],
    ['parameter', '/app/a from=rds-instance/orders format=@reader@', /has no reader/],
  ])('%s: %s', async (keyword, words, cause) => {
    expect(await faultsEverywhere(keyword, words)).toMatchObject(Array(4).fill([saying(cause)]));
  });

  test.each([
    ['dns', `example.com ${BALANCER} type=aaaa`],
    ['dns', 'shop.example.org from=rds-instance/orders'],
    ['dns', 'example.com where:app=web'],
    ['dns', 'a.example.com where:app=web zone=both region=eu-west-1 account=111111111111'],
    ['dns', 'a.example.com where:app=web project=123456 region=us-east1 network=default'],
    ['dns', 'a.example.com where:a=b kind=rds-instance+ec2-instance pool=true'],
    ['dns', 'a.example.com from=ec2-instance/web type=aaaa'],
    ['dns', 'a.example.com from=cloudfront-distribution/E1 type=a'],
    ['dns', 'a.example.com from=gke-cluster/shop use=endpoint type=a'],
    ['parameter', '/app/a from=rds-instance/orders format=@tag:Stage@'],
  ])('but %s: %s may get one', async (keyword, words) => {
    expect((await faultsEverywhere(keyword, words)).flat()).toEqual([]);
  });

  test('on the resource that carries it', async () => {
    expect(await check(template({ Db: tagged('a.example.com type=a') }))).toMatchObject({
      faults: [{ reason: 'UnsupportedRecord', ...saying(/^The rds-instance can only/) }],
    });
  });

  test.each([
    ['{ on: rds-instance/a, dns: a.example.com pool=true }', /needs IP addresses/],
    ['{ on: logs-log-group/a, logs: from=lambda-function/b }', /go to lambda-function\/b/],
    ['{ on: logs-log-group/a, logs: from=kinesis-stream/b }', /go to kinesis-stream\/b/],
    ["{ on: logs-log-group/a, logs: 'where:a=b kind=firehose-stream' }", /go to any firehose/],
    ['{ on: route53-zone/example.com, vpcs: vpc-0abc }', /does not allow any VPC to be associated/],
    ['{ on: projects/other/global/addresses/a, dns: a.example.com }', /does not watch other/],
    [
      "{ on: 'arn:aws:logs:us-east-1:111111111111:log-group:a', logs: 'from=arn:aws:kinesis:eu-west-1:111111111111:stream/a' }",
      /cannot deliver/,
    ],
    [
      '{ url-map: projects/acme/global/urlMaps/a from=projects/acme/regions/us-east1/backendServices/b }',
      /is global/,
    ],
  ])('in the entry %s', async (entry, cause) => {
    expect((await check([], `${ZONES}links: { a: ${entry} }`)).faults).toMatchObject([
      saying(cause),
    ]);
  });

  test.each([
    ['kinesis-stream', 'kinesis:*:*:stream/a*'],
    ['firehose-stream', 'firehose:*:*:deliverystream/ab'],
    ['lambda-function', 'lambda:*:*:function:ab'],
    ['logs-destination', 'logs:*:*:destination:*'],
    ['lambda-function', '*:*:*:*'],
  ])('but a %s may match %s', async (kind, pattern) => {
    const config = `logs: { destinations: ['arn:aws:${pattern}'] }
links: { a: { on: logs-log-group/a, logs: from=${kind}/ab } }`;
    expect((await check([], config)).faults).toEqual([]);
  });

  test('a reference in a stack that looks nowhere', async () => {
    const Properties = { Reference: 'rds-instance/a account=222222222222' };
    const file = template({ It: { Type: 'Custom::LatebindReference', Properties } });
    expect((await check(file, ZONES, HOME)).faults).toMatchObject([
      saying(/searches no account, project or region/),
    ]);
    expect((await check(file, ZONES)).faults).toEqual([]);
  });

  test('a mistyped placeholder in a format is noted', async () => {
    const file = template({
      Db: tagged('/app/a format=@endpont@:@port@', undefined, 'latebind:parameter'),
    });
    expect(await check(file, ZONES, HOME)).toMatchObject({
      code: 0,
      notes: [saying(/@endpont@ .*Did you mean @endpoint@/)],
    });
  });

  test('the kinds that are taken to have aliases are those that do', async () => {
    const { aws, sandbox, read } = kindBench({ zones: [{ domain: '*.example.com' }] });
    const made = awsKinds.map(({ name }) => aws.resources.create(name, {}));
    await sandbox.runFor(HOUR);
    const aliased = [];
    for (const one of made) if ((await read(one))?.alias) aliased.push(one.ref.kind);
    expect(aliased).toEqual(awsKinds.filter((kind) => kind.aliasIn).map(({ name }) => name));
  });
});

describe('an entry of the config that can never match', () => {
  const zone = (keys: string) => `zones: [{ domain: example.com, ${keys} }]\n`;

  test.each([
    [zone('claimants: [prod]'), 'zones[0].claimants[0]', /neither an account ID nor a project/],
    [zone('claimants: [acme, acne]') + GCP, 'zones[0].claimants[1]', /Did you mean "acme"/],
    [zone('claimants: [ou-ab12]'), 'zones[0].claimants[0]', /neither an account ID nor a project/],
    [zone('claimants: [r-ab12]'), 'zones[0].claimants[0]', /list its accounts/],
    [`${zone('associate: [vpc-0abc]')}kinds: [rds-instance]`, 'zones[0].associate[0]', /ec2-vpc/],
    ["zones: [{ domain: '*.a.com', protect: [a.com] }]", 'zones[0].protect[0]', /protects nothing/],
    ["shared: ['222222222222']", 'shared[0]', /matches no resource/],
    ['shared: [rds-instance/*]', 'shared[0]', /matches no resource/],
    [
      "shared: ['arn:aws:sqs:us-east-1:111111111111:jobs']",
      'shared[0]',
      /not the ARN of a resource that latebind can read/,
    ],
    ["logs: { destinations: ['arn:aws:sqs:*:*:*'] }", 'logs.destinations[0]', /nowhere else/],
    ["logs: { destinations: ['arn:aws:kinesis:*:1111:*'] }", 'logs.destinations[0]', /12 digits/],
    ['regions: [us-east-1, us-esat-2]', 'regions[1]', /not an AWS region/],
    ['kinds: [gke-cluster]', 'kinds[0]', /no `gcp`/],
    [zone('zone: example.org'), 'zones[0].zone', /not a zone that could hold/],
    [zone('zone: z0123abc'), 'zones[0].zone', /not a zone that could hold/],
    ['parameters: [/aws/app]', 'parameters[0]', /reserves/],
  ])('%s', async (config, field, cause) => {
    expect(await check([], config)).toMatchObject({
      code: 1,
      faults: [{ field, ...saying(cause) }],
    });
  });

  test('an OU admits nobody without `organization`', async () => {
    expect(await check([], zone('claimants: [ou-ab12-cdef3456]'))).toMatchObject({
      code: 1,
      faults: [saying(/has no `organization`/)],
    });
  });

  test.each([
    zone("claimants: ['111111111111', acme], associate: ['111111111111']") + GCP,
    "shared: ['*', 'arn:*', projects/acme/*, 'gke-service/shop/*', 'arn:aws-cn:rds:cn-north-1:222222222222:db:a']",
    'parameters: [/, /app]',
    'regions: [ap-southeast-7, il-central-1]',
    'regions: [eusc-de-east-1]',
    'regions: [us-gov-west-1]',
    `zones: [{ domain: a.b.com, zone: B.com. }, { domain: c.com, zone: my-zone, project: acme }]\n${GCP}`,
  ])('but not %s', async (config) => {
    expect((await check([], config)).faults).toEqual([]);
  });

  test('two claimants that are not watched are noted', async () => {
    const config = zone("claimants: ['111111111111', '222222222222']");
    expect(await check([], config)).toMatchObject({
      code: 0,
      notes: [saying(/not in `accounts`/)],
    });
    expect((await check([], `${config}accounts: ['222222222222']`)).notes).toEqual([]);
  });

  test('does not keep the files from being checked', async () => {
    const { names } = await check(
      template({ Db: tagged('a.example.com') }),
      `${CONFIG}shared: [a]`,
    );
    expect(names).toEqual(['a.example.com']);
  });
});

test("a VPC's account may be the stack's own", async () => {
  const config = `zones: [{ domain: corp.internal, associate: ['111111111111'] }]
links: { a: { on: route53-zone/corp.internal, vpcs: 'arn:aws:ec2:us-east-1:111111111111:vpc/vpc-0abc' } }`;
  expect((await check([], config)).faults).toEqual([]);
});
