import type { AwsWriter } from '../writer.js';
import { referenceWriters } from './reference-writers.js';

export const awsWriters: readonly AwsWriter[] = [...referenceWriters];
