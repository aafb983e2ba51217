// Usage: node scripts/mutate.js [INVARIANT…]. Breaks each invariant in a copy of the project, and
// runs the simulation and a named test on it. Exits 1 if neither notices.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import Table from 'cli-table3';
import { MUTATIONS } from './mutations.js';

const HISTORIES = 500;
const COPIED = ['src', 'test', 'scripts', 'package.json', 'jest.config.js', 'tsconfig.json'];

const root = fileURLToPath(new URL('..', import.meta.url));
const wanted = process.argv.slice(2);
const unknown = wanted.find((word) => !MUTATIONS.some(({ invariant }) => `${invariant}` === word));
if (unknown !== undefined) {
  console.error(`"${unknown}" is not the number of an invariant. Usage: npm run mutate -- [1-11…]`);
  process.exit(2);
}
const chosen = MUTATIONS.filter((one) => !wanted.length || wanted.includes(`${one.invariant}`));
const copy = fs.mkdtempSync(path.join(os.tmpdir(), 'latebind-mutant-'));

function run(command, ...args) {
  return spawnSync(command, args, { cwd: copy, encoding: 'utf8', maxBuffer: Infinity });
}

/** `check` is the one that failed first. A history that merely throws has caught nothing. */
function simulate() {
  const args = ['--count', `${HISTORIES}`, '--bail', '--no-shrink'];
  const { stdout, stderr, status } = run(process.execPath, 'scripts/simulate.js', ...args);
  if (!/^\d+ histories in/m.test(stdout)) throw new Error(`The simulation did not run: ${stderr}`);
  const check = /^Seed \d+: (?!error|no-bug)([a-z-]+):/m.exec(stdout)?.[1];
  return { failed: status !== 0, check };
}

function failsTests(names) {
  const args = ['test/engine', '--json', '--testNamePattern', names.join('|')];
  const { stdout } = run('npm', 'run', '--silent', 'jest', '--', ...args);
  const { numFailedTests, numPassedTests } = JSON.parse(stdout);
  if (numFailedTests + numPassedTests === 0) throw new Error(`No test has run for ${names}.`);
  return numFailedTests > 0;
}

function tryMutant({ file, from, to, test }) {
  const original = fs.readFileSync(path.join(root, file), 'utf8');
  fs.writeFileSync(path.join(copy, file), original.replace(from, to));
  const result = { check: simulate().check, testFails: failsTests([test]) };
  fs.writeFileSync(path.join(copy, file), original);
  return result;
}

try {
  for (const name of COPIED) {
    fs.cpSync(path.join(root, name), path.join(copy, name), { recursive: true });
  }
  fs.symlinkSync(path.join(root, 'node_modules'), path.join(copy, 'node_modules'));
  if (simulate().failed || failsTests(chosen.map(({ test }) => test))) {
    throw new Error('The checks fail before anything is broken.');
  }

  const head = ['Invariant', 'Fault', 'Simulation', 'Named test'];
  const table = new Table({ head, style: { head: [], border: [], compact: true } });
  for (const mutation of chosen) {
    console.error(`${mutation.invariant}: ${mutation.fault}`);
    const { check, testFails } = tryMutant(mutation);
    table.push([mutation.invariant, mutation.fault, check ?? '-', testFails ? 'fails' : '-']);
    if (!check && !testFails) process.exitCode = 1;
  }
  console.log(table.toString());
  console.log(process.exitCode ? 'A fault went unnoticed.' : 'Every fault was caught.');
} finally {
  fs.rmSync(copy, { recursive: true });
}
