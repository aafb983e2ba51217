import { awsKinds } from './aws/kinds/index.js';
import { awsWriters } from './aws/writers/index.js';
import type { Catalog } from './engine/catalog.js';
import { gcpKinds } from './gcp/kinds/index.js';
import { gcpWriters } from './gcp/writers/index.js';
import { awsLinkTypes } from './links/aws-types.js';
import { dns } from './links/dns/index.js';
import { gcpLinkTypes } from './links/gcp-types.js';

export { awsKinds, awsWriters, gcpKinds, gcpWriters };

export const catalog: Catalog = {
  kinds: [...awsKinds, ...gcpKinds],
  linkTypes: [dns, ...awsLinkTypes, ...gcpLinkTypes],
};
