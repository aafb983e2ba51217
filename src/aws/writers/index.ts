import type { AwsWriter } from '../writer.js';
import { associationWriter } from './association.js';
import { logsWriter } from './logs.js';
import { parameterWriter } from './parameter.js';
import { route53Records } from './route53/index.js';
import { targetsWriter } from './targets.js';

export const awsWriters: readonly AwsWriter[] = [
  route53Records,
  associationWriter,
  logsWriter,
  parameterWriter,
  targetsWriter,
];
