import type { Link } from '../contracts/writer.js';
import type { Stored } from '../ledger/partition.js';
import type { Intent, LinkRecord } from '../ledger/records.js';
import type { LinkState } from '../ledger/scope.js';
import type { Goal } from './goal.js';
import type { Result } from './outcome.js';
import { knownValues } from './ownership.js';
import type { Plan } from './planner.js';

/** One link's progress as it is read, planned, written and reported. */
export interface Work {
  readonly state: LinkState;
  goal: Goal;
  /** The live value, once the writer has read it. */
  read?: { readonly live: unknown };
  plan?: Plan;
  stored: Stored<LinkRecord> | undefined;
  /** The writes whose outcome this round has learnt. */
  outcomes?: { readonly intent: Intent; readonly landed: boolean }[];
  /** Absent while the link is left for another round. */
  result?: Result;
}

export type Planned = Work & { plan: Plan };

export function linkOf({ goal: { record } }: Work): Link {
  const { id, target, intents } = record;
  return { id, target, written: knownValues(record), unsettled: intents.length > 0 };
}
