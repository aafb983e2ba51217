import type { z } from 'zod';
import type { Clock } from '../engine/contracts/ports.js';
import type { Settings } from '../model/config.js';
import { errorText } from '../util/error-text.js';
import { parseJson } from '../util/parse-json.js';
import type { GcpAccess } from './access.js';
import { computeClient, type ComputeClientType, type Send } from './compute.js';
import { expected, GcpError, refusal } from './errors.js';
import { Outages } from './outages.js';
import { projectNames } from './projects.js';
import type { GcpTransport } from './transport.js';

const CALL_TIMEOUT_MS = 5_000;
/** For each page. An aggregated list of a large project is slow even when it returns little. */
const LISTING_TIMEOUT_MS = 20_000;

export interface GcpAccessOptions {
  readonly settings: Settings;
  readonly clock: Clock;
  /** `federatedTransport` in a function, `defaultCredentialsTransport` on a person's machine. */
  readonly transport: GcpTransport;
}

/** Loads no Google library before the first call, so it costs nothing where `gcp:` is absent. */
export function createGcpAccess(options: GcpAccessOptions): GcpAccess {
  const send = guardedSend(options);
  const clients = new Map<unknown, Promise<unknown>>();

  const rest: GcpAccess['rest'] = async (call, schema) => {
    const url = new URL(`https://${call.service}.googleapis.com${call.path}`);
    for (const [key, value] of Object.entries(call.query ?? {})) {
      if (value !== undefined) url.searchParams.set(key, value);
    }
    const body = call.body === undefined ? undefined : JSON.stringify(call.body);
    const answer = await send({ ...call, method: call.method ?? 'GET', url, body });
    return expected(schema, answer, url.host);
  };

  return {
    settings: options.settings,
    clock: options.clock,
    rest,
    compute<Client>(load: () => Promise<ComputeClientType<Client>>, schema: z.ZodType) {
      const checked: Send = async (request) => {
        const answer = await send(request);
        expected(schema, answer);
        return answer;
      };
      if (!clients.has(load)) clients.set(load, computeClient(load, checked));
      return clients.get(load) as Promise<Client>;
    },
    ...projectNames(rest, options.settings.gcp?.projects ?? []),
  };
}

function guardedSend({ settings, clock, transport }: GcpAccessOptions): Send {
  const outages = new Outages(clock);
  return async ({ project, method, url, body, listing }) => {
    if (!settings.gcp?.projects.includes(project)) {
      throw new GcpError(`The project ${project} is not in gcp.projects.`, { sent: false });
    }
    const { host } = url;
    const route = { host, project, listing };
    outages.check(route);
    const started = clock.now();
    const failure = (error: GcpError): GcpError => {
      outages.failed(route, error, clock.now() - started >= CALL_TIMEOUT_MS / 2);
      return error;
    };

    const timeoutMs = listing ? LISTING_TIMEOUT_MS : CALL_TIMEOUT_MS;
    const response = await transport({ method, url, body, timeoutMs }).catch((error: unknown) => {
      if (error instanceof GcpError) throw failure(error);
      throw failure(new GcpError(`${host} did not answer (${errorText(error)}).`));
    });
    const answer = response.status === 204 ? {} : parseJson(response.body);
    const error = response.status >= 300 ? refusal(host, response.status, answer) : undefined;
    // Pause throttled reads, so that latebind does not use up the quota of the project's other
    // tools.
    if (error && (response.status >= 500 || (error.throttled && method === 'GET')))
      throw failure(error);
    outages.succeeded(route);
    if (error) throw error;
    if (answer === undefined) throw new GcpError(`The answer of ${host} is not JSON.`);
    return answer;
  };
}
