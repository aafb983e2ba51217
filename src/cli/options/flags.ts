import { Argument, InvalidArgumentError, Option, type Command } from 'commander';
import { isUnit } from '../../model/member.js';
import { STATES } from '../../model/status.js';
import { DEFAULT_STACK } from '../../model/topology.js';
import { DEFAULT_CONFIG } from '../command.js';
import { DURATION_HELP, parseSeconds } from './duration.js';

/** Returns a function that adds these arguments and options to a command. */
export function accepting(...parts: (Argument | Option)[]): (command: Command) => void {
  return (command) => {
    for (const part of parts) {
      if (part instanceof Argument) command.addArgument(part);
      else command.addOption(part);
    }
  };
}

export const JSON_OUTPUT = new Option('--json', 'print the result as JSON');
export const YES = new Option('-y, --yes', 'do not ask for confirmation');
export const PROFILE = new Option('--profile <name>', 'the AWS profile (default: AWS_PROFILE)');
export const REGION = new Option(
  '--region <region>',
  "the AWS region (default: AWS_REGION, or the profile's)",
);
export const STACK = new Option('--stack <name>', "the main stack's name").default(DEFAULT_STACK);
export const WITH_PROFILE = repeatable(
  '--with-profile <name>',
  "a profile for another AWS account, instead of its spoke's role",
);
export const LINKS = new Argument('<name|id...>', "the links' names or IDs").argParser(addName);
export const LOCAL_CONFIG = new Option(
  '-c, --config <file>',
  `the config file (default: ${DEFAULT_CONFIG} if it exists, or else the deployed config)`,
);

/** The options of every command that looks for a deployment. */
export const DEPLOYMENT = [JSON_OUTPUT, PROFILE, REGION, STACK];

export const PLACE_FILTERS = [
  new Option('--account <ids>', 'only these accounts or projects, separated by commas').argParser(
    addAccounts,
  ),
  new Option('--ou <ids>', 'only the accounts in or below these OUs').argParser(addUnits),
  new Option('--zone <zone>', 'only this zone, by its domain or ID'),
];

export const FILTERS = [states(STATES), ...PLACE_FILTERS];

export function states(known: readonly string[]): Option {
  return new Option('--state <states>', 'only these states, separated by commas').argParser(
    listOf(
      (word) => known.find((state) => state.toLowerCase() === word.toLowerCase()),
      `Use one of: ${known.join(', ')}.`,
    ),
  );
}

export function limit(what: string): Option {
  return new Option(
    '--limit <count>',
    `how many ${what} to show, or "all"; JSON has all`,
  ).argParser((text) => {
    if (text.toLowerCase() === 'all') return Infinity;
    if (/^[1-9]\d*$/.test(text)) return Number(text);
    throw new InvalidArgumentError('Give a number above 0, or "all".');
  });
}

export function repeatable(flags: string, description: string): Option {
  return new Option(flags, `${description}; repeatable`).argParser(addName);
}

export function timeout(seconds: number): Option {
  return new Option('--timeout <time>', 'how long to wait, such as 90s or 10m')
    .argParser(duration)
    .default(seconds);
}

export function duration(text: string): number {
  const seconds = parseSeconds(text);
  if (seconds === undefined) throw new InvalidArgumentError(DURATION_HELP);
  return seconds;
}

/** Collects a repeatable argument. It rejects an empty one, which is usually an unset variable. */
export function addName(text: string, earlier: string[] = []): string[] {
  if (text.trim() === '') throw new InvalidArgumentError('It is empty.');
  return [...earlier, text.trim()];
}

export function accountId(text: string): string {
  if (/^\d{12}$/.test(text)) return text;
  throw new InvalidArgumentError('An AWS account ID has 12 digits.');
}

export function addParameter(
  text: string,
  earlier: Record<string, string> = {},
): Record<string, string> {
  const [, name, value = ''] = /^([A-Za-z0-9]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return { ...earlier, [name]: value };
}

export function addAccounts(text: string, earlier?: string[]): string[] {
  const isId = (word: string): boolean =>
    /^(\d{12}|([a-z0-9.-]+:)?[a-z][a-z0-9-]+)$/.test(word) && !isUnit(word);
  const help = "Give an AWS account ID of 12 digits, or a Google project's ID.";
  return listOf((word) => (isId(word) ? word : undefined), help)(text, earlier);
}

export function addAccountIds(text: string, earlier?: string[]): string[] {
  return listOf(accountId, '')(text, earlier);
}

export function addUnits(text: string, earlier?: string[]): string[] {
  const help = "Give an OU's ID such as ou-ab12-11111111, or a root's such as r-ab12.";
  return listOf((word) => (isUnit(word) ? word : undefined), help)(text, earlier);
}

export function organizationId(text: string): string {
  if (/^o-[0-9a-z]{10,32}$/.test(text)) return text;
  throw new InvalidArgumentError(
    "Give an organization's ID, such as o-a1b2c3d4e5. A folder goes before this option.",
  );
}

/** Collects a repeatable list of words. `parse` returns undefined for one that is wrong. */
function listOf(
  parse: (word: string) => string | undefined,
  help: string,
): (text: string, earlier?: string[]) => string[] {
  return (text, earlier = []) => {
    const words = text
      .trim()
      .split(/\s*,\s*|\s+/)
      .map(parse);
    if (words.every((word) => word !== undefined)) return [...earlier, ...words];
    throw new InvalidArgumentError(help);
  };
}
