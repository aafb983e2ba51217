import { expect, test } from '@jest/globals';
import { check, tagged, template } from './run-check.js';

test.each([
  ['AWS::CertificateManager::Certificate', 'latebind:validate', 'certificates'],
  ['AWS::SES::EmailIdentity', 'latebind:validate', 'mail'],
  ['AWS::Route53::HostedZone', 'latebind:delegate', 'delegation'],
])('a tagged %s is told which word the zone must allow', async (Type, key, word) => {
  const { Tags } = tagged('true', Type, key).Properties;
  const Properties = word === 'delegation' ? { HostedZoneTags: Tags } : { Tags };
  const file = template({ Thing: { Type, Properties } });
  const refused = await check(file);
  expect(refused.faults).toMatchObject([{ message: expect.stringContaining(`allow: [${word}]`) }]);
  const allowed = await check(file, `zones: [{ domain: example.com, allow: [${word}] }]`);
  expect(allowed.faults).toEqual([]);
});
