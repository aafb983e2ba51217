import type { Place } from '../../model/resource.js';
import type { AwsCloud } from './cloud.js';
import {
  COMMON_TAG_TEXT,
  MINUTE,
  type FleetModel,
  type Simulated,
  type Stage,
} from './fleet-model.js';
import { Fleet } from './fleet.js';
import type { Renamable } from './renaming.js';
import { auditedTags } from './tagging.js';

export interface DatabaseOptions {
  readonly engine: string;
  /** For an instance: the name of its cluster. */
  readonly cluster?: string;
}

export type Database = DatabaseOptions & Renamable;
export type DatabaseFleet = Fleet<Database, DatabaseOptions>;

const WITHOUT_AT = /^[\p{L}\p{Z}\p{N}_.:/=+-]*$/u;

/** The RDS event that marks a step from one stage to another. There is none for an instance's rename. */
type EventIds = Partial<Record<`${Stage}>${Stage}`, string>>;
const INSTANCE_EVENTS: EventIds = {
  'creating>available': '0005',
  'deleting>deleted': '0003',
};
const CLUSTER_EVENTS: EventIds = { 'creating>available': '0170', 'renaming>available': '0172' };
const PROXY_EVENTS: EventIds = { 'creating>available': '0203', 'deleting>deleted': '0205' };

const tagAudits: Pick<FleetModel<object, object>['audits'], 'tag' | 'untag'> = {
  tag: ({ arn }, tags) => ['AddTagsToResource', { resourceName: arn, tags: auditedTags(tags) }],
  untag: ({ arn }, tagKeys) => ['RemoveTagsFromResource', { resourceName: arn, tagKeys }],
};

/** As in AWS, a name always gives the same endpoint in one account and region. */
export function rdsHost(name: string, prefix: string, { account, region }: Place): string {
  return `${name}.${prefix}c${account.slice(0, 11)}.${region}.rds.amazonaws.com`;
}

export function instanceFleet(cloud: AwsCloud): DatabaseFleet {
  const response = ({ name, arn }: Simulated): object => ({
    dBInstanceIdentifier: name,
    dBInstanceArn: arn,
  });
  const fleet: DatabaseFleet = new Fleet<Database, DatabaseOptions>(cloud, {
    kind: 'rds-instance',
    service: 'rds',
    createMs: 6 * MINUTE,
    deleteMs: 3 * MINUTE,
    tagText: COMMON_TAG_TEXT,
    details: ({ engine = 'postgres', cluster }) => ({ engine, cluster }),
    identify: ({ name, ...place }) => ({
      id: name,
      arn: cloud.arn('rds', place, `db:${name}`),
      endpoint: rdsHost(name, '', place),
    }),
    audits: {
      ...tagAudits,
      create: (db) => [
        'CreateDBInstance',
        { dBInstanceIdentifier: db.name, engine: db.engine, tags: auditedTags(db.tags) },
        response(db),
      ],
      delete: (db) => ['DeleteDBInstance', { dBInstanceIdentifier: db.name }, response(db)],
    },
    changed: nativeEvents(() => fleet, 'Instance', INSTANCE_EVENTS),
  });
  return fleet;
}

export function clusterFleet(cloud: AwsCloud, kind: string, usualEngine: string): DatabaseFleet {
  const response = ({ name, arn }: Simulated): object => ({
    dBClusterIdentifier: name,
    dBClusterArn: arn,
  });
  const fleet: DatabaseFleet = new Fleet<Database, DatabaseOptions>(cloud, {
    kind,
    service: 'rds',
    createMs: 2 * MINUTE,
    deleteMs: 2 * MINUTE,
    tagText: kind === 'rds-cluster' ? COMMON_TAG_TEXT : WITHOUT_AT,
    details: ({ engine = usualEngine }) => ({ engine }),
    identify: ({ name, ...place }) => ({
      id: name,
      arn: cloud.arn('rds', place, `cluster:${name}`),
      endpoint: rdsHost(name, 'cluster-', place),
    }),
    audits: {
      ...tagAudits,
      create: (db) => [
        'CreateDBCluster',
        { dBClusterIdentifier: db.name, engine: db.engine, tags: auditedTags(db.tags) },
        response(db),
      ],
      delete: (db) => ['DeleteDBCluster', { dBClusterIdentifier: db.name }, response(db)],
    },
    changed: nativeEvents(() => fleet, 'Cluster', CLUSTER_EVENTS),
  });
  return fleet;
}

export function proxyFleet(cloud: AwsCloud): Fleet {
  const response = ({ name, arn }: Simulated): object => ({
    dBProxy: { dBProxyName: name, dBProxyArn: arn },
  });
  const fleet: Fleet = new Fleet(cloud, {
    kind: 'rds-proxy',
    service: 'rds',
    createMs: 4 * MINUTE,
    deleteMs: 2 * MINUTE,
    tagText: COMMON_TAG_TEXT,
    details: () => ({}),
    identify: ({ name, serial, ...place }) => ({
      id: `prx-${serial}`,
      arn: cloud.arn('rds', place, `db-proxy:prx-${serial}`),
      endpoint: rdsHost(name, 'proxy-', place),
    }),
    audits: {
      ...tagAudits,
      create: (proxy) => [
        'CreateDBProxy',
        { dBProxyName: proxy.name, tags: auditedTags(proxy.tags) },
        response(proxy),
      ],
      delete: (proxy) => ['DeleteDBProxy', { dBProxyName: proxy.name }, response(proxy)],
    },
    changed: nativeEvents(() => fleet, 'Proxy', PROXY_EVENTS),
  });
  return fleet;
}

function nativeEvents(
  fleet: () => Pick<Fleet, 'announce'>,
  subject: string,
  ids: EventIds,
): FleetModel<object, object>['changed'] {
  return (resource, before, act) => {
    const id = before && ids[`${before.stage}>${resource.stage}`];
    if (!id) return;
    const detail = {
      SourceArn: resource.arn,
      SourceIdentifier: resource.name,
      EventID: `RDS-EVENT-${id}`,
    };
    fleet().announce(resource, `RDS DB ${subject} Event`, detail, act);
  };
}
