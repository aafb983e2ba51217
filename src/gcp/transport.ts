export interface GcpRequest {
  readonly method: string;
  readonly url: URL;
  /** JSON. */
  readonly body?: string;
  readonly timeoutMs: number;
}

export interface GcpResponse {
  readonly status: number;
  readonly body: string;
}

/**
 * Signs a request and sends it, once. It throws only if there is no answer within `timeoutMs`.
 * This is where the sandbox takes Google's place.
 */
export type GcpTransport = (request: GcpRequest) => Promise<GcpResponse>;
