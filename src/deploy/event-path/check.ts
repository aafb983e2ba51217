import type { Place } from '../../model/resource.js';

export interface Diagnosis {
  readonly message: string;
  /** Present if something is broken. */
  readonly remedy?: string;
  /** Something that works, but costs more than it needs to. */
  readonly waste?: string;
  /** Present if a deployment that is under way could explain it. */
  readonly undeployed?: 'missing' | 'outdated';
}

/** A check of one step on an event's way from the cloud to the hints queue. */
export interface PathCheck {
  readonly step: 'trail' | 'rule';
  readonly place: Place;
  /** Rejects if it cannot read what it needs. */
  run(): Promise<Diagnosis>;
}
