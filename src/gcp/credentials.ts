import type { AuthClient } from 'google-auth-library';
import type { Settings } from '../model/config.js';
import { errorText } from '../util/error-text.js';
import { lazy } from '../util/lazy.js';
import { GcpError } from './errors.js';
import { path } from './rest.js';
import type { GcpRequest, GcpResponse, GcpTransport } from './transport.js';

// In a split bundle, a CommonJS library has only its default export.
export const loadAuthLibrary = lazy(async () => (await import('google-auth-library')).default);

const SCOPE = 'https://www.googleapis.com/auth/cloud-platform';
const TICK_MS = 250;

/** Rewrites one of Google's URLs, so that tests can use a local server. */
export type Route = (url: string) => string;

/** The shape of the AWS SDK's credential providers. */
export type AwsCredentials = () => Promise<{
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
}>;

/**
 * Exchanges the function's AWS credentials for a token of `gcp.serviceAccount`. No key is stored.
 */
export function federatedTransport(
  settings: Settings,
  awsCredentials: AwsCredentials,
  route: Route = (url) => url,
): GcpTransport {
  const remedy =
    'Check gcp.identityProvider and gcp.serviceAccount against the outputs of the infra/gcp module.';
  return signedTransport(route, remedy, async () => {
    if (!settings.gcp) throw new Error('The config has no gcp block.');
    const { identityProvider, serviceAccount } = settings.gcp;
    const impersonate = path`/v1/projects/-/serviceAccounts/${serviceAccount}:generateAccessToken`;
    const { AwsClient } = await loadAuthLibrary();
    return new AwsClient({
      audience: `//iam.googleapis.com/${identityProvider}`,
      subject_token_type: 'urn:ietf:params:aws:token-type:aws4_request',
      token_url: route('https://sts.googleapis.com/v1/token'),
      service_account_impersonation_url: route(
        `https://iamcredentials.googleapis.com${impersonate}`,
      ),
      scopes: [SCOPE],
      // Unlike `credential_source`, a supplier never falls back to the metadata address.
      aws_security_credentials_supplier: {
        getAwsRegion: () => Promise.resolve(settings.home.region),
        async getAwsSecurityCredentials() {
          const { accessKeyId, secretAccessKey, sessionToken } = await awsCredentials();
          return { accessKeyId, secretAccessKey, token: sessionToken };
        },
      },
    });
  });
}

/** Acts as whoever runs the command, through application default credentials. */
export function defaultCredentialsTransport(settings: Settings): GcpTransport {
  const remedy = 'Run "gcloud auth application-default login".';
  return signedTransport(
    (url) => url,
    remedy,
    async () => {
      const { GoogleAuth } = await loadAuthLibrary();
      // Given no project, the library would run gcloud to find one.
      return new GoogleAuth({ scopes: SCOPE, projectId: settings.gcp?.projects[0] }).getClient();
    },
  );
}

function signedTransport(
  route: Route,
  remedy: string,
  createClient: () => Promise<AuthClient>,
): GcpTransport {
  let current: Promise<AuthClient> | undefined;

  async function signIn(): Promise<AuthClient> {
    const client = await (current ??= createClient());
    await client.getAccessToken();
    return client;
  }

  async function send(
    { method, url, body }: GcpRequest,
    signal: AbortSignal,
  ): Promise<GcpResponse> {
    const client = await Promise.race([signIn(), rejection(signal)]).catch((error: unknown) => {
      // The library's token requests have no time-out, and later calls would join one that hangs.
      current = undefined;
      const message = `Could not sign in to Google (${errorText(error)}). ${remedy}`;
      throw new GcpError(message, { reason: 'signIn', sent: false });
    });
    const { status, data } = await client.request<string>({
      method,
      url: route(url.href),
      headers: body === undefined ? {} : { 'content-type': 'application/json' },
      body,
      signal,
      redirect: 'manual',
      responseType: 'text',
      validateStatus: () => true,
    });
    return { status, body: data };
  }

  return async (request) => {
    await loadAuthLibrary();
    return withTimeout(request.timeoutMs, (signal) => send(request, signal));
  };
}

/**
 * A timeout that counts timer ticks, so that it barely advances while the event loop is blocked.
 * Loading the Compute client blocks a small function for seconds, which would look like an outage.
 */
function withTimeout<Result>(
  ms: number,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  let left = ms;
  const ticker = setInterval(() => {
    left -= TICK_MS;
    if (left <= 0) controller.abort();
  }, TICK_MS).unref();
  return work(controller.signal).finally(() => clearInterval(ticker));
}

function rejection(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => {
    signal.addEventListener('abort', () => reject(new Error('no answer in time')));
  });
}
