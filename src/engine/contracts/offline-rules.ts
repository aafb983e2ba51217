import type { Settings } from '../../model/config.js';
import type { Kind } from '../../model/kind.js';
import type { Attribute, Place, ResourceRef } from '../../model/resource.js';
import type { StatusReason } from '../../model/status.js';

/**
 * What a form can tell about a declaration without reading a cloud, beyond its `preview`. Only
 * `check` and synthesis ask. Each rule reports only what is wrong wherever it is deployed.
 */
export interface OfflineRules<Spec = unknown, Target = unknown> {
  /** One entry for each link. A link is futile if `desire` refuses all its possible targets. */
  possibleLinks?(spec: Spec, context: OfflineContext): PossibleLink<Target>[];
  /** Why its links cannot work, for a cause that `desire` does not see. */
  whyFutile?(spec: Spec, context: OfflineContext): StatusReason | undefined;
  /** Why a carrier of this kind cannot be its own source. */
  whyUnfit?(spec: Spec, kind: Kind, use: Attribute | undefined): StatusReason | undefined;
  /** Why the config does not allow this source. */
  whyNotFrom?(source: NamedSource, settings: Settings): StatusReason | undefined;
  /** Why no target could be chosen for a name that `preview` gave. */
  whyNoTarget?(
    name: string,
    spec: Spec,
    settings: Settings,
    claimant: string | undefined,
  ): StatusReason | undefined;
  /** The accounts and regions that its names mention. */
  placesIn?(spec: Spec): readonly Partial<Place>[];
  /** Whether two claims that `preview` gave the same name compete. By default they do. */
  compete?(a: Rival<Spec>, b: Rival<Spec>): boolean;
  /** The options that decide the value. Claims of one source agree if these do. Default: none. */
  valueOptions?(spec: Spec): unknown;
  /** Whether a claim shares its link with the others that ask to. */
  isPooled?(spec: Spec): boolean;
  /** One more way to settle two competing claims, as a sentence. */
  readonly sharingAdvice?: string;
  /** The templates that its links' names are filled from. */
  nameTemplates?(spec: Spec): readonly string[];
  /** The template that its value is filled from. */
  valueTemplate?(spec: Spec): string | undefined;
}

/** The targets that a link may have. Whatever is not known about them suits the source. */
export type PossibleLink<Target> = (source: ResourceRef) => readonly Target[];

export interface OfflineContext {
  readonly settings: Settings;
  readonly carrier: Carrier;
  readonly sources: readonly NamedSource[];
}

/** What a file says about the resource that carries a declaration. */
export interface Carrier {
  readonly kinds: readonly (Kind | undefined)[];
  readonly place?: Partial<Place>;
  readonly name?: string;
  /** The full reference that `on` gives. */
  readonly uri?: string;
  /** As in `Resource`. */
  readonly unusable?: string;
}

/** One thing that a reference or selector may mean. */
export interface NamedSource {
  readonly kind: string;
  /** Its name or ID. A selector gives none. */
  readonly name?: string;
  /** Both are present if the reference is a full one, such as an ARN. */
  readonly ref?: ResourceRef;
  readonly uri?: string;
}

export interface Rival<Spec> {
  readonly spec: Spec;
  /** Equal for two claims that are known to be in the same account and region. */
  readonly placeKey: string;
  /** Equal for two claims on the same resource. */
  readonly carrierKey: string;
}
