import type { Kind } from '../model/kind.js';
import type { Listed } from '../model/listing.js';
import type { Place, Resource, ResourceRef } from '../model/resource.js';
import type { AwsAccess } from './access.js';

export interface AwsKind extends Kind {
  readonly cloud: 'aws';
  readonly events: readonly EventSource[];
  /** The calls after which a stranger can take a resource's name. They also go to `releases`. */
  readonly releaseCalls?: readonly string[];
  /** The IAM actions that `read` and `list` need. */
  readonly actions: readonly string[];
  /** Further IAM actions that its links need in a resource's account. */
  readonly otherActions?: readonly string[];
  /** The ARNs to grant `actions` on, for a kind where `*` would also allow reading other things. */
  actionResources?(partition: string): string[];
  readonly addresses?: AddressReader;
  readonly cloudFormation: readonly string[];
  readonly terraform: readonly string[];
  /** Matches each character that the service refuses in a tag. Undefined if it accepts all. */
  readonly refusedInTags?: RegExp;
  /** The region that tags a global resource, if not the one that serves most global services. */
  readonly taggedIn?: string;
  /** Whether any account at all has a resource of this name, where DNS cannot tell. */
  isTaken?(aws: AwsAccess, place: Place, name: string): Promise<boolean>;
  /**
   * For a service that some regions lack. Calls are tried everywhere, in case this is out of date.
   * It only decides whether a failed DNS lookup means "no resources here" or is an error.
   */
  isOffered?(region: string, partition: string): boolean;

  /**
   * Converts a name or ID in an event to the resource's ID. Returns undefined if the text names a
   * resource of another kind. By default, the text is used as it is.
   */
  idFromEvent?(text: string): string | undefined;
  /**
   * Returns undefined only if the service says that the resource does not exist. Other errors
   * throw.
   */
  read(aws: AwsAccess, ref: ResourceRef): Promise<Resource | undefined>;
  list(aws: AwsAccess, place: Place, ids?: string[]): AsyncIterable<Listed>;
}

/** Gives a resource's IPv4 addresses. The writer that uses them asks for the IAM actions. */
export type AddressReader = (aws: AwsAccess, resource: Resource) => Promise<string[]>;

/** Which events concern a kind or a writer. EventBridge rules are derived from these. */
export interface EventSelector {
  /** `rds` for the source `aws.rds`. */
  readonly service: string;
  /** CloudTrail event names. A final `*` matches any ending. */
  readonly calls?: readonly string[];
  /**
   * The detail types of the service's native events. `all` matches every type except CloudTrail's.
   */
  readonly native?: readonly string[] | 'all';
}

export interface EventSource extends EventSelector {
  /**
   * Where the event can have the resource's ID or ARN, as paths for `valuesAt`. If the event has
   * none of them, all resources of the kind are listed instead.
   */
  readonly paths: readonly string[];
  /** For create calls: the path of the new resource's tags, as a list or a map. */
  readonly tags?: string;
  /** The event is ignored if it has any of these paths, which mark another product's call. */
  readonly unless?: readonly string[];
}

/** An EventBridge event. Only its envelope has been validated. */
export interface AwsEvent {
  readonly source: string;
  readonly 'detail-type': string;
  readonly account: string;
  readonly region: string;
  readonly resources?: readonly string[];
  readonly detail: Readonly<Record<string, unknown>>;
}
