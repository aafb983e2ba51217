import type { AwsKind } from '../kind.js';
import { rdsInstance } from './rds-instance.js';

export const endpointKinds: readonly AwsKind[] = [rdsInstance];
