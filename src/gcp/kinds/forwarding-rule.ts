import type { protos } from '@google-cloud/compute';
import { lazy } from '../../engine/lazy.js';
import { GLOBAL, type Resource } from '../../model/resource.js';
import type { GcpAccess } from '../access.js';
import { unlessNotFound } from '../errors.js';
import type { GcpKind } from '../kind.js';
import {
  COMPUTE_ATTRIBUTES,
  computeEvents,
  computePermissions,
  computeResource,
  ITERATING,
  wholeScopes,
} from './compute-family.js';
import { ipAttribute, lastSegment } from './fields.js';
import { namedIn } from './naming.js';

export type ForwardingRule = protos.google.cloud.compute.v1.IForwardingRule;

const KIND = 'gcp-forwarding-rule';
export const RULE_COLLECTIONS = ['forwardingRules', 'globalForwardingRules'];

const regional = lazy(
  async () =>
    (await import('@google-cloud/compute/build/src/v1/forwarding_rules_client.js')).default
      .ForwardingRulesClient,
);
const global = lazy(
  async () =>
    (await import('@google-cloud/compute/build/src/v1/global_forwarding_rules_client.js')).default
      .GlobalForwardingRulesClient,
);

export const forwardingRule: GcpKind = {
  name: KIND,
  cloud: 'gcp',
  attributes: [...COMPUTE_ATTRIBUTES, 'public-ip', 'private-ip', 'ipv6'],
  defaultAttribute: 'public-ip',
  pooledAddress: true,
  examples: [
    'projects/acme/regions/us-east1/forwardingRules/web',
    'https://www.googleapis.com/compute/v1/projects/acme/regions/us-east1/forwardingRules/web',
    '//compute.googleapis.com/projects/acme/regions/us-east1/forwardingRules/web',
    'projects/acme/global/forwardingRules/web',
  ],
  terraform: ['google_compute_forwarding_rule', 'google_compute_global_forwarding_rule'],
  permissions: computePermissions(RULE_COLLECTIONS),
  events: [computeEvents(RULE_COLLECTIONS, ['insert', 'delete', 'patch', 'setLabels'])],
  ...namedIn(KIND, {
    service: 'compute',
    collection: 'forwardingRules',
    scopes: ['global', 'regions'],
  }),

  async read(gcp, { account: project, region, id: forwardingRule }) {
    const answer = await unlessNotFound(
      region === GLOBAL
        ? (await gcp.compute(global)).get({ project, forwardingRule })
        : (await gcp.compute(regional)).get({ project, region, forwardingRule }),
    );
    return answer && ruleResource(answer[0]);
  },

  async *list(gcp, { account }) {
    for await (const rule of rulesOf(gcp, account)) yield ruleResource(rule);
  },
};

/** Global and regional ones. */
export async function* rulesOf(gcp: GcpAccess, project: string): AsyncIterable<ForwardingRule> {
  const listing = (await gcp.compute(regional)).aggregatedListAsync({ project }, ITERATING);
  for await (const { forwardingRules } of wholeScopes(listing)) yield* forwardingRules ?? [];
}

export function ruleResource(rule: ForwardingRule): Resource {
  // A Private Service Connect endpoint has no scheme, and is internal.
  const internal = !rule.loadBalancingScheme?.startsWith('EXTERNAL');
  return {
    ...computeResource(KIND, rule, ipAttribute(rule.IPAddress, internal)),
    phase: rule.IPAddress ? 'ready' : 'pending',
    network: lastSegment(rule.network),
  };
}
