import { lazy } from '../../engine/lazy.js';
import type { Change, Link, Outcome } from '../../engine/writer.js';
import {
  folderOf,
  parameterId,
  parameterScope,
  type LiveParameter,
  type ParameterTarget,
} from '../../links/parameter.js';
import { watchedAccounts, type Settings } from '../../model/config.js';
import { verdict } from '../../model/status.js';
import type { AwsAccess } from '../access.js';
import { arnOf } from '../arn.js';
import { request, textsAt } from '../event-paths.js';
import type { AwsWriter, Grant } from '../writer.js';
import { DONE, ONE_ATTEMPT, oneByOne, refused, STALE, Steps } from './steps.js';
import { touchedBy } from './touched.js';

const NAMES_PER_READ = 10;

const sdk = lazy(() => import('@aws-sdk/client-ssm'));

export const parameterWriter: AwsWriter<ParameterTarget, string, LiveParameter> = {
  name: 'parameter',
  events: [{ service: 'ssm', calls: ['PutParameter', 'DeleteParameter', 'DeleteParameters'] }],

  touched(event) {
    const { account, region } = event;
    const names = [request('name'), request('names')].flatMap((path) => textsAt(event, path));
    const ids = names.map((name) => parameterId({ account, region, name }));
    return [touchedBy(event, parameterScope(event), ids.length > 0 ? ids : undefined)];
  },

  grants,

  connect: (aws) => ({
    read: (links) => read(aws, links),
    write(changes, deadline) {
      const steps = new Steps(aws.clock, deadline);
      return oneByOne(changes, (change) => write(aws, steps, change));
    },
  }),
};

function grants(settings: Settings, account: string): Grant[] {
  if (settings.parameters.length === 0 || !watchedAccounts(settings).includes(account)) return [];
  const resources = settings.parameters
    .flatMap((prefix) => [`${folderOf(prefix)}*`, ...(prefix.endsWith('/') ? [] : [prefix])])
    .map((path) => arnOf(settings, 'ssm', { account, region: '*' }, `parameter${path}`));
  const reading: Grant = { access: 'read', actions: ['ssm:GetParameters'], resources };
  if (settings.mode === 'observe') return [reading];
  return [
    reading,
    { access: 'write', actions: ['ssm:PutParameter', 'ssm:DeleteParameter'], resources },
  ];
}

async function read(
  aws: AwsAccess,
  links: readonly Link<ParameterTarget>[],
): Promise<Map<string, LiveParameter>> {
  const { SSMClient, GetParametersCommand } = await sdk();
  const live = new Map<string, LiveParameter>();
  const place = links[0]?.target;
  if (!place) return live;
  for (let start = 0; start < links.length; start += NAMES_PER_READ) {
    const Names = links.slice(start, start + NAMES_PER_READ).map(({ target }) => target.name);
    const command = new GetParametersCommand({ Names, WithDecryption: false });
    const { Parameters = [] } = await aws.client(SSMClient, place).send(command);
    for (const { Name: name = '', Type: type = 'parameter', Version = 0, Value } of Parameters) {
      const value = type === 'String' ? Value : undefined;
      live.set(parameterId({ ...place, name }), { type, version: Version, value });
    }
  }
  return live;
}

async function write(
  aws: AwsAccess,
  steps: Steps,
  change: Change<ParameterTarget, string, LiveParameter>,
): Promise<Outcome> {
  const { SSMClient, PutParameterCommand, DeleteParameterCommand } = await sdk();
  const { id, target, live, from, to } = change;
  const { account, name: Name } = target;
  const client = aws.client(SSMClient, target, ONE_ATTEMPT);
  if (from === to) return DONE;

  // Only a creation can be conditional.
  if (from !== undefined) {
    const now = await steps.read('ssm:GetParameters', account, () => read(aws, [change]));
    if (now.status !== 'read') return now;
    const current = now.result.get(id);
    if (current?.version !== live?.version || current?.value !== from) return STALE;
  }

  if (to === undefined) {
    return steps.run({
      action: 'ssm:DeleteParameter',
      account,
      send: () => client.send(new DeleteParameterCommand({ Name })),
      explain: ({ name }) => (name === 'ParameterNotFound' ? DONE : undefined),
    });
  }
  const how =
    from === undefined
      ? { Type: 'String' as const, Description: 'Written by latebind.' }
      : { Overwrite: true };
  return steps.run({
    action: 'ssm:PutParameter',
    account,
    send: () => client.send(new PutParameterCommand({ Name, Value: to, ...how })),
    explain({ name }) {
      if (name === 'ParameterAlreadyExists') return STALE;
      if (name !== 'ParameterLimitExceeded') return undefined;
      const message = `Parameter Store is full in ${target.region} of ${account}. Delete some parameters, or make its default tier Intelligent-Tiering.`;
      return refused(verdict('QuotaFull', message));
    },
  });
}
