import { UnreachableError, type TagQuery } from '../engine/contracts/ports.js';
import type { Place } from '../model/resource.js';
import { errorText } from '../util/error-text.js';
import type { AwsAccess } from './access.js';
import { tagging } from './tags.js';

/** The IAM actions that `taggedArns` needs. */
export const TAG_INDEX_ACTIONS = ['tag:GetResources', 'tag:GetTagKeys'];

const MOST_VALUES = 20;
const RESOURCES_PER_PAGE = 100;

/**
 * The resources in a place that the Tagging API knows to have a wanted tag. With no such key in
 * use, that takes one call. The API lags and keeps deleted resources, so these are only candidates.
 */
export async function taggedArns(aws: AwsAccess, place: Place, query: TagQuery): Promise<string[]> {
  const arns: string[] = [];
  for (const Key of await tagKeys(aws, place)) {
    const wanted = query(Key);
    if (wanted?.length === 0) continue;
    const Values = wanted && wanted.length <= MOST_VALUES ? [...wanted] : undefined;
    const input = { TagFilters: [{ Key, Values }] };
    for await (const page of tagging.pages(aws, place, 'GetResources', input, RESOURCES_PER_PAGE)) {
      arns.push(...(page.ResourceTagMappingList ?? []).flatMap((one) => one.ResourceARN ?? []));
    }
  }
  return arns;
}

/** This is the first call to a place, so its failure also tells whether the place can be reached. */
async function tagKeys(aws: AwsAccess, place: Place): Promise<string[]> {
  const keys: string[] = [];
  try {
    for await (const page of tagging.pages(aws, place, 'GetTagKeys', {})) {
      keys.push(...(page.TagKeys ?? []));
    }
  } catch (error) {
    const text = errorText(error);
    if (text.includes('sts:AssumeRole')) throw new UnreachableError('denied', text);
    if (/TimeoutError|did not answer within/.test(text)) throw new UnreachableError('silent', text);
    throw error;
  }
  return keys;
}
