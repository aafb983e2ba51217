import type { ResourceGroupsTaggingAPI } from '@aws-sdk/client-resource-groups-tagging-api';
import { parse } from '@aws-sdk/util-arn-parser';
import type { Place, Tags } from '../../model/resource.js';
import { pageOf } from '../paging.js';
import { Store, type Viewpoint } from '../store.js';
import type { AwsCloud } from './cloud.js';
import { awsError } from './errors.js';
import type { FleetModel } from './fleet-model.js';
import { rateLimit } from './rate-limit.js';
import type { CallContext } from './service.js';

const CALLS_PER_SECOND = 15;
const MAX_ARNS = 100;
const MAX_VALUES = 20;
/** Assumed: the API does not say. */
const KEYS_PER_PAGE = 500;

export interface TaggingFake {
  /** How far the Tagging API is behind the services. */
  lagMs: number;
  /** Notes a resource's whole set of tags. The entry outlives the resource, as in AWS. */
  record(place: Place, arn: string, tags: Tags): void;
  /** Emits the `Tag Change on Resource` event for the tags last recorded. */
  announce(place: Place, arn: string, changedKeys: readonly string[]): void;
}

export function tagList(tags: Tags): { Key: string; Value: string }[] {
  return Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
}

/** The same, as CloudTrail logs it. */
export function auditedTags(tags: Tags): { key: string; value: string }[] {
  return Object.entries(tags).map(([key, value]) => ({ key, value }));
}

/** REST APIs log the ARN in their path URL-encoded, and tags as a map. */
export const restTagAudits: Pick<FleetModel<object, object>['audits'], 'tag' | 'untag'> = {
  tag: ({ arn }, tags) => ['TagResource', { resourceArn: encodeURIComponent(arn), tags }],
  untag: ({ arn }, tagKeys) => ['UntagResource', { resourceArn: encodeURIComponent(arn), tagKeys }],
};

export function taggingFake(cloud: AwsCloud): TaggingFake {
  const { clock } = cloud.world;
  const index = new Store<{ arn: string; tags: Tags; version: number }>(clock);

  const fake: TaggingFake = {
    lagMs: 0,
    record(place, arn, tags) {
      const last = index.get(place, arn);
      // What was never tagged is unknown to it.
      if (!last && Object.keys(tags).length === 0) return;
      index.set(place, arn, { arn, tags, version: (last?.version ?? 0) + 1 });
    },
    announce({ account, region }, arn, changedKeys) {
      const { service, resource } = parse(arn);
      const entry = index.get({ account, region }, arn);
      cloud.world.emit({
        source: 'aws.tag',
        'detail-type': 'Tag Change on Resource',
        account,
        region,
        resources: [arn],
        detail: {
          'changed-tag-keys': changedKeys,
          service,
          'resource-type': resource.split(/[:/]/).find(Boolean),
          tags: entry?.tags,
          version: entry?.version,
        },
      });
    },
  };

  const lagged = (call: CallContext): Viewpoint => ({ ...call, asOf: call.asOf - fake.lagMs });
  cloud.serve<ResourceGroupsTaggingAPI>({
    sdkId: 'Resource Groups Tagging API',
    name: 'tag',
    admit: rateLimit(cloud, 'ThrottledException', {
      GetResources: CALLS_PER_SECOND,
      GetTagKeys: CALLS_PER_SECOND,
    }),
    operations: {
      GetTagKeys({ PaginationToken }, call) {
        const keys = index.list(lagged(call)).flatMap(({ tags }) => Object.keys(tags));
        const { items, next = '' } = pageOf([...new Set(keys)], PaginationToken, KEYS_PER_PAGE);
        return { TagKeys: items, PaginationToken: next };
      },
      GetResources({ ResourceARNList: arns, ...others }, call) {
        const lagging = lagged(call);
        if (!arns) {
          const { TagFilters = [], PaginationToken, ResourcesPerPage = 50 } = others;
          if (
            ResourcesPerPage > MAX_ARNS ||
            TagFilters.some(({ Values = [] }) => Values.length > MAX_VALUES)
          ) {
            throw awsError('InvalidParameterException', 'A page or a filter is too large.');
          }
          const found = index
            .list(lagging)
            .filter(({ tags }) =>
              TagFilters.every(
                ({ Key = '', Values = [] }) =>
                  Object.hasOwn(tags, Key) &&
                  (Values.length === 0 || Values.includes(tags[Key] ?? '')),
              ),
            );
          const { items, next = '' } = pageOf(found, PaginationToken, ResourcesPerPage);
          const list = items.map(({ arn, tags }) => ({ ResourceARN: arn, Tags: tagList(tags) }));
          return { ResourceTagMappingList: list, PaginationToken: next };
        }
        if (arns.length === 0 || arns.length > MAX_ARNS || Object.keys(others).length > 0) {
          throw awsError('InvalidParameterException', 'Give 1 to 100 ARNs and nothing else.');
        }
        const ResourceTagMappingList = arns.flatMap((ResourceARN) => {
          const entry = index.get(lagging, ResourceARN);
          // Its order need not be the owning service's.
          return entry ? [{ ResourceARN, Tags: tagList(entry.tags).reverse() }] : [];
        });
        return { ResourceTagMappingList, PaginationToken: '' };
      },
    },
  });
  return fake;
}
