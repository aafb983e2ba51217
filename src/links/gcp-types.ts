import type { LinkType } from '../engine/link-type.js';
import { bucketMember } from './google/bucket-member.js';
import { schedulerJob } from './google/scheduler-job.js';
import { urlMap } from './google/url-map.js';

export const gcpLinkTypes: readonly LinkType[] = [urlMap, schedulerJob, bucketMember];
