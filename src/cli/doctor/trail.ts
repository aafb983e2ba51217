import {
  CloudTrailClient,
  DescribeTrailsCommand,
  GetEventSelectorsCommand,
  GetTrailStatusCommand,
  type AdvancedEventSelector,
  type GetEventSelectorsResponse,
  type Trail,
} from '@aws-sdk/client-cloudtrail';
import { CLOUD_CONCURRENCY, concurrently } from '../../engine/concurrently.js';
import type { Place } from '../../model/resource.js';
import { rulesAt, spokePlaces } from '../../spokes.js';
import {
  attempt,
  ok,
  placeName,
  problem,
  type Finding,
  type Patient,
  type Result,
} from './finding.js';

/** Audit events reach EventBridge only where a trail is logging writes. */
export function checkTrails(patient: Patient): Promise<Finding[]> {
  const { settings } = patient;
  const places = [settings.home, ...spokePlaces(settings)].filter(
    (place) => rulesAt(settings, place).length > 0,
  );
  return concurrently(
    places,
    (place) => attempt('trail', placeName(place), () => checkPlace(patient, place)),
    CLOUD_CONCURRENCY,
  );
}

async function checkPlace(patient: Patient, place: Place): Promise<Result> {
  const client = patient.aws.client(CloudTrailClient, place);
  // Shadow trails are those of other regions, and an organization's.
  const { trailList = [] } = await client.send(
    new DescribeTrailsCommand({ includeShadowTrails: true }),
  );
  const flaws = await Promise.allSettled(trailList.map((trail) => flawOf(trail, patient, place)));
  const working = trailList[flaws.findIndex((flaw) => flaw.status === 'fulfilled' && !flaw.value)];
  if (working) return ok(`${working.Name} is logging writes.`);

  const causes = flaws.map((flaw) => {
    // The one that could not be read may be the one that works.
    if (flaw.status === 'rejected') throw flaw.reason;
    return flaw.value;
  });
  return problem(
    `${causes.join(' ') || 'There is no trail.'} So most changes wait for the next sweep.`,
    causes.length > 0
      ? 'Mend that trail, or set `trail: true` in the config and deploy.'
      : 'Set `trail: true` in the config and deploy.',
  );
}

async function flawOf(
  trail: Trail,
  { aws, settings }: Patient,
  place: Place,
): Promise<string | undefined> {
  const { Name, TrailARN, HomeRegion = place.region, IncludeGlobalServiceEvents } = trail;
  const client = aws.client(CloudTrailClient, { ...place, region: HomeRegion });
  const { IsLogging } = await client.send(new GetTrailStatusCommand({ Name: TrailARN }));
  if (!IsLogging) return `${Name} is not logging.`;
  if (!logsWrites(await client.send(new GetEventSelectorsCommand({ TrailName: TrailARN })))) {
    return `${Name} does not log management events that write.`;
  }
  const needsGlobal = rulesAt(settings, place).some(({ global }) => global);
  return needsGlobal && !IncludeGlobalServiceEvents
    ? `${Name} leaves out global services, such as Route 53.`
    : undefined;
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
