import type { AwsKind } from '../kind.js';
import { endpointKinds } from './endpoint-kinds.js';
import { logKinds } from './log-kinds.js';
import { route53Zone } from './route53-zone.js';

export const awsKinds: readonly AwsKind[] = [...endpointKinds, ...logKinds, route53Zone];
