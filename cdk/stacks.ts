import {
  Aws,
  BootstraplessSynthesizer,
  Stack,
  Token,
  type App,
  type Environment,
} from 'aws-cdk-lib';
import { RegionInfo } from 'aws-cdk-lib/region-info';
import { globalRegion } from '../src/aws/clients.js';
import { spokeAccounts, spokePlaces, stackAt } from '../src/deploy/spokes.js';
import type { Config, Settings } from '../src/model/config.js';
import { managementAccount } from '../src/model/organization.js';
import type { Place } from '../src/model/resource.js';
import { DEFAULT_STACK } from '../src/model/topology.js';
import { Latebind } from './latebind.js';
import { addMemberSpoke } from './member-spoke.js';
import { ConfigError, homeOf, settingsFrom } from './settings.js';
import { LatebindSpoke } from './spoke.js';

/** The main stack, and every spoke that its config needs. */
export function addStacks(app: App, config: Config, env: Environment): void {
  const main = new Stack(app, DEFAULT_STACK, {
    env,
    description: 'latebind: ledger, queues and functions',
  });
  new Latebind(main, 'Latebind', config);

  const home = homeOf(main);
  // Without an account nothing can be deployed, but the main template can still be synthesized.
  if (Token.isUnresolved(home.account)) return;
  for (const place of spokePlaces({ ...config, home })) {
    const stack = new Stack(app, stackAt(home, place), {
      env: place,
      description: `latebind: a spoke of the stack in ${home.account}, ${home.region}`,
    });
    new LatebindSpoke(stack, 'Spoke', { main: home, config });
  }
}

/** The spoke as one plain template for all listed accounts and regions. */
export function addStackSetTemplate(app: App, config: Config, env: Environment): Stack {
  return addPlainSpoke(app, 'Spoke', config, mainPlace(env));
}

/** The template that the organization's StackSet deploys, to be read or linted. */
export function addMemberTemplate(app: App, config: Config, env: Environment): Stack {
  return addMemberSpoke(app, organizationSettings(config, env));
}

/** The template with which the management account forwards its events about members. */
export function addManagementTemplate(app: App, config: Config, env: Environment): Stack {
  const settings = organizationSettings(config, env);
  const { home } = settings;
  const account = managementAccount(settings);
  if (account === home.account || spokeAccounts(settings).includes(account)) {
    const message = `The app's own stacks already take the events of the management account ${account}. If that is not the management account, name it here.`;
    throw new ConfigError([{ path: ['organization', 'management'], message }]);
  }
  const region = globalRegion(home.partition);
  return addPlainSpoke(app, 'Management', config, home, { account, region });
}

/** It needs no bootstrapping. */
function addPlainSpoke(app: App, name: string, config: Config, main: Place, env?: Place): Stack {
  const stack = new Stack(app, DEFAULT_STACK + name, {
    env,
    synthesizer: new BootstraplessSynthesizer(),
    analyticsReporting: false,
    description: `latebind: a spoke of the stack in ${main.account}, ${main.region}`,
  });
  new LatebindSpoke(stack, 'Spoke', { main, config });
  return stack;
}

function organizationSettings(config: Config, env: Environment): Settings {
  if (!config.organization) {
    const message = 'This template is for an organization, and the config has none.';
    throw new ConfigError([{ path: ['organization'], message }]);
  }
  const main = mainPlace(env);
  const partition = RegionInfo.get(main.region).partition ?? Aws.PARTITION;
  return settingsFrom(config, { ...main, stack: DEFAULT_STACK, partition });
}

function mainPlace({ account, region }: Environment): Place {
  if (account && region) return { account, region };
  const message =
    "The template names the main stack's account and region. Sign in to that account, or set CDK_DEFAULT_ACCOUNT and AWS_REGION.";
  throw new ConfigError([{ path: [], message }]);
}
