import { InvalidArgumentError } from 'commander';
import { configOption, jsonOption, withCloudOptions, type CommandSpec } from '../command.js';

function accountId(text: string): string {
  if (/^\d{12}$/.test(text)) return text;
  throw new InvalidArgumentError('An AWS account ID has 12 digits.');
}

function addParameter(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ''] = /^([A-Za-z0-9]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return { ...earlier, [name]: value };
}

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
  {
    name: 'check',
    summary: 'check the configuration, templates and plans, offline',
    description:
      'Check the configuration, and the declarations in CloudFormation templates, cdk.out folders and OpenTofu or Terraform plans. It prints what would be claimed and each fault, and needs no credentials.',
    examples: [
      'latebind check template.yaml cdk.out',
      'tofu show -json plan.out > plan.json && latebind check plan.json',
    ],
    configure: (command) =>
      command
        .argument('[file...]', 'templates, cdk.out folders and plans')
        .addOption(configOption())
        .option('--account <id>', 'the AWS account that the files are deployed to', accountId)
        .option(
          '--parameter <name=value>',
          "a template parameter's value; repeatable",
          addParameter,
        )
        .addOption(jsonOption()),
    load: () => import('./check.js'),
  },
];
