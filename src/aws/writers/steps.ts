import { DEFERRED, DONE, refused, unavailable } from '../../engine/contracts/outcomes.js';
import type { Outcome } from '../../engine/contracts/writer.js';
import type { Place } from '../../model/resource.js';
import { errorText } from '../../util/error-text.js';
import type { AwsAccess } from '../access.js';
import type { AwsApi, Input, Operation } from '../api.js';

/**
 * Writes turn off the SDK's retries: an error on a retry would hide that the first attempt worked.
 */
export const ONE_ATTEMPT = { maxAttempts: 1 } as const;

const BACK_OFF_MS = [500, 1500, 3000];
const BUSY =
  /Throttl|TooManyRequests|TooManyUpdates|ConcurrentModification|PriorRequestNotComplete|OperationAborted/;
const DENIED = /^AccessDenied/;

/** How to treat the errors of one call. */
interface ErrorHandling {
  /** Whether to retry after a short wait. Throttling is always retried. */
  readonly isTransient?: (error: Error) => boolean;
  /** The outcome for an error that has a specific meaning. */
  readonly explain?: (error: Error) => Outcome | undefined;
}

/** One call of a write. */
interface Step extends ErrorHandling {
  /** The IAM action, for messages. */
  readonly action: string;
  readonly account: string;
  readonly send: () => Promise<unknown>;
}

/** Runs the calls of a write until a deadline, and reports whether each took effect. */
export class Steps {
  constructor(
    private readonly aws: AwsAccess,
    private readonly deadline: number,
  ) {}

  call<Sdk, Name extends Operation<Sdk>>(
    api: AwsApi<Sdk>,
    place: Place,
    operation: Name,
    input: Input<Sdk, Name>,
    handling: ErrorHandling,
  ): Promise<Outcome> {
    return this.run({
      action: `${api.service}:${operation}`,
      account: place.account,
      send: () => api.call(this.aws, place, operation, input, ONE_ATTEMPT),
      ...handling,
    });
  }

  /** For a step that may need more than one call. */
  async run(step: Step, waits: readonly number[] = BACK_OFF_MS): Promise<Outcome> {
    if (this.aws.clock.now() >= this.deadline) return DEFERRED;
    try {
      await step.send();
      return DONE;
    } catch (thrown) {
      const error = thrown as Error;
      if (!isRefusal(error)) {
        return { status: 'unknown', message: `${step.action} got no answer: ${errorText(error)}` };
      }
      const [wait, ...later] = waits;
      if (wait === undefined || !(BUSY.test(error.name) || step.isTransient?.(error))) {
        return step.explain?.(error) ?? failure(step, error);
      }
      await this.aws.clock.sleep(wait);
      return this.run(step, later);
    }
  }

  /** A read before a write. If it fails, nothing has been written. */
  async read<Result>(
    action: string,
    account: string,
    read: () => Promise<Result>,
  ): Promise<{ readonly status: 'read'; readonly result: Result } | Outcome> {
    if (this.aws.clock.now() >= this.deadline) return DEFERRED;
    try {
      return { status: 'read', result: await read() };
    } catch (error) {
      return failure({ action, account }, error as Error);
    }
  }
}

/**
 * Reports a write as unknown until its cleanup succeeds, so that its intent stays in the ledger.
 */
export function afterCleanup(write: Outcome, cleanup: Outcome, leftover: string): Outcome {
  if (cleanup.status === 'done') return write;
  const cause =
    cleanup.status === 'refused'
      ? cleanup.why.message
      : cleanup.status === 'unknown'
        ? cleanup.message
        : 'The service was busy, or time ran out.';
  return { status: 'unknown', message: `${leftover} may be left over. ${cause}` };
}

export function isDenial(error: Error): boolean {
  return DENIED.test(error.name);
}

function isRefusal(error: Error): boolean {
  const status = (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
  return status !== undefined && status >= 400 && status < 500;
}

function failure({ action, account }: Pick<Step, 'action' | 'account'>, error: Error): Outcome {
  if (BUSY.test(error.name)) return DEFERRED;
  if (!isDenial(error)) {
    const message = `${action} failed in ${account}: ${errorText(error)}`;
    return (isRefusal(error) ? refused : unavailable)('WriteRefused', message);
  }
  return refused(
    'MissingPermission',
    `${action} was denied in ${account}. Deploy latebind's stack or spoke there with the current config, and check that no policy forbids it. ${errorText(error)}`,
  );
}
