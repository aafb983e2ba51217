import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { PROCESS_ENVIRONMENT, WORKERS, type WorkerName } from '../src/model/topology.js';
import { record, type Tape } from './recorder.js';
import type { Footprint } from './replay.js';
import { figure, type Row } from './row.js';
import { sum } from './statistics.js';
import type { Testbed } from './testbed.js';

// The CPU and memory of the functions, without the sandbox's share.

const REPLAY = fileURLToPath(new URL('replay.mjs', import.meta.url));

export const FUNCTIONS = Object.keys(WORKERS) as WorkerName[];
export type Processes = readonly (Footprint & Tape)[];

/** Tapes the processes that start until the testbed has converged, for `replayAll`. */
export async function tape(testbed: Testbed): Promise<{ folder: string; tapes: Tape[] }> {
  const folder = await mkdtemp(join(tmpdir(), 'latebind-bench-'));
  await writeFile(
    join(folder, 'config.json'),
    JSON.stringify({ ...testbed.settings, home: undefined }),
  );
  const stop = record(testbed, folder);
  await testbed.converge();
  return { folder, tapes: stop() };
}

/** Runs each taped process again, alone, and deletes the tapes. */
export async function replayAll({
  folder,
  tapes,
}: Awaited<ReturnType<typeof tape>>): Promise<Processes> {
  const processes = [];
  for (const one of tapes) {
    const heapLimit = `--max-old-space-size=${WORKERS[one.function as WorkerName].memoryMiB}`;
    const args = [heapLimit, REPLAY, one.function, one.file, join(folder, 'config.json')];
    const env = { ...process.env, ...PROCESS_ENVIRONMENT };
    const { stdout } = await promisify(execFile)(process.execPath, args, { env });
    processes.push({ ...one, ...(JSON.parse(stdout) as Footprint) });
  }
  await rm(folder, { recursive: true });
  return processes;
}

export function cpuOf(processes: Processes): number {
  return sum(processes.map(({ cpuMs }) => cpuMs));
}

export function memoryRow(work: string, processes: Processes, mebibytes: number): Row {
  const peaks = FUNCTIONS.map((name) =>
    Math.max(0, ...processes.filter((one) => one.function === name).map(({ peakMiB }) => peakMiB)),
  );
  return {
    work: `${work}: peak memory`,
    target: `≤ ${mebibytes} MiB in any function`,
    measured: byFunction(peaks, ' MiB'),
    holds: Math.max(...peaks) <= mebibytes,
  };
}

/** `values` are in the order of `FUNCTIONS`. */
export function byFunction(values: readonly number[], unit: string): string {
  return FUNCTIONS.flatMap((name, index) => {
    const value = values[index];
    return value ? `${name} ${figure(value)}${unit}` : [];
  }).join(', ');
}
