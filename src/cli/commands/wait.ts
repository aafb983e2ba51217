import { defaultSettings } from '../../model/config.js';
import type { StatusRow } from '../../model/status.js';
import { listSome } from '../../model/suggest.js';
import type { CommonOptions, Run } from '../command.js';
import { openDeployment } from '../connect/deployment.js';
import { waitWithProgress } from '../connect/poll.js';
import { EXIT } from '../output/exit.js';
import { styled } from '../output/terminal.js';
import { readEntries } from '../status/entries.js';
import { isNamed, queryForNames } from '../status/matching.js';
import { printMessages } from '../status/print.js';
import { warnOfStalls } from '../status/stalls.js';

interface WaitOptions extends CommonOptions {
  readonly gone?: boolean;
  readonly timeout: number;
}

interface Awaited {
  readonly name: string;
  readonly done: boolean;
  readonly links: readonly StatusRow[];
}

export const run: Run<WaitOptions, [names: string[]]> = async (context, options, [names]) => {
  const { terminal } = context;
  const deployment = await openDeployment(context, options);
  const { ledger, clock, cloud } = deployment;
  await warnOfStalls(terminal, deployment);
  const settings = defaultSettings(cloud.home);
  const [goal, isDone] = options.gone ? ['gone', isGone] : ['Ready', isReady];

  const read = async (): Promise<Awaited[]> => {
    const entries = await readEntries(ledger, queryForNames(names, settings));
    return names.map((name) => {
      const links = entries.filter(isNamed(name, settings)).map(({ row }) => row);
      return { name, done: isDone(links), links };
    });
  };
  const awaited = await waitWithProgress(terminal, clock, options.timeout, read, (all) => {
    const open = all.filter(({ done }) => !done);
    return open.length > 0 ? `Waiting for ${listSome(open.map(progressText), 3)}` : undefined;
  });

  if (options.json) terminal.json({ names: awaited });
  else {
    for (const { name, done, links } of awaited) {
      const values = new Set(
        links.flatMap(({ state, value }) => (state === 'Ready' ? (value ?? []) : [])),
      );
      if (done && options.gone && links.length > 0) {
        terminal.line(
          `latebind owns no link named ${name}. Links that it released or did not create are left in place.`,
        );
      } else if (done)
        terminal.line(
          `${name} is `,
          styled('green', goal),
          values.size > 0 ? `: ${[...values].join(' ')}` : '.',
        );
      else {
        terminal.line(
          styled('red', `${name} is not ${goal} after ${options.timeout} s.`),
          ' "latebind explain" says more.',
        );
        if (links.length === 0) terminal.line('  latebind has seen no declaration for it.');
        printMessages(terminal, links);
      }
    }
  }
  return awaited.every(({ done }) => done) ? EXIT.ok : EXIT.needsPerson;
};

/** Whether each link has a `Ready` claim. A name can have links in two zones. */
function isReady(rows: readonly StatusRow[]): boolean {
  const ready = new Set(rows.filter(({ state }) => state === 'Ready').map(({ id }) => id));
  return (
    ready.size > 0 &&
    rows.every(({ id, state }) => (id === null ? state !== 'Waiting' : ready.has(id)))
  );
}

/** Whether the link is gone. Its claims can remain, waiting for a new source or standing by. */
function isGone(rows: readonly StatusRow[]): boolean {
  return !rows.some(({ owned, state }) => owned || state === 'Ready');
}

function progressText({ name, links }: Awaited): string {
  const states = new Set(links.map(({ state, reason }) => `${state}: ${reason}`));
  return `${name} (${[...states].join('; ') || 'not known yet'})`;
}
