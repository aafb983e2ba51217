import { isDeepStrictEqual } from 'node:util';
import type { Change, Link, Outcome } from '../../engine/writer.js';
import {
  isAllowedDestination,
  logsId,
  logsScope,
  type LiveSubscription,
  type LogsTarget,
  type Subscription,
} from '../../links/logs.js';
import type { AwsAccess } from '../access.js';
import { parseArn } from '../arn.js';
import { request, textsAt } from '../event-paths.js';
import type { AwsWriter } from '../writer.js';
import { InvokePermission } from './invoke-permission.js';
import { logsGrants } from './logs-grants.js';
import { afterTidying, DONE, oneByOne, Steps } from './steps.js';
import { FilterWrite, readFilters } from './subscription-filters.js';
import { touchedBy } from './touched.js';

type LogsChange = Change<LogsTarget, Subscription, LiveSubscription>;

export const logsWriter: AwsWriter<LogsTarget, Subscription, LiveSubscription> = {
  name: 'logs',
  events: [
    {
      service: 'logs',
      calls: ['PutSubscriptionFilter', 'DeleteSubscriptionFilter', 'DeleteLogGroup'],
    },
  ],

  touched(event) {
    const { account, region } = event;
    const [group] = textsAt(event, request('logGroupName'));
    const [filter] = textsAt(event, request('filterName'));
    if (!group) return [];
    const scope = logsScope({ account, region, group });
    // Any filter that goes may make room for one that waits.
    const anything = { type: 'touched', scope } as const;
    if (!filter) return [anything];
    return [touchedBy(event, scope, [logsId({ account, region, group, filter })]), anything];
  },

  grants: logsGrants,

  connect: (aws) => ({
    read: (links) => read(aws, links),
    write(changes, deadline) {
      const steps = new Steps(aws.clock, deadline);
      // A log group has room for few filters.
      const deletionsFirst = changes.toSorted((a, b) => Number(!b.to) - Number(!a.to));
      return oneByOne(deletionsFirst, (change) => write(aws, steps, change));
    },
  }),
};

async function read(
  aws: AwsAccess,
  links: readonly Link<LogsTarget, Subscription>[],
): Promise<Map<string, LiveSubscription>> {
  const live = new Map<string, LiveSubscription>();
  if (!links[0]) return live;
  const filters = await readFilters(aws, links[0].target);
  for (const { id, target, written = [] } of links) {
    const filter = filters.get(target.filter);
    const strayPermissions: string[] = [];
    let lacksPermission = false;
    for (const destination of new Set(written.map(({ destination }) => destination))) {
      const permission = permissionFor(aws, target, destination);
      if (!permission) continue;
      const grantor = await permission.grantor();
      if (destination === filter?.destination) lacksPermission = grantor === undefined;
      else if (grantor === 'latebind') strayPermissions.push(destination);
    }
    if (filter || strayPermissions.length > 0) {
      live.set(id, { filter, lacksPermission, strayPermissions });
    }
  }
  return live;
}

async function write(aws: AwsAccess, steps: Steps, change: LogsChange): Promise<Outcome> {
  const { target, live, from, to } = change;
  const filter = new FilterWrite(aws, steps, target);
  const permit = async (step: 'grant' | 'revoke', destination?: string): Promise<Outcome> =>
    (await permissionFor(aws, target, destination)?.[step](steps)) ?? DONE;

  let outcome = await permit('grant', to?.destination);
  if (outcome.status !== 'done') return outcome;
  if (!isDeepStrictEqual(from, to)) {
    outcome = await filter.compare(from);
    if (outcome.status === 'done' && !to) outcome = await permit('revoke', from?.destination);
    if (outcome.status === 'done') outcome = await (to ? filter.put(to) : filter.delete());
  }
  if (outcome.status === 'unknown') return outcome;

  // Only the function that the filter now names keeps its permission.
  const [kept, dropped] = outcome.status === 'done' ? [to, to && from] : [from, to];
  for (const destination of new Set([dropped?.destination, ...(live?.strayPermissions ?? [])])) {
    if (destination === undefined || destination === kept?.destination) continue;
    const leftover = `A statement in the policy of ${destination}`;
    outcome = afterTidying(outcome, await permit('revoke', destination), leftover);
  }
  return outcome;
}

/** The policy of a function that the config no longer lists is out of reach. */
function permissionFor(
  aws: AwsAccess,
  target: LogsTarget,
  destination = '',
): InvokePermission | undefined {
  const reachable =
    parseArn(destination)?.service === 'lambda' && isAllowedDestination(destination, aws.settings);
  return reachable ? new InvokePermission(aws, target, destination) : undefined;
}
