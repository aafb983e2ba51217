import type { Bucket } from '@aws-sdk/client-s3';
import type { Place } from '../../model/resource.js';
import type { AwsAccess } from '../access.js';
import { AwsApi } from '../api.js';
import { defineKind } from '../define-kind.js';
import { request } from '../event-paths.js';
import { hostPatterns } from '../hosts.js';
import { readItems } from '../items.js';
import type { AwsKind } from '../kind.js';
import { unlessNotFound } from '../not-found.js';
import { OUTSIDE_COMMON_SET, tagMap, unlessUnreadable } from '../tags.js';
import { WEBSITE_ZONES, websiteHost } from './s3-website-hosts.js';

const s3 = new AwsApi('s3', () => import('@aws-sdk/client-s3'), 'S3Client');

const PAGE_SIZE = 1000;
const SIGNS_OF_A_BUCKET = ['AccessDenied', 'PermanentRedirect', 'NoSuchWebsiteConfiguration'];

const bucket = defineKind({
  name: 's3-website',
  optional: true,
  api: s3,
  // A bucket's ARN has no account and no region, so the bucket is searched for.
  arn: { resource: /^(?!)$/ },
  nameIn: (reference) => /^arn:[\w-]+:s3:::([a-z0-9][a-z0-9.-]+)$/.exec(reference)?.[1],
  aliasIn: 'any',
  attributes: ['id', 'name', 'arn', 'endpoint'],
  defaultAttribute: 'endpoint',
  hosts: {
    patterns: hostPatterns('(*.)?s3(-website|.dualstack)?(-|.)<region>.<aws>', '(*.)?s3.<aws>'),
    byName: true,
    takeover: 'Anyone can create a bucket with this name.',
  },
  // Anyone can take its name once it is deleted.
  pooledAddress: true,
  releaseCalls: ['DeleteBucket'],
  examples: ['arn:aws:s3:::www.example.com'],
  cloudFormation: ['AWS::S3::Bucket'],
  terraform: ['aws_s3_bucket'],
  refusedInTags: OUTSIDE_COMMON_SET,
  events: [
    {
      calls: [
        ...['CreateBucket', 'PutBucketWebsite', 'PutBucketTagging', 'TagResource', 'UntagResource'],
        ...['DeleteBucket', 'DeleteBucketWebsite', 'DeleteBucketTagging'],
      ],
      paths: [request('bucketName'), request('resourceArn')],
    },
  ],

  async *list(aws, place, toResource) {
    for await (const page of bucketPages(aws, place))
      yield await readItems(page, 'Name', toResource);
  },
  // Only the listing says whose a bucket is. Other calls are denied once a stranger has the name.
  async read(aws, ref) {
    for await (const page of bucketPages(aws, ref, ref.id)) {
      const found = page.find(({ Name }) => Name === ref.id);
      if (found) return found;
    }
    return undefined;
  },

  async describe({ Name: name = '' }: Bucket, place, aws) {
    const { partition } = aws.settings.home;
    const input = { Bucket: name, ExpectedBucketOwner: place.account };
    const asked = s3.call(aws, place, 'GetBucketWebsite', input).then(
      () => ({ isWebsite: true }),
      (error: Error) => {
        if (error.name !== 'NoSuchWebsiteConfiguration') throw error;
        return { isWebsite: false };
      },
    );
    const found = await unlessNotFound(asked, 'NoSuchBucket');
    if (!found) return undefined;
    const tagging = unlessNotFound(s3.call(aws, place, 'GetBucketTagging', input), 'NoSuchTagSet');
    const [host, zoneId] = [websiteHost(place.region, partition), WEBSITE_ZONES[place.region]];
    return {
      id: name,
      arn: `arn:${partition}:s3:::${name}`,
      phase: 'ready',
      tags: await unlessUnreadable(tagging.then((output) => tagMap(output?.TagSet))),
      attributes: { endpoint: found.isWebsite ? `${name}.${host}` : undefined },
      alias: found.isWebsite && zoneId ? { zoneId, host, ipv4: true, ipv6: false } : undefined,
      servesOnly: name,
    };
  },
});

/** IAM has another name for `ListBuckets`. */
export const s3Website: AwsKind = {
  ...bucket,
  actions: ['s3:GetBucketTagging', 's3:GetBucketWebsite', 's3:ListAllMyBuckets'],
  // Bucket names are global, and S3 says which are free even to someone who may not read them.
  isTaken: (aws, place, Bucket) =>
    s3.call(aws, place, 'GetBucketWebsite', { Bucket }).then(
      () => true,
      (error: Error) => {
        if (error.name !== 'NoSuchBucket' && !SIGNS_OF_A_BUCKET.includes(error.name)) throw error;
        return error.name !== 'NoSuchBucket';
      },
    ),
};

async function* bucketPages(
  aws: AwsAccess,
  place: Place,
  Prefix?: string,
): AsyncIterable<Bucket[]> {
  const input = { BucketRegion: place.region, Prefix };
  for await (const { Buckets = [] } of s3.pages(aws, place, 'ListBuckets', input, PAGE_SIZE))
    yield Buckets;
}
