import { permitRecord } from '../../links/dns/permit.js';
import { folderOf } from '../../links/parameter.js';
import { baseDomain, isClaimant } from '../../links/zone-rules.js';
import type { Settings, ZoneRule } from '../../model/config.js';
import { zoneOwner } from '../../model/watched.js';
import { isStatusReason } from '../../model/status.js';
import { errorText } from '../../util/error-text.js';
import type { ZoneFinder } from '../doctor/zones.js';
import { CommandError } from '../output/exit.js';

// Builds a declaration that the deployed config allows, with a name that is unique to the run.

export interface Declaration {
  readonly key: string;
  readonly value: string;
  readonly description: string;
}

export const OWN_PREFIX = '/latebind-selftest/';

export function declareParameter({ parameters }: Settings, name: string): Declaration {
  const folders = parameters.map(folderOf);
  const folder = folders.find((one) => one === OWN_PREFIX) ?? folders[0];
  if (!folder) throw new CommandError('`parameters` lists no prefix.');
  const value = folder + name;
  return { key: 'latebind:parameter', value, description: `the parameter ${value}` };
}

export async function declareRecord(
  settings: Settings,
  label: string,
  account: string,
  zonesFor: ZoneFinder,
): Promise<Declaration> {
  const rules = settings.zones.filter((rule) => isClaimant(account, rule, settings));
  if (rules.length === 0) {
    throw new CommandError(
      settings.zones.length > 0
        ? `No entry under \`zones\` has ${account} among its \`claimants\`.`
        : '`zones` lists no domain.',
    );
  }
  let cause = "There is no zone in which this account's tags may claim a name.";
  // Prefer a zone that is not in observe mode, and then Route 53, which needs no Google
  // credentials.
  const rank = ({ mode, project }: ZoneRule): number =>
    (mode === 'observe' ? 2 : 0) + (project ? 1 : 0);
  for (const rule of rules.sort((a, b) => rank(a) - rank(b))) {
    const zones = await zonesFor(rule).catch((error: unknown) => {
      cause = `The zones of ${zoneOwner(rule, settings)} cannot be listed: ${errorText(error)}`;
      return [];
    });
    // Prefer a private zone, so that fewer people can see the test record.
    for (const zone of zones.sort((a, b) => a.visibility.localeCompare(b.visibility))) {
      const name = `${label}.${rule.zone ? baseDomain(rule) : zone.domain}`;
      if (isStatusReason(permitRecord({ ...zone, name }, settings, undefined, account))) continue;
      const description = `the record ${name} in ${zone.zone}`;
      return { key: 'latebind:dns', value: `${name} zone=${zone.zone}`, description };
    }
  }
  throw new CommandError(cause);
}
