import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { folderWith } from './run-command.js';

// `npm test` builds it first.
const BIN = resolve('dist/src/cli/main.js');

function start(argv: string[], cwd: string) {
  // With no credentials to find, the SDK fails before it sends anything.
  const env = {
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  };
  const child = spawn(process.execPath, [BIN, ...argv], { cwd, env });
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]);
  return { child, ended: ended.then(([[code], stderr]) => ({ code, stderr })) };
}

test('a closed pipe is quiet, and keeps the exit code', async () => {
  const { child, ended } = start(['check'], folderWith({ 'latebind.yaml': 'mod: observe' }));
  child.stdout.destroy();
  expect(await ended).toEqual({ code: 1, stderr: '' });
});

test.each([
  [['init'], /^error: Region is missing\. Pass --region.*\n$/],
  [['init', '--region', 'us-east-1'], /^error: .*Could not load credentials.*--profile\.\n$/],
])('%j without AWS settings prints one line', async (argv, line) => {
  expect(await start(argv, folderWith()).ended).toEqual({
    code: 2,
    stderr: expect.stringMatching(line),
  });
});
