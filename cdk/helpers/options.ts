import type { Duration } from 'aws-cdk-lib';
import type { IVpc } from 'aws-cdk-lib/aws-ec2';
import type { IHostedZone } from 'aws-cdk-lib/aws-route53';
import type { Attribute } from '../../src/model/resource.js';
import type { Latebind } from '../latebind.js';

export type { Attribute };

export type OneOrMore<Item> = Item | readonly Item[];

/** A private zone: its domain, its ID or its construct. */
export type ZoneName = string | IHostedZone;

/** A VPC: `vpc-0abc:eu-central-1`, its ARN or its construct. */
export type VpcName = string | IVpc;

/** Which deployment of latebind serves a stack's custom resources. */
export interface ProviderOptions {
  /**
   * The construct, or the name of the main stack, whose export is then imported.
   * @default - the `Latebind` that is already in this stack, or else the main stack `Latebind`
   */
  readonly latebind?: Latebind | string;
}

export interface WaitingOptions extends ProviderOptions {
  /**
   * How long CloudFormation waits, at most an hour. latebind answers shortly before.
   * @default - one hour
   */
  readonly timeout?: Duration;
}

/** Finds a resource by its tags or labels. */
export interface Selector {
  /** The tags or labels that the resource must have. All must match. */
  readonly where?: Readonly<Record<string, string>>;
  /**
   * The kinds to search, such as `firehose-stream`.
   * @default - every kind that fits
   */
  readonly kind?: OneOrMore<string>;
  /** @default - the account of the tagged resource or the stack */
  readonly account?: string;
  /** The Google project to search. */
  readonly project?: string;
  /** @default - the region of the tagged resource or the stack */
  readonly region?: string;
  /** The Google network of a GKE Service or Ingress. */
  readonly network?: string;
}

/** The options of every declaration. Any string or number can be a token. */
export interface DeclarationOptions extends Selector {
  /**
   * The source: an ARN, a Google name, or `<kind>/<name>`. It need not exist yet.
   * @default - what `where` selects, or else the tagged resource
   */
  readonly from?: string;
  /** A suffix of lower-case letters and digits, for several declarations of one type. */
  readonly slot?: string;
  /**
   * `observe` compares and reports; `pause` leaves the link alone. Neither writes.
   * @default 'write'
   */
  readonly mode?: 'write' | 'observe' | 'pause';
  /**
   * Keeps the link when the declaration is removed or its source is deleted.
   * @default false
   */
  readonly retain?: boolean;
  /**
   * When declarations in one account compete, the ready one with the highest priority wins.
   * @default 0
   */
  readonly priority?: number;
}

export interface DnsOptions extends DeclarationOptions {
  /** @default - the kind's own, usually `endpoint` */
  readonly use?: Attribute;
  /**
   * In seconds.
   * @default 60
   */
  readonly ttl?: number;
  /**
   * Chooses among zones that fit: `private`, `public`, `both`, a zone's ID or its construct.
   * @default - the one that the config gives for the name
   */
  readonly zone?: 'private' | 'public' | 'both' | (string & {}) | IHostedZone;
  /** @default - an alias where Route 53 has one, else CNAME for a host, A and AAAA for addresses */
  readonly type?: 'A' | 'AAAA' | 'CNAME' | 'alias';
  /**
   * Claims each name with `*.` before it.
   * @default false
   */
  readonly wildcard?: boolean;
  /**
   * Shares the name with other resources that set `pool`, in one set of addresses.
   * @default false
   */
  readonly pool?: boolean;
  /**
   * Weighted routing, from 0 to 255. It needs `set`. Give at most one of the four policies.
   * @default - a simple record
   */
  readonly weight?: number;
  /** @default - no failover routing */
  readonly failover?: 'primary' | 'secondary';
  /**
   * Latency routing, by the source's region. It needs `set`.
   * @default false
   */
  readonly latency?: boolean;
  /**
   * Geolocation routing: `continent:EU`, `DE`, `US-CA` or `default`.
   * @default - none
   */
  readonly geo?: string;
  /**
   * Tells this routed record from the others of its name.
   * @default - the value of `failover` or `geo`
   */
  readonly set?: string;
  /**
   * Whether an alias evaluates its target's health.
   * @default - true for a routed alias where AWS supports it
   */
  readonly health?: boolean;
  /**
   * The ID of an existing Route 53 health check.
   * @default - none
   */
  readonly healthCheck?: string;
}

export interface LogsOptions extends DeclarationOptions {
  /**
   * The name of one of the config's `logs.patterns`.
   * @default - every event
   */
  readonly pattern?: string;
  /**
   * The filter's name.
   * @default - `latebind`, or `latebind-<slot>`
   */
  readonly name?: string;
}

export interface TargetsOptions extends DeclarationOptions {
  /** @default - the target group's */
  readonly port?: number;
}

export interface ParameterOptions extends DeclarationOptions {
  /** @default - the kind's own, usually `endpoint` */
  readonly use?: Attribute;
  /**
   * The value as a template, such as `redis://@endpoint@:@port@`.
   * @default - the attribute alone
   */
  readonly format?: string;
}

/** For validation records and delegations, which take their names and values from the resource. */
export interface GrantOptions extends Pick<DnsOptions, 'mode' | 'zone'> {
  /**
   * In seconds.
   * @default 300
   */
  readonly ttl?: number;
}
