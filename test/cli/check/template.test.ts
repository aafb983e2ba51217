import { describe, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { check, CONFIG, tagged, template } from './run-check.js';

const HEAD = `Parameters:
  Env: { Type: String, Default: dev, AllowedValues: [dev, prod] }
  Open: { Type: String }
  Stored: { Type: 'AWS::SSM::Parameter::Value<String>', Default: a.example.com }
  Secret: { Type: String, NoEcho: true, Default: secret.example.com }
  Hosts: { Type: CommaDelimitedList, Default: 'a.example.com,b.example.com' }
  Account: { Type: String, Default: 012345678901 }
  Ttl: { Type: Number, Default: 30 }
Mappings:
  Names: { dev: { Db: mapped.example.com }, us-east-1: { Db: east.example.com } }
Conditions:
  Prod: !Equals [!Ref Env, prod]
  East: !Equals [!Ref AWS::Region, us-east-1]
  Either: !Or [!Condition East, !Not [!Condition Prod]]
  Both: !And [!Condition East, !Condition Prod]
  Loop: !Not [!Condition Loop]
Resources:
  Queue: { Type: AWS::SQS::Queue }
  Db:
    Type: AWS::RDS::DBInstance
`;
const withTags = (tags: string) => `${HEAD}    Properties:\n      Tags: ${tags}\n`;
const withValue = (value: string) =>
  withTags(`\n        - Key: latebind:dns\n          Value: ${value}`);
const VALUE_LINE = 24;

describe('values', () => {
  test.each([
    ['!Sub db.${Env}.example.com', 'db.dev.example.com', ['Env']],
    ['!Sub db.example.com ttl=${Ttl}', 'db.example.com', ['Ttl']],
    ["!Join ['.', [!Ref Account, example.com]]", '012345678901.example.com', ['Account']],
    ['!FindInMap [Names, !Ref Env, Db]', 'mapped.example.com', ['Env']],
    ['!Select [1, !Ref Hosts]', 'b.example.com', ['Hosts']],
    ['!If [Prod, db.example.com, dev.example.com]', 'dev.example.com', ['Env']],
    ['!If [Either, yes.example.com, no.example.com]', 'yes.example.com', ['Env']],
    ['!If [Both, yes.example.com, no.example.com]', 'no.example.com', ['Env']],
    ['DB.Example.COM.', 'db.example.com', []],
  ])('%s is resolved, and the defaults behind it are named', async (value, name, defaults) => {
    const { code, claims, notes, unchecked } = await check(withValue(value));
    expect({ code, unchecked }).toEqual({ code: 0, unchecked: [] });
    expect(claims).toMatchObject([{ name, field: 'Db', line: VALUE_LINE, conditional: false }]);
    expect(notes.map(({ field }) => field)).toEqual(defaults);
  });

  test.each([
    '!Ref Open',
    '!Ref Stored',
    '!Ref Secret',
    '!Sub db.${AWS::Region}.example.com',
    '!Sub ${AWS::StackName}.example.com',
    '!FindInMap [Names, !Ref AWS::Region, Db]',
    '!Sub db.example.com from=${Queue.Arn}',
    '!ImportValue name',
    "'{{resolve:ssm:/name}}'",
  ])('%s is unchecked, not guessed', async (value) => {
    const result = await check(withValue(value));
    expect(result).toMatchObject({ code: 0, claims: [], unchecked: [{ line: VALUE_LINE }] });
    expect(JSON.stringify(result)).not.toContain('secret.example');
  });

  test('--parameter and --account fill values in', async () => {
    const options = [
      '--parameter',
      'Env=prod',
      '--parameter',
      'Open=x',
      '--account',
      '111111111111',
    ];
    const result = await check(
      withValue('!Sub ${Open}.${Env}.${AWS::AccountId}.example.com'),
      CONFIG,
      options,
    );
    expect(result).toMatchObject({ names: ['x.prod.111111111111.example.com'], notes: [] });
  });
});

describe('conditions', () => {
  test.each(['East', 'Loop'])('both branches of the undecided %s are checked', async (name) => {
    const result = await check(withValue(`!If [${name}, a.example.com, b.example.org]`));
    expect(result.claims).toMatchObject([{ name: 'a.example.com', conditional: true }]);
    expect(result.faults).toMatchObject([{ reason: 'NameNotAllowed' }]);
  });

  test('a tag that the defaults leave out is unchecked', async () => {
    const text = withTags(
      '[!If [Prod, { Key: latebind:dns, Value: a.example.com }, !Ref AWS::NoValue]]',
    );
    expect(await check(text)).toMatchObject({
      names: [],
      unchecked: [{ field: 'Db' }],
      notes: [{ field: 'Env' }],
    });
    expect((await check(text, CONFIG, ['--parameter', 'Env=prod'])).names).toEqual([
      'a.example.com',
    ]);
  });

  test('a resource that the defaults do not create is unchecked', async () => {
    const result = await check(`${withValue('a.example.com')}    Condition: Prod\n`);
    expect(result).toMatchObject({
      names: [],
      unchecked: [{ message: expect.stringMatching(/--parameter/) }],
    });
  });

  test('resources that may exclude each other are no duplicates', async () => {
    const other =
      '  Other: { Type: AWS::RDS::DBInstance, Properties: { Tags: { latebind:dns: a.example.com } } }';
    const result = await check(`${withValue('a.example.com')}    Condition: East\n${other}`);
    expect(result).toMatchObject({
      code: 0,
      claims: [{ conditional: true }, { conditional: false }],
    });
  });
});

describe('where tags stand', () => {
  const tags = [{ Key: 'latebind:dns', Value: 'a.example.com' }];

  test.each([
    ['AWS::ApiGatewayV2::DomainName', { Tags: { 'latebind:dns': 'a.example.com' } }],
    [
      'AWS::EFS::FileSystem',
      { FileSystemTags: [{ Key: 'latebind:dns', Value: 'a.example.com from=rds-instance/a' }] },
    ],
    ['AWS::AutoScaling::AutoScalingGroup', { Tags: tags }],
    [
      'AWS::EC2::LaunchTemplate',
      { LaunchTemplateData: { TagSpecifications: [{ ResourceType: 'instance', Tags: tags }] } },
    ],
  ])('%s', async (Type, Properties) => {
    expect(await check(template({ A: { Type, Properties } }))).toMatchObject({
      code: 0,
      names: ['a.example.com'],
    });
  });

  test('HostedZoneTags', async () => {
    const Properties = { HostedZoneTags: [{ Key: 'latebind:vpcs', Value: 'vpc-0abc:us-east-1' }] };
    const config = 'zones: [{ domain: corp.internal, associate: [vpc-0abc] }]';
    const result = await check(
      template({ Zone: { Type: 'AWS::Route53::HostedZone', Properties } }),
      config,
    );
    expect(result).toMatchObject({ code: 0, claims: [{ type: 'vpcs' }] });
  });

  test('an unknown key is unchecked', async () => {
    const result = await check(withTags('[{ Key: !Ref Open, Value: x }]'));
    expect(result).toMatchObject({ code: 0, unchecked: [{ field: 'Db' }] });
  });

  test('properties that are one Fn::If', async () => {
    const properties = '!If [Either, { Tags: { latebind:dns: a.example.com } }, {}]';
    const result = await check(`${HEAD}    Properties: ${properties}`);
    expect(result).toMatchObject({ names: ['a.example.com'], notes: [{ field: 'Env' }] });
  });

  test("a nested stack's tags are unchecked", async () => {
    const result = await check(
      template({ A: tagged('a.example.com', 'AWS::CloudFormation::Stack') }),
    );
    expect(result).toMatchObject({ code: 0, claims: [], unchecked: [{ field: 'A' }] });
  });

  test('Fn::ForEach over an unknown list is unchecked', async () => {
    const result = await check(`Transform: AWS::LanguageExtensions
Parameters: { Names: { Type: CommaDelimitedList } }
Resources:
  Fn::ForEach::Databases:
    - Name
    - !Ref Names
    - Db\${Name}: { Type: AWS::RDS::DBInstance, Properties: { Tags: { latebind:dns: !Sub '\${Name}.example.com' } } }`);
    expect(result).toMatchObject({ code: 0, claims: [], unchecked: [{ field: 'Fn::ForEach' }] });
  });

  test('Fn::ForEach is expanded', async () => {
    const result = await check(`Transform: AWS::LanguageExtensions
Resources:
  Fn::ForEach::Databases:
    - Name
    - [a, b]
    - Db\${Name}: { Type: AWS::RDS::DBInstance, Properties: { Tags: { latebind:dns: !Sub '\${Name}.example.com' } } }`);
    expect(result.names.sort()).toEqual(['a.example.com', 'b.example.com']);
  });
});

describe('a template as people save it', () => {
  const clean = withValue('!Sub db.${Env}.example.com');

  test.each([
    ['a byte order mark', `\uFEFF${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['comments', clean.replaceAll('\n', ' # note\n')],
  ])('%s', async (_, text) => {
    expect((await check(text)).claims).toMatchObject([
      { name: 'db.dev.example.com', line: VALUE_LINE },
    ]);
  });

  test('JSON with tabs', async () => {
    const text = JSON.stringify(parse(template({ Db: tagged('a.example.com') })), null, '\t');
    expect((await check(text)).claims).toMatchObject([{ name: 'a.example.com', line: 9 }]);
  });

  test('anchors, merge keys and an anchored function', async () => {
    const result = await check(`${withValue('&name !Sub db.${Env}.example.com')}
  Copy: &copy { Type: AWS::RDS::DBInstance, Properties: { Tags: { latebind:dns: *name } } }
  Merged: { <<: *copy }`);
    expect(result.claims.map(({ field, name }) => `${field} ${name}`)).toEqual(
      ['Db', 'Copy', 'Merged'].map((id) => `${id} db.dev.example.com`),
    );
  });
});

describe("latebind's own resources", () => {
  const own = (type: string, properties: string) =>
    check(
      `${HEAD}  Own:\n    Type: Custom::Latebind${type}\n    Properties: { ServiceToken: !ImportValue t, ${properties} }`,
    );

  test.each([
    'dns: a.example.com from=rds-instance/orders',
    'on: rds-instance/orders, dns: a.example.com',
    'On: rds-instance/orders, Dns: a.example.com',
    'on: !GetAtt Db.DBInstanceArn, dns: a.example.com',
    'dns: { name: a.example.com, ttl: 30, where: { app: shop } }',
  ])('the link %s', async (properties) => {
    expect(await own('Link', properties)).toMatchObject({ code: 0, names: ['a.example.com'] });
  });

  test.each([
    ['Link', 'dns: a.example.org from=rds-instance/orders', 'NameNotAllowed'],
    ['Link', 'dns: a.example.com', 'MissingSource'],
    ['Link', 'dns: a.example.com from=rds-instance/orders adopt=true', 'AdoptNotAllowed'],
    ['Link', 'dsn: !Ref Open', 'InvalidKey'],
    ['Link', 'ServiceTimeout: 60', 'InvalidKey'],
    ['Link', 'dns: [a.example.com]', 'InvalidOption'],
    ['Link', 'dns: a.example.com, DNS: b.example.com', 'InvalidKey'],
    ['Link', 'on: !GetAtt Db.DBInstanceArn, dns: a.example.org', 'NameNotAllowed'],
    ['Link', 'on: !GetAtt Db.DBInstanceArn, dns: a.example.com tll=4', 'UnknownOption'],
    ['Lnk', 'dns: a.example.com from=rds-instance/orders', null],
    ['ZoneGuard', 'ZoneId: !Ref Zone', null],
    ['Reference', 'Reference: rds-instanse/orders', 'InvalidReference'],
    ['Reference', 'Ref3rence: rds-instance/orders', null],
  ])('the %s with %s is a fault', async (type, properties, reason) => {
    expect(await own(type, properties)).toMatchObject({
      code: 1,
      faults: [{ field: 'Own', reason }],
    });
  });

  test.each([
    ['Link', 'on: !GetAtt Db.DBInstanceArn, dns: a.example.com', 1],
    ['Link', 'dns: { name: a.example.com, from: !GetAtt Db.DBInstanceArn }', 1],
    ['Reference', 'Reference: !Ref Open', 1],
    ['Reference', 'reference: rds-instance/orders', 0],
    ['ZoneGuard', 'HostedZoneId: !Ref Zone', 0],
    ['Reference', "Reference: 'where:app=shop kind=rds-instance'", 0],
  ])('the %s with %s is no fault', async (type, properties, count) => {
    const { code, unchecked } = await own(type, properties);
    expect([code, unchecked.length]).toEqual([0, count]);
  });
});

test('a parameter that no template has is pointed out', async () => {
  const { notes } = await check(HEAD, CONFIG, ['--parameter', 'Evn=prod']);
  expect(notes).toMatchObject([{ message: expect.stringMatching(/Evn.*"Env"/) }]);
});
