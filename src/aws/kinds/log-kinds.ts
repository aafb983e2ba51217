import type { AwsKind } from '../kind.js';

export const logKinds: readonly AwsKind[] = [];
