import type { Scene } from './stage.js';

const ZONE = 'Z0EXAMPLE';
const TEAM = '222222222222';
const NAME = 'shop.example.com';

export const failover: Scene = {
  title: "a team's certificate and failover pair, in a central zone",
  config: {
    accounts: [TEAM],
    regions: ['us-east-1', 'eu-central-1'],
    zones: [{ domain: 'example.com', claimants: [TEAM], allow: ['certificates', 'routing'] }],
    kinds: ['elbv2-load-balancer'],
  },

  async play(stage) {
    const { sandbox } = stage;
    const { route53, acm, elbv2, resources } = sandbox.aws;
    route53.createZone('example.com', { id: ZONE });

    stage.say('The team requests a certificate, and creates a load balancer in each region.');
    const certificate = acm.certificates.create({
      account: TEAM,
      domains: [NAME],
      tags: { 'latebind:validate': 'true' },
    });
    const balancer = (
      name: string,
      region: string,
    ): ReturnType<typeof elbv2.loadBalancers.create> =>
      elbv2.loadBalancers.create({
        account: TEAM,
        name,
        region,
        tags: { 'latebind:dns': `${NAME} failover=${name}` },
      });
    const [primary, secondary] = [
      balancer('primary', 'us-east-1'),
      balancer('secondary', 'eu-central-1'),
    ];
    stage.tags([certificate, primary, secondary]);

    await sandbox.runUntilIdle();
    stage.say('The zone has the validation record, and both halves of the pair.');
    stage.records(ZONE);

    stage.say('The primary is deleted. The secondary answers alone.');
    resources.delete(primary);
    await sandbox.runUntilIdle();
    await stage.status();
  },
};
