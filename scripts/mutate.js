// Usage: node scripts/mutate.js [INVARIANT…]. Breaks each invariant, and plays histories until one
// fails. Exits 1 unless the simulation catches every fault.
import Table from 'cli-table3';
import { MUTATIONS } from './mutations.js';
import { runSimulation } from './simulation-bundle.js';

const SEARCH = ['--seed', '1', '--count', '3000', '--workers', '1', '--bail', '--no-shrink'];

const wanted = process.argv.slice(2);
const unknown = wanted.find((word) => !MUTATIONS.some(({ invariant }) => `${invariant}` === word));
if (unknown !== undefined) {
  console.error(`"${unknown}" is not the number of an invariant. Usage: npm run mutate -- [1-12…]`);
  process.exit(2);
}
const chosen = MUTATIONS.filter((one) => !wanted.length || wanted.includes(`${one.invariant}`));

/** Returns the first history that fails a check. One that merely throws has caught nothing. */
async function firstFailure(mutation) {
  const { stdout, stderr } = await runSimulation(SEARCH, { mutation });
  if (!/^\d+ histories in/m.test(stdout)) throw new Error(`The simulation did not run: ${stderr}`);
  return /^Seed (?<seed>\d+): (?!error|no-bug)(?<check>[a-z-]+):/m.exec(stdout)?.groups;
}

const head = ['Invariant', 'Fault', 'Check', 'Seed'];
const table = new Table({ head, style: { head: [], border: [], compact: true } });
const seeds = new Set();
for (const mutation of chosen) {
  const failure = await firstFailure(mutation);
  console.error(`${mutation.fault}: ${failure ? `seed ${failure.seed}` : 'not caught'}`);
  table.push([mutation.invariant, mutation.fault, failure?.check ?? '-', failure?.seed ?? '-']);
  if (failure) seeds.add(failure.seed);
  else process.exitCode = 1;
}
console.log(table.toString());

if (seeds.size > 0 && (await runSimulation(['--no-shrink', '--replay', ...seeds])).status !== 0) {
  throw new Error('One of these histories also fails without a mutation.');
}
console.log(process.exitCode ? 'A fault went unnoticed.' : 'The simulation caught every fault.');
