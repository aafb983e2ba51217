import { BucketPolicies } from './links/bucket-policies.js';
import { RecordSets } from './links/record-sets.js';
import { SchedulerJobs } from './links/scheduler-jobs.js';
import { UrlMaps } from './links/url-maps.js';
import type { GoogleResources } from './resources.js';

/**
 * The fakes behind the Google writers, which tests reach as `sandbox.gcp.links`.
 * Their own methods act as another writer would: at once, and with an audit entry.
 */
export class LinkApis {
  readonly records: RecordSets;
  readonly urlMaps: UrlMaps;
  readonly jobs: SchedulerJobs;
  readonly bucketPolicies: BucketPolicies;

  constructor(resources: GoogleResources) {
    this.records = new RecordSets(resources);
    this.urlMaps = new UrlMaps(resources);
    this.jobs = new SchedulerJobs(resources);
    this.bucketPolicies = new BucketPolicies(resources);
  }
}
