import { awsKinds } from './aws/kinds/index.js';
import { awsWriters } from './aws/writers/index.js';
import type { Catalog } from './engine/catalog.js';
import { awsLinkTypes } from './links/aws-types.js';
import { gcpLinkTypes } from './links/gcp-types.js';

export { awsKinds, awsWriters };

export const catalog: Catalog = {
  kinds: [...awsKinds],
  linkTypes: [...awsLinkTypes, ...gcpLinkTypes],
};
