import type { Place, Tags } from '../model/resource.js';
import { chunks } from '../util/concurrently.js';
import type { AwsAccess } from './access.js';
import { AwsApi } from './api.js';
import { isNotSubscribed, isThrottling } from './failures.js';

export const tagging = new AwsApi(
  'tag',
  () => import('@aws-sdk/client-resource-groups-tagging-api'),
  'ResourceGroupsTaggingAPIClient',
);

/** The IAM action that `tagsByArn` needs. */
export const TAGGING_ACTION = 'tag:GetResources';
/** For `refusedInTags`: most services take only letters, digits, space and `_ . : / = + - @`. */
export const OUTSIDE_COMMON_SET = /[^\p{L}\p{Z}\p{N}_.:/=+\-@]/gu;

const ARNS_PER_CALL = 100;
// "Not found" from a tag call is treated as temporary. Only a describe call decides what exists.
const PASSING_FAULT = /^Invalid\w+State|NotFound|^NoSuch/;

export type TagList = readonly { readonly Key?: string; readonly Value?: string }[];

/** Sorts by key, so that APIs that order tags differently give the same result. */
export function tagMap(tags: TagList | Tags | undefined): Tags {
  const entries = Array.isArray(tags)
    ? (tags as TagList).map(({ Key = '', Value = '' }): [string, string] => [Key, Value])
    : Object.entries((tags ?? {}) as Tags);
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Returns a tag call's result, or undefined after a temporary error. A denied call throws. */
export async function unlessUnreadable<Output>(call: Promise<Output>): Promise<Output | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isThrottling(error) || PASSING_FAULT.test((error as Error).name)) return undefined;
    throw error;
  }
}

/**
 * Gets the tags of many resources from the Tagging API, for services that return tags for only one
 * resource at a time. That API can lag, so `read` asks the owning service instead. An ARN has no
 * entry if its tags cannot be read now.
 */
export async function tagsByArn(
  aws: AwsAccess,
  place: Place,
  arns: readonly string[],
): Promise<Map<string, Tags>> {
  const tags = new Map<string, Tags>();
  for (const ResourceARNList of chunks(arns, ARNS_PER_CALL)) {
    const call = tagging.call(aws, place, 'GetResources', { ResourceARNList });
    // If this error were rethrown, the caller would conclude that the listed service has no
    // resources.
    const page = await unlessUnreadable(call).catch((error: unknown) => {
      if (!isNotSubscribed(error)) throw error;
    });
    if (!page) continue;
    const found = new Map(page.ResourceTagMappingList?.map((one) => [one.ResourceARN, one.Tags]));
    // The API omits resources that were never tagged. That can be inferred only from a complete
    // answer.
    const known = ResourceARNList.filter((arn) => found.has(arn) || !page.PaginationToken);
    for (const arn of known) tags.set(arn, tagMap(found.get(arn)));
  }
  return tags;
}
