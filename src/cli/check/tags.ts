import { interpretOnAny } from '../../config/possible-carriers.js';
import { whyTagIsRefused } from '../../config/tag-refusal.js';
import { keywordsOf } from '../../engine/contracts/catalog.js';
import type { Config } from '../../model/config.js';
import { declarationsInTags } from '../../model/declarations.js';
import type { Kind, OfflineFacts } from '../../model/kind.js';
import { catalog } from '../../registry/registry.js';
import { addClaims, claimContext } from './claims.js';
import { UNKNOWN, valueAt, type FoundTag, type TaggedResource } from './contents.js';
import { carrierKeyAt, type Report } from './report.js';
import { whyNotWatched } from './unwatched.js';

const ADVICE = {
  characters: {
    ',': 'Separate words with spaces.',
    '*': 'Write wildcard=true instead of "*.".',
    '\n': 'Keep it on one line; in YAML, write ">-" instead of ">" or "|".',
  },
  otherwise: 'Declare it under `links` in the config instead.',
};

/** Checks the tags and labels of one file's resources. */
export function checkTags(
  report: Report,
  resources: readonly TaggedResource[],
  config: Config,
): void {
  const signature = ({ key, value }: FoundTag): string => `${key}=${String(value)}`;
  const signaturesOn = (chosen: (resource: TaggedResource) => boolean): Set<string> =>
    new Set(resources.filter(chosen).flatMap(({ tags }) => tags.map(signature)));
  const onReadable = signaturesOn((one) => one.kind !== undefined && !describe(one).ignoresTags);
  const onGroups = signaturesOn(({ kind }) => kind?.tagsInstances === true);

  for (const resource of resources) {
    const { type, kind, tags } = resource;
    const { ignoresTags, inGroup } = describe(resource);
    if (kind && !ignoresTags) {
      const own = tags.filter((tag) => !tag.withheld && !(inGroup && onGroups.has(signature(tag))));
      checkResource(report, { ...resource, tags: own }, kind, config);
      for (const { origin, key } of tags.filter(({ withheld }) => withheld)) {
        report.fault(
          origin,
          `The instances do not get ${key}. Set the tag to propagate at launch.`,
        );
      }
      continue;
    }
    for (const tag of tags) {
      const cause = ignoresTags
        ? `${tag.key} does nothing here.`
        : `latebind does not read ${type || 'a resource without a Type'}, so ${tag.key} does nothing here.`;
      const remedy = ignoresTags ?? 'Tag a resource of a supported kind instead.';
      // The CDK and default tags copy a tag to related resources, which is harmless.
      if (onReadable.has(signature(tag))) report.note(tag.origin, cause);
      else report.fault(tag.origin, `${cause} ${remedy}`);
    }
  }
}

function checkResource(report: Report, resource: TaggedResource, kind: Kind, config: Config): void {
  const { place, tags } = resource;
  const unwatched = whyNotWatched(kind, place, config);
  if (unwatched) {
    if (tags[0]) report.fault(tags[0].origin, unwatched);
    return;
  }
  for (const { key, value, origin } of tags) {
    const refusal = whyTagIsRefused(
      key,
      value === UNKNOWN ? '' : value,
      kind,
      resource.type,
      ADVICE,
    );
    if (refusal) report.fault(origin, refusal);
  }

  const context = claimContext(config, kind.cloud, place.account);
  const parseContext = { catalog, settings: context.settings, origin: 'tag' } as const;
  const carrier = { kinds: [kind], place, ...describe(resource) };
  const seen = new Set<string>();
  // Parse Google labels together, because each option of a declaration is a separate label.
  for (const group of kind.cloud === 'gcp' ? [tags] : tags.map((tag) => [tag])) {
    const texts = group.map(({ key, value }) => [key, value === UNKNOWN ? '' : value] as const);
    const declarations = declarationsInTags(
      Object.fromEntries(texts),
      kind.cloud,
      keywordsOf(catalog),
    );
    for (const declaration of declarations) {
      const { written, key } = declaration;
      const parts = group.filter((tag) => `${tag.key}_`.startsWith(`${written}_`));
      const { origin, conditional } = parts[0] as FoundTag;
      if ('mistyped' in declaration) {
        report.fault(origin, declaration.mistyped);
        continue;
      }
      if (!conditional && seen.has(key)) {
        report.fault(origin, `${key} is on this resource twice. Give one a slot: ${key}:2.`);
        continue;
      }
      if (!conditional) seen.add(key);
      if (parts.some(({ value }) => value === UNKNOWN)) {
        report.leaveUnchecked(
          origin,
          `The value of ${written} is secret, or not known before it is deployed.`,
        );
        continue;
      }
      const declarer = { origin, place, conditional, carrier, carrierKey: carrierKeyAt(origin) };
      addClaims(report, interpretOnAny(declaration, parseContext, [kind]), declarer, context);
    }
  }
}

/** The first of these properties that a resource has. Templates and plans name them differently. */
function property({ properties }: TaggedResource, ...names: string[]): unknown {
  return names.map((name) => valueAt(properties, [name])).find(Boolean);
}

function describe(resource: TaggedResource): OfflineFacts {
  const { kind, type } = resource;
  return kind?.describeOffline?.((...names) => property(resource, ...names), type) ?? {};
}
