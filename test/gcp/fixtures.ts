import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { GCP_EVENT_SOURCE, hintsFromGcpEvent } from '../../src/gcp/events.js';
import { gcpKinds } from '../../src/gcp/kinds/index.js';
import { trimLogEntry } from '../../src/gcp/log-entry.js';
import { configSchema, type ConfigInput, type Settings } from '../../src/model/config.js';
import { SANDBOX_HOME } from '../../src/sandbox/sandbox.js';

// Everything here is synthetic.

export const GCP = {
  projects: ['acme'],
  identityProvider:
    'projects/123456789012/locations/global/workloadIdentityPools/latebind/providers/aws',
  serviceAccount: 'latebind@acme.iam.gserviceaccount.com',
  pushAccount: 'latebind-push@acme.iam.gserviceaccount.com',
};

export function settingsFor(config: ConfigInput = { gcp: GCP }): Settings {
  return { ...configSchema.parse(config), home: SANDBOX_HOME };
}

export function kindNamed(name: string) {
  return gcpKinds.find((kind) => kind.name === name)!;
}

export function logEntry(call: object, rest: object = {}) {
  return {
    logName: 'projects/acme/logs/cloudaudit.googleapis.com%2Factivity',
    resource: { labels: { project_id: 'acme' } },
    protoPayload: {
      serviceName: 'compute.googleapis.com',
      methodName: 'v1.compute.globalAddresses.insert',
      resourceName: 'projects/acme/global/addresses/web',
      authenticationInfo: { principalEmail: 'user@example.com' },
      ...call,
    },
    ...rest,
  };
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  json?: unknown;
}

/** A server on loopback. Where `answer` gives nothing, the request hangs. */
export async function localServer(
  answer: (request: IncomingMessage, body: string) => Reply | undefined,
) {
  const server = createServer(async (request, response) => {
    const reply = answer(request, await text(request));
    if (!reply) return;
    response.writeHead(reply.status ?? 200, {
      'content-type': 'application/json',
      ...reply.headers,
    });
    response.end(JSON.stringify(reply.json ?? {}));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

/** The hints that a log entry gives once it has passed the push function and the bus. */
export function hintsFor(entry: unknown, settings = settingsFor()) {
  const event = { source: GCP_EVENT_SOURCE, detail: trimLogEntry(entry) };
  return hintsFromGcpEvent(JSON.parse(JSON.stringify(event)), {
    kinds: gcpKinds,
    writers: [],
    settings,
  });
}
