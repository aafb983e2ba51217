import { expect, test } from '@jest/globals';
import { catalog } from '../../src/registry/registry.js';

const RELEASED = `
  apigateway-domain cloudfront-distribution docdb-cluster ec2-elastic-ip ec2-instance ec2-vpc
  ec2-vpc-endpoint efs-file-system elasticache-cluster elasticache-replication-group
  elasticache-serverless-cache elbv2-load-balancer firehose-stream gcp-address
  gcp-backend-bucket gcp-backend-service gcp-bucket gcp-dns-zone gcp-forwarding-rule
  gcp-instance gcp-pubsub-topic gcp-redis-instance gcp-service-account gcp-sql-instance
  gke-cluster gke-ingress gke-service kinesis-stream lambda-function logs-destination
  logs-log-group memorydb-cluster neptune-cluster opensearch-domain rds-cluster rds-instance
  rds-proxy redshift-cluster route53-zone`;

test('a new kind is optional, so that an upgrade widens no permission and no selector', () => {
  const defaults = catalog.kinds.filter(({ optional }) => !optional).map(({ name }) => name);
  expect(defaults.sort()).toEqual(RELEASED.trim().split(/\s+/).sort());
});
