import { z } from 'zod';
import { DONE, STALE } from '../../engine/contracts/outcomes.js';
import type { Change, Outcome } from '../../engine/contracts/writer.js';
import type { GoogleTarget } from '../../links/google/targets.js';
import { URL_MAPS, type LiveUrlMap, type UrlMapValue } from '../../links/google/url-map.js';
import { relativeName } from '../../model/google-name.js';
import { errorText } from '../../util/error-text.js';
import type { GcpAccess, RestCall } from '../access.js';
import { GcpError, isNotFound, unlessNotFound } from '../errors.js';
import { computeEvents } from '../kinds/compute-family.js';
import { computeCall } from '../rest.js';
import type { GcpWriter } from '../writer.js';
import { failedWrite } from './outcomes.js';
import { canonicalReference, singleResourceWriter, touchedResource } from './single-resource.js';

const POLL_MS = 2_000;
/**
 * Other scopes are waiting for this function. The next read finds the result of a slower operation.
 */
const MAX_WAIT_MS = 60_000;

const mapSchema = z.looseObject({ fingerprint: z.string(), defaultService: z.string().optional() });
const PLAIN_FIELDS = [
  ...['kind', 'id', 'creationTimestamp', 'selfLink', 'selfLinkWithId', 'region', 'fingerprint'],
  ...['name', 'description', 'defaultService', 'status'],
];

const operationSchema = z.object({
  name: z.string(),
  status: z.string(),
  httpErrorStatusCode: z.number().optional(),
  error: z
    .object({ errors: z.array(z.object({ code: z.string(), message: z.string() }).partial()) })
    .optional(),
});

type Operation = z.output<typeof operationSchema>;
type MapChange = Change<GoogleTarget, UrlMapValue, LiveUrlMap>;

export const urlMapWriter: GcpWriter<GoogleTarget, UrlMapValue, LiveUrlMap> = {
  name: 'url-map',
  permissions: [
    ...['get', 'create', 'update', 'delete'].flatMap((verb) => [
      `compute.urlMaps.${verb}`,
      `compute.regionUrlMaps.${verb}`,
    ]),
    'compute.backendServices.use',
    'compute.regionBackendServices.use',
    'compute.backendBuckets.use',
    'compute.globalOperations.get',
    'compute.regionOperations.get',
  ],
  events: [computeEvents(['urlMaps', 'regionUrlMaps'], ['insert', 'patch', 'update', 'delete'])],
  touched: (entry) => touchedResource(URL_MAPS, entry.resourceName, entry),
  connect: (gcp) => singleResourceWriter(gcp, { get, change }),
};

async function get(gcp: GcpAccess, target: GoogleTarget): Promise<LiveUrlMap | undefined> {
  const map = await unlessNotFound(
    gcp.rest(computeCall(target, 'urlMaps', target.name), mapSchema),
  );
  return (
    map && {
      service: map.defaultService ? await canonicalReference(gcp, map.defaultService) : null,
      fingerprint: map.fingerprint,
      additions: Object.keys(map).filter((field) => !PLAIN_FIELDS.includes(field)),
    }
  );
}

function requestFor({ target, live, to }: MapChange): RestCall {
  const map = computeCall(target, 'urlMaps', target.name);
  if (!to) return { ...map, method: 'DELETE' };
  const defaultService = to.service;
  if (live) {
    return { ...map, method: 'PATCH', body: { defaultService, fingerprint: live.fingerprint } };
  }
  const body = { name: target.name, description: 'Created by latebind', defaultService };
  return { ...computeCall(target, 'urlMaps'), method: 'POST', body };
}

async function change(gcp: GcpAccess, change: MapChange, deadline: number): Promise<Outcome> {
  const { target } = change;
  const until = Math.min(deadline, gcp.clock.now() + MAX_WAIT_MS);
  let operation: Operation;
  try {
    operation = await gcp.rest(requestFor(change), operationSchema);
  } catch (error) {
    return failure(error, target);
  }

  // The write has started, so a failed poll does not mean that it was refused.
  let trouble = 'is still running';
  while (operation.status !== 'DONE') {
    if (gcp.clock.now() + POLL_MS >= until) {
      return { status: 'unknown', message: `The operation ${operation.name} ${trouble}.` };
    }
    await gcp.clock.sleep(POLL_MS);
    try {
      operation = await gcp.rest(
        computeCall(target, 'operations', operation.name),
        operationSchema,
      );
    } catch (error) {
      trouble = `could not be read (${errorText(error)})`;
    }
  }
  if (!operation.error) return DONE;

  const { errors } = operation.error;
  const causes = errors.map(({ code, message }) => message ?? code).join(' ');
  const circumstances = { status: operation.httpErrorStatusCode ?? 400, reason: errors[0]?.code };
  const message = `The operation ${operation.name} failed: ${causes}`;
  return failure(new GcpError(message, circumstances), target);
}

/** A 404 is about either the map or its backend. */
function failure(error: unknown, target: GoogleTarget): Outcome {
  const mapGone = isNotFound(error) && errorText(error).includes(`'${relativeName(target)}'`);
  return mapGone ? STALE : failedWrite(error);
}
