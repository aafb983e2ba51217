import { expect, test } from '@jest/globals';
import { readConfigFile } from '../../../src/config/file.js';
import { awsKinds, awsWriters } from '../../../src/registry/registry.js';
import { SANDBOX_HOME as home } from '../../../src/sandbox/sandbox.js';
import { POLICY } from './operator.js';

test("the documented policy reads exactly what the registry's kinds and writers read", async () => {
  const settings = { ...(await readConfigFile('test/cdk/every-feature.yaml')), home };
  const grants = awsWriters.flatMap((writer) => writer.grants(settings, home.account));
  const needed = [...awsKinds, ...grants.filter(({ access }) => access === 'read')].flatMap(
    ({ actions }) => actions,
  );
  needed.push(...awsKinds.flatMap(({ otherActions = [] }) => otherActions));
  const documented = POLICY.filter(({ Sid }) => Sid.startsWith('Read')).flatMap(
    ({ Action }) => Action,
  );
  expect(documented.sort()).toEqual([...new Set(needed)].sort());
});
