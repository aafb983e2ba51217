import { WORKERS } from '../../src/model/topology.js';
import {
  byFunction,
  cpuOf,
  FUNCTIONS,
  memoryRow,
  replayAll,
  tape,
  type Processes,
} from '../footprint.js';
import { figure, seconds, type Row } from '../row.js';
import type { Run } from '../run.js';
import { ZONES, type Testbed } from '../testbed.js';
import { BACKLOG } from './backlog.js';

interface Cost {
  readonly route53Calls: number;
  readonly elapsedMs: number;
  /** Of each function's longest invocation, as a share of its time-out. */
  readonly longest: number[];
  readonly processes: Processes;
}

export async function scale(run: Run): Promise<Row[]> {
  const small = await costOf(run, (testbed) => testbed.queueDatabases(BACKLOG / 10));
  const large = await costOf(run, (testbed) => testbed.queueDatabases(BACKLOG));
  const [largeMs, smallMs] = [cpuOf(large.processes), cpuOf(small.processes)];
  const ratio = largeMs / smallMs;
  return [
    {
      work: '10,000 from events, end to end',
      target: '',
      measured: `${large.route53Calls} Route 53 calls, ${seconds(large.elapsedMs)}`,
    },
    {
      work: 'The same: CPU of the functions',
      target: '≤ 11 × that of 1,000',
      measured: `${figure(ratio, 1)} × (${seconds(largeMs)} and ${seconds(smallMs)})`,
      holds: ratio <= 11,
    },
    ...limits('The same', large),
  ];
}

/** A first deployment, into an account in which everything is tagged already. */
export async function firstSweep(run: Run): Promise<Row[]> {
  const cost = await costOf(run, (testbed) => {
    testbed.bus.deliveries = () => [];
    for (let made = 0; made < BACKLOG; made++) testbed.addDatabase();
    testbed.stack.orderSweep();
  });
  return [
    {
      work: '10,000 found by a sweep, end to end',
      target: '≤ 180 s',
      measured: `${cost.route53Calls} Route 53 calls, ${seconds(cost.elapsedMs)}`,
      holds: cost.elapsedMs <= 180_000,
    },
    ...limits('The same', cost, { mebibytes: 160, percent: 25 }),
  ];
}

/** What such an account does every 15 minutes. */
export async function largeSweep(run: Run): Promise<Row[]> {
  const cost = await costOf(run, async (testbed) => {
    await testbed.queueDatabases(BACKLOG);
    await testbed.converge();
    testbed.deploy({ announced: false }).reset();
    testbed.stack.orderSweep();
  });
  const measured = `${cost.route53Calls} Route 53 calls`;
  return [
    { work: 'A sweep over 10,000, converged', target: '', measured },
    ...limits('The same', cost),
  ];
}

function limits(
  work: string,
  { processes, longest }: Cost,
  { mebibytes, percent } = { mebibytes: 256, percent: 50 },
): Row[] {
  return [
    memoryRow(work, processes, mebibytes),
    {
      work: `${work}: longest invocation`,
      target: `≤ ${percent}% of its time-out`,
      measured: byFunction(longest, '%'),
      holds: Math.max(...longest) <= percent,
    },
  ];
}

/** Tapes the work in the sandbox, and then replays each function's process alone. */
async function costOf(
  run: Run,
  prepare: (testbed: Testbed) => Promise<void> | void,
): Promise<Cost> {
  const { taped, ...cost } = await run.onTestbed(async (testbed) => {
    await prepare(testbed);
    const taped = await tape(testbed);
    const { stack, startedAt, route53Calls, elapsedMs } = testbed;
    const longest = FUNCTIONS.map((name) => {
      const own = stack.invocations.filter(
        (one) => one.function === name && one.startedAt >= startedAt,
      );
      const ms = Math.max(0, ...own.map((one) => (one.endedAt ?? Infinity) - one.startedAt));
      return (100 * ms) / (WORKERS[name].timeoutSeconds * 1000);
    });
    return { taped, route53Calls: route53Calls.length, elapsedMs, longest };
  }, ZONES);
  return { ...cost, processes: await replayAll(taped) };
}
