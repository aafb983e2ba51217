import { Argument } from 'commander';
import { jsonOption, type CommandSpec } from '../command.js';
import { SCENE_NAMES } from '../demo/scene-names.js';
import { timeoutOption, withFilters, withStackOptions } from '../operating-options.js';

/** The commands that talk to a deployment, and `demo`. */
export const operatingCommands: readonly CommandSpec[] = [
  {
    name: 'status',
    summary: 'show the state of every link',
    description:
      "Show one row for each claim, with those that need a person first; then the last sweep's failures and the brake.",
    examples: [
      'latebind status',
      'latebind status --state conflict,failed --zone example.com --json',
    ],
    configure: (command) => withStackOptions(withFilters(command).addOption(jsonOption())),
    load: () => import('./status.js'),
  },
  {
    name: 'sync',
    summary: 'sweep now, and wait for the result',
    description:
      'Have the deployment list every resource and compare every link now, and wait until it has written what differs.',
    examples: ['latebind sync', 'latebind sync --confirm --timeout 30m'],
    configure: (command) =>
      withStackOptions(
        command
          .option(
            '--confirm',
            'let the removals go ahead that maxWithdrawalsPerHour is withholding',
          )
          .addOption(timeoutOption(900))
          .addOption(jsonOption()),
      ),
    load: () => import('./sync.js'),
  },
  {
    name: 'demo',
    summary: 'watch latebind work on a simulated cloud',
    description:
      "Run latebind's real functions on a simulated AWS and Google Cloud, inside this process. It needs no account and no network.",
    examples: ['latebind demo', 'latebind demo names logs'],
    configure: (command) =>
      command.addArgument(
        new Argument('[scene...]', 'the scenes to play; by default, all').choices(SCENE_NAMES),
      ),
    load: () => import('./demo.js'),
  },
];
