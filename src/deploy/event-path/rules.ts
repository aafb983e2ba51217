import type { Rule } from '@aws-sdk/client-eventbridge';
import type { AwsAccess } from '../../aws/access.js';
import { AwsApi } from '../../aws/api.js';
import { rulePrefix } from '../../aws/deployed-names.js';
import { unlessNotFound } from '../../aws/not-found.js';
import type { Place } from '../../model/resource.js';
import { listSome } from '../../model/suggest.js';
import { collect } from '../../util/collect.js';
import { sameJson } from '../../util/same-json.js';
import { rolesFingerprint } from '../grants.js';
import { usesStackSet } from '../members.js';
import { redeployment } from '../spokes.js';
import type { Diagnosis, PathCheck } from './check.js';
import { deployedRules, type DeployedRule } from './deployed-rules.js';

const events = new AwsApi(
  'events',
  () => import('@aws-sdk/client-eventbridge'),
  'EventBridgeClient',
);

/** Checks of the main stack's rules and of each spoke's forwarding rules. */
export function ruleChecks(aws: AwsAccess, places: readonly Place[]): PathCheck[] {
  const { settings } = aws;
  const fingerprint = settings.organization && rolesFingerprint(settings);
  return places.flatMap((place) => {
    const expected = deployedRules(settings, place);
    const run = async (): Promise<Diagnosis> => {
      const buses = [...new Set(expected.map(({ bus }) => bus))];
      const found = await Promise.all(buses.map((bus) => listRules(aws, place, bus)));
      const roles = usesStackSet(place.account, settings) ? fingerprint : undefined;
      return compare(expected, found.flat(), redeployment(settings, place), roles);
    };
    return expected.length > 0 ? { step: 'rule', place, run } : [];
  });
}

async function listRules(aws: AwsAccess, place: Place, EventBusName: string): Promise<Rule[]> {
  const input = { NamePrefix: rulePrefix(aws.settings.home), EventBusName };
  const listing = collect(events.pages(aws, place, 'ListRules', input));
  // A deleted bus has no rules.
  const pages = (await unlessNotFound(listing, 'ResourceNotFoundException')) ?? [];
  return pages.flatMap(({ Rules = [] }) => Rules);
}

function compare(
  expected: readonly Pick<DeployedRule, 'name' | 'pattern'>[],
  found: readonly Rule[],
  redeploy: string,
  fingerprint = '',
): Diagnosis {
  const faults = {
    missing: [] as string[],
    disabled: [] as string[],
    'out of date': [] as string[],
  };
  for (const { name, pattern } of expected) {
    const rule = found.find(({ Name }) => Name === name);
    if (!rule) faults.missing.push(name);
    else if (rule.State === 'DISABLED') faults.disabled.push(name);
    else if (pattern && !sameJson(pattern, JSON.parse(rule.EventPattern ?? '{}')))
      faults['out of date'].push(name);
  }
  const causes = Object.entries(faults).flatMap(([fault, names]) =>
    names.length > 0 ? `Rules ${fault}: ${listSome(names, 3)}.` : [],
  );
  const hasOldRoles = expected.some(({ name }) =>
    found.some(({ Name, Description = '' }) => Name === name && !Description.endsWith(fingerprint)),
  );
  if (hasOldRoles) causes.push('Its roles are from another config or version.');
  if (causes.length === 0) {
    const rules = expected.length === 1 ? '1 rule' : `${expected.length} rules`;
    return { message: `${rules} in place and enabled.` };
  }

  const differs = hasOldRoles || faults.missing.length + faults['out of date'].length > 0;
  const remedies = [
    ...(faults.disabled.length > 0
      ? ['Enable each with "aws events enable-rule --name NAME".']
      : []),
    ...(differs
      ? [
          `${redeploy} with this version of latebind. If someone changed a rule by hand, revert the stack's drift.`,
        ]
      : []),
  ];
  const undeployed = faults.missing.length === expected.length ? 'missing' : 'outdated';
  return { message: causes.join(' '), remedy: remedies.join(' '), ...(differs && { undeployed }) };
}
