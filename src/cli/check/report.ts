import { describeFault, InvalidFileError, type Fault } from '../../config/text-file.js';
import type { Carrier } from '../../engine/contracts/offline-rules.js';
import type { ParsedDeclaration } from '../../engine/declarations/interpret.js';
import type { Place } from '../../model/resource.js';
import type { Reason, StatusReason } from '../../model/status.js';
import { Remarks, type Origin } from './contents.js';

/** The resource or `links` entry that makes a declaration. */
export interface Declarer {
  readonly origin: Origin;
  readonly place: Partial<Place>;
  readonly carrier: Carrier;
  /** Equal for declarations on the same resource. */
  readonly carrierKey: string;
  readonly conditional?: boolean;
  /** It is an `each` entry, and stands for all its matches. */
  readonly isEach?: boolean;
}

export function carrierKeyAt({ file, field }: Origin): string {
  return `${file} ${field}`;
}

/** A claim that the deployment would make. */
export interface PreviewedClaim extends Declarer {
  /** A DNS name, or a description for another type of link. */
  readonly name: string;
  readonly meaning: ParsedDeclaration;
}

/** All that `check` has found so far. */
export class Report extends Remarks {
  readonly claims: PreviewedClaim[] = [];
  /** `reason` is the status reason that the link would have once deployed. */
  faults: (Fault & { readonly reason?: Reason })[] = [];
  /** The parameters that the templates declare. */
  readonly parameters = new Set<string>();

  fault(origin: Origin, cause: StatusReason | string): void {
    const fault = { ...origin, ...(typeof cause === 'string' ? { message: cause } : cause) };
    if (origin.macro === undefined) this.faults.push(fault);
    else {
      const message = `The macro ${origin.macro} may rewrite this. As it is written: ${fault.message}`;
      this.leaveUnchecked(origin, message);
    }
  }

  /** Runs `read`, and records an invalid file as a fault so that other files are still checked. */
  async collecting<Result>(read: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof InvalidFileError)) throw error;
      this.faults = this.faults.concat(error.faults);
      return undefined;
    }
  }

  /** Removes duplicate findings, and sorts them by file and line. */
  tidy(): void {
    this.faults = tidied(this.faults);
    this.unchecked = tidied(this.unchecked);
    this.notes = tidied(this.notes);
  }
}

function tidied<One extends Fault>(remarks: readonly One[]): One[] {
  const files = [...new Set(remarks.map(({ file }) => file))];
  return [...new Map(remarks.map((remark) => [describeFault(remark), remark])).values()].sort(
    (a, b) => files.indexOf(a.file) - files.indexOf(b.file) || (a.line ?? 0) - (b.line ?? 0),
  );
}
