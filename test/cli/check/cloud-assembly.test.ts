import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { App, CfnResource, NestedStack, Stack, Stage } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { folderWith, runCommand } from '../run-command.js';
import { checkPaths, CONFIG, tagged, template } from './run-check.js';

function database(scope: Construct, name: string) {
  const { Type, Properties } = tagged(name);
  new CfnResource(scope, 'Db', { type: Type, properties: Properties });
}

test('a real cdk.out is read through its stages and nested stacks, each in its account', async () => {
  const folder = folderWith({ 'latebind.yaml': `${CONFIG}accounts: ["222222222222"]` });
  const outdir = join(folder, 'cdk.out');
  const app = new App({ outdir });
  const env = { account: '111111111111', region: 'us-east-1' };
  const main = new Stack(app, 'Main', { env });
  database(main, 'main.example.com');
  database(new NestedStack(new NestedStack(main, 'Outer'), 'Inner'), 'nested.example.com');
  const staged = new Stack(new Stage(app, 'Prod', { env }), 'Data');
  database(staged, 'staged.example.com');
  database(new NestedStack(staged, 'Inner'), 'staged-nested.example.com');
  database(
    new Stack(app, 'Other', { env: { ...env, account: '222222222222' } }),
    'other.example.com',
  );
  staged.addStackTag('latebind:dns', 'all.example.com');
  app.synth();
  writeFileSync(
    join(outdir, 'Removed.template.json'),
    template({ Db: tagged('main.example.com') }),
  );

  const { names, faults, unchecked } = await checkPaths(join(folder, 'latebind.yaml'), [outdir]);

  expect(names.sort()).toEqual(
    ['main', 'nested', 'staged-nested', 'staged'].map((name) => `${name}.example.com`),
  );
  expect(unchecked).toMatchObject([{ message: expect.stringMatching(/stack copies its tags/) }]);
  expect(faults).toMatchObject([
    { file: join(outdir, 'Other.template.json'), reason: 'ClaimantNotAllowed' },
  ]);
});

test('a folder that the CDK did not write is refused', async () => {
  const folder = folderWith({ 'latebind.yaml': CONFIG, 'web/manifest.json': '{"name":"site"}' });
  const config = join(folder, 'latebind.yaml');
  expect(await runCommand(['check', '-c', config, folder])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^error: .*cdk synth.*\n$/),
  });
  const { faults } = await checkPaths(config, [join(folder, 'web')]);
  expect(faults).toMatchObject([
    { message: expect.stringMatching(/not a manifest that the CDK wrote/) },
  ]);
});
