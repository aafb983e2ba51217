import type {
  CertificateDetail,
  CertificateSummary,
  ListCertificatesRequest,
} from '@aws-sdk/client-acm';
import { anyZoneAllows } from '../../links/zone-rules.js';
import { plainHost } from '../../model/dns-name.js';
import type { Place } from '../../model/resource.js';
import type { AwsAccess } from '../access.js';
import { AwsApi } from '../api.js';
import { arnOf } from '../arn.js';
import { defineKind, type Description } from '../define-kind.js';
import { request, response } from '../event-paths.js';
import { readItems } from '../items.js';
import type { AwsKind } from '../kind.js';
import { unlessNotFound } from '../not-found.js';
import { OUTSIDE_COMMON_SET } from '../tags.js';

const acm = new AwsApi('acm', () => import('@aws-sdk/client-acm'), 'ACMClient');

/** Unless it is asked for them, a listing hides the other key types and the newer roots. */
const EVERY_KEY: ListCertificatesRequest = {
  Includes: {
    keyTypes: [
      'RSA_1024',
      'RSA_2048',
      'RSA_3072',
      'RSA_4096',
      'EC_prime256v1',
      'EC_secp384r1',
      'EC_secp521r1',
    ],
  },
};
const LISTINGS: readonly ListCertificatesRequest[] = [
  EVERY_KEY,
  { ...EVERY_KEY, RootHierarchyTypes: ['N2_AMAZON_MANAGED', 'N2_SFG2_AMAZON_MANAGED'] },
];
const NEVER_ISSUED = ['VALIDATION_TIMED_OUT', 'FAILED'];

export const acmCertificate: AwsKind = defineKind({
  name: 'acm-certificate',
  optional: true,
  isNeeded: (config) => anyZoneAllows(config, 'certificates'),
  optIn: 'allow: [certificates]',
  api: acm,
  arn: { resource: /^certificate\/([\w-]+)$/ },
  attributes: ['id', 'name', 'arn'],
  defaultAttribute: 'arn',
  examples: ['arn:aws:acm:us-east-1:111111111111:certificate/12345678-1234-1234-1234-123456789012'],
  cloudFormation: ['AWS::CertificateManager::Certificate'],
  terraform: ['aws_acm_certificate'],
  refusedInTags: OUTSIDE_COMMON_SET,
  events: [
    { calls: ['RequestCertificate'], paths: [response('certificateArn')], tags: request('tags') },
    {
      calls: ['DeleteCertificate', 'AddTagsToCertificate', 'RemoveTagsFromCertificate'],
      paths: [request('certificateArn')],
    },
  ],
  otherCalls: ['DescribeCertificate', 'ListCertificates'],
  // A validation record is deleted only after a look at every enabled region.
  otherActions: ['ec2:DescribeRegions'],

  // Only a description has the validation records. With `domains`, it skips the other certificates.
  async *list(aws, place, toResource, domains) {
    const seen = new Set<string | undefined>();
    for (const input of LISTINGS) {
      for await (const page of acm.pages(aws, place, 'ListCertificates', input)) {
        const wanted = page.CertificateSummaryList?.filter(
          (one) => !seen.has(one.CertificateArn) && (!domains || mayCover(one, domains)),
        );
        for (const { CertificateArn } of wanted ?? []) seen.add(CertificateArn);
        yield await readItems(wanted, 'CertificateArn', async ({ CertificateArn }) =>
          toResource(await detailOf(aws, place, CertificateArn)),
        );
      }
    }
  },
  read: (aws, ref) => detailOf(aws, ref, arnOf(aws.settings, 'acm', ref, `certificate/${ref.id}`)),
  tags: {
    call: 'ListTagsForCertificate',
    input: ({ arn }) => ({ CertificateArn: arn }),
    items: (output) => output.Tags,
  },
  describe,
});

async function detailOf(
  aws: AwsAccess,
  place: Place,
  CertificateArn: string | undefined,
): Promise<CertificateDetail | undefined> {
  const call = acm.call(aws, place, 'DescribeCertificate', { CertificateArn });
  return (await unlessNotFound(call, 'ResourceNotFoundException'))?.Certificate;
}

function mayCover(summary: CertificateSummary, domains: readonly string[]): boolean {
  const names = [summary.DomainName ?? '', ...(summary.SubjectAlternativeNameSummaries ?? [])];
  return (
    !!summary.HasAdditionalSubjectAlternativeNames ||
    names.some((name) => domains.includes(domainOf(name)))
  );
}

function describe(certificate: CertificateDetail): Description {
  const {
    CertificateArn: arn,
    DomainName,
    Status = '',
    DomainValidationOptions = [],
  } = certificate;
  const unusable = whyNotByDns(certificate);
  const proofs = DomainValidationOptions.map(({ DomainName = '', ResourceRecord: record }) => ({
    domain: domainOf(DomainName),
    name: record?.Name && plainHost(record.Name),
    value: record?.Value && plainHost(record.Value),
  }));
  const failed = NEVER_ISSUED.includes(Status);
  const awaitsRecords = proofs.length === 0 || proofs.some(({ value }) => !value);
  return {
    id: arn?.split('/')[1],
    arn,
    phase: failed ? 'unavailable' : 'ready',
    cause: failed ? `has the status ${Status}` : undefined,
    settling: (!failed && !unusable && awaitsRecords) || undefined,
    attributes: { name: DomainName },
    createdAt: certificate.CreatedAt?.getTime(),
    proofs: unusable ? undefined : proofs,
    unusable,
  };
}

function whyNotByDns({
  Type,
  DomainValidationOptions = [],
}: CertificateDetail): string | undefined {
  if (Type === 'IMPORTED') return 'It was imported, so it needs no validation.';
  if (Type === 'PRIVATE') return 'It is from a private CA, so it needs no validation.';
  const other = DomainValidationOptions.find(
    ({ ValidationMethod = 'DNS' }) => ValidationMethod !== 'DNS',
  );
  return other && `It is validated by ${other.ValidationMethod}. Request it with DNS validation.`;
}

/** A name and its wildcard have the same record. */
function domainOf(name: string): string {
  return plainHost(name).replace(/^\*\./, '');
}
