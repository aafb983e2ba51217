import type { EventFacts } from '../engine/contracts/hint.js';
import { isClaimant } from '../links/zone-rules.js';
import type { Settings } from '../model/config.js';
import { DECLARATION_KEY } from '../model/declaration-key.js';
import type { AuditEntry } from './audit.js';
import type { GcpKind } from './kind.js';

// Works out what an audit entry shows about a resource's labels, so that discover can skip the
// read of a resource that nothing uses. An entry that leaves any doubt gives no facts.

const DELETING = /(^|\.)(delete|Delete[A-Z]\w+)$/;
const SWITCHING =
  /\.(start|stop|suspend|resume|preempted|guestTerminate|hostError|automaticRestart)$/;
const RECONFIGURING =
  /(AccessConfig|NetworkInterface|IPRotation|\.failover|(Failover|Upgrade)Instance)$/;

export function isDeletion({ method }: AuditEntry): boolean {
  return DELETING.test(method);
}

export function maySetLabels(kind: GcpKind, { method }: AuditEntry): boolean {
  return !kind.unlabelled && ![DELETING, SWITCHING, RECONFIGURING].some((one) => one.test(method));
}

export function factsOf(
  kind: GcpKind,
  entry: AuditEntry,
  settings: Settings,
): EventFacts | undefined {
  const tagTexts = entry.labelTexts ?? [];
  if (tagTexts.some((text) => DECLARATION_KEY.test(text))) return undefined;
  if (entry.labelTexts) return { change: 'created', tagTexts };
  if (!maySetLabels(kind, entry) || !labelsMatter(entry.project, settings)) {
    return { change: 'changed', tagTexts };
  }
  // The entry that closes an operation shows no labels. Discover remembers the one that opened it.
  return entry.closing ? { change: 'arrived', tagTexts } : undefined;
}

/**
 * Whether a label in this project could lead to a write: either a zone accepts claims from the
 * project, or a selector could match its resources through `links` or `shared`.
 */
function labelsMatter(project: string, settings: Settings): boolean {
  const { zones, shared, links } = settings;
  return (
    zones.some((rule) => isClaimant(project, rule, settings)) ||
    shared.length > 0 ||
    /where|"each"/i.test(JSON.stringify(links))
  );
}
