import type { Place } from '../../model/resource.js';
import type { AwsCloud } from './cloud.js';
import { MINUTE, type FleetModel, type Stage } from './fleet-model.js';
import { Fleet } from './fleet.js';
import { auditedTags } from './tagging.js';

export interface Cache {
  readonly engine: 'redis' | 'valkey' | 'memcached';
  readonly tls: boolean;
  /** For a replication group. */
  readonly clusterMode: boolean;
  /** For a node: the name of its replication group. */
  readonly group?: string;
}

export type CacheFleet = Fleet<Cache, Cache>;
type CacheModel = FleetModel<Cache, Cache>;

const MEMBERS = ['001', '002'];
const SERVERLESS_EVENTS: Partial<Record<`${Stage}>${Stage}`, string>> = {
  'creating>available': 'Cache Created',
  'modifying>available': 'Cache Updated',
  'deleting>deleted': 'Cache Deleted',
};

/** The names that ElastiCache's calls and ARNs have for each kind. */
export const CACHE_WORDS = {
  'elasticache-cluster': { call: 'CacheCluster', key: 'cacheClusterId', type: 'cluster' },
  'elasticache-replication-group': {
    call: 'ReplicationGroup',
    key: 'replicationGroupId',
    type: 'replicationgroup',
  },
  'elasticache-serverless-cache': {
    call: 'ServerlessCache',
    key: 'serverlessCacheName',
    type: 'serverlesscache',
  },
} as const;

export function cacheHost(prefix: string, { account, region }: Place, ...labels: string[]): string {
  return [prefix, `c${account.slice(0, 5)}`, ...labels, region, 'cache.amazonaws.com'].join('.');
}

export function cacheClusterFleet(cloud: AwsCloud): CacheFleet {
  const model = cacheModel(cloud, 'elasticache-cluster', (name, place, { engine }) =>
    cacheHost(name, place, engine === 'memcached' ? 'cfg' : '0001'),
  );
  return new Fleet(cloud, model);
}

/** A group's nodes are cache clusters, and get a copy of its tags. */
export function replicationGroupFleet(cloud: AwsCloud, clusters: CacheFleet): CacheFleet {
  const model = cacheModel(cloud, 'elasticache-replication-group', (name, place, cache) => {
    // Turning encryption on replaces the endpoints.
    if (cache.tls)
      return cacheHost(`${cache.clusterMode ? 'clustercfg' : 'master'}.${name}`, place);
    return cacheHost(name, place, cache.clusterMode ? 'clustercfg' : 'ng.0001');
  });
  return new Fleet(cloud, {
    ...model,
    changed({ ref, name: group, engine, tls, stage, tags, createdAt }) {
      for (const suffix of MEMBERS) {
        const node = clusters.draft({
          ...ref,
          name: `${group}-${suffix}`,
          engine,
          group,
          createdAt,
        });
        clusters.put({ ...(clusters.find(node) ?? node), tls, stage, tags });
      }
    },
  });
}

export function serverlessCacheFleet(cloud: AwsCloud): CacheFleet {
  const fleet: CacheFleet = new Fleet(cloud, {
    ...cacheModel(cloud, 'elasticache-serverless-cache', (name, place) =>
      cacheHost(name, place, 'serverless'),
    ),
    createMs: MINUTE,
    changed(cache, before, act) {
      const type = before && SERVERLESS_EVENTS[`${before.stage}>${cache.stage}`];
      if (type) fleet.announce(cache, type, {}, act);
    },
  });
  return fleet;
}

function cacheModel(
  cloud: AwsCloud,
  kind: keyof typeof CACHE_WORDS,
  host: (name: string, place: Place, cache: Cache) => string,
): CacheModel {
  const { call, key, type } = CACHE_WORDS[kind];
  return {
    kind,
    service: 'elasticache',
    createMs: 5 * MINUTE,
    deleteMs: 3 * MINUTE,
    details: ({ engine = 'redis', tls = false, clusterMode = false, group }) => ({
      engine,
      tls,
      clusterMode,
      group,
    }),
    identify: ({ name, ...place }, cache) => ({
      id: name,
      arn: cloud.arn('elasticache', place, `${type}:${name}`),
      endpoint: host(name, place, cache),
    }),
    audits: {
      create: ({ name, engine, tags, arn }) => [
        `Create${call}`,
        { [key]: name, engine, tags: auditedTags(tags) },
        { [key]: name, aRN: arn },
      ],
      tag: ({ arn }, tags) => ['AddTagsToResource', { resourceName: arn, tags: auditedTags(tags) }],
      untag: ({ arn }, tagKeys) => ['RemoveTagsFromResource', { resourceName: arn, tagKeys }],
      delete: ({ name, arn }) => [`Delete${call}`, { [key]: name }, { [key]: name, aRN: arn }],
    },
  };
}
