import type { Place } from '../../model/resource.js';
import type { Fake } from './cloud.js';

/** Where each existing VPC lies, by its ID. EC2's fake keeps it, and Route 53's reads it. */
export const vpcDirectory: Fake<Map<string, Place>> = () => new Map();
