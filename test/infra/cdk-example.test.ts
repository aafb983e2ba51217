import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { buildSync } from 'esbuild';
import { checkPaths } from '../cli/check/run-check.js';
import { folderWith } from '../cli/run-command.js';

test('the CDK example synthesizes, and claims its names', async () => {
  const out = folderWith({});
  // As `tsx` would run it, with the package taken from its sources.
  const { outputFiles } = buildSync({
    entryPoints: ['infra/examples/cdk/app.ts'],
    alias: { latebind: resolve('cdk/index.ts') },
    packages: 'external',
    bundle: true,
    platform: 'node',
    format: 'esm',
    write: false,
  });
  execFileSync(process.execPath, ['--input-type=module'], {
    input: outputFiles[0]!.text,
    env: { ...process.env, CDK_OUTDIR: out },
    stdio: 'pipe',
  });

  const result = await checkPaths('infra/examples/latebind.yaml', [
    '--account',
    '111111111111',
    out,
  ]);
  expect(result).toMatchObject({ code: 0, faults: [], unchecked: [], notes: [] });
  expect(result.names).toEqual([
    'db.example.com',
    'app.example.com',
    'api.example.com',
    'the subscription filter latebind',
    'cache.example.com',
  ]);
  expect(readFileSync(join(out, 'Shop.template.json'), 'utf8')).toContain('LatebindZoneGuard');
});
