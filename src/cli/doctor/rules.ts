import { EventBridgeClient, ListRulesCommand, type Rule } from '@aws-sdk/client-eventbridge';
import { inboxName, rulePrefix } from '../../aws/deployed-names.js';
import { CLOUD_CONCURRENCY, concurrently } from '../../engine/concurrently.js';
import { sameJson } from '../../engine/ledger/partition.js';
import type { EventPattern } from '../../event-rules.js';
import type { Place } from '../../model/resource.js';
import { listSome } from '../../model/suggest.js';
import { ruleName, rulesAt, spokePlaces } from '../../spokes.js';
import { counted } from '../plural.js';
import {
  attempt,
  ok,
  placeName,
  problem,
  type Finding,
  type Patient,
  type Result,
} from './finding.js';

interface Expected {
  readonly name: string;
  readonly pattern?: EventPattern;
}

/** The main stack's rules, and those with which each spoke forwards. */
export async function checkRules(patient: Patient): Promise<Finding[]> {
  const { settings } = patient;
  const { home } = settings;
  const spokes = spokePlaces(settings);

  const main = attempt('rules', placeName(home), async () => {
    const own = [
      'sweep',
      'deployed',
      ...(settings.gcp?.pushAccount ? ['gcp'] : []),
      ...(spokes.length > 0 ? ['spokes'] : []),
    ];
    const found = [
      ...(await listRules(patient, home)),
      ...(spokes.length > 0 ? await listRules(patient, home, inboxName(home)) : []),
    ];
    return compare(
      patient,
      [...rulesAt(settings, home), ...own.map((name) => ({ name }))],
      found,
      home.stack,
    );
  });
  const forwarding = concurrently(
    spokes.filter((place) => rulesAt(settings, place).length > 0),
    (place) =>
      attempt('spokes', placeName(place), async () =>
        compare(
          patient,
          rulesAt(settings, place),
          await listRules(patient, place),
          `${home.stack}Spoke-${place.account}-${place.region}`,
        ),
      ),
    CLOUD_CONCURRENCY,
  );
  return [await main, ...(await forwarding)];
}

async function listRules({ aws, settings }: Patient, place: Place, bus?: string): Promise<Rule[]> {
  const client = aws.client(EventBridgeClient, place);
  const rules: Rule[] = [];
  // The SDK has no paginator for this call.
  let NextToken: string | undefined;
  do {
    const page = await client.send(
      new ListRulesCommand({ NamePrefix: rulePrefix(settings.home), EventBusName: bus, NextToken }),
    );
    rules.push(...(page.Rules ?? []));
    NextToken = page.NextToken;
  } while (NextToken);
  return rules;
}

function compare(
  { settings }: Patient,
  expected: readonly Expected[],
  found: readonly Rule[],
  stack: string,
): Result {
  const faults = {
    missing: [] as string[],
    disabled: [] as string[],
    'out of date': [] as string[],
  };
  for (const { name, pattern } of expected) {
    const fullName = ruleName(settings.home, name);
    const rule = found.find(({ Name }) => Name === fullName);
    if (!rule) faults.missing.push(fullName);
    else if (rule.State === 'DISABLED') faults.disabled.push(fullName);
    else if (pattern && !sameJson(pattern, JSON.parse(rule.EventPattern ?? '{}')))
      faults['out of date'].push(fullName);
  }
  const causes = Object.entries(faults).flatMap(([fault, names]) =>
    names.length > 0 ? `Rules ${fault}: ${listSome(names, 3)}.` : [],
  );
  if (causes.length === 0) return ok(`${counted(expected.length, 'rule')} in place and enabled.`);

  const remedies = [
    ...(faults.disabled.length > 0
      ? ['Enable each with "aws events enable-rule --name NAME".']
      : []),
    ...(faults.missing.length + faults['out of date'].length > 0
      ? [
          `Run "npx cdk deploy ${stack}" with this version of latebind. If someone changed a rule by hand, revert the stack's drift.`,
        ]
      : []),
  ];
  return problem(causes.join(' '), remedies.join(' '));
}
