// A zone, a database and a load balancer in one stack, which can also be destroyed in one go.
// Deploy it to the account and region of latebind's main stack.
import { App, CfnOutput, Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { SubnetType, Vpc } from 'aws-cdk-lib/aws-ec2';
import { NetworkLoadBalancer } from 'aws-cdk-lib/aws-elasticloadbalancingv2';
import { LogGroup } from 'aws-cdk-lib/aws-logs';
import { DatabaseInstance, DatabaseInstanceEngine } from 'aws-cdk-lib/aws-rds';
import { PrivateHostedZone } from 'aws-cdk-lib/aws-route53';
import { LatebindLink, LatebindReference, LatebindTags } from 'latebind';

const stack = new Stack(new App(), 'Shop');
const vpcSubnets = { subnetType: SubnetType.PRIVATE_ISOLATED };
const vpc = new Vpc(stack, 'Vpc', { subnetConfiguration: [{ name: 'Private', ...vpcSubnets }] });
new PrivateHostedZone(stack, 'Zone', { zoneName: 'example.com', vpc });

const database = new DatabaseInstance(stack, 'Database', {
  engine: DatabaseInstanceEngine.POSTGRES,
  vpc,
  vpcSubnets,
  storageEncrypted: true,
});
LatebindTags.of(database).dns('db.example.com', { ttl: 30 });

const balancer = new NetworkLoadBalancer(stack, 'Balancer', { vpc, vpcSubnets });
LatebindTags.of(balancer).dns(['app.example.com', 'api.example.com']);

// The stream is someone else's, and may be made later.
const logs = new LogGroup(stack, 'Logs', { removalPolicy: RemovalPolicy.DESTROY });
LatebindTags.of(logs).logs({ where: { role: 'archive' }, kind: 'kinesis-stream' });

// A name for a cache that this stack cannot tag.
new LatebindLink(stack, 'CacheName', {
  dns: { names: 'cache.example.com', from: 'elasticache-cluster/sessions' },
});

// The stack waits here until that cache exists.
const cache = new LatebindReference(stack, 'Cache', {
  reference: 'elasticache-cluster/sessions',
  timeout: Duration.minutes(20),
});
new CfnOutput(stack, 'CacheUrl', { value: `redis://${cache.endpoint}:${cache.attribute('port')}` });
