import type { Place } from '../../model/resource.js';
import { errorText } from '../../util/error-text.js';
import type { Log } from '../contracts/ports.js';

const MAX_KEPT = 50;
const MAX_ACCOUNTS = 200;

/** Collects the steps of a sweep that failed, while the sweep goes on. */
export class Failures {
  readonly all: string[] = [];

  constructor(private readonly log: Log) {}

  /** Returns whether the work succeeded. */
  async attempt(step: string, work: () => Promise<unknown>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      this.add(step, errorText(error));
      return false;
    }
  }

  add(step: string, error: string): void {
    this.log.error('A step of the sweep failed', { step, error });
    this.all.push(`${step}: ${error}`);
  }
}

export function placeStep(what: string, { account, region }: Place): string {
  return `${what} in ${account} (${region})`;
}

/** The account or project of a listing that failed. Other steps have none. */
export function accountOfFailure(failure: string): string | undefined {
  return /^\S+ in (\S+) \(/.exec(failure)?.[1];
}

/** Keeps the first few failures, and one per account so that `doctor` sees every failing account. */
export function worthKeeping(failures: readonly string[]): string[] {
  const accounts = new Set<string | undefined>();
  return [...new Set(failures)].filter((failure, index) => {
    const account = accountOfFailure(failure);
    const isNew = !accounts.has(account);
    accounts.add(account);
    return index < MAX_KEPT || (isNew && accounts.size <= MAX_ACCOUNTS);
  });
}
