import type { EC2, NatGateway, NatGatewayState } from '@aws-sdk/client-ec2';
import type { AwsCloud } from './cloud.js';
import { EC2_SERVICE, ec2Names, ec2Page, ec2TagAudits } from './ec2-common.js';
import { MINUTE, statusOf, type Simulated } from './fleet-model.js';
import { Fleet } from './fleet.js';
import { tagList } from './tagging.js';

export interface Gateway {
  readonly publicIp: string;
  readonly regional?: boolean;
}

export function ec2NatGatewaysFake(cloud: AwsCloud): { natGateways: Fleet<Gateway, Gateway> } {
  let issued = 0;
  const natGateways = new Fleet<Gateway, Gateway>(cloud, {
    kind: 'ec2-nat-gateway',
    service: 'ec2',
    createMs: 2 * MINUTE,
    deleteMs: MINUTE,
    lingerMs: 60 * MINUTE,
    details: ({ regional }) => ({ regional, publicIp: `198.19.${++issued >> 8}.${issued & 255}` }),
    identify: (naming, { publicIp }) => ({
      ...ec2Names(cloud, 'natgateway', 'nat', naming),
      endpoint: publicIp,
    }),
    audits: {
      ...ec2TagAudits,
      create: ({ ref, tags }) => [
        'CreateNatGateway',
        {
          CreateNatGatewayRequest: {
            TagSpecification: { ResourceType: 'natgateway', Tag: tagList(tags) },
          },
        },
        { CreateNatGatewayResponse: { natGateway: { natGatewayId: ref.id } } },
      ],
      delete: ({ ref }) => [
        'DeleteNatGateway',
        { DeleteNatGatewayRequest: { NatGatewayId: ref.id } },
      ],
    },
  });

  cloud.serve<EC2>({
    ...EC2_SERVICE,
    operations: {
      DescribeNatGateways({ NatGatewayIds: ids, ...paging }, call) {
        const { items, next } = ec2Page(natGateways, call, ids, 'NatGatewayNotFound', paging);
        return { NatGateways: items.map(describe), NextToken: next };
      },
    },
  });
  return { natGateways };
}

function describe(gateway: Simulated<Gateway>): NatGateway {
  const isNew = gateway.stage === 'creating';
  return {
    NatGatewayId: gateway.ref.id,
    State: statusOf<NatGatewayState>(gateway, isNew ? 'pending' : gateway.stage),
    AvailabilityMode: gateway.regional ? 'regional' : 'zonal',
    NatGatewayAddresses: [
      { IsPrimary: false, PublicIp: '198.19.255.255', PrivateIp: '10.0.255.2' },
      { IsPrimary: true, PublicIp: isNew ? undefined : gateway.publicIp, PrivateIp: '10.0.255.1' },
    ],
    CreateTime: new Date(gateway.createdAt),
    Tags: tagList(gateway.tags),
  };
}
