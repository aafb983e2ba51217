import type { Meaning } from '../../engine/interpret.js';
import type { Claimant } from '../../engine/link-type.js';
import { PUBLISHABLE } from '../../links/dns/desire.js';
import type { DnsSpec } from '../../links/dns/options.js';
import { allowedRules } from '../../links/dns/permission.js';
import { rulesToSearch } from '../../links/dns/zone-choice.js';
import type { Kind } from '../../model/kind.js';
import { isVerdict, verdict, type Verdict } from '../../model/status.js';

/** What the engine would find once it has read the cloud, where the files already show it. */
export function foreseenFault(
  name: string,
  { keyword, spec, selection, use }: Meaning,
  carrier: Kind | undefined,
  { settings, claimant }: Claimant,
): Verdict | undefined {
  const source = selection ? undefined : carrier;
  const isRecord = keyword === 'dns';
  const offered = source?.attributes.filter((one) => !isRecord || PUBLISHABLE.includes(one)) ?? [];
  if (source && use && !offered.includes(use)) {
    const message = `use=${use} does not fit the kind ${source.name}. Use one of: ${offered.join(', ')}.`;
    return verdict(isRecord ? 'UnsupportedRecord' : 'InvalidOption', message);
  }
  if (!isRecord) return undefined;

  const { pool, zone } = spec as DnsSpec;
  if (source && pool && !offered.some((attribute) => attribute.includes('ip'))) {
    const message = `pool=true needs IP addresses, and the kind ${source.name} has a host name. Remove pool=.`;
    return verdict('UnsupportedRecord', message);
  }
  const rules = allowedRules(name, rulesToSearch(name, zone, settings), claimant, settings);
  if (zone || isVerdict(rules)) return undefined;
  const visibilities = rules.map(({ visibility }) => visibility);
  if (!visibilities.includes('public') || !visibilities.includes('private')) return undefined;
  const message = `${name} fits a public and a private zone. Choose with zone=private, zone=public or zone=both.`;
  return verdict('AmbiguousZone', message);
}
