import type { AwsKind } from '../kind.js';

export const endpointKinds: readonly AwsKind[] = [];
