import { execFile } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** The conda environment that `.ci/run` installs. */
export const TOOLS = process.env.LATEBIND_TOOLS ?? join(ROOT, '.tools');
export const PATH = [join(TOOLS, 'bin'), process.env.PATH].join(delimiter);

export interface Run {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a program to its end with exactly this environment, whatever its exit code. */
export function run(
  [file, ...args]: readonly [string, ...string[]],
  env: NodeJS.ProcessEnv,
  cwd = ROOT,
): Promise<Run> {
  return new Promise((resolve, reject) => {
    execFile(file, args, { env, cwd, maxBuffer: 2 ** 26 }, (error, stdout, stderr) => {
      if (error && typeof error.code !== 'number') reject(error);
      else resolve({ code: Number(error?.code ?? 0), stdout, stderr });
    });
  });
}

/** Tries `attempt` until it stops throwing, and throws its last error when time is up. */
export async function eventually<Result>(
  attempt: () => Promise<Result>,
  seconds = 90,
): Promise<Result> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 500));
    }
  }
}
