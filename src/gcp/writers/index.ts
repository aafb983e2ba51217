import type { GcpWriter } from '../writer.js';
import { bucketMemberWriter } from './bucket-member.js';
import { cloudDnsWriter } from './cloud-dns.js';
import { schedulerJobWriter } from './scheduler-job.js';
import { urlMapWriter } from './url-map.js';

export const gcpWriters: readonly GcpWriter[] = [
  cloudDnsWriter,
  urlMapWriter,
  schedulerJobWriter,
  bucketMemberWriter,
];
