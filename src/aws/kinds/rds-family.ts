import { lazy } from '../../engine/lazy.js';
import type { Resource } from '../../model/resource.js';
import { request } from '../event-paths.js';
import type { EventSource } from '../kind.js';

// What RDS instances and the clusters of Aurora, DocumentDB and Neptune have in common.

export const rdsSdk = lazy(() => import('@aws-sdk/client-rds'));

const SETTLING = ['modifying', 'renaming', 'moving-to-vpc', 'delete-precheck', 'starting'];
const STOPPED = ['stopping', 'stopped'];

export const rdsTagEvents: EventSource = {
  service: 'rds',
  calls: ['AddTagsToResource', 'RemoveTagsFromResource'],
  paths: [request('resourceName')],
};

/** These name the deployment, not the databases that swap names. */
export const switchoverEvents: EventSource = {
  service: 'rds',
  calls: ['SwitchoverBlueGreenDeployment'],
  native: ['RDS Blue Green Deployment Event'],
  paths: [],
};

export function clusterKindFor(engine: string | undefined): string {
  return engine === 'docdb' || engine === 'neptune' ? `${engine}-cluster` : 'rds-cluster';
}

export function databaseState(
  status: string,
  endpoint: string | undefined,
  pendingName: string | undefined,
): Pick<Resource, 'phase' | 'settling' | 'stopped'> {
  if (status === 'deleting' || status === 'deleted') return { phase: 'deleting' };
  if (status === 'creating' || !endpoint) return { phase: 'pending' };
  return {
    phase: 'ready',
    ...((SETTLING.includes(status) || pendingName !== undefined) && { settling: true }),
    ...(STOPPED.includes(status) && { stopped: true }),
  };
}

/**
 * A blue/green switchover renames the retired database to `<name>-old<N>`. With its immutable ID
 * that would look like any rename, and production's name would follow it.
 */
export function unlessRetired(name: string, immutableId: string | undefined): string | undefined {
  return /-old\d+$/.test(name) ? undefined : immutableId;
}
