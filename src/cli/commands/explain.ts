import { CLOUD_CONCURRENCY, concurrently } from '../../util/concurrently.js';
import type { CommonOptions, Run } from '../command.js';
import { accessTo, type Access } from '../connect/access.js';
import { openDeployment } from '../connect/deployment.js';
import { linksOf } from '../connect/live-link.js';
import type { EachMatch } from '../explain/each.js';
import { findSubjects, type Finding } from '../explain/find.js';
import {
  explainLink,
  explainProblem,
  lastEntries,
  type ExplainedLink,
} from '../explain/known-link.js';
import { printExplanation, printLastEntries } from '../explain/print-explanation.js';
import type { PrintedEntry } from '../history/print.js';
import { CommandError, EXIT } from '../output/exit.js';
import { styled, type Terminal } from '../output/terminal.js';
import { readEntries } from '../status/entries.js';
import { byUrgency, hasFilters, queryFor, type Filters } from '../status/matching.js';
import { exitCodeFor } from '../status/overview.js';
import { printRest } from '../status/print.js';
import { warnOfStalls } from '../status/stalls.js';

/** Each link takes several lines, and reads of the cloud. */
const DEFAULT_LIMIT = 20;
const REPORT_EVERY = 20;

interface ExplainOptions extends CommonOptions, Filters {
  readonly limit?: number;
}

interface Answer {
  readonly subject: string;
  readonly links: readonly ExplainedLink[];
  readonly unknown: readonly string[];
  readonly each: readonly EachMatch[];
  /** If the subject has no link now: the last entries of the links that had its name. */
  readonly history: readonly PrintedEntry[];
  /** How many links there are, of which the limit may have left some out. */
  readonly total: number;
}

export const run: Run<ExplainOptions, [words: string[]]> = async (context, options, [words]) => {
  const { terminal } = context;
  if (words.length === 0 && !hasFilters(options)) {
    throw new CommandError('Give a name, an ID or a resource, or a filter such as --account.');
  }
  const access = accessTo(await openDeployment(context, options));
  const query = queryFor(options, access.settings);
  const limit = options.json ? Infinity : (options.limit ?? DEFAULT_LIMIT);
  await warnOfStalls(terminal, access);

  const answers: Answer[] = [];
  const findings = await terminal.progress(async (report) => {
    const found: Finding[] =
      words.length > 0
        ? await findSubjects(words, access, report)
        : [
            {
              subject: '',
              entries: await readEntries(access.ledger, query, report),
              unknown: [],
              each: [],
            },
          ];
    const narrowed = found.map((one): Finding => {
      const entries = one.entries.filter((entry) => query.keep(entry));
      const isFilteredOut = entries.length === 0 && one.entries.length > 0;
      const unknown = isFilteredOut
        ? [`No claim of ${one.subject} matches these filters.`]
        : one.unknown;
      return { ...one, entries, unknown };
    });
    for (const finding of narrowed) answers.push(await answer(finding, limit, access, report));
    return narrowed;
  });

  const links = answers.flatMap((one) => one.links);
  const unknown = answers.flatMap((one) => one.unknown);
  if (options.json) {
    const each = answers.flatMap((one) => one.each);
    terminal.json({
      ...asJson({ links, unknown, each, history: answers.flatMap((one) => one.history) }),
      ...(answers.length > 1 && { answers: answers.map(asJson) }),
    });
  } else printAnswers(terminal, answers);
  if (unknown.length > 0) return EXIT.needsPerson;
  const found = findings.flatMap(({ entries }) => entries.map(({ row }) => row));
  return exitCodeFor([...found, ...links.flatMap(({ claims }) => claims)]);
};

async function answer(
  { subject, entries, unknown, each }: Finding,
  limit: number,
  access: Access,
  report: (text: string) => void,
): Promise<Answer> {
  const problems = entries.filter(({ link }) => !link);
  const total = linksOf(entries).length + problems.length;
  const shown = linksOf(total > limit ? byUrgency(entries) : entries).slice(0, limit);
  let done = 0;
  const links = await concurrently(
    shown,
    async (link) => {
      const explained = await explainLink(link, access);
      if (++done % REPORT_EVERY === 0)
        report(`Reading the cloud: ${done} of ${shown.length} links`);
      return explained;
    },
    CLOUD_CONCURRENCY,
  );
  const unlinked = problems
    .slice(0, limit - links.length)
    .map((one) => explainProblem(one, access));
  const history = subject && shown.length === 0 ? await lastEntries(subject, access) : [];
  return { subject, links: [...links, ...unlinked], unknown, each, history, total };
}

function asJson({ subject, links, unknown, each = [], history = [] }: Partial<Answer>): object {
  return {
    subject,
    links,
    unknown,
    ...(each.length > 0 && { each }),
    ...(history.length > 0 && { history }),
  };
}

function printAnswers(terminal: Terminal, answers: readonly Answer[]): void {
  answers.forEach(({ subject, links, unknown, each, history, total }, position) => {
    if (position > 0) terminal.line();
    if (answers.length > 1) terminal.line(styled('cyan', `== ${subject}`));
    links.forEach((link, index) => {
      if (index > 0) terminal.line();
      printExplanation(terminal, link);
    });
    printRest(terminal, total, links.length);
    if (total + unknown.length === 0) terminal.line('No claim matches these filters.');
    for (const line of unknown) terminal.line(line);
    printLastEntries(terminal, history);
    if (each.length > 0) terminal.line();
    for (const { message } of each) terminal.line(message);
  });
}
