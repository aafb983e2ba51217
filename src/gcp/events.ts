import { z } from 'zod';
import type { AuditedCall, Hint } from '../engine/contracts/hint.js';
import type { Settings } from '../model/config.js';
import { DECLARATION_KEY } from '../model/declaration-key.js';
import { accountsOf, isWatched } from '../model/kind.js';
import { EVERYWHERE } from '../model/resource.js';
import { chunks } from '../util/concurrently.js';
import { auditEntrySchema, selects, type AuditEntry } from './audit.js';
import { factsOf, isDeletion, maySetLabels } from './event-facts.js';
import type { GcpKind } from './kind.js';
import type { GcpWriter } from './writer.js';

export const GCP_EVENT_SOURCE = 'latebind.gcp';
export const GCP_DETAIL_TYPE = 'Google Audit Entry';

/** Matches what the push function puts on the default bus. */
export const GCP_EVENT_PATTERN = { source: [GCP_EVENT_SOURCE], 'detail-type': [GCP_DETAIL_TYPE] };

export interface GcpEventContext {
  readonly kinds: readonly GcpKind[];
  readonly writers: readonly GcpWriter[];
  readonly settings: Settings;
}

const gcpEvent = z.object({ source: z.literal(GCP_EVENT_SOURCE), detail: auditEntrySchema });

/** Turns an event from the push function into hints. Any other event gives none. */
export function hintsFromGcpEvent(event: unknown, context: GcpEventContext): Hint[] {
  const entry = gcpEvent.safeParse(event).data?.detail;
  return entry ? hintsFromEntry(entry, context) : [];
}

/** Who made the call that such an event reports, and what it shows. */
export function auditedGcpCall(event: unknown): AuditedCall | undefined {
  const entry = gcpEvent.safeParse(event).data?.detail;
  if (!entry?.actor || entry.at === undefined) return undefined;
  const { actor, method: name, at, labelTexts = [], values } = entry;
  const labels = chunks(labelTexts, 2).map(([key = '', value = '']) => [key, value] as const);
  const tags = Object.fromEntries(labels.filter(([key]) => DECLARATION_KEY.test(key)));
  return { actor, name, at, tags, values };
}

export function hintsFromEntry(entry: AuditEntry, context: GcpEventContext): Hint[] {
  const { kinds, writers, settings } = context;
  const { gcp } = settings;
  if (!gcp?.projects.includes(entry.project) || entry.actor === gcp.serviceAccount) return [];
  const concerned = ({ events }: GcpKind | GcpWriter, openings = false): boolean =>
    events.some(
      (selector) =>
        selects(selector, entry) && (!entry.opening || selector.slow === true || openings),
    );
  const watched = (kind: GcpKind): boolean =>
    isWatched(kind, settings) && accountsOf(kind, settings).includes(entry.project);
  return [
    ...kinds
      // Only the entry that opens an operation shows the labels that it sets.
      .filter((kind) => concerned(kind, maySetLabels(kind, entry)))
      .filter(watched)
      .map((kind) => hintFor(kind, entry, settings)),
    ...writers.filter((writer) => concerned(writer)).flatMap((writer) => writer.touched(entry)),
  ];
}

function hintFor(kind: GcpKind, entry: AuditEntry, settings: Settings): Hint {
  const subject = kind.subject ? kind.subject(entry) : entry.resourceName;
  const ref = subject ? kind.parse(subject, settings) : undefined;
  const account = entry.project;
  const deleted = isDeletion(entry) || undefined;
  const facts = factsOf(kind, entry, settings);
  if (ref) return { type: 'resource', ref: { ...ref, account }, deleted, facts };
  return { type: 'survey', kind: kind.name, place: { account, region: EVERYWHERE }, facts };
}
