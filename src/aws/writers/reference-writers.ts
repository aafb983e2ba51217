import type { AwsWriter } from '../writer.js';
import { associationWriter } from './association.js';
import { logsWriter } from './logs.js';
import { parameterWriter } from './parameter.js';

export const referenceWriters: readonly AwsWriter[] = [
  associationWriter,
  logsWriter,
  parameterWriter,
];
