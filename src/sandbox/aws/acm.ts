import type { ACM, CertificateDetail, CertificateStatus, KeyAlgorithm } from '@aws-sdk/client-acm';
import { digest } from '../../util/digest.js';
import { pageOf } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import { COMMON_TAG_TEXT, statusOf, type Simulated } from './fleet-model.js';
import { Fleet } from './fleet.js';
import { rateLimit } from './rate-limit.js';
import { auditedTags, tagList } from './tagging.js';

const PAGE_SIZE = 100;
const NOT_FOUND = 'ResourceNotFoundException';
const CALLS_PER_SECOND = {
  DescribeCertificate: 10,
  ListTagsForCertificate: 10,
  ListCertificates: 8,
};

interface Options {
  /** The first is its `DomainName`. By default it is for `<name>.example.com`. */
  readonly domains?: readonly string[];
  readonly keyAlgorithm: KeyAlgorithm;
  readonly validation: 'DNS' | 'EMAIL' | 'IMPORTED' | 'PRIVATE';
}

type Certificate = Simulated<Options>;

export interface AcmFake {
  /** While one is being created, ACM has not offered its records. Issue it with `setStatus`. */
  readonly certificates: Fleet<Options, Options>;
  /** The CNAME that validates a domain for an account, in every region. */
  recordFor(domain: string, account?: string): { name: string; value: string };
}

export function acmFake(cloud: AwsCloud): AcmFake {
  const certificates = new Fleet<Options, Options>(cloud, {
    kind: 'acm-certificate',
    service: 'acm',
    createMs: 5000,
    deleteMs: 0,
    tagText: COMMON_TAG_TEXT,
    details: ({ domains, keyAlgorithm = 'RSA_2048', validation = 'DNS' }) => ({
      domains,
      keyAlgorithm,
      validation,
    }),
    identify({ serial, account, region }) {
      const id = `${serial.slice(1, 9)}-${serial.slice(9, 13)}-${serial.slice(13)}-0000-000000000000`;
      return { id, arn: cloud.arn('acm', { account, region }, `certificate/${id}`), endpoint: '' };
    },
    audits: {
      create: (one) => [
        'RequestCertificate',
        { domainName: domainsOf(one)[0], tags: auditedTags(one.tags) },
        { certificateArn: one.arn },
      ],
      tag: ({ arn }, tags) => [
        'AddTagsToCertificate',
        { certificateArn: arn, tags: auditedTags(tags) },
      ],
      untag: ({ arn }, keys) => [
        'RemoveTagsFromCertificate',
        { certificateArn: arn, tags: keys.map((key) => ({ key })) },
      ],
      delete: ({ arn }) => ['DeleteCertificate', { certificateArn: arn }],
    },
  });

  const recordFor: AcmFake['recordFor'] = (domain, account = cloud.world.home.account) => {
    const base = domain.replace(/^\*\./, '');
    const token = (part: string): string =>
      Buffer.from(digest(part + account + base))
        .toString('hex')
        .slice(0, 32);
    return { name: `_${token('name')}.${base}`, value: `_${token('value')}.acm-validations.aws` };
  };
  const describe = (one: Certificate): CertificateDetail => {
    const { arn, ref, stage, validation, keyAlgorithm, createdAt } = one;
    const domains = domainsOf(one);
    const isRequested = validation === 'DNS' || validation === 'EMAIL';
    const optionFor = (DomainName: string): object => {
      const { name, value } = recordFor(DomainName, ref.account);
      const record = { Name: `${name}.`, Type: 'CNAME', Value: `${value}.` };
      const isOffered = validation === 'DNS' && stage !== 'creating';
      return {
        DomainName,
        ValidationMethod: validation,
        ResourceRecord: isOffered ? record : undefined,
      };
    };
    return {
      CertificateArn: arn,
      DomainName: domains[0],
      SubjectAlternativeNames: domains,
      Type: isRequested ? 'AMAZON_ISSUED' : validation,
      Status: statusOf<CertificateStatus>(one, isRequested ? 'PENDING_VALIDATION' : 'ISSUED'),
      KeyAlgorithm: keyAlgorithm,
      CreatedAt: new Date(createdAt),
      DomainValidationOptions: isRequested
        ? (domains.map(optionFor) as CertificateDetail['DomainValidationOptions'])
        : undefined,
    };
  };

  cloud.serve<ACM>({
    sdkId: 'ACM',
    name: 'acm',
    admit: rateLimit(cloud, 'ThrottlingException', CALLS_PER_SECOND),
    operations: {
      ListCertificates({ Includes, RootHierarchyTypes, NextToken }, call) {
        const keyTypes = Includes?.keyTypes ?? ['RSA_1024', 'RSA_2048'];
        const all = RootHierarchyTypes ? [] : certificates.list(call);
        const shown = all.filter(({ keyAlgorithm }) => keyTypes.includes(keyAlgorithm));
        const { items, next } = pageOf(shown, NextToken, PAGE_SIZE);
        const CertificateSummaryList = items.map((one) => ({
          CertificateArn: one.arn,
          DomainName: domainsOf(one)[0],
          SubjectAlternativeNameSummaries: domainsOf(one),
        }));
        return { CertificateSummaryList, NextToken: next };
      },
      DescribeCertificate: ({ CertificateArn }, call) => ({
        Certificate: describe(certificates.one(call, CertificateArn?.split('/')[1], NOT_FOUND)),
      }),
      ListTagsForCertificate: ({ CertificateArn }, call) => ({
        Tags: tagList(certificates.one(call, CertificateArn?.split('/')[1], NOT_FOUND).tags),
      }),
    },
  });
  return { certificates, recordFor };
}

function domainsOf({ domains, name }: Certificate): string[] {
  return domains ? [...domains] : [`${name}.example.com`];
}
