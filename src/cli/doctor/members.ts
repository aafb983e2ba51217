import { checkSpoke, type SpokeDiagnosis } from '../../deploy/event-path/spoke.js';
import { trailChecks } from '../../deploy/event-path/trail.js';
import { namedAccounts, spokePlaces } from '../../deploy/spokes.js';
import { watchedAccounts } from '../../model/watched.js';
import { groupBy } from '../../util/collect.js';
import { CLOUD_CONCURRENCY, concurrently } from '../../util/concurrently.js';
import { counted } from '../output/plural.js';
import {
  OWN_RIGHTS,
  problem,
  resultOf,
  unchecked,
  type CheckName,
  type Examined,
  type Finding,
  type Result,
} from './finding.js';

// An organization has too many members for a line each, so equal findings are summed up.

const REPORT_EVERY = 50;

interface OfMember extends Result {
  readonly check: CheckName;
  readonly account: string;
  /** What it has in common with the others in its line. */
  readonly summary: string;
}

const SPOKES: Record<SpokeDiagnosis['state'], string> = {
  current: 'The spoke is up to date.',
  missing: 'The spoke is missing.',
  outdated: 'The spoke is out of date.',
  disabled: 'A rule of the spoke is disabled.',
};

const TRAILS: Record<Result['result'], string> = {
  ok: 'A trail is logging writes.',
  note: 'The trail is billed twice.',
  problem: 'No trail is logging writes.',
  unchecked: 'The trail could not be read.',
};

/** Checks the spoke and the trail of each member that the other checks leave out. */
export async function checkMembers(
  examined: Examined,
  report: (text: string) => void,
): Promise<Finding[]> {
  const { settings, isChosen } = examined;
  const named = namedAccounts(settings);
  const members = watchedAccounts(settings).filter((id) => !named.includes(id) && isChosen(id));
  let done = 0;
  const checked = await concurrently(
    members,
    async (account) => {
      const found = await checkMember(examined, account);
      if (++done % REPORT_EVERY === 0)
        report(`Checking spokes: ${done} of ${members.length} accounts`);
      return found;
    },
    CLOUD_CONCURRENCY,
  );
  const found = withoutOwnRefusals(checked.flat(), examined);
  return summedUp([...found, ...unswept(found, examined)]);
}

async function checkMember({ aws, settings }: Examined, account: string): Promise<OfMember[]> {
  let spoke;
  try {
    spoke = await checkSpoke(aws, account);
  } catch (error) {
    return [
      { check: 'spokes', account, summary: 'The spoke could not be read.', ...unchecked(error) },
    ];
  }
  const found: OfMember[] = [
    { check: 'spokes', account, summary: SPOKES[spoke.state], ...resultOf(spoke) },
  ];
  if (spoke.state === 'missing') return found;
  const trails = await Promise.all(
    trailChecks(aws, spokePlaces(settings, [account])).map(async (check) => {
      const one = await check.run().then(resultOf, unchecked);
      return { ...one, message: `${check.place.region}: ${one.message}` };
    }),
  );
  const worst = (['problem', 'unchecked', 'note', 'ok'] as const).flatMap((wanted) =>
    trails.filter(({ result }) => result === wanted),
  )[0];
  return worst
    ? [...found, { check: 'trail', account, summary: TRAILS[worst.result], ...worst }]
    : found;
}

/** If the caller can assume no role, though the deployment could, it is the caller who lacks a right. */
function withoutOwnRefusals(
  found: readonly OfMember[],
  { unreached, cloud }: Examined,
): readonly OfMember[] {
  const isRefused = ({ summary, message }: OfMember): boolean =>
    summary === SPOKES.missing && message.includes('may not be assumed');
  if (!found.every((one) => isRefused(one) || cloud.hasProfile(one.account))) return found;
  const { unreachable = [], awaitingSpoke = [] } = unreached ?? {};
  const lost = new Set([...unreachable, ...awaitingSpoke].map(({ account }) => account));
  const summary =
    "You could not assume the spoke's role, though the last sweep had no such trouble.";
  return found.map((one) =>
    isRefused(one) && !lost.has(one.account)
      ? { ...one, summary, result: 'unchecked', remedy: OWN_RIGHTS }
      : one,
  );
}

/** The accounts that the deployment itself could not reach, unless a missing spoke explains it. */
function unswept(found: readonly OfMember[], { unreached, isChosen }: Examined): OfMember[] {
  const missing = new Set(
    found.filter(({ summary }) => summary === SPOKES.missing).map(({ account }) => account),
  );
  return (unreached?.unreachable ?? [])
    .filter(({ account }) => isChosen(account) && !missing.has(account))
    .map(({ account, message }) => ({
      check: 'spokes',
      account,
      summary: 'The last sweep could not reach it.',
      ...problem(
        message,
        'Run "latebind sync". If it fails again, look for a service control policy that denies the call.',
      ),
    }));
}

function summedUp(found: readonly OfMember[]): Finding[] {
  return [...groupBy(found, ({ summary }) => summary).values()].map((group) => {
    const [{ check, account, summary, result, message, remedy }] = group as [OfMember];
    return {
      check,
      subject: group.length > 1 ? counted(group.length, 'account') : account,
      result,
      message:
        result === 'ok'
          ? summary
          : `${summary} ${group.length > 1 ? `In ${account}: ` : ''}${message}`,
      remedy,
      accounts: group.map((one) => one.account),
    };
  });
}
