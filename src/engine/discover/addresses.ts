import { resourceKey, type Addresses } from '../../model/resource.js';
import { VISIBLE_FAILURES } from '../../model/status.js';
import { errorText } from '../../util/error-text.js';
import { topics } from '../declarations/search.js';
import type { ResourceRecord } from '../ledger/records.js';
import type { Engine } from '../shared/context.js';
import type { Reading } from './observation.js';

/**
 * Reads the addresses of a resource that was just found. Returns null if no declarer uses them. An
 * error or an empty answer keeps the earlier ones.
 */
export async function readAddresses(
  { ledger, sources }: Engine,
  reading: Reading,
  previous: ResourceRecord | undefined,
): Promise<Addresses | null | undefined> {
  if (reading.status !== 'found') return undefined;
  const { resource } = reading;
  const users = await ledger.watchers(topics.addresses(resourceKey(resource.ref))).list();
  if (users.length === 0 || resource.phase === 'deleting') return null;
  const { values = [], failure } = previous?.addresses ?? {};
  const count = Math.min((failure?.count ?? 0) + 1, VISIBLE_FAILURES);
  const failed = (message: string): Addresses => ({ values, failure: { count, message } });
  try {
    const found = [...new Set(await sources.addressesOf(resource))].sort();
    return found.length > 0 ? { values: found } : failed('The answer was empty.');
  } catch (error) {
    return failed(errorText(error));
  }
}
