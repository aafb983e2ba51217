import type {
  AdvancedEventSelector,
  GetEventSelectorsResponse,
  Trail,
} from '@aws-sdk/client-cloudtrail';
import type { AwsAccess } from '../../aws/access.js';
import { AwsApi } from '../../aws/api.js';
import type { Place } from '../../model/resource.js';
import { once } from '../../util/once.js';
import { rulesAt } from '../spokes.js';
import type { Diagnosis, PathCheck } from './check.js';

const cloudTrail = new AwsApi(
  'cloudtrail',
  () => import('@aws-sdk/client-cloudtrail'),
  'CloudTrailClient',
);

/** Why each trail does not log writes, cached by account and ARN, as one serves many regions. */
type Flaws = Map<string, Promise<string | undefined>>;

/** Checks that a trail is logging writes. Without one, audit events do not reach EventBridge. */
export function trailChecks(aws: AwsAccess, places: readonly Place[]): PathCheck[] {
  const { settings } = aws;
  const flaws: Flaws = new Map();
  return places
    .filter((place) => rulesAt(settings, place).length > 0)
    .map((place) => ({ step: 'trail', place, run: () => checkPlace(aws, place, flaws) }));
}

async function checkPlace(aws: AwsAccess, place: Place, known: Flaws): Promise<Diagnosis> {
  // Shadow trails include multi-region trails from other regions, and organization trails.
  const { trailList = [] } = await cloudTrail.call(aws, place, 'DescribeTrails', {
    includeShadowTrails: true,
  });
  const needsGlobal = rulesAt(aws.settings, place).some(({ global }) => global);
  const flaws = await Promise.allSettled(
    trailList.map(async (trail) => {
      const key = `${place.account} ${trail.TrailARN}`;
      const flaw = await once(known, key, () => flawOf(aws, trail, place));
      if (flaw || !needsGlobal || trail.IncludeGlobalServiceEvents) return flaw;
      return `${trail.Name} leaves out global services, such as Route 53.`;
    }),
  );
  const working = trailList
    .filter((_, index) => flaws[index]?.status === 'fulfilled' && !flaws[index].value)
    .map(({ Name }) => Name);
  const message = `${working[0]} is logging writes.`;
  if (working.length > 1 && aws.settings.trail) {
    const waste = `${working.join(' and ')} log the same writes, and CloudTrail bills every copy but the first.`;
    return { message, waste };
  }
  if (working.length > 0) return { message };

  const causes = flaws.map((flaw) => {
    // An unreadable trail could be a working one, so the result is unknown.
    if (flaw.status === 'rejected') throw flaw.reason;
    return flaw.value;
  });
  return {
    message: `${causes.join(' ') || 'There is no trail.'} So most changes wait for the next sweep.`,
    remedy:
      causes.length > 0
        ? 'Fix that trail, or set `trail: true` in the config and deploy.'
        : 'Set `trail: true` in the config and deploy.',
  };
}

async function flawOf(aws: AwsAccess, trail: Trail, place: Place): Promise<string | undefined> {
  const { Name, TrailARN, HomeRegion = place.region } = trail;
  const home = { ...place, region: HomeRegion };
  const { IsLogging } = await cloudTrail.call(aws, home, 'GetTrailStatus', { Name: TrailARN });
  if (!IsLogging) return `${Name} is not logging.`;
  const selectors = await cloudTrail.call(aws, home, 'GetEventSelectors', { TrailName: TrailARN });
  return logsWrites(selectors) ? undefined : `${Name} does not log management events that write.`;
}

function logsWrites({
  EventSelectors = [],
  AdvancedEventSelectors = [],
}: GetEventSelectorsResponse): boolean {
  const asks = (
    { FieldSelectors = [] }: AdvancedEventSelector,
    field: string,
    value: string,
  ): boolean =>
    FieldSelectors.some(({ Field, Equals }) => Field === field && Equals?.includes(value));
  return (
    EventSelectors.some(
      (one) => one.IncludeManagementEvents !== false && one.ReadWriteType !== 'ReadOnly',
    ) ||
    AdvancedEventSelectors.some(
      (one) => asks(one, 'eventCategory', 'Management') && !asks(one, 'readOnly', 'true'),
    )
  );
}
