import type { Place, Tags } from '../../model/resource.js';
import type { Act, Handle } from './drivers.js';

export type Stage =
  | 'creating'
  | 'available'
  | 'modifying'
  | 'renaming'
  | 'stopping'
  | 'stopped'
  | 'starting'
  | 'deleting'
  | 'deleted';

/** A simulated resource at one moment: the truth, whatever its service would show of it. */
export type Simulated<Details = object> = Handle &
  Details & {
    readonly name: string;
    /** Seventeen hexadecimal digits, which survive a rename. */
    readonly serial: string;
    readonly stage: Stage;
    /** What its service calls it while it is `available`, such as `failed`. */
    readonly status?: string;
    readonly tags: Tags;
    readonly createdAt: number;
    /** The host or address that a record for it should hold. */
    readonly endpoint: string;
  };

export interface Naming extends Place {
  readonly name: string;
  readonly serial: string;
}

/** A call as CloudTrail logs it. */
export type Audit = readonly [eventName: string, request: object, response?: object];

/** What is particular to one kind's fake. */
export interface FleetModel<Details, Options> {
  readonly kind: string;
  /** `rds`, for the event source `aws.rds`. */
  readonly service: string;
  readonly global?: boolean;
  /** For a global service that is not in the partition's usual region. */
  readonly servedFrom?: string;
  readonly createMs: number;
  readonly deleteMs: number;
  /** How long its service goes on showing a deleted one. */
  readonly lingerMs?: number;
  /** Matches the keys and values that its service accepts. */
  readonly tagText?: RegExp;
  /** What `aws.resources.create` adds to its options, so that the resource works. */
  readonly complete?: Partial<Options>;
  details(options: Partial<Options>): Details;
  identify(naming: Naming, details: Details): { id: string; arn: string; endpoint: string };
  readonly audits: {
    /** Undefined where AWS does it by itself, which CloudTrail does not log. */
    create(resource: Simulated<Details>): Audit | undefined;
    tag(resource: Simulated<Details>, tags: Tags): Audit;
    untag(resource: Simulated<Details>, keys: readonly string[]): Audit;
    delete(resource: Simulated<Details>): Audit | undefined;
  };
  /** Runs after each change, for native events and for what follows from it. */
  changed?(resource: Simulated<Details>, before: Simulated<Details> | undefined, act: Act): void;
}

/** The status that a test gave it, or else `usual`: by default, its stage. */
export function statusOf<Status extends string = string>(
  { stage, status }: Simulated,
  usual: string = stage,
): Status {
  return ((stage === 'available' && status) || usual) as Status;
}

export const COMMON_TAG_TEXT = /^[\p{L}\p{Z}\p{N}_.:/=+\-@]*$/u;

export const MINUTE = 60_000;
