import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { association } from '../../../src/links/association/association.js';
import { vpcsForm } from '../../../src/links/association/vpcs-form.js';
import { zonesForm } from '../../../src/links/association/zones-form.js';
import { configSchema } from '../../../src/model/config.js';

const SEEDED = { seed: 53, numRuns: 200 };
const zoneIds = fc.stringMatching(/^Z[A-Z0-9]{1,20}$/);
const vpcIds = fc.stringMatching(/^vpc-[0-9a-f]{8,17}$/);
const accounts = fc.stringMatching(/^\d{12}$/);
const regions = fc.constantFrom('us-east-1', 'eu-central-1', 'us-gov-west-1', 'ap-southeast-7');

function deployedIn(region: string) {
  const home = { account: '111111111111', region, partition: 'aws', stack: 'Latebind' };
  return { ...configSchema.parse({}), home };
}

function idOf(zone: string, id: string, region: string, account = '111111111111') {
  const vpc = { kind: 'ec2-vpc', account, region, id };
  return association.id({ account, zone, domain: 'corp.internal', vpc });
}

describe("an association's ID", () => {
  it('is the same for every spelling, wherever latebind runs', () => {
    fc.assert(
      fc.property(zoneIds, vpcIds, regions, regions, accounts, (zone, vpc, region, home, owner) => {
        const id = idOf(zone, vpc, region, owner);
        expect(id).toBe(`association:${zone}:${vpc}:${region}`);
        for (const typed of [
          id,
          ` ${id.toUpperCase()} `,
          `${zone}:${vpc}:${region}`,
          `/hostedzone/${zone}:${vpc}:${region}`,
          `association:/hostedzone/${zone}:${vpc}:${region}`,
        ]) {
          expect(association.parseId!(typed, deployedIn(home))).toBe(id);
        }
      }),
      SEEDED,
    );
  });

  it("takes the stack's region where Terraform leaves it out", () => {
    fc.assert(
      fc.property(zoneIds, vpcIds, regions, (zone, vpc, home) => {
        expect(association.parseId!(`${zone}:${vpc}`, deployedIn(home))).toBe(
          idOf(zone, vpc, home),
        );
      }),
      SEEDED,
    );
  });

  it.each(['dns:Z1:vpc-1', 'Z1', 'vpc-1:us-east-1', 'Z1:vpc-1:', 'Z1:vpc-1:us-east-1:x', ''])(
    'is not found in %j',
    (text) => expect(association.parseId!(text, deployedIn('us-east-1'))).toBeUndefined(),
  );
});

describe('names', () => {
  it.each([
    ['Corp.Internal.', 'corp.internal'],
    ['bücher.internal', 'xn--bcher-kva.internal'],
    ['Z0123ABC', 'Z0123ABC'],
    ['/hostedzone/Z0123ABC', 'Z0123ABC'],
    ['arn:aws:route53:::hostedzone/Z0123ABC', 'Z0123ABC'],
  ])('reads the zone %s', (typed, name) => {
    expect(zonesForm.schema.parse({ names: [typed] })).toEqual({ names: [name] });
  });

  it.each([[[]], [['*.corp.internal']], [['corp..internal']], [['vpc-1:us-east-1']]])(
    'refuses the zones %j',
    (names) => expect(zonesForm.schema.safeParse({ names }).success).toBe(false),
  );

  it.each([
    ['VPC-0ABC', { id: 'vpc-0abc' }],
    ['vpc-0abc:EU-central-1', { id: 'vpc-0abc', region: 'eu-central-1' }],
    [
      'arn:aws:ec2:eu-central-1:222222222222:vpc/vpc-0abc',
      { id: 'vpc-0abc', region: 'eu-central-1', account: '222222222222' },
    ],
  ])('reads the VPC %s', (typed, vpc) => {
    expect(vpcsForm.schema.parse({ names: [typed] })).toStrictEqual({ names: [vpc] });
  });

  it.each(['0abc', 'vpc-0abc:', 'vpc-0abc:europe', 'subnet-0abc'])('refuses the VPC %s', (name) => {
    expect(vpcsForm.schema.safeParse({ names: [name] }).success).toBe(false);
  });
});
