import type { AwsAccess } from '../aws/access.js';
import type { Diagnosis } from '../deploy/event-path/check.js';
import { brokenEventPaths, pathChecks } from '../deploy/event-path/index.js';
import { isRoleRefused } from '../deploy/event-path/spoke.js';
import { namedAccounts, placeName } from '../deploy/spokes.js';
import type { Engine } from '../engine/shared/context.js';
import { placeKey } from '../model/resource.js';
import { watchedAccounts, watchedRegions } from '../model/watched.js';
import { CLOUD_CONCURRENCY, concurrently } from '../util/concurrently.js';
import { HOUR_MS } from '../util/durations.js';
import { errorText } from '../util/error-text.js';

/** Each sweep checks this many members in turn, and again at most as many that had a fault. */
const MEMBERS_PER_SWEEP = 25;
/** How long a StackSet may take to reach a member. */
const ROLLOUT_MS = HOUR_MS;

interface Fault {
  readonly text: string;
  /** A deployment that is under way, or a passing error, could explain it. */
  readonly mayPass: boolean;
}

/** Logs and counts the trails and rules that do not deliver events. */
export async function reportEventPaths(engine: Engine, access: AwsAccess): Promise<void> {
  const { settings, log, metrics } = engine;
  const aws = { ...access, settings };
  const faults = await brokenEventPaths(aws);
  if (settings.organization) faults.push(...(await faultsOfMembers(engine, aws)));
  for (const fault of faults) log.error('Events may not arrive', { fault });
  if (faults.length > 0) metrics.record('EventPathFaults', faults.length);
}

/** A member with a fault is checked by every sweep until it is mended, so the alarm stays on. */
async function faultsOfMembers(engine: Engine, aws: AwsAccess): Promise<string[]> {
  const { ledger, settings, clock } = engine;
  const { after = '', faulty = {} } = (await ledger.control('memberPaths')) ?? {};
  const named = namedAccounts(settings);
  const members = watchedAccounts(settings)
    .filter((account) => !named.includes(account))
    .sort();
  const inTurn = [...members.filter((id) => id > after), ...members.filter((id) => id <= after)];
  const share = inTurn.slice(0, MEMBERS_PER_SWEEP);

  const checked = await concurrently(
    new Set([...members.filter((account) => account in faulty), ...share]),
    async (account) => {
      const faults = (await wasReached(engine, account)) ? await faultsIn(aws, account) : [];
      const since = faulty[account] ?? clock.now();
      const counted = faults.filter(({ mayPass }) => !mayPass || clock.now() - since >= ROLLOUT_MS);
      return faults.length > 0 ? [{ account, since, counted }] : [];
    },
    CLOUD_CONCURRENCY,
  );
  const kept = checked
    .flat()
    .sort((a, b) => Math.sign(b.counted.length) - Math.sign(a.counted.length) || a.since - b.since)
    .slice(0, MEMBERS_PER_SWEEP);
  await ledger.updateControl('memberPaths', () => ({
    after: share.at(-1) ?? '',
    faulty: Object.fromEntries(kept.map(({ account, since }) => [account, since])),
  }));
  return kept.flatMap(({ counted }) => counted.map(({ text }) => text));
}

/** The sweep itself reports a member that stops answering, and `doctor` one without a spoke. */
async function wasReached({ ledger, settings }: Engine, account: string): Promise<boolean> {
  const [region = ''] = watchedRegions(settings);
  const record = (await ledger.places.get(placeKey({ account, region })))?.value;
  return record !== undefined && !record.unreachable;
}

async function faultsIn(aws: AwsAccess, account: string): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const check of pathChecks(aws, [account])) {
    const subject = `${check.step} ${placeName(check.place)}`;
    let found: Diagnosis;
    try {
      found = await check.run();
    } catch (error) {
      if (isRoleRefused(error)) return [];
      const text = `${subject}: It could not be checked (${errorText(error)}).`;
      return [...faults, { text, mayPass: true }];
    }
    if (!found.remedy) continue;
    // With `trail: true`, the trail is part of the spoke too.
    const mayPass = check.step === 'trail' ? aws.settings.trail : found.undeployed !== undefined;
    faults.push({ text: `${subject}: ${found.message} ${found.remedy}`, mayPass });
  }
  return faults;
}
