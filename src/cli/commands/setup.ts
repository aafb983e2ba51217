import { withCloudOptions, type CommandSpec } from '../command.js';

/** The commands that need no deployment. */
export const setupCommands: readonly CommandSpec[] = [
  {
    name: 'init',
    summary: "write latebind.yaml and cdk.json from the account's zones",
    description:
      "Write a commented latebind.yaml that lists the account's hosted zones, in observe mode, and a cdk.json that deploys it. No file is overwritten.",
    examples: ['latebind init --profile production --region eu-west-1'],
    configure: (command) =>
      withCloudOptions(command).argument('[folder]', 'where to write the files', '.'),
    load: () => import('./init.js'),
  },
];
