import type { Home } from '../model/config.js';

// Role names are fixed, so that spokes, Google's identity pool and event rules can refer to them
// before the roles exist.

export type FunctionName = 'discover' | 'apply' | 'sweep' | 'stack' | 'push';

/** The roles in the main stack's account. */
export function functionRoleName(home: Home, name: FunctionName): string {
  return `${home.stack}-${home.region}-${name}`;
}

/** The roles in each other account: only apply may assume the one that writes. */
export function spokeRoleName(home: Home, access: 'read' | 'write'): string {
  return `${home.stack}-${home.region}-spoke-${access}`;
}

/** The role, in each watched account, with which CloudWatch Logs delivers to streams. */
export function logDeliveryRoleName(home: Home): string {
  return `${home.stack}-${home.region}-log-delivery`;
}

/** The path of the roles that forward an organization's events. Each region has its own role. */
export function forwarderPath(home: Home): string {
  return `/${home.stack}-${home.region}-forward/`;
}

export function roleArn(home: Home, account: string, name: string): string {
  return `arn:${home.partition}:iam::${account}:role/${name}`;
}
