import type { SESv2 } from '@aws-sdk/client-sesv2';
import { pageOf } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import type { Simulated } from './fleet-model.js';
import { Fleet } from './fleet.js';
import { rateLimit } from './rate-limit.js';
import { auditedTags, tagList } from './tagging.js';

const PAGE_SIZE = 100;
/** Two of the regions that sign from a zone of their own. */
const OWN_DKIM_ZONE = ['af-south-1', 'eu-south-1'];

interface Options {
  /** It brings its own DKIM key. */
  readonly ownKey: boolean;
}

/** An identity's name is its domain, or an address. */
export function sesFake(cloud: AwsCloud): { identities: Fleet<Options, Options> } {
  const identities = new Fleet<Options, Options>(cloud, {
    kind: 'ses-identity',
    service: 'ses',
    createMs: 0,
    deleteMs: 0,
    details: ({ ownKey = false }) => ({ ownKey }),
    identify: ({ name, account, region }) => ({
      id: name,
      arn: cloud.arn('ses', { account, region }, `identity/${name}`),
      endpoint: '',
    }),
    audits: {
      create: ({ name, tags }) => [
        'CreateEmailIdentity',
        { emailIdentity: name, tags: auditedTags(tags) },
      ],
      tag: ({ arn }, tags) => ['TagResource', { resourceArn: arn, tags: auditedTags(tags) }],
      untag: ({ arn }, tagKeys) => ['UntagResource', { resourceArn: arn, tagKeys }],
      delete: ({ name }) => ['DeleteEmailIdentity', { emailIdentity: name }],
    },
  });

  cloud.serve<SESv2>({
    sdkId: 'SESv2',
    name: 'ses',
    admit: rateLimit(cloud, 'TooManyRequestsException', {
      ListEmailIdentities: 1,
      GetEmailIdentity: 1,
    }),
    operations: {
      ListEmailIdentities({ NextToken }, call) {
        const { items, next } = pageOf(identities.list(call), NextToken, PAGE_SIZE);
        const EmailIdentities = items.map((one) => ({
          IdentityName: one.name,
          IdentityType: typeOf(one),
        }));
        return { EmailIdentities, NextToken: next };
      },
      GetEmailIdentity({ EmailIdentity }, call) {
        const one = identities.one(call, EmailIdentity, 'NotFoundException');
        const { serial, ownKey, ref } = one;
        const DkimAttributes = ownKey
          ? ({ SigningAttributesOrigin: 'EXTERNAL', Tokens: ['selector'] as string[] } as const)
          : {
              SigningAttributesOrigin: 'AWS_SES' as const,
              Tokens: ['a', 'b', 'c'].map((letter) => letter.repeat(15) + serial),
              SigningHostedZone: `dkim${OWN_DKIM_ZONE.includes(ref.region) ? `.${ref.region}` : ''}.amazonses.com`,
            };
        const IdentityType = typeOf(one);
        return {
          IdentityType,
          Tags: tagList(one.tags),
          ...(IdentityType === 'DOMAIN' && { DkimAttributes }),
        };
      },
    },
  });
  return { identities };
}

function typeOf({ name }: Simulated): 'DOMAIN' | 'EMAIL_ADDRESS' {
  return name.includes('@') ? 'EMAIL_ADDRESS' : 'DOMAIN';
}
