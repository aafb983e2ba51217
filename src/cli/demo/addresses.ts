import { GOOGLE, PROJECT as project, type Scene } from './stage.js';

const ROUTE_53_ZONE = 'Z0EXAMPLE';

export const addresses: Scene = {
  title: 'records follow Google addresses, in Cloud DNS and in Route 53',
  config: {
    kinds: ['gcp-address', 'gke-service'],
    gcp: GOOGLE,
    zones: [{ domain: 'example.com' }, { domain: 'example.org', project }],
    links: {
      api: { dns: `api.example.org from=projects/${project}/global/addresses/staticip` },
      shop: { dns: 'shop.example.com from=gke-service/shop/web' },
    },
  },

  async play(stage) {
    const { sandbox } = stage;
    const { aws, gcp } = sandbox;

    stage.say(
      'The zones are created. The address is not reserved yet, and GKE has made no load balancer.',
    );
    aws.route53.createZone('example.com', { id: ROUTE_53_ZONE });
    const cloudDnsZone = gcp.zones.create({ project, name: 'main', domain: 'example.org' });
    await sandbox.runUntilIdle();
    await stage.status('SourceNotFound');
    const showRecords = (): void => {
      const records = [
        ...gcp.links.records
          .list(cloudDnsZone)
          .map((record) => ({ ...record, provider: 'Cloud DNS' })),
        ...aws.route53
          .records(ROUTE_53_ZONE)
          .map((record) => ({ ...record, provider: 'Route 53' })),
      ];
      stage.table(
        ['RECORD', 'TYPE', 'VALUE', 'IN'],
        records.map(({ name, type, values = [], provider }) => [
          name,
          type,
          values.join(' '),
          provider,
        ]),
        'The zones have no records.',
      );
    };

    stage.say(
      'Someone reserves the address, and GKE makes a load balancer for the Service shop/web.',
    );
    gcp.addresses.create({ project, name: 'staticip' });
    const balancer = gcp.gke.createService({ project, name: 'shop/web' });
    stage.note(`GKE named it ${balancer.rules.join(', ')}`);
    await sandbox.runUntilIdle();
    await stage.status();
    showRecords();

    balancer.changeIp();
    stage.say(
      `GKE makes the load balancer again, with the address ${balancer.ip}. The record follows.`,
    );
    await sandbox.runUntilIdle();
    showRecords();
  },
};
