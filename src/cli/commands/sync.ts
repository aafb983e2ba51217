import { randomUUID } from 'node:crypto';
import type { Ledger } from '../../engine/ledger/ledger.js';
import { readBacklog } from '../../engine/ledger/snapshot.js';
import { requestSweep } from '../../engine/requests/requests.js';
import { needsPerson } from '../../model/status.js';
import type { CommonOptions, Run } from '../command.js';
import { openDeployment } from '../connect/deployment.js';
import { waitWithProgress } from '../connect/poll.js';
import { CommandError } from '../output/exit.js';
import { counted } from '../output/plural.js';
import { readEntries } from '../status/entries.js';
import { exitCodeFor, hasSwept, readOverview } from '../status/overview.js';
import { DEFAULT_LIMIT, printMessages, printSweepAndBrake, tally } from '../status/print.js';

interface SyncOptions extends CommonOptions {
  readonly confirm?: boolean;
  readonly full?: boolean;
  readonly timeout: number;
}

export const run: Run<SyncOptions> = async (context, options) => {
  const { terminal } = context;
  const deployment = await openDeployment(context, options);
  const { ledger, clock } = deployment;
  if (options.confirm) {
    const held = await readEntries(ledger, { keep: ({ row }) => row.reason === 'WithdrawalLimit' });
    const withheld = new Set(held.map(({ row }) => row.id));
    terminal.notice(`Confirming ${counted(withheld.size, 'withheld removal')}.`);
    for (const id of withheld) terminal.notice(`  ${id}`);
  }

  const request = randomUUID();
  await requestSweep(deployment, request, options.confirm ?? false, options.full);
  const deadline = clock.now() + options.timeout * 1000;
  for (const step of [() => sweepStep(ledger, request), () => applyStep(ledger)]) {
    const left = (deadline - clock.now()) / 1000;
    const unfinished = await waitWithProgress(terminal, clock, left, step, (text) => text);
    if (!unfinished) continue;
    throw new CommandError(
      `Gave up after ${options.timeout} s at "${unfinished}". The deployment is still working on it. Raise --timeout, or run "latebind doctor".`,
    );
  }

  const overview = await readOverview(deployment);
  if (options.json) terminal.json(overview);
  else {
    terminal.line(tally(overview.links));
    printSweepAndBrake(terminal, overview, clock.now());
    const troubled = overview.links.filter(needsPerson);
    printMessages(terminal, troubled.slice(0, DEFAULT_LIMIT));
    if (troubled.length > DEFAULT_LIMIT)
      terminal.line('"latebind status --limit all" shows the rest.');
  }
  return exitCodeFor(overview.links, overview.sweep?.failures);
};

async function applyStep(ledger: Ledger): Promise<string | undefined> {
  const backlog = await readBacklog(ledger);
  return backlog > 0 ? `Comparing and writing: ${backlog} to go` : undefined;
}

/** The progress of the requested sweep. Undefined once it has finished. */
async function sweepStep(ledger: Ledger, request: string): Promise<string | undefined> {
  const sweep = await ledger.control('sweep');
  if (hasSwept(sweep, request)) return undefined;
  if (!sweep?.requests.includes(request)) return 'Waiting for the sweep to start';
  return `Sweeping: ${sweep.done} of ${counted(sweep.total, 'listing')}`;
}
