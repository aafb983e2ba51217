import { z } from 'zod';
import { isUnreadable, type Listed, type UnreadableItem } from '../../model/listing.js';
import { resourceKey, type Resource, type ResourceRef } from '../../model/resource.js';
import { parseJson } from '../../util/parse-json.js';
import type { GcpAccess } from '../access.js';
import { GcpError } from '../errors.js';
import type { GcpKind } from '../kind.js';
import { listEntries, readEntry, type Listing } from '../listing.js';
import { aggregated, computeEvents, computeResource, scoped } from './compute-family.js';
import { describeRule, RULE_COLLECTIONS, ruleSchema } from './forwarding-rule.js';

const ADDRESSES = ['public-ip', 'private-ip', 'ipv6'] as const;
type Address = (typeof ADDRESSES)[number];

const COLLECTION = 'forwardingRules';

const described = z.object({ description: z.string() });
const schema = ruleSchema.extend(described.partial().shape);
const description = z.record(z.string(), z.unknown());
const objectName = z.string().regex(/^[a-z0-9-]{1,63}\/[a-z0-9.-]{1,253}$/);

export const gkeService: GcpKind = gkeLoadBalancer('gke-service', [
  'kubernetes.io/service-name',
  'networking.gke.io/service-name',
]);
export const gkeIngress: GcpKind = gkeLoadBalancer('gke-ingress', ['kubernetes.io/ingress-name']);

/**
 * GKE writes a Service's or Ingress's `namespace/name` into the descriptions of its forwarding
 * rules, under one of `keys`. One resource stands for all such rules in a region and network, so it
 * survives when GKE replaces a rule.
 */
function gkeLoadBalancer(kind: string, keys: readonly string[]): GcpKind {
  function nameIn(rule: unknown): string | undefined {
    const text = described.safeParse(rule).data?.description ?? '';
    const marks = description.safeParse(parseJson(text)).data;
    return keys.map((key) => objectName.safeParse(marks?.[key]).data).find(Boolean);
  }

  /**
   * If one of an object's rules is unreadable, so is the object: its other rules may be outdated.
   */
  async function findAll(gcp: GcpAccess, listing: Listing<unknown>): Promise<Listed[]> {
    const groups = new Map<string, Group>();
    const doubts = new Map<string, UnreadableItem>();
    for await (const entry of listEntries(gcp, listing)) {
      if (!('item' in entry)) {
        doubts.set(entry.unreadable, entry);
        continue;
      }
      const name = nameIn(entry.item);
      if (!name) continue;
      const rule = await readEntry(entry.item, ruleSchema, (found) =>
        computeResource(kind, found, describeRule(found)),
      );
      if (isUnreadable(rule)) {
        doubts.set(name, { unreadable: name, error: rule.error });
        continue;
      }
      const { network } = rule;
      const ref = { ...rule.ref, id: network ? `${name}@${network}` : name };
      const group = groups.get(resourceKey(ref)) ?? { ref, name, network, rules: [] };
      group.rules.push(rule);
      groups.set(resourceKey(ref), group);
    }
    const whole = [...groups.values()].filter(({ name }) => !doubts.has(name));
    return [...whole.map(toResource), ...doubts.values()];
  }

  return {
    name: kind,
    cloud: 'gcp',
    unlabelled: true,
    syntheticUri: true,
    attributes: ['name', 'project', 'location', ...ADDRESSES],
    defaultAttribute: 'public-ip',
    // `pooledAddress` is left off, so that links survive the gap while GKE recreates a rule.
    examples: [`${kind}/shop/web`],
    terraform: [],
    permissions: RULE_COLLECTIONS.map((collection) => `compute.${collection}.list`),
    // An audit entry names only the rule, not its Service or Ingress, so each causes a listing.
    events: [computeEvents(RULE_COLLECTIONS, ['insert', 'delete'])],
    parse: () => undefined,

    async read(gcp, ref) {
      // List only its region. An aggregated list has a lower quota, and depends on every region.
      for (const found of await findAll(gcp, scoped(ref, COLLECTION, schema))) {
        if (!isUnreadable(found)) {
          if (resourceKey(found.ref) === resourceKey(ref)) return found;
        } else if (found.unreadable === ref.id.split('@')[0]) throw new GcpError(found.error);
      }
      return undefined;
    },

    async *list(gcp, { account }) {
      yield* await findAll(gcp, aggregated(account, COLLECTION, schema));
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
  const addressOf = (attribute: Address): string | undefined =>
    oldestFirst.map((rule) => ownAddress(rule, attribute)).findLast(Boolean) ??
    oldestFirst.map((rule) => rule.attributes[attribute]).findLast(Boolean);
  const ambiguous = rules.some((a) => rules.some((b) => compete(a, b)));
  return {
    ref,
    uri: `${ref.kind}/${name} project=${project} region=${location}${network ? ` network=${network}` : ''}`,
    phase: rules.some(({ phase }) => phase === 'ready') ? 'ready' : 'pending',
    // A rule's labels belong to the `gcp-forwarding-rule` resource.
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

/**
 * Ignores the `private-ip` of an internal IPv6 rule, so that an IPv4 rule's address is preferred.
 */
function ownAddress({ attributes }: Resource, attribute: Address): string | undefined {
  return attribute === 'private-ip' && attributes.ipv6 ? undefined : attributes[attribute];
}

/** Whether two rules give different addresses, and nothing shows that one cluster made both. */
function compete(a: Resource, b: Resource): boolean {
  const differ = ADDRESSES.some((one) => {
    const [first, second] = [ownAddress(a, one), ownAddress(b, one)];
    return first && second && first !== second;
  });
  return differ && originOf(a) !== originOf(b);
}

/** The cluster's hash in a rule's name, or else the name, which holds the Service's UID. */
function originOf({ ref: { id } }: Resource): string {
  const match = /^k8s2-[a-z0-9]+-([a-z0-9]+)-/.exec(id) ?? /^k8s-fws?-.*--([a-z0-9]+)$/.exec(id);
  return match?.[1] ?? id;
}
