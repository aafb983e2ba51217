import { namedAccounts } from '../../deploy/spokes.js';
import type { Settings } from '../../model/config.js';
import { isClaimant } from '../../links/zone-rules.js';
import { isAmong } from '../../model/organization.js';
import { listSome } from '../../model/suggest.js';
import { isWatchedAccount, zoneOwner } from '../../model/watched.js';
import type { CommonOptions, Run } from '../command.js';
import { accessTo } from '../connect/access.js';
import { openDeployment, type Deployment } from '../connect/deployment.js';
import { checkAccess } from '../doctor/access.js';
import { checkEventPaths } from '../doctor/event-paths.js';
import type { Finding } from '../doctor/finding.js';
import { checkDeadLetters, checkSweep, checkWriting, neverSwept } from '../doctor/health.js';
import { checkMembers } from '../doctor/members.js';
import { checkOrganization } from '../doctor/organization.js';
import { checkZones, rulesNamed, zoneFinder } from '../doctor/zones.js';
import { CommandError, EXIT } from '../output/exit.js';
import { counted } from '../output/plural.js';
import { styled, type Style } from '../output/terminal.js';
import { accountFilter, readUnreached, type AccountFilters } from '../status/accounts.js';
import { DEFAULT_LIMIT } from '../status/print.js';

const STYLES: Record<Finding['result'], Style> = {
  ok: 'green',
  note: 'cyan',
  problem: 'red',
  unchecked: 'yellow',
};
const RESULT_WIDTH = 11;

interface DoctorOptions extends CommonOptions, AccountFilters {
  readonly zone?: string;
  readonly state?: readonly Finding['result'][];
  readonly limit?: number;
}

export const run: Run<DoctorOptions> = async (context, options) => {
  const { terminal } = context;
  const deployment = await openDeployment(context, options);
  const all = await terminal.progress((report) => {
    report('Checking the deployment');
    return examine(deployment, options, report);
  });
  const checks = all.filter(({ result }) => options.state?.includes(result) ?? true);
  const count = (wanted: Finding['result']): number =>
    all.filter(({ result }) => result === wanted).length;

  if (options.json) terminal.json({ checks });
  else {
    for (const { result, check, subject, message, remedy, accounts = [] } of checks) {
      terminal.line(
        styled(STYLES[result], result.padEnd(RESULT_WIDTH)),
        styled('bold', check),
        ` ${subject}: ${message}`,
      );
      if (result !== 'ok' && accounts.length > 1)
        terminal.line(' '.repeat(RESULT_WIDTH), listSome(accounts, options.limit ?? DEFAULT_LIMIT));
      if (remedy) terminal.line(' '.repeat(RESULT_WIDTH), remedy);
    }
    const unchecked =
      count('unchecked') > 0 ? ` ${counted(count('unchecked'), 'check')} could not be made.` : '';
    terminal.line();
    terminal.line(`${counted(count('problem'), 'problem')} found.${unchecked}`);
  }
  return count('problem') > 0 ? EXIT.needsPerson : EXIT.ok;
};

async function examine(
  deployment: Deployment,
  options: DoctorOptions,
  report: (text: string) => void,
): Promise<Finding[]> {
  const { cloud, ledger, settings } = deployment;
  const { stack } = cloud.home;
  // The other checks need the deployed config, which a sweep stores.
  if (!settings)
    return [
      ...(await checkDeadLetters(deployment)),
      { check: 'sweep', subject: stack, ...neverSwept(stack) },
    ];

  const access = accessTo(deployment);
  const zonesFor = zoneFinder(access);
  const zone = options.zone?.trim();
  const rules = zone === undefined ? settings.zones : await rulesNamed(zone, access, zonesFor);
  const isNamed = accountFilter(options, settings) ?? (() => true);
  const usesZone = (account: string): boolean =>
    rules.some(
      (rule) =>
        zoneOwner(rule, settings) === account ||
        isClaimant(account, rule, settings) ||
        isAmong(rule.associate, account, settings),
    );
  const examined = {
    ...access,
    sweep: await ledger.control('sweep'),
    unreached: await readUnreached(ledger, settings),
    isChosen: (account: string) => isNamed(account) && (zone === undefined || usesZone(account)),
  };
  const stray = options.account?.find((account) => !isKnown(account, settings));
  if (stray)
    throw new CommandError(`The deployment does not watch ${stray}, so there is nothing to check.`);

  const [organization, paths, members, zones, deadLetters, writing] = await Promise.all([
    checkOrganization(examined),
    checkEventPaths(examined),
    checkMembers(examined, report),
    checkZones(examined, rules, zonesFor),
    checkDeadLetters(examined),
    checkWriting(examined),
  ]);
  return [
    ...organization,
    ...paths,
    ...members,
    ...checkAccess(examined),
    ...zones,
    ...deadLetters,
    ...checkSweep(examined),
    ...writing,
  ];
}

function isKnown(account: string, settings: Settings): boolean {
  const named = [...namedAccounts(settings), ...(settings.gcp?.projects ?? [])];
  return named.includes(account) || isWatchedAccount(account, settings);
}
