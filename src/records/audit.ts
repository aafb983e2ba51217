import type { Clock } from '../engine/contracts/ports.js';
import { auditsIn, type LastOwner } from '../engine/ledger/audits.js';
import type { Ledger } from '../engine/ledger/ledger.js';
import { dns } from '../links/dns/index.js';
import { dnsScope, type DnsValue } from '../links/dns/records.js';
import { zoneId, type Zone } from '../links/zone-rules.js';
import { RISKS, type Finding } from '../model/audit.js';
import { groupBy } from '../util/collect.js';
import { CLOUD_CONCURRENCY, concurrently } from '../util/concurrently.js';
import type { Inventory } from './inventory.js';
import { pointerKey, pointersIn, type NamedSet, type Pointer } from './pointers.js';
import { judge, riskOf, type Evidence } from './assessment.js';

export interface Auditor extends Omit<Evidence, 'searched' | 'lastOwner'> {
  readonly inventory: Inventory;
  readonly clock: Clock;
  /** Absent where nothing is deployed. */
  readonly ledger: Ledger | undefined;
}

export interface ZoneAudit {
  readonly findings: readonly Finding[];
  /** How many targets exist. */
  readonly existing: number;
  /** For each target that is still in the zone, the resource that has it or last had it. */
  readonly lastOwners: Readonly<Record<string, LastOwner>>;
}

/** Read the records before the inventory, so that a resource is never newer than its listing. */
export async function auditZone(
  zone: Zone,
  sets: readonly NamedSet[],
  auditor: Auditor,
): Promise<ZoneAudit> {
  const pointers = leavingZone(pointersIn(zone, sets));
  const earlier = await lastOwnersIn(zone, auditor);
  const lastOwners: Record<string, LastOwner> = {};
  const findings = await concurrently(
    pointers,
    async (pointer): Promise<Finding[]> => {
      const { id, name, types, target } = pointer;
      const { matches, searched } = await auditor.inventory.match(pointer);
      const { resource } = matches[0] ?? {};
      const key = pointerKey(pointer);
      const lastOwner = resource ? { ref: resource.ref, uri: resource.uri } : earlier.get(key);
      if (lastOwner) lastOwners[key] = lastOwner;
      const verdict = !resource && (await judge(pointer, { ...auditor, searched, lastOwner }));
      if (!verdict) return [];
      return [{ id, zone: zoneId(zone), name, types, target, ...verdict, ...riskOf(pointer) }];
    },
    CLOUD_CONCURRENCY,
  ).then((each) => each.flat());
  return { findings, existing: pointers.length - findings.length, lastOwners };
}

/**
 * A record that points at another of its zone stands and falls with that one, and is left out. But
 * if the chain ends at a host that serves by name, the first name needs a resource of its own.
 */
function leavingZone(pointers: readonly Pointer[]): Pointer[] {
  const byName = groupBy(pointers, ({ name }) => name);
  return pointers.flatMap((pointer) => {
    if (!byName.has(pointer.target) || pointer.kinds[0]?.isZone) return pointer;
    const chain = new Set([pointer]);
    for (const { target } of chain) for (const next of byName.get(target) ?? []) chain.add(next);
    const end = [...chain].find(({ kinds: [kind] }) => kind?.hosts?.byName && !kind.isZone);
    return end ? { ...end, id: pointer.id, name: pointer.name, types: pointer.types } : [];
  });
}

export function byRisk(a: Finding, b: Finding): number {
  return RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk) || (a.id < b.id ? -1 : Number(a.id > b.id));
}

/** What the last daily audit saw, and the sources of declared records that latebind may not remove. */
async function lastOwnersIn(
  zone: Zone,
  { ledger, clock }: Auditor,
): Promise<Map<string, LastOwner>> {
  if (!ledger) return new Map();
  const scope = dnsScope(zone);
  const stored = await auditsIn(ledger, clock).get(scope);
  const lastOwners = new Map(Object.entries(stored?.value.lastOwners ?? {}));
  for await (const { id, record, claims } of ledger.scope(scope).all()) {
    const { matched } = record?.value ?? {};
    const { source, pooled } = claims.find(({ declarer }) => declarer === matched?.declarer) ?? {};
    if (!matched || !source || pooled) continue;
    for (const target of dns.describe(matched.value as DnsValue).split(' '))
      lastOwners.set(pointerKey({ id, target }), { ref: source.ref, uri: source.label });
  }
  return lastOwners;
}
