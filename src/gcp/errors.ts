import { z } from 'zod';

interface Circumstances {
  /** The HTTP status, if Google answered. */
  readonly status?: number;
  /** Google's own word, such as `conditionNotMet` or `NOT_FOUND`. */
  readonly reason?: string;
  /** False if the request never left, so that it certainly changed nothing. */
  readonly sent?: boolean;
}

export class GcpError extends Error {
  override readonly name = 'GcpError';
  readonly status: number | undefined;
  readonly reason: string | undefined;
  readonly sent: boolean;

  constructor(message: string, { status, reason, sent = true }: Circumstances = {}) {
    super(message);
    this.status = status;
    this.reason = reason;
    this.sent = sent;
  }
}

const errorBody = z.object({
  error: z.object({
    message: z.string(),
    status: z.string().optional(),
    errors: z.array(z.object({ reason: z.string().optional() })).optional(),
  }),
});

/** The error for an answer other than 2xx. Without a `reason`, it did not come from the API. */
export function refusal(host: string, status: number, body: unknown): GcpError {
  const error = errorBody.safeParse(body).data?.error;
  const reason = error?.errors?.[0]?.reason ?? error?.status;
  const answered = `${host} answered ${status}${reason ? ` (${reason})` : ''}`;
  return new GcpError(error ? `${answered}: ${error.message}` : `${answered}.`, { status, reason });
}

const PROJECT_MISSING =
  /resource 'projects\/[^/']+' was not found|project not found|(unknown|failed to find) project/i;

/** Whether the service says that the resource does not exist. A missing project is a 404 too. */
export function isNotFound(error: unknown): boolean {
  return (
    error instanceof GcpError &&
    error.status === 404 &&
    error.reason !== undefined &&
    !PROJECT_MISSING.test(error.message)
  );
}

export async function unlessNotFound<Answer>(call: Promise<Answer>): Promise<Answer | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}

/** Google answers 200 for a listing that leaves out what it could not reach. */
export function requireComplete(unreachable: readonly string[] | undefined): void {
  if (!unreachable?.length) return;
  throw new GcpError(
    `The listing is incomplete: Google could not reach ${unreachable.join(', ')}.`,
  );
}
