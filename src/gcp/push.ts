import type { OAuth2Client } from 'google-auth-library';
import { z } from 'zod';
import type { Log } from '../engine/contracts/ports.js';
import { errorText } from '../util/error-text.js';
import { parseJson } from '../util/parse-json.js';
import type { AuditEntry } from './audit.js';
import { loadAuthLibrary } from './credentials.js';
import {
  GCP_DETAIL_TYPE,
  GCP_EVENT_SOURCE,
  hintsFromEntry,
  type GcpEventContext,
} from './events.js';
import { trimLogEntry } from './log-entry.js';

const ISSUERS = ['https://accounts.google.com', 'accounts.google.com'];
const KEYS_URL = 'https://www.googleapis.com/oauth2/v1/certs';
const KEYS_TIMEOUT_MS = 2_000;

/** The parts of a function URL's event that are read. Header names arrive in lower case. */
export interface PushRequest {
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly requestContext: { readonly domainName: string };
  readonly body?: string;
  readonly isBase64Encoded?: boolean;
}

/** Pub/Sub takes 204 as an acknowledgement, and sends the message again after any of the others. */
export interface PushResponse {
  readonly statusCode: 204 | 401 | 403 | 503;
}

export interface PushOptions extends GcpEventContext {
  readonly log: Log;
  /** Puts an event on the default bus. Throws unless the bus accepted it. */
  readonly putEvent: (event: {
    source: string;
    detailType: string;
    detail: AuditEntry;
  }) => Promise<void>;
  /** Where Google's signing keys are, in PEM form. */
  readonly keysUrl?: string;
}

interface Refusal extends PushResponse {
  readonly why: string;
}

/** Answers Pub/Sub's pushes of audit entries. Its URL is public, so the token is checked first. */
export function createPushHandler(
  options: PushOptions,
): (request: PushRequest) => Promise<PushResponse> {
  const { log, putEvent } = options;
  const authenticate = authenticator(options);

  return async (request) => {
    try {
      const refusal = await authenticate(request);
      if (refusal) {
        log.warn('Refused a push', { why: refusal.why });
        return { statusCode: refusal.statusCode };
      }
      const entry = trimLogEntry(messageData(request));
      if (entry && hintsFromEntry(entry, options).length > 0) {
        await putEvent({ source: GCP_EVENT_SOURCE, detailType: GCP_DETAIL_TYPE, detail: entry });
      }
      return { statusCode: 204 };
    } catch (error) {
      log.error('Could not process a push; Pub/Sub will send it again', {
        error: errorText(error),
      });
      return { statusCode: 503 };
    }
  };
}

function authenticator({
  settings,
  keysUrl = KEYS_URL,
}: PushOptions): (request: PushRequest) => Promise<Refusal | undefined> {
  let verifier: OAuth2Client | undefined;

  return async ({ headers, requestContext }) => {
    const token = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
    if (!token) return { statusCode: 401, why: 'It has no bearer token.' };

    const library = await loadAuthLibrary();
    verifier ??= new library.OAuth2Client({
      endpoints: { oauth2FederatedSignonPemCertsUrl: keysUrl },
      transporterOptions: { timeout: KEYS_TIMEOUT_MS },
    });
    const { certs } = await verifier.getFederatedSignonCertsAsync();
    const claims = await verifier
      .verifySignedJwtWithCertsAsync(token, certs, undefined, ISSUERS)
      .then(
        (ticket) => ticket.getPayload(),
        // The library's error messages contain the token, so they are dropped.
        () => undefined,
      );
    if (!claims) return { statusCode: 401, why: 'Its token has expired, or is not from Google.' };

    // Unless a subscription sets an audience, Pub/Sub uses its endpoint.
    const url = `https://${requestContext.domainName}`;
    const { pushAudience, pushAccount } = settings.gcp ?? {};
    const audiences = pushAudience ? [pushAudience] : [`${url}/`, url];
    if (!audiences.includes(claims.aud)) {
      return { statusCode: 401, why: `Its token's audience is not ${audiences[0]}.` };
    }
    if (!pushAccount || claims.email !== pushAccount || claims.email_verified !== true) {
      return { statusCode: 403, why: "Its token's verified e-mail is not gcp.pushAccount." };
    }
    return undefined;
  };
}

const envelope = z.object({ message: z.object({ data: z.string() }) });

function messageData({ body = '', isBase64Encoded }: PushRequest): unknown {
  const text = isBase64Encoded ? Buffer.from(body, 'base64').toString() : body;
  const data = envelope.safeParse(parseJson(text)).data?.message.data;
  return data && parseJson(Buffer.from(data, 'base64').toString());
}
