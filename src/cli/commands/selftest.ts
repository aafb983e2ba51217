import { randomBytes } from 'node:crypto';
import { placeName } from '../../deploy/spokes.js';
import { watchedAccounts, watchedRegions } from '../../model/watched.js';
import type { Place } from '../../model/resource.js';
import { listSome } from '../../model/suggest.js';
import { concurrently } from '../../util/concurrently.js';
import type { CommonOptions, Context, Run } from '../command.js';
import { accessTo, type Access } from '../connect/access.js';
import { findDeployment, openDeployment, type Deployment } from '../connect/deployment.js';
import { isoTime } from '../options/duration.js';
import { CommandError, EXIT } from '../output/exit.js';
import type { Terminal } from '../output/terminal.js';
import { catchingInterrupts } from '../selftest/interruption.js';
import { withLease } from '../selftest/lease.js';
import { planPlaces, type PlacePlan } from '../selftest/plan.js';
import { blankReport, exitCodeOf, printPlaces, type PlaceReport } from '../selftest/report.js';
import type { Session } from '../selftest/session.js';
import type { TestedType } from '../selftest/tested-types.js';
import { Trial } from '../selftest/trial.js';
import { packageVersion } from '../version.js';

interface SelftestOptions extends Omit<CommonOptions, 'region'> {
  readonly account?: readonly string[];
  readonly region?: readonly string[];
  readonly stackRegion?: string;
  readonly type?: TestedType;
  readonly yes?: boolean;
  readonly timeout: number;
}

export const run: Run<SelftestOptions> = async (context, options) => {
  const { terminal } = context;
  if (options.timeout < 1) throw new CommandError('Give --timeout at least 1 second.');
  const access = accessTo(await locate(context, options));
  const { clock, settings } = access;
  const interruption = new AbortController();
  const session: Session = {
    ...access,
    id: randomBytes(5).toString('hex'),
    timeoutMs: options.timeout * 1000,
    signal: interruption.signal,
  };

  const plans = await planPlaces(session, chosenPlaces(access, options), options.type);
  const changes = announce(terminal, plans);
  if (changes && !options.yes && !(await terminal.confirm('Go ahead?'))) {
    terminal.notice('Nothing was changed.');
    return EXIT.couldNotRun;
  }
  const startedAt = isoTime(clock.now());
  const interrupt = (): void => {
    terminal.notice('Interrupted. Deleting what was created; another Ctrl-C leaves it behind.');
    interruption.abort();
  };
  const places = changes
    ? await catchingInterrupts(clock, interrupt, () => runTrials(session, plans, terminal))
    : plans.map(blankReport);

  const interrupted = session.signal.aborted;
  const untestedProjects = settings.gcp?.projects ?? [];
  if (options.json) {
    const versions = { latebind: packageVersion(), node: process.version, os: process.platform };
    const { home: stack, mode } = settings;
    terminal.json({ versions, stack, mode, startedAt, interrupted, places, untestedProjects });
  } else {
    printPlaces(terminal, places);
    if (interrupted)
      terminal.line(
        'The test was interrupted. Any link that it created is deleted within minutes.',
      );
    if (untestedProjects.length > 0)
      terminal.line(`Google projects are not tested: ${listSome(untestedProjects)}.`);
  }
  return interrupted ? EXIT.couldNotRun : exitCodeOf(places);
};

/** Finds the stack. It tries the first `--region`, as other commands would. */
async function locate(context: Context, options: SelftestOptions): Promise<Deployment> {
  const { stackRegion, region: [first] = [] } = options;
  if (first && !stackRegion) {
    const found = await findDeployment(await context.connect({ ...options, region: first }));
    if (!('absent' in found)) return found;
  }
  return openDeployment(context, { ...options, region: stackRegion }, '--stack-region');
}

function chosenPlaces({ settings, cloud }: Access, options: SelftestOptions): Place[] {
  const narrowed = (watched: string[], given: readonly string[] = watched): string[] => {
    const stray = given.find((one) => !watched.includes(one));
    if (stray === undefined) return watched.filter((one) => given.includes(one));
    throw new CommandError(
      `The deployed config does not watch ${stray}. It watches ${listSome(watched)}.`,
    );
  };
  const regions = narrowed(watchedRegions(settings), options.region);
  // Of an organization's many members, only those that can be tested are chosen by default.
  const accounts = narrowed(watchedAccounts(settings), options.account).filter(
    (account) =>
      options.account ?? (cloud.hasProfile(account) || settings.accounts.includes(account)),
  );
  return accounts.flatMap((account) => regions.map((region) => ({ account, region })));
}

/** Prints what the test would create and delete. Returns false if there is nothing. */
function announce(terminal: Terminal, plans: readonly PlacePlan[]): boolean {
  const lines = plans.flatMap(({ place, probe, leftovers }) =>
    [
      ...(typeof probe === 'string'
        ? []
        : [
            `Create ${probe.blueprint.description}. Its tag asks for ${probe.declaration.description}. Then delete it.`,
          ]),
      ...leftovers.map(({ name }) => `Delete ${name}, which an earlier run has left.`),
    ].map((line) => `  ${placeName(place)}: ${line}`),
  );
  if (lines.length > 0) terminal.notice('The selftest will do this, at no charge:');
  for (const line of lines) terminal.notice(line);
  return lines.length > 0;
}

function runTrials(
  session: Session,
  plans: readonly PlacePlan[],
  terminal: Terminal,
): Promise<PlaceReport[]> {
  // Print a line for each step. A spinner shows only one place, and exits the process on Ctrl-C.
  return withLease(session, () =>
    concurrently(plans, (plan) =>
      new Trial(session, plan, (text) =>
        terminal.notice(`${placeName(plan.place)}: ${text}`),
      ).run(),
    ),
  );
}
