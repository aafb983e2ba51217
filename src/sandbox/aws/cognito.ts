import type { CognitoIdentityProvider } from '@aws-sdk/client-cognito-identity-provider';
import { pageOf } from '../paging.js';
import type { AwsCloud } from './cloud.js';
import type { Act, Handle } from './drivers.js';
import { awsError } from './errors.js';
import { COMMON_TAG_TEXT, type Simulated } from './fleet-model.js';
import { Fleet } from './fleet.js';

const MAX_RESULTS = 60;

export interface Pool {
  readonly hasDomain?: boolean;
}

export interface CognitoFake {
  readonly userPools: Fleet<Pool, Pool>;
  /** Creates or deletes the pool's custom domain. */
  setDomain(pool: Handle, hasDomain: boolean, act?: Act): void;
}

export function cognitoFake(cloud: AwsCloud): CognitoFake {
  const userPools = new Fleet<Pool, Pool>(cloud, {
    kind: 'cognito-user-pool',
    service: 'cognito-idp',
    createMs: 0,
    deleteMs: 0,
    tagText: COMMON_TAG_TEXT,
    complete: { hasDomain: true },
    details: ({ hasDomain }) => ({ hasDomain }),
    identify({ serial, ...place }) {
      const id = `${place.region}_${serial.slice(-9)}`;
      const arn = cloud.arn('cognito-idp', place, `userpool/${id}`);
      return { id, arn, endpoint: `d${serial.slice(-13)}.cloudfront.net` };
    },
    audits: {
      create: ({ name, tags, ref }) => [
        'CreateUserPool',
        { poolName: name, userPoolTags: tags },
        { userPool: { id: ref.id } },
      ],
      tag: ({ arn }, tags) => ['TagResource', { resourceArn: arn, tags }],
      untag: ({ arn }, tagKeys) => ['UntagResource', { resourceArn: arn, tagKeys }],
      delete: ({ ref }) => ['DeleteUserPool', { userPoolId: ref.id }],
    },
  });

  cloud.serve<CognitoIdentityProvider>({
    sdkId: 'Cognito Identity Provider',
    name: 'cognito-idp',
    operations: {
      ListUserPools({ MaxResults = Infinity, NextToken }, call) {
        if (MaxResults > MAX_RESULTS)
          throw awsError('InvalidParameterException', `Give MaxResults, up to ${MAX_RESULTS}.`);
        const { items, next } = pageOf(userPools.list(call), NextToken, MaxResults);
        return {
          UserPools: items.map(({ ref, name }) => ({ Id: ref.id, Name: name })),
          NextToken: next,
        };
      },
      DescribeUserPool({ UserPoolId: Id }, call) {
        const pool = userPools.one(call, Id, 'ResourceNotFoundException');
        const { arn: Arn, name: Name, tags: UserPoolTags } = pool;
        const CreationDate = new Date(pool.createdAt);
        return {
          UserPool: { Id, Arn, Name, UserPoolTags, CreationDate, CustomDomain: domainOf(pool) },
        };
      },
      DescribeUserPoolDomain({ Domain }, call) {
        const pool = userPools.list(call).find((one) => domainOf(one) === Domain);
        // An unknown domain is no error.
        if (!pool) return { DomainDescription: {} };
        const { ref, endpoint: CloudFrontDistribution } = pool;
        return {
          DomainDescription: {
            Domain,
            UserPoolId: ref.id,
            CloudFrontDistribution,
            Status: 'ACTIVE',
          },
        };
      },
    },
  });

  return {
    userPools,
    setDomain(handle, hasDomain, act = {}) {
      userPools.put({ ...userPools.current(handle), hasDomain });
      const call = hasDomain ? 'CreateUserPoolDomain' : 'DeleteUserPoolDomain';
      userPools.audit(handle, [call, { userPoolId: handle.ref.id }], act);
    },
  };
}

function domainOf({ hasDomain, name }: Simulated<Pool>): string | undefined {
  return hasDomain ? `${name}.login.example.com` : undefined;
}
