import type { AwsKind } from '../kind.js';
import { acmCertificate } from './acm-certificate.js';
import { apigatewayDomain } from './apigateway-domain.js';
import { beanstalkEnvironment } from './beanstalk-environment.js';
import { cloudfrontDistribution } from './cloudfront-distribution.js';
import { cognitoUserPool } from './cognito-user-pool.js';
import { docdbCluster, neptuneCluster, rdsCluster } from './database-cluster.js';
import { ec2ElasticIp } from './ec2-elastic-ip.js';
import { ec2Instance } from './ec2-instance.js';
import { ec2NatGateway } from './ec2-nat-gateway.js';
import { ec2VpcEndpoint } from './ec2-vpc-endpoint.js';
import { ec2Vpc } from './ec2-vpc.js';
import { ecsTask } from './ecs-task.js';
import { efsFileSystem } from './efs-file-system.js';
import { eksCluster } from './eks-cluster.js';
import { elasticacheCluster } from './elasticache-cluster.js';
import { elasticacheReplicationGroup } from './elasticache-replication-group.js';
import { elasticacheServerlessCache } from './elasticache-serverless-cache.js';
import { elbv2LoadBalancer } from './elbv2-load-balancer.js';
import { elbv2TargetGroup } from './elbv2-target-group.js';
import { firehoseStream } from './firehose-stream.js';
import { globalAccelerator } from './global-accelerator.js';
import { kinesisStream } from './kinesis-stream.js';
import { lambdaFunction } from './lambda-function.js';
import { logsDestination } from './logs-destination.js';
import { logsLogGroup } from './logs-log-group.js';
import { memorydbCluster } from './memorydb-cluster.js';
import { mskCluster } from './msk-cluster.js';
import { opensearchDomain } from './opensearch-domain.js';
import { rdsInstance } from './rds-instance.js';
import { rdsProxy } from './rds-proxy.js';
import { redshiftCluster } from './redshift-cluster.js';
import { route53Zone } from './route53-zone.js';
import { s3Website } from './s3-website.js';
import { sesIdentity } from './ses-identity.js';

export const awsKinds: readonly AwsKind[] = [
  elasticacheCluster,
  elasticacheReplicationGroup,
  elasticacheServerlessCache,
  memorydbCluster,
  rdsInstance,
  rdsCluster,
  rdsProxy,
  docdbCluster,
  neptuneCluster,
  redshiftCluster,
  opensearchDomain,
  efsFileSystem,
  elbv2LoadBalancer,
  elbv2TargetGroup,
  cloudfrontDistribution,
  apigatewayDomain,
  ec2Instance,
  ec2ElasticIp,
  ec2Vpc,
  ec2VpcEndpoint,
  beanstalkEnvironment,
  cognitoUserPool,
  ec2NatGateway,
  ecsTask,
  eksCluster,
  globalAccelerator,
  mskCluster,
  s3Website,
  logsLogGroup,
  kinesisStream,
  firehoseStream,
  lambdaFunction,
  logsDestination,
  route53Zone,
  acmCertificate,
  sesIdentity,
];
