import { parseArn } from '../aws/arn.js';
import {
  AUDIT_DETAIL_TYPE,
  STACK_CHANGE,
  stackIdPrefix,
  TAG_CHANGE,
  writingRoleNames,
} from '../aws/event-selectors.js';
import type { AwsKind, EventSelector } from '../aws/kind.js';
import { MEMBERSHIP_EVENTS } from '../aws/membership-events.js';
import { GCP_EVENT_PATTERN } from '../gcp/events.js';
import type { Settings } from '../model/config.js';
import { ANY_MEMBER } from '../model/member.js';
import { watchedAccounts } from '../model/watched.js';
import {
  accountsOf,
  allowsDelegation,
  canBeTakenOver,
  isWatched,
  type Kind,
} from '../model/kind.js';
import { awsKinds, awsWriters, gcpKinds } from '../registry/registry.js';
import { asDeployed } from './members.js';

// The account, region and partition in `settings.home` can be CDK tokens, so never parse them here.

export type EventPattern = Readonly<Record<string, unknown>>;

export interface EventRule {
  /** The service, as in the source `aws.<name>`. */
  readonly name: string;
  readonly pattern: EventPattern;
  /** Its events appear only in us-east-1, or its counterpart in another partition. */
  readonly global: boolean;
}

export interface ReleaseRule extends Omit<EventRule, 'global'> {
  /** What its events can release, in words. */
  readonly released: string;
}

/** EventBridge's default quota, in characters. */
export const PATTERN_LIMIT = 2048;

const GLOBAL_SERVICES = awsKinds.flatMap((kind) =>
  kind.global && !kind.unindexed ? kind.events.map(({ service }) => service) : [],
);
const ABSENT = { exists: false };
const UNREAD_TYPES = [
  ...['volume', 'snapshot', 'cluster-snapshot', 'image', 'launch-template', 'network-interface'],
  ...['security-group', 'subnet', 'route-table', 'targetgroup', 'listener', 'listener-rule'],
];

/**
 * A pattern that drops a service's events about resource types that latebind does not read. It
 * cannot filter single resources, because a declaration can start to refer to one at any time. An
 * event that lacks the field passes.
 */
function withoutNoise(service: string, settings: Settings): EventPattern | undefined {
  const arns = awsKinds
    .filter((kind) => !kind.optional || isWatched(kind, settings))
    .map(({ examples: [arn = ''] }) => arn);
  // The prefixes of the EC2 kinds' IDs, such as `i-` and `vpc-`, shortest first.
  const prefixes = arns
    .flatMap((arn) => /^arn:aws:ec2:.*\/([a-z-]+-)\w+$/.exec(arn)?.[1] ?? [])
    .sort((a, b) => a.length - b.length);
  const resourceId = [ABSENT, ...prefixes.map((prefix) => ({ prefix }))];
  const unread = UNREAD_TYPES.filter((type) => !arns.some((arn) => arn.includes(`:${type}/`)));
  return {
    ec2: { requestParameters: { resourcesSet: { items: { resourceId } } } },
    rds: { EventCategories: [ABSENT, { 'anything-but': ['backup', 'backtrack', 'low storage'] }] },
    tag: { 'resource-type': [ABSENT, { 'anything-but': unread }] },
  }[service];
}

interface Interest extends EventSelector {
  readonly accounts: readonly string[];
}

/** Every place of an organization asks for the same rules. */
const known = new WeakMap<Settings, readonly EventRule[]>();

/** One rule for each service whose events matter under this config. */
export function eventRules(settings: Settings): readonly EventRule[] {
  const rules = known.get(settings) ?? rulesUnder(asDeployed(settings));
  known.set(settings, rules);
  return rules;
}

function rulesUnder(settings: Settings): EventRule[] {
  const kinds = awsKinds.filter((kind) => isWatched(kind, settings));
  const interests = [...kinds.flatMap((kind) => ofKind(kind, settings)), ...ofWriters(settings)];
  const services = sortedSet(interests.map(({ service }) => service));
  return [
    ...(settings.organization ? [membershipRule()] : []),
    ...services.map((service) => serviceRule(service, interests, settings)),
    ...(kinds.length > 0 ? [tagChangeRule(kinds, settings)] : []),
  ];
}

/**
 * Rules for events that can release a public address, a host name or a zone, which also go to the
 * releases queue. An instance's state-change event is included because it is faster than CloudTrail
 * and needs no trail.
 */
export function releaseRules(settings: Settings): ReleaseRule[] {
  const isRead = (kind: Kind): boolean =>
    canBeTakenOver(kind, settings) && isWatched(kind, settings);
  const named = awsKinds.filter((kind) => kind.releaseCalls && isRead(kind));
  const ec2 = {
    source: ['aws.ec2'],
    'detail-type': [AUDIT_DETAIL_TYPE, 'EC2 Instance State-change Notification'],
    detail: {
      eventName: ['AssociateAddress', 'DisassociateAddress', 'ReleaseAddress', ABSENT],
      state: ['stopping', 'stopped', 'shutting-down', ABSENT],
      errorCode: [ABSENT],
    },
  };
  const route53 = callsPattern(['route53'], ['DeleteHostedZone']);
  const names = callsPattern(
    named.flatMap(({ events }) => events.map(({ service }) => service)),
    named.flatMap(({ releaseCalls = [] }) => releaseCalls),
  );
  const method = [
    '.delete',
    '.deleteAccessConfig',
    '.DeleteCluster',
    '.stop',
    '.suspend',
    '.preempted',
    '.guestTerminate',
  ];
  const google = { ...GCP_EVENT_PATTERN, detail: { method: method.map((suffix) => ({ suffix })) } };
  const rules: ReleaseRule[] = [];
  if (awsKinds.some((kind) => !kind.isZone && !kind.releaseCalls && isRead(kind)))
    rules.push({ name: 'releases', released: 'a public address', pattern: ec2 });
  if (named.length > 0)
    rules.push({ name: 'name-releases', released: 'a host name', pattern: names });
  if (allowsDelegation(settings))
    rules.push({ name: 'zone-releases', released: "a zone's name servers", pattern: route53 });
  if (settings.gcp?.pushAccount && gcpKinds.some(isRead))
    rules.push({ name: 'gcp-releases', released: 'a public address', pattern: google });
  return rules;
}

function callsPattern(services: readonly string[], eventName: readonly string[]): EventPattern {
  return {
    source: sortedSet(services).map((service) => `aws.${service}`),
    'detail-type': [AUDIT_DETAIL_TYPE],
    detail: { eventName, errorCode: [ABSENT] },
  };
}

/** Matches the end of the main stack's deployments, so that a new config takes effect at once. */
export function deploymentPattern({ home }: Settings): EventPattern {
  return {
    source: [STACK_CHANGE.source],
    'detail-type': [STACK_CHANGE.detailType],
    detail: {
      'stack-id': [{ prefix: stackIdPrefix(home) }],
      'status-details': { status: STACK_CHANGE.statuses },
    },
  };
}

function ofKind(kind: AwsKind, settings: Settings): Interest[] {
  return kind.events.map((source) => ({ ...source, accounts: accountsOf(kind, settings) }));
}

function ofWriters(settings: Settings): Interest[] {
  const holdingZones = settings.zones.flatMap(({ account }) => account ?? []);
  const candidates = [...watchedAccounts(settings), ...holdingZones];
  return awsWriters.flatMap((writer) => {
    const accounts = candidates.filter((account) => writer.grants(settings, account).length > 0);
    return accounts.length > 0 ? writer.events.map((one) => ({ ...one, accounts })) : [];
  });
}

function serviceRule(service: string, all: readonly Interest[], settings: Settings): EventRule {
  const interests = all.filter((interest) => interest.service === service);
  const calls = sortedSet(interests.flatMap((interest) => interest.calls ?? []));
  const native = sortedSet(interests.flatMap((interest) => interest.native ?? []));
  const names = calls.map((call) => (call.endsWith('*') ? { prefix: call.slice(0, -1) } : call));
  // `anything-but` does not match an absent field, and only assumed roles have this one.
  const userName = [ABSENT, { 'anything-but': writingRoleNames(settings) }];
  const pattern = {
    source: [`aws.${service}`],
    ...(!native.includes('all') && { 'detail-type': [AUDIT_DETAIL_TYPE, ...native] }),
    // A service's native events have none of these fields, so one pattern matches both them and
    // CloudTrail events.
    detail: {
      eventName: native.length > 0 ? [...names, ABSENT] : names,
      errorCode: [ABSENT],
      userIdentity: { sessionContext: { sessionIssuer: { userName } } },
      ...withoutNoise(service, settings),
    },
  };
  const accounts = interests.flatMap((interest) => interest.accounts);
  return {
    name: service,
    pattern: forAccounts(pattern, accounts),
    global: GLOBAL_SERVICES.includes(service),
  };
}

export function membershipRule(): EventRule {
  const { service, calls } = MEMBERSHIP_EVENTS;
  const detail = { eventName: calls, errorCode: [ABSENT] };
  return { name: service, pattern: { source: [`aws.${service}`], detail }, global: true };
}

/** Matches changes to any tag key, because a selector can use any key. */
function tagChangeRule(kinds: readonly AwsKind[], settings: Settings): EventRule {
  const examples = kinds.flatMap((kind) => kind.examples);
  const pattern = {
    source: [TAG_CHANGE.source],
    'detail-type': [TAG_CHANGE.detailType],
    detail: {
      service: sortedSet(examples.flatMap((text) => parseArn(text)?.service ?? [])),
      ...withoutNoise('tag', settings),
    },
  };
  const accounts = kinds.flatMap((kind) => accountsOf(kind, settings));
  return { name: 'tag', pattern: forAccounts(pattern, accounts), global: false };
}

/**
 * Limits a pattern to these accounts, unless that would make it too long. The filter only saves
 * cost, since discover checks each event's account again.
 */
function forAccounts(pattern: EventPattern, accounts: readonly string[]): EventPattern {
  if (accounts.includes(ANY_MEMBER)) return pattern;
  const narrowed = { account: [...new Set(accounts)], ...pattern };
  return JSON.stringify(narrowed).length <= PATTERN_LIMIT ? narrowed : pattern;
}

function sortedSet(texts: readonly string[]): string[] {
  return [...new Set(texts)].sort();
}
