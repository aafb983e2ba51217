import type { Meaning } from '../../engine/interpret.js';
import type { Place } from '../../model/resource.js';
import type { Reason, Verdict } from '../../model/status.js';
import type { Origin, Remark } from './contents.js';

/** Who declares something. */
export interface Declarer {
  readonly origin: Origin;
  readonly place: Partial<Place>;
  /** Tells the resources that carry declarations apart. */
  readonly carrier: string;
  readonly conditional?: boolean;
}

/** One thing that would be claimed. */
export interface PreviewedClaim extends Declarer {
  /** A DNS name, or words for another type of link. */
  readonly name: string;
  readonly meaning: Meaning;
}

/** All that `check` has found so far. */
export class Report {
  readonly claims: PreviewedClaim[] = [];
  /** `reason` is the one that the deployed link would have, if there is one. */
  readonly faults: (Remark & { readonly reason?: Reason })[] = [];
  readonly unchecked: Remark[] = [];
  readonly notes: Remark[] = [];

  fault(origin: Origin, cause: Verdict | string): void {
    this.faults.push({ ...origin, ...(typeof cause === 'string' ? { message: cause } : cause) });
  }

  leaveUnchecked(origin: Origin, message: string): void {
    this.unchecked.push({ ...origin, message });
  }

  /** Puts the remarks on each file together, and in the order of their lines. */
  sort(): void {
    for (const remarks of [this.faults, this.unchecked, this.notes]) {
      const files = [...new Set(remarks.map(({ file }) => file))];
      remarks.sort(
        (a, b) => files.indexOf(a.file) - files.indexOf(b.file) || (a.line ?? 0) - (b.line ?? 0),
      );
    }
  }

  note(origin: Origin, message: string): void {
    this.notes.push({ ...origin, message });
  }
}

export function locationOf({ file, line }: Origin): string {
  return line === undefined ? file : `${file}:${line}`;
}
