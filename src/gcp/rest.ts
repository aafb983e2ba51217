import type { z } from 'zod';
import type { GoogleName } from '../model/google-name.js';
import { GLOBAL } from '../model/resource.js';
import type { EscapedPath, GcpAccess, RestCall } from './access.js';
import { GcpError } from './errors.js';

/** A template tag that URL-encodes each value as one path segment. */
export function path(fixed: TemplateStringsArray, ...values: string[]): EscapedPath {
  const segments = values.map((value) => {
    if (!/^\.{0,2}$/.test(value)) return encodeURIComponent(value);
    throw new GcpError(`"${value}" cannot be part of a Google resource's name.`, { sent: false });
  });
  return String.raw(fixed, ...segments) as EscapedPath;
}

/** A call to a global or regional collection of Compute Engine, or to one of its resources. */
export function computeCall(
  { project, location }: Pick<GoogleName, 'project' | 'location'>,
  collection: string,
  name?: string,
): RestCall {
  const scope = location === GLOBAL ? path`/global` : path`/regions/${location}`;
  const end = name === undefined ? path`/${collection}` : path`/${collection}/${name}`;
  return {
    service: 'compute',
    project,
    path: (path`/compute/v1/projects/${project}` + scope + end) as EscapedPath,
  };
}

export async function* pages<Page extends { nextPageToken?: string }>(
  gcp: GcpAccess,
  call: RestCall,
  schema: z.ZodType<Page>,
): AsyncIterable<Page> {
  let pageToken: string | undefined;
  do {
    const query = { ...call.query, pageToken };
    const page = await gcp.rest({ ...call, query, listing: true }, schema);
    yield page;
    pageToken = page.nextPageToken;
  } while (pageToken);
}
