import { Argument, Option } from 'commander';
import { DEFAULT_CONFIG, type CommandSpec } from '../command.js';
import { SCENE_NAMES } from '../demo/scene-names.js';
import * as flags from '../options/flags.js';
import { LINK_TYPES } from '../selftest/tested-types.js';

const LINKS_OR_ACCOUNT = [
  new Argument('[name|id...]', "the links' names or IDs").argParser(flags.addName),
  new Option('--account <ids>', 'every link that these accounts hold, instead of names').argParser(
    flags.addAccounts,
  ),
];

const HAND_OVER = [
  flags.YES,
  new Option('--partial', 'skip the links that are refused, instead of changing nothing'),
  new Option('--verbose', 'show each link, however many there are'),
  flags.timeout(120),
  ...flags.DEPLOYMENT,
];

export const commands: readonly CommandSpec[] = [
  {
    name: 'init',
    summary: "write latebind.yaml and cdk.json from the account's zones",
    description:
      "Write a commented latebind.yaml that lists the account's hosted zones, in observe mode, and a cdk.json that deploys it. No file is overwritten.",
    examples: [
      'latebind init --profile production --region eu-west-1',
      'latebind init --organization --ou ou-ab12-11111111',
    ],
    configure: flags.accepting(
      new Argument('[folder]', 'where to write the files').default('.'),
      new Option(
        '--organization [id]',
        "serve an AWS Organization; by default the account's own",
      ).argParser(flags.organizationId),
      new Option(
        '--ou <ids>',
        'the OUs to watch, separated by commas (default: the root)',
      ).argParser(flags.addUnits),
      new Option('--exclude <ids>', 'accounts in those OUs to leave out').argParser(
        flags.addAccountIds,
      ),
      flags.PROFILE,
      flags.REGION,
    ),
    load: () => import('./init.js'),
  },
  {
    name: 'check',
    summary: 'check the config, templates and plans, offline',
    description:
      'Check the config, and the declarations in CloudFormation templates, cdk.out folders and OpenTofu or Terraform plans. It prints the links that they declare and any errors, and needs no credentials.',
    examples: [
      'latebind check template.yaml cdk.out',
      'tofu show -json plan.out > plan.json && latebind check plan.json',
    ],
    configure: flags.accepting(
      new Argument('[file...]', 'templates, cdk.out folders and plans'),
      new Option('-c, --config <file>', 'the config file').default(DEFAULT_CONFIG),
      new Option('--account <id>', 'the AWS account that the files deploy to').argParser(
        flags.accountId,
      ),
      new Option('--parameter <name=value>', "a template parameter's value; repeatable").argParser(
        flags.addParameter,
      ),
      flags.JSON_OUTPUT,
    ),
    load: () => import('./check.js'),
  },
  {
    name: 'status',
    summary: 'show the state of every link',
    description:
      "Show one row for each claim on a link, starting with those that need attention. It also shows the last sweep's failures, and whether the brake is on.",
    examples: [
      'latebind status',
      'latebind status --state conflict,failed --zone example.com --json',
      'latebind status --ou ou-ab12-11111111 --limit all',
    ],
    configure: flags.accepting(...flags.FILTERS, flags.limit('rows'), ...flags.DEPLOYMENT),
    load: () => import('./status.js'),
  },
  {
    name: 'sync',
    summary: 'reconcile everything now, and wait for the result',
    description:
      'Start a sweep, which lists every resource and compares every link, and wait until the differences have been written.',
    examples: ['latebind sync', 'latebind sync --confirm --timeout 30m'],
    configure: flags.accepting(
      new Option('--confirm', 'approve the deletions that maxWithdrawalsPerHour is holding back'),
      new Option('--full', 'list every kind in every place, whatever the tag index says'),
      flags.timeout(900),
      ...flags.DEPLOYMENT,
    ),
    load: () => import('./sync.js'),
  },
  {
    name: 'plan',
    summary: 'show what would be created, changed and removed',
    description:
      'Read the cloud now, and show what latebind would create, change and remove, even in observe mode or with the brake on. It writes nothing, and works before the first deployment.',
    examples: ['latebind plan', 'latebind plan --config next.yaml --with-profile workloads --json'],
    configure: flags.accepting(flags.LOCAL_CONFIG, ...flags.DEPLOYMENT, flags.WITH_PROFILE),
    load: () => import('./plan.js'),
  },
  {
    name: 'explain',
    summary: 'trace a link from its declaration to its live value',
    description:
      'Show what declares a link, where its value comes from, what is in the cloud now, and what to do next. Given a resource that has no links, say why.',
    examples: [
      'latebind explain db.example.com',
      'latebind explain arn:aws:rds:us-east-1:111111111111:db:orders',
      'latebind explain --account 222222222222 --state denied',
    ],
    configure: flags.accepting(
      new Argument(
        '[name|id|resource...]',
        "a link's name or ID, a reference, a selector or links.NAME",
      ).argParser(flags.addName),
      ...flags.FILTERS,
      flags.limit('links'),
      ...flags.DEPLOYMENT,
      flags.WITH_PROFILE,
    ),
    load: () => import('./explain.js'),
  },
  {
    name: 'doctor',
    summary: 'check the deployment, and say what to fix',
    description:
      'Check the organization, the CloudTrail trail, the EventBridge rules, the spokes, the zones, access to Google, the dead-letter queues and the last sweep, and say how to fix each problem.',
    examples: ['latebind doctor', 'latebind doctor --ou ou-ab12-11111111 --state problem --json'],
    configure: flags.accepting(
      flags.states(['ok', 'note', 'problem', 'unchecked']),
      ...flags.PLACE_FILTERS,
      flags.limit('accounts of each finding'),
      ...flags.DEPLOYMENT,
      flags.WITH_PROFILE,
    ),
    load: () => import('./doctor.js'),
  },
  {
    name: 'adopt',
    summary: 'take ownership of links that someone else created',
    description:
      'Take ownership of declared links that already exist, so that latebind keeps them up to date. It shows what will change, and asks first.',
    examples: ['latebind adopt db.example.com', 'latebind adopt Z0123ABC:vpc-0abc --yes'],
    configure: flags.accepting(flags.LINKS, ...HAND_OVER, flags.WITH_PROFILE),
    load: () => import('./adopt.js'),
  },
  {
    name: 'release',
    summary: 'give up ownership of links, and leave them in place',
    description:
      'Give up ownership of links. They stay in place, and latebind no longer changes or deletes them. It shows what will change, and asks first.',
    examples: ['latebind release db.example.com', 'latebind release --account 222222222222'],
    configure: flags.accepting(...LINKS_OR_ACCOUNT, ...HAND_OVER),
    load: () => import('./release.js'),
  },
  {
    name: 'remove',
    summary: 'delete links that are denied, or whose account has gone',
    description:
      'Delete links that latebind owns and that are Denied, as they are once their account has moved, left or closed. It shows what will change, and asks first.',
    examples: ['latebind remove db.example.com', 'latebind remove --account 222222222222 --yes'],
    configure: flags.accepting(...LINKS_OR_ACCOUNT, ...HAND_OVER),
    load: () => import('./remove.js'),
  },
  {
    name: 'brake',
    summary: 'stop or resume all writes',
    description:
      'Stop all writes at once, without redeploying. Pending changes are written when you turn the brake off. Without an argument, show whether the brake is on.',
    examples: ['latebind brake on', 'latebind brake off'],
    configure: flags.accepting(
      new Argument('[position]').choices(['on', 'off']),
      ...flags.DEPLOYMENT,
    ),
    load: () => import('./brake.js'),
  },
  {
    name: 'wait',
    summary: 'wait until links are Ready, or gone',
    description:
      'Wait until the links are Ready. They need not be declared yet. It exits 1 if the time runs out.',
    examples: [
      'latebind wait db.example.com redis.example.com --timeout 20m',
      'latebind wait db.example.com --gone',
    ],
    configure: flags.accepting(
      flags.LINKS,
      new Option('--gone', 'wait until latebind has removed or released them'),
      flags.timeout(600),
      ...flags.DEPLOYMENT,
    ),
    load: () => import('./wait.js'),
  },
  {
    name: 'resolve',
    summary: "print a resource's endpoint and other attributes",
    description:
      "Find the one resource that matches a reference or selector, and print its attributes. It needs no deployment. Without an argument, it acts as Terraform's external data source.",
    examples: [
      'latebind resolve rds-instance/orders --wait 10m --json',
      'latebind resolve where:app=shop kind=gke-cluster project=acme',
      'echo \'{"reference": "rds-instance/orders", "wait": "300"}\' | latebind resolve --external',
    ],
    configure: flags.accepting(
      new Argument('[reference...]', 'an ARN, a Google name, <kind>/<name> or where:KEY=VALUE'),
      new Option('--wait [time]', 'wait this long for it to be ready, such as 90s or 10m')
        .preset('600')
        .argParser(flags.duration),
      new Option('--external', 'read {"reference", "wait"} from standard input, and print JSON'),
      flags.LOCAL_CONFIG,
      ...flags.DEPLOYMENT,
      flags.WITH_PROFILE,
    ),
    load: () => import('./resolve.js'),
  },
  {
    name: 'graph',
    summary: 'draw sources, links and states as Mermaid',
    description:
      'Print a Mermaid flowchart with an arrow for each claim, from its source to its link.',
    examples: ['latebind graph --zone example.com > links.mmd'],
    configure: flags.accepting(...flags.FILTERS, ...flags.DEPLOYMENT),
    load: () => import('./graph.js'),
  },
  {
    name: 'demo',
    summary: 'watch latebind work on a simulated cloud',
    description:
      "Run latebind's real functions on a simulated AWS and Google Cloud, inside this process. It needs no account and no network.",
    examples: ['latebind demo', 'latebind demo names logs'],
    configure: flags.accepting(
      new Argument('[scene...]', 'the scenes to play; by default, all').choices(SCENE_NAMES),
    ),
    load: () => import('./demo.js'),
  },
  {
    name: 'selftest',
    summary: 'test the deployment end to end, with free temporary resources',
    description:
      'In each watched account and region, create a free tagged resource, wait for its link, delete the resource, and wait for the link to be removed. A failure names the step that broke: trail, rule, role, queue or write. It asks before it creates anything.',
    examples: [
      'latebind selftest',
      'latebind selftest --account 222222222222 --region eu-central-1 --with-profile shop',
      'latebind selftest --yes --json > selftest.json',
    ],
    configure: flags.accepting(
      flags.repeatable('--account <id>', 'only this account'),
      flags.repeatable('--region <region>', 'only this region'),
      new Option('--type <type>', 'only this type of link').choices(LINK_TYPES),
      flags.YES,
      flags.timeout(180),
      flags.JSON_OUTPUT,
      flags.PROFILE,
      flags.WITH_PROFILE,
      flags.STACK,
      new Option(
        '--stack-region <region>',
        "the main stack's region (default: the first --region if the stack is there, or else AWS_REGION or the profile's)",
      ),
    ),
    load: () => import('./selftest.js'),
  },
];
