import { expect, test } from '@jest/globals';
import {
  parseBucketName,
  parseGoogleName,
  parseNameIn,
  relativeName,
} from '../../src/model/google-name.js';

const RELATIVE = 'projects/acme/global/backendServices/web';

test.each([
  RELATIVE,
  `/${RELATIVE}/`,
  `https://www.googleapis.com/compute/v1/${RELATIVE}`,
  `https://www.googleapis.com/compute/beta/${RELATIVE}`,
  `https://compute.googleapis.com/compute/v1/${RELATIVE}`,
  `//compute.googleapis.com/${RELATIVE}`,
])('%s has one spelling', (text) => {
  const within = { service: 'compute', collection: 'backendServices', scopes: ['global'] } as const;
  expect(relativeName(parseNameIn(within, text)!)).toBe(RELATIVE);
});

test.each([
  'projects/example.com:acme/regions/us-east1/addresses/web',
  'projects/123456789012/zones/us-east1-b/instances/web',
  'projects/acme/topics/Orders.v1~a+b%c',
])('%s comes back as it was', (text) => {
  expect(relativeName(parseGoogleName(text)!)).toBe(text);
});

test.each([
  '',
  'global/backendServices/web',
  `https://example.com/compute/v1/${RELATIVE}`,
  `https://www.googleapis.com.example.com/compute/v1/${RELATIVE}`,
  `${RELATIVE}?alt=media`,
  `${RELATIVE}/more`,
  `${RELATIVE}\n`,
  'projects/acme/topics/..',
  'projects/../topics/web',
  `projects/acme/topics/${'a'.repeat(256)}`,
])('%j is no name', (text) => {
  expect(parseGoogleName(text)).toBeUndefined();
});

test("another service's resource of the same shape does not fit", () => {
  const redis = { service: 'redis', collection: 'instances', scopes: ['locations'] } as const;
  const name = 'projects/acme/locations/us-east1/instances/web';
  expect(parseNameIn(redis, `//redis.googleapis.com/${name}`)).toBeDefined();
  expect(parseNameIn(redis, `//file.googleapis.com/${name}`)).toBeUndefined();
});

test.each([
  ['gs://my.bucket/', 'my.bucket'],
  ['//storage.googleapis.com/projects/_/buckets/web', 'web'],
  ['https://storage.googleapis.com/web', 'web'],
  ['gs://web/object', undefined],
  ['web', undefined],
])('the bucket in %s is %s', (text, name) => {
  expect(parseBucketName(text)).toBe(name);
});
