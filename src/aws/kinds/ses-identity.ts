import type { GetEmailIdentityResponse } from '@aws-sdk/client-sesv2';
import { anyZoneAllows } from '../../links/zone-rules.js';
import { plainHost } from '../../model/dns-name.js';
import type { Place, Resource } from '../../model/resource.js';
import type { AwsAccess } from '../access.js';
import { AwsApi } from '../api.js';
import { arnOf } from '../arn.js';
import { defineKind } from '../define-kind.js';
import { request } from '../event-paths.js';
import { readItems } from '../items.js';
import type { AwsKind } from '../kind.js';
import { unlessNotFound } from '../not-found.js';
import { tagMap } from '../tags.js';

const ses = new AwsApi('ses', () => import('@aws-sdk/client-sesv2'), 'SESv2Client');

type Identity = GetEmailIdentityResponse & { readonly name: string };

export const sesIdentity: AwsKind = defineKind({
  name: 'ses-identity',
  optional: true,
  isNeeded: (config) => anyZoneAllows(config, 'mail'),
  optIn: 'allow: [mail]',
  api: ses,
  arn: { resource: /^identity\/([^\s/]+)$/ },
  attributes: ['id', 'name', 'arn'],
  defaultAttribute: 'arn',
  examples: ['arn:aws:ses:us-east-1:111111111111:identity/example.com'],
  cloudFormation: ['AWS::SES::EmailIdentity'],
  terraform: ['aws_sesv2_email_identity'],
  events: [
    { calls: ['CreateEmailIdentity'], paths: [request('emailIdentity')], tags: request('tags') },
    {
      calls: [
        'DeleteEmailIdentity',
        'PutEmailIdentityDkimSigningAttributes',
        'TagResource',
        'UntagResource',
      ],
      paths: [request('emailIdentity'), request('resourceArn')],
    },
  ],
  otherCalls: ['GetEmailIdentity', 'ListEmailIdentities'],

  // SES allows one call a second, so addresses, which have no records, are not described.
  async *list(aws, place, toResource: (item?: Identity) => Promise<Resource | undefined>) {
    for await (const page of ses.pages(aws, place, 'ListEmailIdentities', {})) {
      const domains = page.EmailIdentities?.filter(
        ({ IdentityType }) => IdentityType !== 'EMAIL_ADDRESS',
      );
      yield await readItems(domains, 'IdentityName', async ({ IdentityName = '' }) =>
        toResource(await identityNamed(aws, place, IdentityName)),
      );
    }
  },
  read: (aws, ref) => identityNamed(aws, ref, ref.id),

  describe(identity: Identity, place, { settings }) {
    const { name, DkimAttributes: { Tokens = [], SigningHostedZone: zone } = {} } = identity;
    const unusable = whyNoEasyDkim(identity);
    const domain = plainHost(name);
    const proofs = Tokens.map((token) => ({
      domain,
      name: plainHost(`${token}._domainkey.${domain}`),
      value: zone && plainHost(`${token}.${zone}`),
    }));
    return {
      id: name,
      arn: arnOf(settings, 'ses', place, `identity/${name}`),
      phase: 'ready',
      tags: tagMap(identity.Tags),
      proofs: unusable ? undefined : proofs,
      unusable,
    };
  },
});

async function identityNamed(
  aws: AwsAccess,
  place: Place,
  name: string,
): Promise<Identity | undefined> {
  const call = ses.call(aws, place, 'GetEmailIdentity', { EmailIdentity: name });
  const identity = await unlessNotFound(call, 'NotFoundException');
  return identity && { ...identity, name };
}

function whyNoEasyDkim({ IdentityType, DkimAttributes }: Identity): string | undefined {
  if (IdentityType === 'EMAIL_ADDRESS')
    return 'It is an address, and only a domain has DKIM records.';
  if (DkimAttributes?.SigningAttributesOrigin === 'EXTERNAL') {
    return 'It has its own DKIM key, which SES does not publish. Write its TXT record yourself.';
  }
  return DkimAttributes?.Tokens?.length ? undefined : 'It has no DKIM tokens. Turn on Easy DKIM.';
}
