import { CloudFormationClient } from '@aws-sdk/client-cloudformation';
import type { Clock, Queues } from '../../engine/contracts/ports.js';
import { awaitsMigration, Ledger, LedgerFormatError } from '../../engine/ledger/ledger.js';
import { MemberCache } from '../../engine/ledger/member-cache.js';
import { defaultSettings, type Config, type Home, type Settings } from '../../model/config.js';
import type { Context } from '../command.js';
import { CommandError } from '../output/exit.js';
import type { Cloud, CloudOptions } from './cloud.js';
import { describeStack, outputOf } from './main-stack.js';

/** The main stack, as its outputs describe it. */
export interface Deployment {
  readonly cloud: Cloud;
  readonly clock: Clock;
  readonly ledger: Ledger;
  readonly queues: Queues;
  readonly deadLetterUrls: readonly string[];
  readonly createdAt: number;
  /** The deployed config. Each sweep stores it, so it is absent until the first one starts. */
  readonly settings: Settings | undefined;
}

/** Why no deployment was found. The caller adds the remedy. */
export interface Undeployed {
  readonly absent: string;
}

const MIGRATION_NOTICE =
  'The ledger has not been migrated to this version yet. Once the upgrade is deployed, no link changes until it has, which normally takes 3 minutes.';

export async function openDeployment(
  context: Context,
  options: CloudOptions,
  regionFlag = '--region',
): Promise<Deployment> {
  const found = await findDeployment(await context.connect(options));
  if (!('absent' in found)) {
    if (found.ledger.unmigrated) context.terminal.notice(MIGRATION_NOTICE);
    return found;
  }
  throw new CommandError(
    `${found.absent} Deploy it with "npx cdk deploy Latebind", or choose another with --stack, ${regionFlag} or --profile.`,
  );
}

export async function findDeployment(cloud: Cloud): Promise<Deployment | Undeployed> {
  const { home, clock } = cloud;
  const name = `${home.stack} in account ${home.account}, ${home.region}`;
  const client = cloud.aws(defaultSettings(home)).client(CloudFormationClient, home);
  const stack = await describeStack(client, home);
  if (!stack) return { absent: `There is no stack ${name}.` };

  const [table, hints, scopes, sweeps, deadLetters] = (
    ['table', 'hints', 'scopes', 'sweeps', 'deadLetters'] as const
  ).map((key) => outputOf(stack, key));
  if (!table || !hints || !scopes || !sweeps || !deadLetters) {
    return { absent: `The stack ${name} (${stack.StackStatus}) lacks latebind's outputs.` };
  }
  const ledger = await openLedger(cloud, table);
  return {
    cloud,
    clock,
    ledger,
    queues: { hints: cloud.queue(hints), scopes: cloud.queue(scopes), sweeps: cloud.queue(sweeps) },
    deadLetterUrls: deadLetters.split(','),
    createdAt: stack.CreationTime?.getTime() ?? clock.now(),
    settings: await settingsIn(ledger, home),
  };
}

/** An earlier release stored fewer keys, so the defaults fill in. */
async function settingsIn(ledger: Ledger, home: Home): Promise<Settings | undefined> {
  const stored = await ledger.control('settings');
  return stored && new MemberCache(ledger, { ...defaultSettings(home), ...stored }).load();
}

async function openLedger(cloud: Cloud, table: string): Promise<Ledger> {
  const ledger = new Ledger(cloud.table(table), cloud.clock);
  const format = await ledger.open('read').catch((error: Error) => {
    if (error instanceof LedgerFormatError) throw new CommandError(error.message);
    if (error.name !== 'ResourceNotFoundException') throw error;
    throw new CommandError(
      `The ledger's table ${table} does not exist in ${cloud.home.region}. Check \`table\` in the config, or restore the table.`,
    );
  });
  return awaitsMigration(format) ? new Ledger(cloud.table(table), cloud.clock, true) : ledger;
}

/** The ledger that this config would use. A config that removes `table` gets a new, empty one. */
export async function ledgerUnder(
  { table }: Config,
  cloud: Cloud,
  deployment: Deployment | undefined,
): Promise<Ledger | undefined> {
  if (table) return openLedger(cloud, table);
  return deployment?.settings?.table ? undefined : deployment?.ledger;
}

export type Configured = Deployment & { readonly settings: Settings };

/** For commands that must also work before the first sweep has stored the config. */
export function configured(deployment: Deployment): Configured {
  return { ...deployment, settings: deployment.settings ?? defaultSettings(deployment.cloud.home) };
}

export function deployedSettings({ settings }: Deployment): Settings {
  if (settings) return settings;
  throw new CommandError('No sweep has stored the deployed config yet. Run "latebind sync".');
}
