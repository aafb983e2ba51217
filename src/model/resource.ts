export const CLOUDS = ['aws', 'gcp'] as const;
export type Cloud = (typeof CLOUDS)[number];

/** An AWS account and region, or a Google project and location. */
export interface Place {
  readonly account: string;
  /** `GLOBAL` for a resource without a region. In a listing, `EVERYWHERE` covers all of them. */
  readonly region: string;
}

export const GLOBAL = 'global';
export const EVERYWHERE = '*';

/** Names one resource, whether or not it exists. Each resource has exactly one. */
export interface ResourceRef extends Place {
  readonly kind: string;
  /** What the kind needs to read it: usually the last part of its ARN or relative name. */
  readonly id: string;
}

export const ATTRIBUTES = [
  'id',
  'name',
  'arn',
  'self-link',
  'project',
  'location',
  'email',
  'endpoint',
  'reader',
  'port',
  'private-ip',
  'public-ip',
  'ipv6',
  'brokers',
  'brokers-iam',
  'brokers-scram',
  'brokers-tls',
] as const;

export type Attribute = (typeof ATTRIBUTES)[number];
export type Tags = Readonly<Record<string, string>>;
export type Visibility = 'public' | 'private';

/**
 * The result of reading a resource once.
 *
 * Any change to it makes latebind re-evaluate the declarations that depend on the resource. So it
 * must have no field that changes by itself, and listing must give the same result as reading.
 */
export interface Resource {
  readonly ref: ResourceRef;
  /** The ARN or Google relative name, as users know it. */
  readonly uri: string;
  /**
   * `pending`: its values may not be published yet. `deleting`: its deletion has begun.
   * `unavailable`: it does not work and waiting will not help, so it is not polled.
   */
  readonly phase: 'pending' | 'ready' | 'unavailable' | 'deleting';
  /** Why it is not ready, in words that follow its name: `has the status "failed"`. */
  readonly cause?: string;
  /** Ready, but in a transition that can change its values without another event. */
  readonly settling?: boolean;
  /** Ready, but switched off. A stopped resource is removed from pools. */
  readonly stopped?: boolean;
  /** Tags or labels. Undefined means that they could not be read, not that there are none. */
  readonly tags: Tags | undefined;
  readonly attributes: Readonly<Partial<Record<Attribute, string>>>;
  /** An ID that stays the same through a rename, and that a copy never shares. */
  readonly immutableId?: string;
  /** It was renamed because another resource replaced it, so its links must not follow it. */
  readonly retired?: boolean;
  /** Epoch milliseconds. */
  readonly createdAt?: number;
  /** The replication group or cluster that copies its tags onto this resource. */
  readonly group?: ResourceRef;
  /** Present where Route 53 can alias `endpoint`. */
  readonly alias?: AliasTarget;
  /** The only DNS name under which its endpoint reaches it. Another would reach a stranger's. */
  readonly servesOnly?: string;
  /** Present on DNS zones. The domain is in lower case and punycode, without the final dot. */
  readonly zone?: {
    readonly domain: string;
    readonly visibility: Visibility;
    /** Sorted. Route 53's are read only for a zone that asks for a delegation. */
    readonly nameServers?: readonly string[];
  };
  /** The CNAMEs by which it proves control of its domains. */
  readonly proofs?: readonly Proof[];
  /** The short name of its Google network, for `network=`. */
  readonly network?: string;
  /** Clients check its certificate against `endpoint`, so its DNS links get a note about that. */
  readonly tls?: boolean;
  /** The candidates, if its name matches several things, such as a Service in two clusters. */
  readonly ambiguous?: readonly string[];
  /** Why links to or from it cannot work, such as a log class without subscriptions. */
  readonly unusable?: string;
  /** The name of the log group that a function writes to. */
  readonly logsTo?: string;
  /** The ID of the VPC that an instance, a task or a target group is in. */
  readonly vpc?: string;
  /** The ARNs of the load balancers that send traffic to a target group. */
  readonly balancers?: readonly string[];
}

/** The private addresses of a resource whose description lacks them. */
export interface Addresses {
  /** The last answer that had any, sorted. */
  readonly values: readonly string[];
  /** Why the latest reads gave none. */
  readonly failure?: { readonly count: number; readonly message: string };
}

/** `name` and `value` are absent until the service has offered them. */
export interface Proof {
  readonly domain: string;
  readonly name?: string;
  readonly value?: string;
}

export interface AliasTarget {
  readonly zoneId: string;
  /** The host to alias, if that is not `endpoint`. */
  readonly host?: string;
  readonly ipv4: boolean;
  readonly ipv6: boolean;
  /** Route 53 accepts this alias in public zones only. */
  readonly publicOnly?: boolean;
}

/** The common prefix of the keys of all resources of one kind in one place. */
export function keyPrefix(kind: string, { account, region }: Place): string {
  return region === EVERYWHERE ? `${kind}/${account}/` : `${kind}/${account}/${region}/`;
}

export function placeKey({ account, region }: Place): string {
  return `${account}/${region}`;
}

export function resourceKey(ref: ResourceRef): string {
  return keyPrefix(ref.kind, ref) + ref.id;
}

export function covers(outer: Place, inner: Place): boolean {
  return (
    (outer.account === EVERYWHERE || outer.account === inner.account) &&
    (outer.region === EVERYWHERE || outer.region === inner.region)
  );
}

type Lineage = Pick<Resource, 'immutableId' | 'retired'>;

/** Whether `later` is the same resource under another name, and its links should follow it. */
export function isRenamed({ immutableId }: Lineage, later: Lineage): boolean {
  return immutableId !== undefined && later.immutableId === immutableId && !later.retired;
}
