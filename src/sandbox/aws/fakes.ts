import { acmFake } from './acm.js';
import { apigatewayFake } from './apigateway.js';
import { beanstalkFake } from './beanstalk.js';
import type { AwsCloud, Fake } from './cloud.js';
import { cloudfrontFake } from './cloudfront.js';
import { cognitoFake } from './cognito.js';
import { drivers } from './drivers.js';
import { ec2InstancesFake } from './ec2-instances.js';
import { ec2NatGatewaysFake } from './ec2-nat-gateways.js';
import { ec2VpcsFake } from './ec2-vpcs.js';
import { ecsFake } from './ecs.js';
import { efsFake } from './efs.js';
import { eksFake } from './eks.js';
import { elasticacheFake } from './elasticache.js';
import { elbv2Fake } from './elbv2.js';
import { eventRulesFake } from './event-rules.js';
import { firehoseFake } from './firehose.js';
import { globalAcceleratorFake } from './global-accelerator.js';
import { kinesisFake } from './kinesis.js';
import { lambdaFake } from './lambda.js';
import { logsFake } from './logs.js';
import { memorydbFake } from './memorydb.js';
import { mskFake } from './msk.js';
import { networkFake } from './network.js';
import { opensearchFake } from './opensearch.js';
import { organizationFake } from './organization.js';
import { provisioningFake } from './provisioning.js';
import { rdsFake } from './rds.js';
import { redshiftFake } from './redshift.js';
import { Route53Fake } from './route53/fake.js';
import { s3Fake } from './s3.js';
import { sesFake } from './ses.js';
import { ssmFake } from './ssm.js';
import { taggingFake } from './tagging.js';
import { trailsFake } from './trails.js';

/** By the name under which tests reach each: `sandbox.aws.<name>`. */
const fakes = {
  route53: (cloud: AwsCloud) => new Route53Fake(cloud),
  resources: drivers,
  tagging: taggingFake,
  organization: organizationFake,
  apigateway: apigatewayFake,
  cloudfront: cloudfrontFake,
  ec2: (cloud: AwsCloud) => ({
    ...cloud.use(ec2InstancesFake),
    ...cloud.use(ec2VpcsFake),
    ...cloud.use(ec2NatGatewaysFake),
  }),
  efs: efsFake,
  elasticache: elasticacheFake,
  elbv2: elbv2Fake,
  memorydb: memorydbFake,
  network: networkFake,
  opensearch: opensearchFake,
  rds: rdsFake,
  redshift: redshiftFake,
  beanstalk: beanstalkFake,
  cognito: cognitoFake,
  ecs: ecsFake,
  eks: eksFake,
  globalAccelerator: globalAcceleratorFake,
  msk: mskFake,
  s3: s3Fake,
  firehose: firehoseFake,
  kinesis: kinesisFake,
  lambda: lambdaFake,
  logs: logsFake,
  ssm: ssmFake,
  acm: acmFake,
  ses: sesFake,
  cloudtrail: trailsFake,
  events: eventRulesFake,
  provisioning: provisioningFake,
} satisfies Record<string, Fake>;

export type AwsFakes = { readonly [Name in keyof typeof fakes]: ReturnType<(typeof fakes)[Name]> };

export function startFakes(cloud: AwsCloud): AwsFakes {
  const started = Object.entries<Fake>(fakes).map(([name, fake]) => [name, cloud.use(fake)]);
  return Object.fromEntries(started) as AwsFakes;
}
