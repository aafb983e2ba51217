import { availableParallelism, cpus, loadavg } from 'node:os';
import Table from 'cli-table3';
import { Argument, Command } from 'commander';
import { quotaRows } from './quotas.js';
import { figure, type Row } from './row.js';
import { Run } from './run.js';
import { arriving, contended, queued } from './scenarios/arrivals.js';
import { backlog } from './scenarios/backlog.js';
import { fleet } from './scenarios/fleet.js';
import { readiness } from './scenarios/readiness.js';
import { scale } from './scenarios/scale.js';
import { single } from './scenarios/single.js';
import { sweep } from './scenarios/sweep.js';

const SCENARIOS: Record<string, (run: Run) => Promise<Row[]>> = {
  queued,
  arriving,
  sweep,
  single,
  readiness,
  backlog,
  scale,
  fleet,
  contended,
};

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
process.env.AWS_EC2_METADATA_DISABLED = 'true';
process.env.METADATA_SERVER_DETECTION = 'none';

const names = Object.keys(SCENARIOS);
const { args } = new Command('npm run bench --')
  .description('Measures latebind against its targets. Exits 1 if one is missed.')
  .addArgument(new Argument('[scenario...]', 'run only these').choices(names))
  .parse();

const run = new Run();
const rows: Row[] = [];
for (const [name, scenario] of Object.entries(SCENARIOS)) {
  if (args.length > 0 && !args.includes(name)) continue;
  console.error(`Running ${name}`);
  try {
    rows.push(...(await scenario(run)));
  } catch (error) {
    console.error(error);
    rows.push({ work: name, target: 'It runs', measured: 'It failed: see above', holds: false });
  }
}
rows.push(...quotaRows(run.histories));

const table = new Table({
  head: ['Work', 'Target', 'Measured', 'Holds'],
  colWidths: [38, 34, 40, 7],
  wordWrap: true,
  style: { head: [], border: [] },
});
for (const { work, target, measured, holds } of rows) {
  table.push([work, target, measured, holds === undefined ? '' : holds ? 'yes' : 'NO']);
}
console.log(table.toString());
console.log(
  `Node ${process.version}, ${availableParallelism()} × ${cpus()[0]?.model}, load ${figure(loadavg()[1] ?? 0, 1)}`,
);
process.exitCode = rows.some(({ holds }) => holds === false) ? 1 : 0;
