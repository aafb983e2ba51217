import { apigatewayFake } from './apigateway.js';
import type { AwsCloud, Fake } from './cloud.js';
import { cloudfrontFake } from './cloudfront.js';
import { drivers } from './drivers.js';
import { ec2InstancesFake } from './ec2-instances.js';
import { ec2VpcsFake } from './ec2-vpcs.js';
import { efsFake } from './efs.js';
import { elasticacheFake } from './elasticache.js';
import { elbv2Fake } from './elbv2.js';
import { memorydbFake } from './memorydb.js';
import { opensearchFake } from './opensearch.js';
import { rdsFake } from './rds.js';
import { redshiftFake } from './redshift.js';
import { taggingFake } from './tagging.js';

/** By the name under which tests reach each: `sandbox.aws.<name>`. */
export const endpointFakes = {
  resources: drivers,
  tagging: taggingFake,
  apigateway: apigatewayFake,
  cloudfront: cloudfrontFake,
  ec2: (cloud: AwsCloud) => ({ ...cloud.use(ec2InstancesFake), ...cloud.use(ec2VpcsFake) }),
  efs: efsFake,
  elasticache: elasticacheFake,
  elbv2: elbv2Fake,
  memorydb: memorydbFake,
  opensearch: opensearchFake,
  rds: rdsFake,
  redshift: redshiftFake,
} satisfies Record<string, Fake>;
