import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, describe, expect, it } from '@jest/globals';
import { CONFIG_FILE, VARIABLES } from '../../functions/environment.js';
import { configSchema } from '../../src/model/config.js';

// These read what `npm test` has built. test/e2e runs the same files against moto.
const BUNDLES = fileURLToPath(new URL('../../dist/bundles', import.meta.url));

const taskRoot = mkdtempSync(join(tmpdir(), 'latebind-'));
afterAll(() => rmSync(taskRoot, { recursive: true }));
writeFileSync(join(taskRoot, CONFIG_FILE), JSON.stringify(configSchema.parse({})));
const deployed = {
  ...Object.fromEntries(Object.values(VARIABLES).map((name) => [name, 'unused'])),
  LAMBDA_TASK_ROOT: taskRoot,
  AWS_REGION: 'us-east-1',
  AWS_EC2_METADATA_DISABLED: 'true',
};

/** The last line that a process prints, in which `handler` is that function's. */
async function evaluate(name: string, expression: string, env: NodeJS.ProcessEnv = deployed) {
  const url = pathToFileURL(join(BUNDLES, `${name}.mjs`));
  const program = `import { handler } from '${url}'; console.log(JSON.stringify(${expression}));`;
  const args = ['--input-type=module', '--eval', program];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env });
  return JSON.parse(stdout.trim().split('\n').at(-1)!);
}

/** The text of a file and of all that it imports statically. */
function loadedWith(file: string): string {
  const files = new Set([file]);
  let text = '';
  for (const current of files) {
    const source = readFileSync(current, 'utf8');
    text += source;
    for (const [, path] of source.matchAll(/(?:from|import)"(\.[^"]+)"/g)) {
      files.add(join(dirname(current), path!));
    }
  }
  return text;
}

describe.each(['discover', 'apply', 'sweep', 'stack'])('the bundle of %s', (name) => {
  it('starts with only its environment and config', async () => {
    expect(await evaluate(name, 'typeof handler')).toBe('function');
  });

  it("loads neither Google's libraries nor a kind's SDK until they are called", () => {
    const chunks = readdirSync(join(BUNDLES, 'chunks'));
    const everything = chunks.map((chunk) => readFileSync(join(BUNDLES, 'chunks', chunk))).join();
    const atStart = loadedWith(join(BUNDLES, `${name}.mjs`));
    const marks = ['GaxiosError', 'google.cloud.compute.v1', 'AmazonEC2', 'AmazonRDSv19'];
    expect(marks.filter((mark) => everything.includes(mark))).toEqual(marks);
    expect(marks.filter((mark) => atStart.includes(mark))).toEqual([]);
    expect(atStart.includes('DynamoDB_20120810')).toBe(true);
  });
});

it('names a variable that someone has removed', async () => {
  const env = { ...deployed, [VARIABLES.table]: undefined };
  await expect(evaluate('apply', '0', env)).rejects.toThrow('LATEBIND_TABLE is not set. Deploy');
});

it('refuses a push without a token', async () => {
  const request = { headers: {}, requestContext: { domainName: 'push.invalid' } };
  const response = await evaluate('push', `await handler(${JSON.stringify(request)})`);
  expect(response).toEqual({ statusCode: 401 });
});
