import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { configIn, readConfigSource } from '../../config-file.js';
import type { Config } from '../../model/config.js';
import { suggest } from '../../model/suggest.js';
import { InvalidFileError } from '../../text-file.js';
import { templatesIn, type StackTemplate } from '../check/cloud-assembly.js';
import { findDuplicates } from '../check/duplicates.js';
import { checkConfigLinks } from '../check/entries.js';
import { printReport, reportAsJson } from '../check/print-report.js';
import { readContents } from '../check/read-file.js';
import { Report } from '../check/report.js';
import { checkStackResource } from '../check/stack-resources.js';
import { isForLatebind, STACK_TAGS } from '../check/tag-entries.js';
import { checkTags } from '../check/tags.js';
import type { Run } from '../command.js';
import { CommandError, EXIT } from '../exit.js';

interface CheckOptions {
  readonly config: string;
  readonly account?: string;
  readonly parameter?: Readonly<Record<string, string>>;
  readonly json?: boolean;
}

export const run: Run<CheckOptions, [paths: string[]]> = async ({ terminal }, options, [paths]) => {
  if (!existsSync(options.config)) {
    throw new CommandError(
      `There is no ${options.config}. Name the configuration with --config, or write one with "latebind init".`,
    );
  }
  const report = new Report();
  const config = await reportingFaults(report, async () => {
    const source = await readConfigSource(options.config);
    const valid = configIn(source);
    checkConfigLinks(report, valid, source);
    return valid;
  });

  // A file that is named twice must not compete with itself.
  const seen = new Set([resolve(options.config)]);
  for (const path of paths) {
    const isFolder = existsSync(path) && statSync(path).isDirectory();
    const inputs = isFolder
      ? await reportingFaults(report, () => templatesIn(path))
      : [{ file: path, place: {} }];
    for (const input of inputs ?? []) {
      if (seen.has(resolve(input.file))) continue;
      seen.add(resolve(input.file));
      if (config) await reportingFaults(report, () => checkFile(report, input, config, options));
      else report.leaveUnchecked({ file: input.file }, 'Mend the configuration first.');
    }
  }
  for (const name of Object.keys(options.parameter ?? {})) {
    if (report.parameters.has(name)) continue;
    const advice = report.parameters.size > 0 ? ` ${suggest(name, [...report.parameters])}` : '';
    report.note({ file: '--parameter' }, `No template has the parameter ${name}.${advice}`);
  }
  findDuplicates(report);
  report.tidy();

  if (options.json) terminal.json(reportAsJson(report));
  else printReport(terminal, report);
  return report.faults.length > 0 ? EXIT.needsPerson : EXIT.ok;
};

async function checkFile(
  report: Report,
  { file, place, stackTags = [] }: StackTemplate,
  config: Config,
  { account, parameter: parameters = {} }: CheckOptions,
): Promise<void> {
  const deployment = { place: { ...place, account: place.account ?? account }, parameters };
  const contents = await readContents(file, deployment);
  report.notes.push(...contents.notes);
  report.unchecked.push(...contents.unchecked);
  if (stackTags.some(isForLatebind)) report.leaveUnchecked({ file }, STACK_TAGS);
  checkTags(report, contents.resources, config);
  for (const resource of contents.stackResources) checkStackResource(report, resource, config);
  for (const name of contents.parameters) report.parameters.add(name);
}

/** One malformed file does not keep the others from being checked. */
async function reportingFaults<Result>(
  report: Report,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof InvalidFileError)) throw error;
    report.faults.push(...error.faults);
    return undefined;
  }
}
