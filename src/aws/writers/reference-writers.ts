import type { AwsWriter } from '../writer.js';

export const referenceWriters: readonly AwsWriter[] = [];
