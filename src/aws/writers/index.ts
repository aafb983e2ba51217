import type { AwsWriter } from '../writer.js';
import { referenceWriters } from './reference-writers.js';
import { route53Records } from './route53/index.js';

export const awsWriters: readonly AwsWriter[] = [route53Records, ...referenceWriters];
