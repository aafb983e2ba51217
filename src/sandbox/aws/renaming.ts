import type { Act, Handle } from './drivers.js';
import { awsError } from './errors.js';
import { MINUTE, type Audit, type Simulated } from './fleet-model.js';
import type { Fleet } from './fleet.js';

const UNTIL_APPLIED_MS = 15_000;

export interface Renamable {
  readonly pendingName?: string;
}

/**
 * Renames a database, and gives it as it will be. The old name stays for `delayMs` after the call.
 * A silent rename is one that the maintenance window applies: by default, now.
 */
export function rename<Details extends Renamable, Options>(
  fleet: Fleet<Details, Options>,
  handle: Handle,
  name: string,
  audit: (resource: Simulated<Details>) => Audit,
  act: Act,
): Simulated<Details> {
  const resource = fleet.current(handle);
  const renamed = fleet.named(resource, name);
  if (resource.stage !== 'available') throw awsError('InvalidState', `${handle.arn} is busy.`);
  if (fleet.find(renamed)) throw awsError('AlreadyExists', `${renamed.arn} already exists.`);
  fleet.audit(resource, audit(resource), act);
  const pending = { ...resource, pendingName: name };
  fleet.pass(pending, 'renaming', act.silent ? 0 : UNTIL_APPLIED_MS, act, (due) => {
    // Something else may have taken the name meanwhile.
    const applied = fleet.find(renamed) ? due : fleet.named(due, name);
    return fleet.pass({ ...applied, pendingName: undefined }, 'available', MINUTE, act);
  });
  return renamed;
}
