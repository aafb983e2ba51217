import { awsKinds } from '../aws/kinds/index.js';
import { awsWriters } from '../aws/writers/index.js';
import type { Catalog } from '../engine/contracts/catalog.js';
import { gcpKinds } from '../gcp/kinds/index.js';
import { gcpWriters } from '../gcp/writers/index.js';
import { association } from '../links/association/association.js';
import { dns } from '../links/dns/index.js';
import { bucketMember } from '../links/google/bucket-member.js';
import { schedulerJob } from '../links/google/scheduler-job.js';
import { urlMap } from '../links/google/url-map.js';
import { logs } from '../links/logs.js';
import { parameter } from '../links/parameter.js';
import { targets } from '../links/targets.js';

export { awsKinds, awsWriters, gcpKinds, gcpWriters };

export const catalog: Catalog = {
  kinds: [...awsKinds, ...gcpKinds],
  linkTypes: [dns, association, logs, parameter, targets, urlMap, schedulerJob, bucketMember],
};

export function registered<Value>(values: ReadonlyMap<string, Value>, name: string): Value {
  const value = values.get(name);
  if (!value) throw new Error(`"${name}" is not in the registry.`);
  return value;
}
