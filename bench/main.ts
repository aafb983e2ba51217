import { Argument, Command } from 'commander';
import { printTable } from './print.js';
import { quotaRows } from './quotas.js';
import type { Row } from './row.js';
import { Run } from './run.js';
import { arriving, contended, queued } from './scenarios/arrivals.js';
import { backlog } from './scenarios/backlog.js';
import { deletion } from './scenarios/deletion.js';
import { fleet } from './scenarios/fleet.js';
import { isolation } from './scenarios/isolation.js';
import { manyZones } from './scenarios/many-zones.js';
import { loading } from './scenarios/loading.js';
import { month } from './scenarios/month.js';
import { opentofu } from './scenarios/opentofu.js';
import { organization } from './scenarios/organization.js';
import { readiness } from './scenarios/readiness.js';
import { certificates, weights } from './scenarios/records.js';
import { firstSweep, largeSweep, scale } from './scenarios/scale.js';
import { single } from './scenarios/single.js';
import { sweep } from './scenarios/sweep.js';
import { targets } from './scenarios/targets.js';
import { tasks } from './scenarios/tasks.js';

const SCENARIOS: Record<string, (run: Run) => Promise<Row[]>> = {
  queued,
  arriving,
  sweep,
  single,
  readiness,
  certificates,
  weights,
  backlog,
  scale,
  'first-sweep': firstSweep,
  'large-sweep': largeSweep,
  fleet,
  'many-zones': manyZones,
  isolation,
  deletion,
  targets,
  tasks,
  contended,
  loading,
  month,
  organization,
  opentofu,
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

printTable(rows);
process.exitCode = rows.some(({ holds }) => holds === false) ? 1 : 0;
