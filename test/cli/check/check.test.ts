import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { MIB } from '../../../src/config/text-file.js';
import { folderWith, runCommand } from '../run-command.js';
import { check, checkPaths, CONFIG, GCP, plan, tagged, template } from './run-check.js';

const INSTANCE = 'AWS::EC2::Instance';
const SPLIT =
  'zones: [{ domain: example.com, visibility: public }, { domain: example.com, visibility: private }]';

test('it prints the claims, then each fault with its file, line and remedy', async () => {
  const folder = folderWith({
    'latebind.yaml': CONFIG,
    't.yaml': template({ Db: tagged('db.example.com'), Cache: tagged('c.example.com tll=5') }),
  });
  const { code, stdout } = await runCommand([
    'check',
    '-c',
    join(folder, 'latebind.yaml'),
    join(folder, 't.yaml'),
  ]);
  expect(code).toBe(1);
  expect(stdout.replaceAll(`${folder}/`, '')).toBe(`WOULD CLAIM     DECLARED BY  IN
db.example.com  Db           t.yaml:7

fault: t.yaml:13: Cache: There is no option "tll". Did you mean "ttl"?

1 claim, 0 unchecked, 1 fault.
`);
});

describe('a tag', () => {
  test.each([
    [tagged('a.example.org'), CONFIG, /add its domain to `zones`/],
    [tagged('example.com'), CONFIG, /allow: \[apex\]/],
    [
      tagged('www.example.com'),
      'zones: [{ domain: example.com, protect: [www.example.com] }]',
      /protect/,
    ],
    [tagged('a.example.com'), SPLIT, /zone=private/],
    [tagged('a.example.com'), `${CONFIG}kinds: [ec2-instance]`, /`kinds`/],
    [tagged('a.example.com use=reader'), CONFIG, /Use one of: endpoint/],
    [tagged('a.example.com pool=true'), CONFIG, /needs IP addresses/],
    [tagged('a.example.com', undefined, 'Latebind:DNS'), CONFIG, /Did you mean "latebind:dns"/],
    [tagged('a.example.com', 'AWS::SQS::Queue'), CONFIG, /does not read AWS::SQS::Queue/],
    [tagged('a.example.com,b.example.com'), CONFIG, /refuses ",".*spaces/],
    [tagged('a.example.com\n'), CONFIG, /refuses "\\n".*">-"/],
    [
      tagged('*.a.example.com'),
      'zones: [{ domain: example.com, allow: [wildcard] }]',
      /wildcard=true/,
    ],
    [
      tagged('/a/b', 'AWS::Kinesis::Stream', 'latebind:parameter'),
      'parameters: [/a/]',
      /latebind-parameter/,
    ],
    [tagged('a.example.com '.repeat(19)), CONFIG, /266 characters.*`links`/],
    [tagged(''), CONFIG, /at least one record/],
  ])('is a fault: %j under %s', async (resource, config, message) => {
    expect(await check(template({ A: resource }), config)).toMatchObject({
      code: 1,
      faults: [{ field: 'A', line: 7, message: expect.stringMatching(message) }],
    });
  });

  test('may hold what its own service allows', async () => {
    const result = await check(template({ A: tagged('a.example.com, b.example.com', INSTANCE) }));
    expect(result).toMatchObject({ code: 0, names: ['a.example.com', 'b.example.com'] });
  });

  test("is only noted on a resource's companions", async () => {
    const text = template({
      Db: tagged('a.example.com'),
      Group: tagged('a.example.com', 'AWS::RDS::DBSubnetGroup'),
    });
    expect(await check(text)).toMatchObject({ code: 0, notes: [{ field: 'Group' }] });
  });

  test('with a placeholder is listed, and unchecked', async () => {
    const resource = tagged('web-@id@.example.com', INSTANCE);
    const result = await check(template({ A: resource, B: { ...resource } }));
    expect(result).toMatchObject({ code: 0, unchecked: [{ field: 'A' }, { field: 'B' }] });
    expect(result.names[0]).toBe('web-@id@.example.com');
  });

  test('is judged by the account only when that is known', async () => {
    const text = template({ A: tagged('a.example.com') });
    const config = 'zones: [{ domain: example.com, claimants: [222222222222] }]';
    expect(await check(text, config)).toMatchObject({
      code: 0,
      unchecked: [{ message: expect.stringContaining('--account') }],
    });
    expect(await check(text, config, ['--account', '222222222222'])).toMatchObject({
      code: 0,
      unchecked: [],
    });
    const { faults } = await check(text, config, ['--account', '333333333333']);
    expect(faults).toMatchObject([{ reason: 'ClaimantNotAllowed' }]);
  });
});

describe('two claims of one name', () => {
  const both = (a: string, b: string) =>
    template({
      A: tagged(`a.example.com ${a}`, INSTANCE),
      B: tagged(`A.example.com. ${b}`, INSTANCE),
    });

  test.each([
    ['', ''],
    ['pool=true', ''],
    ['priority=1', 'priority=1'],
    ['zone=both', 'zone=private'],
    ['from=rds-instance/a', 'from=rds-instance/b'],
    ['from=ec2-instance/a type=a', 'from=ec2-instance/a type=aaaa'],
  ])('compete with %j and %j', async (a, b) => {
    expect((await check(both(a, b))).faults).toMatchObject([
      {
        field: 'B',
        reason: 'CompetingClaims',
        message: expect.stringMatching(/^A \(.*:7\) claims a/),
      },
    ]);
  });

  test.each([
    ['pool=true', 'pool=true ttl=5'],
    ['priority=1', ''],
    ['zone=public', 'zone=private'],
    ['mode=observe', ''],
    ['from=rds-instance/a', 'from=rds-instance/a ttl=5'],
  ])('coexist with %j and %j', async (a, b) => {
    expect(await check(both(a, b))).toMatchObject({
      code: 0,
      names: ['a.example.com', 'a.example.com'],
    });
  });

  const JOB =
    'scheduler-job: { name: projects/acme/locations/us-east1/jobs/j, from: projects/acme/topics/t';
  test.each([
    ['parameter: /app/url from=rds-instance/a format=VALUE', 'x', 'y'],
    ['on: logs-log-group/app, logs: where:app=ship pattern=VALUE', 'x', 'y'],
    [`${JOB}, schedule: "VALUE * * * *" }`, '1', '2'],
  ])('of one source compete only if their values differ: %s', async (entry, one, other) => {
    const allowed = `${GCP}parameters: [/app/]\nlogs: { destinations: ["arn:aws:firehose:*:*:*"], patterns: { x: X, y: Y } }`;
    const faultsWith = async (...values: string[]) => {
      const links = values.map((value, n) => `l${n}: { ${entry.replace('VALUE', value)} }`);
      return (await check([], `${allowed}\nlinks: { ${links.join(', ')} }`)).faults;
    };
    expect(await faultsWith(one, one)).toEqual([]);
    expect(await faultsWith(one, other)).toMatchObject([
      { reason: 'CompetingClaims', message: expect.not.stringContaining('pool=') },
    ]);
  });

  test('compete across a config, a template and a plan', async () => {
    const files = [
      template({ A: tagged('a.example.com') }),
      plan({ 'aws_lb.b': { after: { tags: { 'latebind:dns': 'a.example.com' } } } }),
    ];
    const { faults } = await check(
      files,
      `${CONFIG}links: { c: { dns: a.example.com from=rds-instance/c } }`,
    );
    expect(faults.map(({ field }) => field)).toEqual(['A', 'aws_lb.b']);
  });

  test("are one when a cluster's instance carries the cluster's tag", async () => {
    const { Type, Properties } = tagged('a.example.com');
    const text = template({
      Cluster: tagged('a.example.com', 'AWS::RDS::DBCluster'),
      Writer: { Type, Properties: { ...Properties, DBClusterIdentifier: { Ref: 'Cluster' } } },
    });
    expect(await check(text)).toMatchObject({ code: 0, claims: [{ field: 'Cluster' }] });
  });

  test('are different filters on different log groups, but one parameter', async () => {
    const group = () => tagged('where:app=ship', 'AWS::Logs::LogGroup', 'latebind:logs');
    const parameter = () => tagged('/app/url', undefined, 'latebind:parameter');
    const config = 'parameters: [/app/]\nlogs: { destinations: ["arn:aws:firehose:*:*:*"] }';
    const { faults } = await check(
      template({ A: group(), B: group(), C: parameter(), D: parameter() }),
      config,
    );
    expect(faults).toMatchObject([{ field: 'D', reason: 'CompetingClaims' }]);
  });
});

describe('the config', () => {
  test('has its own links checked against its lists', async () => {
    const links =
      'links:\n  a:\n    dns: example.com from=ec2-instance/a\n  b:\n    dns: b.example.org from=rds-instance/b';
    expect(await check([], CONFIG + links)).toMatchObject({
      code: 1,
      claims: [{ name: 'example.com', line: 4, field: 'links.a' }],
      faults: [{ line: 6, field: 'links.b', reason: 'NameNotAllowed' }],
    });
  });

  test('with a fault leaves the files unchecked', async () => {
    expect(await check(template({ A: tagged('a.example.com') }), 'zone: []')).toMatchObject({
      code: 1,
      faults: [{ line: 1, field: 'zone' }],
      unchecked: [{ message: 'Fix the configuration first.' }],
    });
  });
});

describe('files', () => {
  test.each([
    ['', /neither a CloudFormation template/],
    ['just text', /neither a CloudFormation template/],
    ['Resources: [', /brackets/],
    ['Resources: 3', /Resources/],
    ['Resources:\n  A: {}\n  A: {}', /already on line 2/],
  ])('%j is a fault, and the next file is still checked', async (text, message) => {
    expect(await check([text, template({ A: tagged('a.example.com') })])).toMatchObject({
      code: 1,
      names: ['a.example.com'],
      faults: [{ message: expect.stringMatching(message) }],
    });
  });

  test('one that is named twice counts once', async () => {
    const folder = folderWith({
      'latebind.yaml': CONFIG,
      t: template({ A: tagged('a.example.com') }),
    });
    const config = join(folder, 'latebind.yaml');
    const result = await checkPaths(config, [config, join(folder, 't'), `${folder}/./t`]);
    expect(result).toMatchObject({ code: 0, names: ['a.example.com'] });
  });

  test.each([
    ['gone.yaml', 'utf16', /latebind init/],
    ['latebind.yaml', 'gone', /no such file/],
    ['latebind.yaml', 'latebind.yaml/below', /not a directory/],
    ['latebind.yaml', 'utf16', /Out-File -Encoding utf8/],
    ['latebind.yaml', 'large', /larger than 4 MiB/],
  ])('with %s and %s, it cannot run', async (config, file, message) => {
    const folder = folderWith({
      'latebind.yaml': CONFIG,
      utf16: Buffer.from('\uFEFF{}', 'utf16le'),
      large: '#'.repeat(4 * MIB + 1),
    });
    const { code, stdout, stderr } = await runCommand([
      'check',
      '-c',
      join(folder, config),
      join(folder, file),
    ]);
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toMatch(/^error: .*\n$/);
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain('LATEBIND_DEBUG');
  });
});
