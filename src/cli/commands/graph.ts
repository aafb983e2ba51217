import type { CommonOptions, Run } from '../command.js';
import { openDeployment } from '../connect/deployment.js';
import { eachEntryOf } from '../explain/each.js';
import { graphOf, mermaidLines } from '../output/mermaid.js';
import { readEntries } from '../status/entries.js';
import { byUrgency, queryFor, type Filters } from '../status/matching.js';
import { exitCodeFor } from '../status/overview.js';

export const run: Run<CommonOptions & Filters> = async (context, options) => {
  const { terminal } = context;
  const { ledger, settings } = await openDeployment(context, options);
  const query = queryFor(options, settings);
  const entries = byUrgency(
    await terminal.progress((report) => readEntries(ledger, query, report)),
  );
  const graph = graphOf(
    entries.map(({ row, key }) => ({ ...row, each: eachEntryOf(key, settings) })),
  );
  if (options.json) terminal.json(graph);
  else for (const line of mermaidLines(graph)) terminal.line(line);
  return exitCodeFor(entries.map(({ row }) => row));
};
