import type { CommonOptions, Run } from '../command.js';
import { openDeployment } from '../connect/deployment.js';
import { EXIT } from '../output/exit.js';
import { hasFilters, type Filters } from '../status/matching.js';
import { exitCodeFor, readOverview } from '../status/overview.js';
import { DEFAULT_LIMIT, printRest, printRows, printSweepAndBrake, tally } from '../status/print.js';

interface StatusOptions extends CommonOptions, Filters {
  readonly limit?: number;
}

export const run: Run<StatusOptions> = async (context, options) => {
  const { terminal } = context;
  const deployment = await openDeployment(context, options);
  const { clock, settings } = deployment;
  const overview = await terminal.progress((report) => readOverview(deployment, options, report));
  const { limit = DEFAULT_LIMIT } = options;
  const { links, sweep, problems } = overview;

  if (options.json) terminal.json(overview);
  else {
    if (links.length > 0) {
      printRows(terminal, links.slice(0, limit));
      printRest(terminal, links.length, limit);
      terminal.line();
      terminal.line(tally(links));
    } else if (hasFilters(options)) terminal.line('No claim matches these filters.');
    else
      terminal.line(
        'Nothing is declared. If you have tagged a resource, "latebind explain ARN" says why.',
      );
    if (settings?.mode === 'observe')
      terminal.line('The config says mode: observe, so nothing is written.');
    printSweepAndBrake(terminal, overview, clock.now(), limit);
  }
  return problems.length > 0 ? EXIT.needsPerson : exitCodeFor(links, sweep?.failures);
};
