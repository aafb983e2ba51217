import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { afterAll } from '@jest/globals';
import { runCli, type Host } from '../../src/cli/program.js';

export interface RunOptions {
  readonly connect?: Host['connect'];
  readonly stdin?: string;
  /** Whether all three streams are terminals. */
  readonly terminal?: boolean;
  readonly env?: Host['env'];
}

/** Stand-ins for the process's streams, and what was written to them. */
export function captureStreams({ stdin = '', terminal = false, env = {} }: RunOptions = {}) {
  const written = { stdout: '', stderr: '' };
  const capture = (name: keyof typeof written) =>
    Object.assign(
      new Writable({
        write(chunk, _encoding, done) {
          written[name] += String(chunk);
          done();
        },
      }),
      { isTTY: terminal },
    );
  const streams = {
    stdin: Object.assign(Readable.from([Buffer.from(stdin)]), { isTTY: terminal }),
    stdout: capture('stdout'),
    stderr: capture('stderr'),
    env,
  };
  return { streams, written };
}

/** Runs the command in this process. Without `connect`, reaching for the cloud fails. */
export async function runCommand(argv: readonly string[], options: RunOptions = {}) {
  const { streams, written } = captureStreams(options);
  const { connect = () => Promise.reject(new Error('This test has no cloud')) } = options;
  const code = await runCli(argv, { ...streams, connect });
  return { code, ...written };
}

const folders: string[] = [];
afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true })));

/** A temporary folder that holds these files. */
export function folderWith(files: Record<string, string | Buffer> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), 'latebind-'));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
