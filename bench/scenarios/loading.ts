import { execFileSync } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CONFIG_FILE, VARIABLES } from '../../functions/environment.js';
import { configSchema } from '../../src/model/config.js';
import { ROOT } from '../../test/e2e/tools.js';
import { figure, type Row } from '../row.js';
import { percentile } from '../statistics.js';
import { configFor, ZONES } from '../testbed.js';

const RUNS = 20;
const BUNDLE = join(ROOT, 'dist/bundles/apply.mjs');

/** The built bundle makes its clients of the table, the queues and the bus as it loads. */
export async function loading(): Promise<Row[]> {
  const folder = await mkdtemp(join(tmpdir(), 'latebind-bench-'));
  const empty = join(folder, 'empty.mjs');
  // Nothing is called, so the values do not matter.
  const env = {
    ...Object.fromEntries(Object.values(VARIABLES).map((name) => [name, 'unused'])),
    LAMBDA_TASK_ROOT: folder,
    AWS_REGION: 'us-east-1',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  };
  const time = (file: string): number => {
    const start = performance.now();
    execFileSync(process.execPath, [file], { env });
    return performance.now() - start;
  };

  try {
    await writeFile(empty, '');
    await writeFile(
      join(folder, CONFIG_FILE),
      JSON.stringify(configSchema.parse(configFor(ZONES))),
    );
    // In turns, so that a change of load affects both alike.
    const pairs = Array.from({ length: RUNS }, () => ({ node: time(empty), bundle: time(BUNDLE) }));
    const median = (which: 'node' | 'bundle'): number =>
      percentile(
        pairs.map((pair) => pair[which]),
        50,
      );
    const ratio = median('bundle') / median('node');
    return [
      {
        work: "Loading an AWS-only function's bundle and making its clients",
        target: '≤ 4 × an empty Node process',
        measured: `${figure(ratio, 1)} × (${figure(median('bundle'))} ms and ${figure(median('node'))} ms)`,
        holds: ratio <= 4,
      },
    ];
  } finally {
    await rm(folder, { recursive: true });
  }
}
