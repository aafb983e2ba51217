import type { AwsKind } from '../kind.js';
import { endpointKinds } from './endpoint-kinds.js';
import { logKinds } from './log-kinds.js';

export const awsKinds: readonly AwsKind[] = [...endpointKinds, ...logKinds];
