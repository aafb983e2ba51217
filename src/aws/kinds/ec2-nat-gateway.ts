import { defineKind } from '../define-kind.js';
import { request, response } from '../event-paths.js';
import type { AwsKind } from '../kind.js';
import { ec2, EC2_PAGE_SIZE, ec2Identity, ec2References, ec2TagEvents } from './ec2-family.js';

const TYPE = 'natgateway';

export const ec2NatGateway: AwsKind = defineKind({
  name: 'ec2-nat-gateway',
  optional: true,
  api: ec2,
  ...ec2References(TYPE, 'nat'),
  attributes: ['id', 'name', 'arn', 'public-ip', 'private-ip'],
  defaultAttribute: 'public-ip',
  examples: ['arn:aws:ec2:us-east-1:111111111111:natgateway/nat-0123456789abcdef0'],
  cloudFormation: ['AWS::EC2::NatGateway'],
  terraform: ['aws_nat_gateway'],
  events: [
    {
      calls: ['CreateNatGateway'],
      paths: [response('CreateNatGatewayResponse.natGateway.natGatewayId')],
      tags: request('CreateNatGatewayRequest.TagSpecification.Tag'),
    },
    { calls: ['DeleteNatGateway'], paths: [request('DeleteNatGatewayRequest.NatGatewayId')] },
    ec2TagEvents,
  ],

  list: {
    call: 'DescribeNatGateways',
    pageSize: EC2_PAGE_SIZE,
    items: (page) => page.NatGateways,
    key: 'NatGatewayId',
  },
  read: {
    input: (id) => ({ NatGatewayIds: [id] }),
    notFound: ['NatGatewayNotFound', 'NatGatewayMalformed'],
  },
  statuses: { pending: ['pending'], deleting: ['deleting', 'deleted'] },

  describe(gateway, place, aws) {
    const identity = ec2Identity(aws, place, TYPE, gateway.NatGatewayId, gateway.Tags);
    // A regional gateway adds and removes addresses by itself, and none of them is the main one.
    const primary =
      gateway.AvailabilityMode === 'regional'
        ? undefined
        : gateway.NatGatewayAddresses?.find(({ IsPrimary }) => IsPrimary !== false);
    return {
      ...identity,
      status: gateway.State,
      attributes: {
        ...identity.attributes,
        'public-ip': primary?.PublicIp,
        'private-ip': primary?.PrivateIp,
      },
      createdAt: gateway.CreateTime?.getTime(),
    };
  },
});
