import type { AwsCredentialIdentityProvider, MiddlewareStack } from '@smithy/types';
import { lazy } from '../engine/lazy.js';
import type { Clock } from '../engine/ports.js';
import type { Home, Settings } from '../model/config.js';
import { GLOBAL, type Place } from '../model/resource.js';
import type { WorkerName } from '../topology.js';
import type { AwsAccess } from './access.js';
import { RateLimits } from './rate-limits.js';
import { roleArn, spokeRoleName } from './role-names.js';

const credentialProviders = lazy(() => import('@aws-sdk/credential-providers'));

const GLOBAL_REGIONS: Readonly<Record<string, string>> = {
  'aws-cn': 'cn-northwest-1',
  'aws-us-gov': 'us-gov-west-1',
};

/** A call that hangs must fail well before its function does. */
export const REQUEST_TIMEOUTS = {
  connectionTimeout: 3000,
  requestTimeout: 15_000,
  throwOnRequestTimeout: true,
} as const;

/** What all SDK clients have in common, as far as it matters here. */
export interface SdkClient {
  readonly config: { readonly serviceId: string };
  readonly middlewareStack: MiddlewareStack<object, object>;
}

export interface ClientConfig {
  readonly region: string;
  readonly maxAttempts: number;
}

export interface AwsAccessOptions {
  readonly settings: Settings;
  readonly clock: Clock;
  /** Whose share of the rate limits it has. Only apply takes the spoke role that writes. */
  readonly worker: WorkerName;
  /** Replaces the spoke roles. Where it gives undefined, the SDK's default chain applies. */
  readonly credentialsFor?: (account: string) => AwsCredentialIdentityProvider | undefined;
  /** Replaces `new type(config)`. The sandbox attaches here. */
  readonly construct?: (
    type: new (config: object) => SdkClient,
    config: ClientConfig,
    place: Place,
  ) => SdkClient;
}

/** The region that serves a partition's global services, and gets their events. */
export function globalRegion(partition: string): string {
  return GLOBAL_REGIONS[partition] ?? 'us-east-1';
}

/** The name of the operation that a middleware is running for. */
export function operationOf({ commandName = '' }: { readonly commandName?: string }): string {
  return commandName.replace(/Command$/, '');
}

export function spokeAccessOf(worker: string): 'read' | 'write' {
  return worker === 'apply' ? 'write' : 'read';
}

export function createAwsAccess(options: AwsAccessOptions): AwsAccess {
  const { settings, clock, worker } = options;
  const {
    credentialsFor = (account) => spokeCredentials(settings.home, account, worker),
    construct = (type, config) => new type(config),
  } = options;
  const limits = new RateLimits(worker, clock);
  const clients = new Map<unknown, Map<string, SdkClient>>();

  function create(
    type: new (config: object) => SdkClient,
    place: Place,
    maxAttempts: number,
  ): SdkClient {
    const config = {
      region: place.region,
      maxAttempts,
      credentials: credentialsFor(place.account),
      // Kinesis speaks HTTP/2, and a kept session would go stale while its function is frozen.
      requestHandler: { ...REQUEST_TIMEOUTS, disableConcurrentStreams: true },
    };
    const client = construct(type, config, place);
    // This step lies inside the retry loop, so each attempt waits for a turn of its own.
    client.middlewareStack.add(
      (next, context) => async (args) => {
        await limits.waitForTurn(client.config.serviceId, operationOf(context), place);
        return next(args);
      },
      { name: 'rateLimit', step: 'finalizeRequest', priority: 'low', override: true },
    );
    return client;
  }

  return {
    settings,
    clock,
    client<Client>(
      type: new (config: object) => Client,
      { account, region: given }: Place,
      { maxAttempts = 3 } = {},
    ): Client {
      const region = given === GLOBAL ? globalRegion(settings.home.partition) : given;
      const key = `${account}/${region}/${maxAttempts}`;
      const ofType = clients.get(type) ?? new Map<string, SdkClient>();
      const client =
        ofType.get(key) ??
        create(type as new (config: object) => SdkClient, { account, region }, maxAttempts);
      clients.set(type, ofType.set(key, client));
      return client as Client;
    },
  };
}

function spokeCredentials(
  home: Home,
  account: string,
  worker: WorkerName,
): AwsCredentialIdentityProvider | undefined {
  if (account === home.account) return undefined;
  const RoleArn = roleArn(home, account, spokeRoleName(home, spokeAccessOf(worker)));
  // The client keeps the result until it is about to expire.
  return async () => {
    const { fromTemporaryCredentials } = await credentialProviders();
    return fromTemporaryCredentials({
      params: { RoleArn, RoleSessionName: `latebind-${worker}` },
      clientConfig: { region: home.region, requestHandler: REQUEST_TIMEOUTS },
    })();
  };
}
