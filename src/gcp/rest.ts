import type { z } from 'zod';
import type { GcpAccess } from './access.js';
import { GcpError } from './errors.js';

export interface RestCall {
  /** `dns` for `dns.googleapis.com`. */
  readonly service: string;
  /** The project that it concerns. The call is refused unless that is in `gcp.projects`. */
  readonly project: string;
  /** Default: GET. */
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: EscapedPath;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly body?: unknown;
  /** A page of a listing, which gets longer to answer. */
  readonly listing?: boolean;
}

export type EscapedPath = string & { readonly escaped: unique symbol };

/** path`/v1/projects/${project}/topics/${name}`: each value stays one segment. */
export function path(fixed: TemplateStringsArray, ...values: string[]): EscapedPath {
  const segments = values.map((value) => {
    if (!/^\.{0,2}$/.test(value)) return encodeURIComponent(value);
    throw new GcpError(`"${value}" cannot be part of a Google resource's name.`, { sent: false });
  });
  return String.raw(fixed, ...segments) as EscapedPath;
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
