import type { ResourceRef } from '../../model/resource.js';
import type { Clock } from '../contracts/ports.js';
import type { Ledger } from './ledger.js';
import { Partition } from './partition.js';
import { Versioned } from './versioned.js';

/** The resource that a record's target belonged to. */
export interface LastOwner {
  readonly ref: ResourceRef;
  readonly uri: string;
}

/** What the daily audit remembers of one zone. Its keys are a link's ID and a target. */
export interface AuditRecord {
  readonly scope: string;
  /** Nothing else can show that an address was once the company's own. */
  readonly lastOwners: Readonly<Record<string, LastOwner>>;
  /** The findings that have had their event. */
  readonly reported: readonly string[];
}

export function auditsIn({ table }: Ledger, clock: Clock): Versioned<AuditRecord> {
  return new Versioned(new Partition(table, 'audit'), ({ scope }) => scope, clock);
}
