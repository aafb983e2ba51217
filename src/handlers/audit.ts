import { sendToSweep, type AuditMessage } from '../engine/contracts/messages.js';
import { auditsIn } from '../engine/ledger/audits.js';
import type { Engine } from '../engine/shared/context.js';
import { dnsScope } from '../links/dns/records.js';
import { rulesFor, zoneId, zoneLabel, type Zone } from '../links/zone-rules.js';
import { auditZone, byRisk, type Auditor } from '../records/audit.js';
import { Inventory } from '../records/inventory.js';
import { pointerKey, type NamedSet } from '../records/pointers.js';
import { listZones, readZone } from '../records/zones.js';
import { DAY_MS } from '../util/durations.js';
import { errorText } from '../util/error-text.js';
import type { Ports } from './engine.js';

// The daily audit is a message in the sweep's queue, so it needs no function or rule of its own.

/** What has not been read this long after the deadline is unknown, so the function ends in time. */
const OVERTIME_MS = 8 * 60_000;

/** Called as a sweep starts. The one that is nearest to a day after the last audit orders the next. */
export async function orderAuditIfDue(engine: Engine): Promise<void> {
  const { ledger, settings, clock } = engine;
  const { orderedAt = -Infinity } = (await ledger.control('audit')) ?? {};
  if (clock.now() + (settings.sweepMinutes * 60_000) / 2 < orderedAt + DAY_MS) return;
  await sendToSweep(engine, [{ audit: { after: '', found: 0 } }]);
  await ledger.updateControl('audit', () => ({ orderedAt: clock.now() }));
}

/** Audits the configured zones in the order of their IDs, and enqueues those it has no time for. */
export async function continueAudit(
  engine: Engine,
  ports: Ports,
  { audit }: AuditMessage,
  deadline: number,
): Promise<void> {
  const { settings, sources, ledger, clock, log, metrics } = engine;
  if (!settings.audit || settings.zones.length === 0) return;
  const isLate = (): boolean => clock.now() > deadline + OVERTIME_MS;
  const inventory = new Inventory(sources, settings, { isLate });
  const auditor = { aws: { ...ports.aws, settings }, inventory, ledger, clock, isLate };
  const { zones, failures } = await listZones(inventory);
  const left = zones.filter(
    (zone) => zoneId(zone) > audit.after && rulesFor(zone, settings).length > 0,
  );
  let { found } = audit;
  const partial = audit.partial ?? (failures.length > 0 || undefined);
  let after: string | undefined;
  // All records are read first, since the zones share listings that must be newer than them.
  const read = new Map<Zone, readonly NamedSet[] | undefined>();
  for (const zone of left) {
    read.set(zone, await setsOf(engine, zone));
    if (clock.now() <= deadline || zone === left.at(-1)) continue;
    after = zoneId(zone);
    break;
  }
  for (const [zone, sets] of read) found += await reportZone(engine, ports, zone, sets, auditor);
  for (const failure of inventory.failures) log.error('The audit is incomplete', { failure });
  if (after) await sendToSweep(engine, [{ audit: { after, found, partial } }]);
  // Zones that could not be listed may have findings, so a zero would end the alarm wrongly.
  else if (found > 0 || !partial) metrics.record('DanglingRecords', found);
}

async function setsOf(engine: Engine, zone: Zone): Promise<readonly NamedSet[] | undefined> {
  try {
    return await readZone(zone, (scope, links) => engine.writerFor(scope).read(links));
  } catch (error) {
    const failure = `Reading the ${zoneLabel(zone)}: ${errorText(error)}`;
    engine.log.error('The audit is incomplete', { failure });
    return undefined;
  }
}

/** Publishes the zone's new findings, and returns how many it has in all. */
async function reportZone(
  engine: Engine,
  { findings: bus }: Ports,
  zone: Zone,
  sets: readonly NamedSet[] | undefined,
  auditor: Auditor,
): Promise<number> {
  const { ledger, clock, log } = engine;
  const [audits, scope] = [auditsIn(ledger, clock), dnsScope(zone)];
  const stored = await audits.get(scope);
  const known = new Set(stored?.value.reported);
  if (!sets) return known.size;

  const { findings, lastOwners } = await auditZone(zone, sets, auditor);
  // A finding that cannot be confirmed today stays open, and so gets no second event tomorrow.
  const open = findings.filter((one) => one.verdict === 'dangling' || known.has(pointerKey(one)));
  const fresh = open.filter((one) => !known.has(pointerKey(one))).sort(byRisk);
  // Events come first. After a crash one may be repeated, but none is lost.
  const published = await bus?.publish(fresh).then(
    () => true,
    (error: unknown) => log.error('Findings could not be published', { error: errorText(error) }),
  );
  const reported = open.map(pointerKey).filter((key) => published === true || known.has(key));
  await audits.replace(stored, { scope, lastOwners, reported });
  return open.length;
}
