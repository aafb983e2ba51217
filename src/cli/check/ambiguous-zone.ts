import type { Meaning } from '../../engine/interpret.js';
import type { Claimant } from '../../engine/link-type.js';
import type { DnsSpec } from '../../links/dns/options.js';
import { allowedRules } from '../../links/dns/permission.js';
import { rulesToSearch } from '../../links/dns/zone-choice.js';
import { isVerdict, verdict, type Verdict } from '../../model/status.js';

/** The conflict that the engine would find in the cloud, where the config already shows it. */
export function ambiguousZone(
  name: string,
  { keyword, spec }: Meaning,
  { settings, claimant }: Claimant,
): Verdict | undefined {
  if (keyword !== 'dns' || (spec as DnsSpec).zone) return undefined;
  const rules = allowedRules(name, rulesToSearch(name, undefined, settings), claimant, settings);
  if (isVerdict(rules)) return undefined;
  const visibilities = rules.map(({ visibility }) => visibility);
  if (!visibilities.includes('public') || !visibilities.includes('private')) return undefined;
  const message = `${name} fits a public and a private zone. Choose with zone=private, zone=public or zone=both.`;
  return verdict('AmbiguousZone', message);
}
