import { DONE, oneByOne, refused, removalsFirst, STALE } from '../../engine/contracts/outcomes.js';
import type { Clock } from '../../engine/contracts/ports.js';
import type { Change, Link, Outcome } from '../../engine/contracts/writer.js';
import {
  folderOf,
  parameterId,
  parameterScope,
  type LiveParameter,
  type ParameterTarget,
} from '../../links/parameter.js';
import type { Settings } from '../../model/config.js';
import { isWatchedAccount } from '../../model/watched.js';
import { chunks } from '../../util/concurrently.js';
import { HOUR_MS } from '../../util/durations.js';
import type { AwsAccess } from '../access.js';
import { AwsApi } from '../api.js';
import { arnOf } from '../arn.js';
import { request, textsAt } from '../event-paths.js';
import type { AwsWriter, Grant } from '../writer.js';
import { ONE_ATTEMPT, Steps } from './steps.js';
import { isCall, touchedBy } from './touched.js';

type ParameterChange = Change<ParameterTarget, string, LiveParameter>;

const NAMES_PER_READ = 10;
const DELETION_MS = 30_000;
/** Longer than the longest wait between two tries. */
const FORGET_MS = HOUR_MS;

const ssm = new AwsApi('ssm', () => import('@aws-sdk/client-ssm'), 'SSMClient');

export const parameterWriter: AwsWriter<ParameterTarget, string, LiveParameter> = {
  name: 'parameter',
  events: [{ service: 'ssm', calls: ['PutParameter', 'DeleteParameter', 'DeleteParameters'] }],

  touched(event) {
    const { account, region } = event;
    const names = [request('name'), request('names')].flatMap((path) => textsAt(event, path));
    const ids = names.map((name) => parameterId({ account, region, name }));
    const scope = parameterScope(event);
    const named = touchedBy(event, scope, ids.length > 0 ? ids : undefined);
    // A deleted parameter can free quota for any parameter that is waiting.
    return isCall(event, /^Delete/) ? [named, { type: 'touched', scope }] : [named];
  },

  grants,

  connect(aws) {
    const deletions = new Deletions(aws.clock);
    return {
      removalFreesRoom: true,
      sliceSize: 3 * NAMES_PER_READ,
      read: (links) => read(aws, links),
      write(changes, deadline) {
        const steps = new Steps(aws, deadline);
        return oneByOne(removalsFirst(changes), (change) => write(aws, steps, deletions, change));
      },
    };
  },
};

/** Parameter Store asks for 30 s between a deletion and a new parameter of that name. */
class Deletions {
  private readonly seenAt = new Map<string, number>();

  constructor(private readonly clock: Clock) {}

  note(id: string): void {
    const now = this.clock.now();
    for (const [one, at] of this.seenAt) if (now - at > FORGET_MS) this.seenAt.delete(one);
    this.seenAt.set(id, now);
  }

  /** Whether a creation has to wait. If someone else deleted the parameter, the wait starts now. */
  holdsBack({ id, written = [], unsettled }: ParameterChange): boolean {
    if (written.length > 0 && !unsettled && !this.seenAt.has(id)) this.note(id);
    return this.clock.now() < (this.seenAt.get(id) ?? -Infinity) + DELETION_MS;
  }

  forget(id: string): void {
    this.seenAt.delete(id);
  }
}

function grants(settings: Settings, account: string): Grant[] {
  if (settings.parameters.length === 0 || !isWatchedAccount(account, settings)) return [];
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
  const live = new Map<string, LiveParameter>();
  const place = links[0]?.target;
  if (!place) return live;
  for (const some of chunks(links, NAMES_PER_READ)) {
    const input = { Names: some.map(({ target }) => target.name), WithDecryption: false };
    const { Parameters = [] } = await ssm.call(aws, place, 'GetParameters', input);
    for (const { Name: name = '', Type: type = 'parameter', Version = 0, ...rest } of Parameters) {
      const value = type === 'String' ? rest.Value : undefined;
      live.set(parameterId({ ...place, name }), {
        type,
        version: Version,
        dataType: rest.DataType,
        value,
      });
    }
  }
  return live;
}

async function write(
  aws: AwsAccess,
  steps: Steps,
  deletions: Deletions,
  change: ParameterChange,
): Promise<Outcome> {
  const { id, target, live, from, to } = change;
  if (from === to) return DONE;
  if (from === undefined) {
    if (deletions.holdsBack(change)) return justDeleted(target);
    const outcome = await create(aws, steps, change);
    if (outcome.status !== 'refused' && outcome.status !== 'deferred') deletions.forget(id);
    return outcome;
  }

  // Updates and deletions cannot be conditional, so read the parameter again just before.
  const { account, name: Name } = target;
  const now = await steps.read('ssm:GetParameters', account, () => read(aws, [change]));
  if (now.status !== 'read') return now;
  const current = now.result.get(id);
  if (current?.version !== live?.version || current?.value !== from) return STALE;

  if (to === undefined) {
    return steps.run({
      action: 'ssm:DeleteParameter',
      account,
      send: () =>
        ssm
          .call(aws, target, 'DeleteParameter', { Name }, ONE_ATTEMPT)
          .then(() => deletions.note(id)),
      explain: ({ name }) => (name === 'ParameterNotFound' ? DONE : undefined),
    });
  }
  // An overwrite keeps every field that it omits, except the data type and the tier.
  const input = { Name, Value: to, Overwrite: true, DataType: current.dataType };
  const put = (Tier: 'Standard' | 'Advanced'): Promise<unknown> =>
    ssm.call(aws, target, 'PutParameter', { ...input, Tier }, ONE_ATTEMPT);
  return steps.run({
    action: 'ssm:PutParameter',
    account,
    // GetParameters does not return the tier. An advanced parameter refuses a standard put.
    send: () =>
      put('Standard').catch((error: Error) => {
        if (!/advanced-parameter tier/i.test(error.message)) throw error;
        return put('Advanced');
      }),
  });
}

async function create(aws: AwsAccess, steps: Steps, change: ParameterChange): Promise<Outcome> {
  const { id, target, to: Value } = change;
  const { account, region, name: Name } = target;
  const input = { Name, Value, Type: 'String', Description: 'Written by latebind.' } as const;
  const outcome = await steps.call(ssm, target, 'PutParameter', input, {
    explain({ name }) {
      if (name === 'ParameterAlreadyExists') return STALE;
      if (name !== 'ParameterLimitExceeded') return undefined;
      const message = `Parameter Store is full in ${region} of ${account}. Delete some parameters, or make its default tier Intelligent-Tiering.`;
      return refused('QuotaFull', message);
    },
  });
  if (outcome.status !== 'stale') return outcome;
  // If the name is taken but cannot be read, the parameter was deleted a moment ago.
  const now = await steps.read('ssm:GetParameters', account, () => read(aws, [change]));
  return now.status === 'read' && !now.result.has(id) ? justDeleted(target) : outcome;
}

function justDeleted({ name }: ParameterTarget): Outcome {
  const message = `${name} was just deleted, and Parameter Store needs 30 s before it is made again.`;
  return refused('WritePending', message);
}
