import type { ReadStream } from 'node:tty';
import { UNKNOWN_HOME } from '../../config/check.js';
import { resolveNow } from '../../engine/declarations/resolve.js';
import type { Config } from '../../model/config.js';
import type { Resource } from '../../model/resource.js';
import { isStatusReason, stateOf, type StatusReason } from '../../model/status.js';
import { quote } from '../../model/suggest.js';
import type { CommonOptions, Context, Run } from '../command.js';
import type { Cloud } from '../connect/cloud.js';
import { findDeployment } from '../connect/deployment.js';
import { readLocalConfig } from '../connect/local-config.js';
import { waitWithProgress } from '../connect/poll.js';
import {
  dependsOnConfig,
  isGoogleOnly,
  namesUnit,
  parseSelection,
  readerFor,
} from '../connect/references.js';
import { readExternalQuery } from '../options/external-query.js';
import { CommandError, EXIT } from '../output/exit.js';

interface ResolveOptions extends CommonOptions {
  readonly wait?: number;
  readonly external?: boolean;
  readonly config?: string;
}

/** Tolerate a few failed reads, so that one does not end a long wait. */
const MAX_FAILURES_IN_A_ROW = 3;

export const run: Run<ResolveOptions, [words: string[]]> = async (context, options, [words]) => {
  const { terminal, stdin } = context;
  if (words.length === 0 && !options.external && (stdin as ReadStream).isTTY) {
    throw new CommandError('Give a reference, such as an ARN, <kind>/<name> or where:KEY=VALUE.');
  }
  if (words.length > 0 && options.external) {
    throw new CommandError(
      '--external takes the reference from standard input. Remove the argument.',
    );
  }
  const query = words.length === 0 ? await readExternalQuery(stdin) : undefined;
  const text = query?.reference ?? words.join(' ');
  const seconds = query?.wait ?? options.wait ?? 0;

  const { read, clock } = await prepare(text, context, options);
  let failures = 0;
  const found = await waitWithProgress(terminal, clock, seconds, read, (result) => {
    if (!isStatusReason(result)) return undefined;
    const state = stateOf(result);
    failures = state === 'Failed' ? failures + 1 : 0;
    const retries = state === 'Failed' ? failures < MAX_FAILURES_IN_A_ROW : state === 'Waiting';
    return retries ? `Waiting for ${text} (${result.reason})` : undefined;
  });

  if (isStatusReason(found)) {
    const state = stateOf(found);
    if (state !== 'Waiting' && state !== 'Conflict') throw new CommandError(found.message);
    const remedy =
      seconds > 0
        ? ` Gave up after ${seconds} s.`
        : ` To wait for it, add ${query ? '"wait"' : '--wait'}.`;
    terminal.notice(`${found.reason}: ${found.message}${state === 'Waiting' ? remedy : ''}`);
    return EXIT.needsPerson;
  }
  if (query ?? options.json) terminal.json(found.attributes);
  else
    terminal.table(
      ['ATTRIBUTE', 'VALUE'],
      Object.entries(found.attributes).filter(([, value]) => value),
    );
  return EXIT.ok;
};

/** Prepares the look-up. It loads a config and AWS credentials only if the reference needs them. */
async function prepare(
  text: string,
  context: Context,
  options: ResolveOptions,
): Promise<Pick<Cloud, 'clock'> & { read: () => Promise<Resource | StatusReason> }> {
  const draft = parseSelection(text);
  if (isStatusReason(draft)) throw new CommandError(draft.message);
  const open = dependsOnConfig(draft);
  const local = open ? await readLocalConfig(options.config) : undefined;
  const needsAws = !isGoogleOnly(draft) || (open && !local);
  const cloud = await context.connect(needsAws ? options : { home: UNKNOWN_HOME });

  const selection = parseSelection(text, cloud.home);
  if (isStatusReason(selection)) throw new CommandError(selection.message);
  const config = namesUnit(selection)
    ? await deployedOrganization(cloud)
    : (local?.config ?? (open ? await deployedConfig(cloud) : undefined));
  const reader = readerFor(selection, cloud, config);
  if (isGoogleOnly(selection) && reader.settings.gcp?.projects.length === 0) {
    const starts = ['where:', ...reader.catalog.kinds.map(({ name }) => `${name}/`)];
    const canNarrow = starts.some((start) => text.toLowerCase().startsWith(start));
    const remedy = canNarrow ? 'Add project=ID' : 'Write it as projects/ID/buckets/NAME';
    throw new CommandError(`${quote(text)} does not say in which project to look. ${remedy}.`);
  }
  const vicinity = { cloud: 'aws', ...cloud.home } as const;
  return { clock: cloud.clock, read: () => resolveNow(reader, text, { vicinity }) };
}

async function deployedOrganization(cloud: Cloud): Promise<Config> {
  const config = await deployedConfig(cloud);
  if (config?.organization) return config;
  throw new CommandError(
    "Only a deployment with `organization` knows an OU's accounts. Give account= their IDs instead.",
  );
}

async function deployedConfig(cloud: Cloud): Promise<Config | undefined> {
  const found = await findDeployment(cloud);
  return 'absent' in found ? undefined : found.settings;
}
