import { systemClock, type Item } from '../../src/engine/contracts/ports.js';
import { Ledger } from '../../src/engine/ledger/ledger.js';
import { accountOfFailure } from '../../src/engine/sweep/failures.js';
import { addBills, MONTH_MS, standingBill, workBill, type Bill } from '../bill.js';
import { cpuOf, memoryRow, replayAll, tape } from '../footprint.js';
import { figure, seconds, type Row } from '../row.js';
import type { Run } from '../run.js';
import { sum } from '../statistics.js';
import { statusOnMoto } from '../status-cpu.js';
import { ZONES, type Testbed } from '../testbed.js';

const ACCOUNTS = 1000;
const REGIONS = ['us-east-1', 'eu-central-1'];
/** One account in five has links. */
const ACTIVE_EVERY = 5;
const LINKS_PER_ACCOUNT = 25;
const FAILING = 50;
const CONFLICTS = 10;
const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const SWEEP_LIMIT_MS = 5 * MINUTE_MS;

interface Company {
  readonly testbed: Testbed;
  readonly unit: string;
  readonly accounts: readonly string[];
  /** What finding and writing every link cost. */
  readonly firstSweep: Bill;
  readonly firstSweepMs: number;
}

export async function organization(run: Run): Promise<Row[]> {
  const small = await run.onTestbed(async (testbed) => {
    return convergedSweep(await found(testbed, ACCOUNTS / 10));
  }, ZONES);
  const { large, rows, items } = await run.onTestbed(async (testbed) => {
    const company = await found(testbed, ACCOUNTS);
    const large = await convergedSweep(company);
    const rows = [
      {
        work: 'Its first sweep, which lists every kind everywhere',
        target: '',
        measured: seconds(company.firstSweepMs),
      },
      await month(company),
      ...(await newAccount(company)),
      await failingAccounts(company, 'deny the role'),
      await failingAccounts(company, 'time out'),
    ];
    return { large, rows, items: await ledgerWithConflicts(company) };
  }, ZONES);

  const [few, many] = [await replayAll(small.taped), await replayAll(large.taped)];
  const [calls, cpu] = [large.calls / small.calls, cpuOf(many) / cpuOf(few)];
  const status = await statusOnMoto(items, ['--state', 'Conflict']);
  return [
    {
      work: '1,000 accounts, 2 regions, 5,000 links: a converged sweep',
      target: '≤ 300 s',
      measured: seconds(large.elapsedMs),
      holds: large.elapsedMs <= SWEEP_LIMIT_MS,
    },
    {
      work: 'The same: calls for each place with nothing declared',
      target: '≤ 4',
      measured: figure(large.callsPerEmptyPlace, 2),
      holds: large.callsPerEmptyPlace <= 4,
    },
    memoryRow('The same', many, 256),
    {
      work: 'The same: calls and CPU',
      target: '≤ 11 × those of 100 accounts',
      measured: `${figure(calls, 1)} × (${figure(large.calls)} calls) and ${figure(cpu, 1)} × (${seconds(cpuOf(many))})`,
      holds: calls <= 11 && cpu <= 11,
    },
    ...rows,
    {
      work: 'status --state Conflict, on moto',
      target: '≤ 3 s of CPU',
      measured: `${seconds(status.cpuMs)}, for ${status.rows.length} rows of ${figure(items.length)} items`,
      holds: status.cpuMs <= 3000 && status.rows.length === CONFLICTS,
    },
  ];
}

/** Deploys into an organization in which everything is tagged already. */
async function found(testbed: Testbed, size: number): Promise<Company> {
  const { organization, rds } = testbed.aws;
  const unit = organization.createUnit({ name: 'workloads' });
  const teams = Array.from({ length: size / 20 }, (_, n) =>
    organization.createUnit({ name: `team-${n}`, parent: unit }),
  );
  const accounts = Array.from({ length: size }, (_, n) => String(200_000_000_000 + n));
  const { deliveries } = testbed.bus;
  testbed.bus.deliveries = () => [];
  for (const [index, id] of accounts.entries()) {
    organization.addAccount({ id, unit: teams[index % teams.length] });
    // Every place has tags, though most have none of latebind's.
    for (const region of REGIONS) {
      rds.instances.create({ account: id, region, tags: { team: id }, delayMs: 0 });
    }
    for (let made = 0; index % ACTIVE_EVERY === 0 && made < LINKS_PER_ACCOUNT; made++) {
      testbed.addDatabase(0, id, REGIONS[made % REGIONS.length]);
    }
  }
  await testbed.runUntilIdle();
  testbed.bus.deliveries = deliveries;

  const config = {
    organization: { id: organization.id, units: [unit] },
    regions: REGIONS,
    zones: ZONES.map(({ domain }) => ({ domain, claimants: [unit] })),
  };
  testbed.deploy({ config }).reset();
  await testbed.converge();
  return {
    testbed,
    unit,
    accounts,
    firstSweep: workBill(testbed, 1),
    firstSweepMs: testbed.elapsedMs,
  };
}

/** Orders a sweep `intervalMs` after the last began, which decides how many full listings are due. */
async function orderSweep(testbed: Testbed, intervalMs = HOUR_MS): Promise<void> {
  const last = await new Ledger(testbed.stack.table, systemClock).control('sweep');
  await testbed.runFor(Math.max(0, (last?.startedAt ?? 0) + intervalMs - Date.now()));
  testbed.deploy({ announced: false }).reset();
  testbed.stack.orderSweep();
}

async function convergedSweep({ testbed, accounts }: Company): Promise<{
  taped: Awaited<ReturnType<typeof tape>>;
  elapsedMs: number;
  calls: number;
  callsPerEmptyPlace: number;
}> {
  await orderSweep(testbed);
  const taped = await tape(testbed);
  if (testbed.batches.length > 0) throw new Error('A converged sweep wrote to Route 53.');

  const { calls, stack, startedAt } = testbed;
  const empty = new Set(accounts.filter((_, index) => index % ACTIVE_EVERY !== 0));
  return {
    taped,
    elapsedMs: Math.max(...stack.invocations.map(({ endedAt = NaN }) => endedAt)) - startedAt,
    calls: sum(calls.map(({ requests }) => requests)),
    callsPerEmptyPlace:
      calls.filter(({ account }) => empty.has(account)).length / (empty.size * REGIONS.length),
  };
}

/** One sweep at each interval stands for all. The testbed has just done an hourly one. */
async function month({ testbed, firstSweep }: Company): Promise<Row> {
  const billAt = (intervalMs: number): Bill =>
    addBills([standingBill(testbed), firstSweep, workBill(testbed, MONTH_MS / intervalMs)]);
  const hourly = billAt(HOUR_MS);
  await orderSweep(testbed, 15 * MINUTE_MS);
  await testbed.converge();
  const quarterHourly = billAt(15 * MINUTE_MS);
  const text = (bill: Bill): string => {
    const items = Object.entries(bill).map(([item, usd]) => `${item} ${figure(usd, 2)}`);
    return `${figure(sum(Object.values(bill)), 2)} USD: ${items.join(', ')}`;
  };
  return {
    work: 'A month of it at sweepMinutes: 60',
    target: '≤ 25 USD',
    measured: `${text(hourly)}. At 15: ${text(quarterHourly)}`,
    holds: sum(Object.values(hourly)) <= 25,
  };
}

/** Its database sends no event. A sweep has just begun, so that the new account is not first in line. */
async function newAccount({ testbed, unit }: Company): Promise<Row[]> {
  const join = async (id: string, silent: boolean): Promise<number> => {
    const name = testbed.addDatabase(0, id);
    await testbed.runFor(MINUTE_MS);
    if (!silent) {
      await orderSweep(testbed, 0);
      await testbed.runFor(20_000);
    }
    testbed.aws.organization.addAccount({ id, unit, silent });
    if (silent) await orderSweep(testbed, 0);
    const since = Date.now();
    await testbed.converge();
    return testbed.changedAt(name) - since;
  };
  const [announced, unannounced] = [
    await join('300000000000', false),
    await join('300000000001', true),
  ];
  return [
    {
      work: "A new account's first record, after its membership event",
      target: '≤ 60 s',
      measured: seconds(announced),
      holds: announced <= MINUTE_MS,
    },
    {
      work: 'The same without the event, from the start of the next sweep',
      target: '≤ 300 s',
      measured: seconds(unannounced),
      holds: unannounced <= SWEEP_LIMIT_MS,
    },
  ];
}

/** They are spread over the organization, and some have links. Others have a record to be found. */
async function failingAccounts(
  { testbed, accounts }: Company,
  how: 'deny the role' | 'time out',
): Promise<Row> {
  const failing = new Set(accounts.filter((_, index) => index % 19 === 0).slice(0, FAILING));
  const healthy = accounts.filter((account) => !failing.has(account));
  const { organization } = testbed.aws;
  const { deliveries } = testbed.bus;
  testbed.bus.deliveries = () => [];
  const names = healthy
    .filter((_, index) => index % 100 === 49)
    .map((id) => testbed.addDatabase(0, id));
  await testbed.runUntilIdle();
  testbed.bus.deliveries = deliveries;

  if (how === 'deny the role')
    for (const account of failing) organization.withoutSpoke.add(account);
  const stop = testbed.wire.inject(({ account, service }) =>
    how === 'time out' && failing.has(account) && service !== 'sts'
      ? { type: 'delay', ms: 2 * MINUTE_MS }
      : undefined,
  );
  await orderSweep(testbed, 0);
  await testbed.runFor(2 * SWEEP_LIMIT_MS);
  const sweep = await new Ledger(testbed.stack.table, systemClock).control('sweep');
  const named = new Set(sweep?.failures.map(accountOfFailure));
  const elapsedMs =
    Math.max(sweep?.finishedAt ?? Infinity, ...names.map((name) => testbed.changedAt(name))) -
    testbed.startedAt;
  const deleted = testbed.changes.filter(({ Action }) => Action === 'DELETE').length;
  stop();
  organization.withoutSpoke.clear();
  await testbed.converge();
  return {
    work: `${FAILING} of its accounts ${how}`,
    target: `The others in ≤ 300 s; nothing deleted; all ${FAILING} named`,
    measured: `${seconds(elapsedMs)}; ${deleted} deleted; ${named.size} named`,
    holds:
      elapsedMs <= SWEEP_LIMIT_MS &&
      deleted === 0 &&
      named.size === FAILING &&
      [...failing].every((account) => named.has(account)),
  };
}

/** Two databases that appear together and want one name are both in `Conflict`. */
async function ledgerWithConflicts({ testbed, accounts }: Company): Promise<Item[]> {
  for (const [index, account] of accounts.slice(0, CONFLICTS).entries()) {
    const tags = { 'latebind:dns': `wanted-${Math.floor(index / 2)}.${ZONES[0].domain}` };
    testbed.aws.rds.instances.create({ account, tags, delayMs: 0, silent: true });
  }
  await orderSweep(testbed, 0);
  await testbed.converge();
  return testbed.stack.table.items();
}
