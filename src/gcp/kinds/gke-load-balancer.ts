import { z } from 'zod';
import { resourceKey, type Resource, type ResourceRef } from '../../model/resource.js';
import type { GcpAccess } from '../access.js';
import { parseJson } from '../json.js';
import type { GcpKind } from '../kind.js';
import { computeEvents } from './compute-family.js';
import { RULE_COLLECTIONS, ruleResource, rulesOf } from './forwarding-rule.js';

const ADDRESSES = ['public-ip', 'private-ip', 'ipv6'] as const;

const description = z.record(z.string(), z.unknown());
const objectName = z.string().regex(/^[a-z0-9-]{1,63}\/[a-z0-9.-]{1,253}$/);

/**
 * A kind for the Kubernetes objects that GKE names in forwarding rules' descriptions, under one
 * of `keys`. A resource is all the rules for one `namespace/name` in one region and network, so
 * it outlives the rules, which GKE replaces instead of changing.
 */
export function gkeLoadBalancer(kind: string, keys: readonly string[]): GcpKind {
  async function findAll(gcp: GcpAccess, project: string): Promise<Resource[]> {
    const groups = new Map<string, Group>();
    for await (const found of rulesOf(gcp, project)) {
      const marks = description.safeParse(parseJson(found.description ?? '')).data;
      const name = keys.map((key) => objectName.safeParse(marks?.[key]).data).find(Boolean);
      if (!name) continue;
      const rule = ruleResource(found);
      const { network } = rule;
      const ref = { ...rule.ref, kind, id: network ? `${name}@${network}` : name };
      const group = groups.get(resourceKey(ref)) ?? { ref, name, network, rules: [] };
      group.rules.push(rule);
      groups.set(resourceKey(ref), group);
    }
    return [...groups.values()].map(toResource);
  }

  return {
    name: kind,
    cloud: 'gcp',
    attributes: ['name', 'project', 'location', ...ADDRESSES],
    defaultAttribute: 'public-ip',
    // No `pooledAddress`: the longer wait before a removal is what rides out a re-creation.
    examples: [`${kind}/shop/web`],
    terraform: [],
    permissions: RULE_COLLECTIONS.map((collection) => `compute.${collection}.list`),
    // An entry names the rule, and not what it belongs to, so each leads to a listing.
    events: [computeEvents(RULE_COLLECTIONS, ['insert', 'delete'])],
    parse: () => undefined,

    async read(gcp, ref) {
      const all = await findAll(gcp, ref.account);
      return all.find((found) => resourceKey(found.ref) === resourceKey(ref));
    },

    async *list(gcp, { account }) {
      yield* await findAll(gcp, account);
    },
  };
}

interface Group {
  readonly ref: ResourceRef;
  readonly name: string;
  readonly network: string | undefined;
  readonly rules: Resource[];
}

function toResource({ ref, name, network, rules }: Group): Resource {
  const { account: project, region: location } = ref;
  // While one cluster's rules move to another address, the newest has the one that will stay.
  const oldestFirst = rules.toSorted((a, b) => (a.createdAt ?? 0) - (b.createdAt ?? 0));
  const addressOf = (attribute: (typeof ADDRESSES)[number]): string | undefined =>
    oldestFirst.findLast((rule) => rule.attributes[attribute])?.attributes[attribute];
  const ambiguous = rules.some((a) => rules.some((b) => compete(a, b)));
  return {
    ref,
    uri: `${ref.kind}/${name} project=${project} region=${location}${network ? ` network=${network}` : ''}`,
    phase: rules.some(({ phase }) => phase === 'ready') ? 'ready' : 'pending',
    // Labels on a rule declare for the rule.
    tags: {},
    attributes: {
      name,
      project,
      location,
      ...(!ambiguous && Object.fromEntries(ADDRESSES.map((one) => [one, addressOf(one)]))),
    },
    network,
    ambiguous: ambiguous ? rules.map(({ uri }) => uri).sort() : undefined,
  };
}

/** Whether two rules give different addresses, and nothing shows that one cluster made both. */
function compete(a: Resource, b: Resource): boolean {
  const differ = ADDRESSES.some(
    (one) => a.attributes[one] && b.attributes[one] && a.attributes[one] !== b.attributes[one],
  );
  return differ && originOf(a) !== originOf(b);
}

/** The cluster's hash in a rule's name, or else the name, which holds the Service's UID. */
function originOf({ ref: { id } }: Resource): string {
  const match = /^k8s2-[a-z0-9]+-([a-z0-9]+)-/.exec(id) ?? /^k8s-fws?-.*--([a-z0-9]+)$/.exec(id);
  return match?.[1] ?? id;
}
