import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import type { AwsAccess } from '../aws/access.js';
import { createAwsAccess, REQUEST_TIMEOUTS } from '../aws/clients.js';
import { systemClock } from '../engine/ports.js';
import type { Home, Settings } from '../model/config.js';

export interface CloudOptions {
  readonly profile?: string;
  readonly region?: string;
  readonly stack?: string;
}

/** The cloud as the caller sees it, with their own credentials. Tests put the sandbox here. */
export interface Cloud {
  /** The caller's account and region, and the stack that they named. */
  readonly home: Home;
  aws(settings: Settings): AwsAccess;
}

export async function connect({
  profile,
  region,
  stack = 'Latebind',
}: CloudOptions): Promise<Cloud> {
  // The AWS CLI and the CDK honour AWS_DEFAULT_REGION; the SDK alone does not.
  const chosenRegion = region || process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION;
  const sts = new STSClient({
    profile,
    region: chosenRegion || undefined,
    requestHandler: REQUEST_TIMEOUTS,
  });
  const { Account: account = '', Arn = '' } = await sts.send(new GetCallerIdentityCommand());
  const partition = Arn.split(':')[1] ?? 'aws';
  return {
    home: { account, region: await sts.config.region(), partition, stack },
    aws: (settings) =>
      createAwsAccess({
        settings,
        clock: systemClock,
        worker: 'sweep',
        credentialsFor: () => sts.config.credentials,
        construct: (type, config) => new type({ ...config, profile }),
      }),
  };
}
