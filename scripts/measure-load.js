// Compares loading an AWS-only function's bundle, which makes its clients, with an empty Node
// process. Exits 1 above the target. Run it on an idle machine, after a build.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { performance } from 'node:perf_hooks';
import { fileURLToPath } from 'node:url';
import { CONFIG_FILE, VARIABLES } from '../dist/functions/environment.js';
import { configSchema } from '../dist/src/model/config.js';

const RUNS = 20;
const TARGET = 4;

const bundle = fileURLToPath(new URL('../dist/bundles/apply.mjs', import.meta.url));
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'latebind-load-'));
const empty = path.join(folder, 'empty.mjs');
const config = configSchema.parse({ zones: [{ domain: 'example.com' }] });
fs.writeFileSync(empty, '');
fs.writeFileSync(path.join(folder, CONFIG_FILE), JSON.stringify(config));

// Nothing is called, so the values do not matter.
const env = {
  ...Object.fromEntries(Object.values(VARIABLES).map((name) => [name, 'unused'])),
  LAMBDA_TASK_ROOT: folder,
  AWS_REGION: 'us-east-1',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
};

function milliseconds(file) {
  const start = performance.now();
  execFileSync(process.execPath, [file], { env });
  return performance.now() - start;
}

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[RUNS / 2 - 1] + sorted[RUNS / 2]) / 2;
}

// In turns, so that a change of load affects both alike.
const pairs = Array.from({ length: RUNS }, () => [milliseconds(empty), milliseconds(bundle)]);
fs.rmSync(folder, { recursive: true });

const [node, loaded] = [0, 1].map((index) => median(pairs.map((pair) => pair[index])));
const ratio = loaded / node;
console.log(
  `Empty Node ${node.toFixed(0)} ms, the bundle ${loaded.toFixed(0)} ms: ${ratio.toFixed(1)} times (target ${TARGET}; medians of ${RUNS}).`,
);
process.exitCode = ratio <= TARGET ? 0 : 1;
