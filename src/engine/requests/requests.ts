import type { Config, LinkEntry } from '../../model/config.js';
import type { Catalog } from '../contracts/catalog.js';
import { hintMessage, notifyScopes } from '../contracts/messages.js';
import { Evaluator } from '../discover/evaluator.js';
import { subjectOf } from '../ledger/history.js';
import type { DeclarerRecord, LinkRecord, LinkRequest, PauseRecord } from '../ledger/records.js';
import { WHOLE_SCOPE } from '../ledger/scope.js';
import { readSnapshot } from '../ledger/snapshot.js';
import type { Engine } from '../shared/context.js';

// What operators and stacks ask for. Each saves the request and queues a message, so apply stays
// the only writer.

type RequestDeps = Pick<Engine, 'ledger' | 'queues' | 'clock'>;

/** Apply drops an adoption that finds nothing to adopt, and a removal of what is still allowed. */
export async function requestOnLink(
  deps: RequestDeps,
  { id, scope }: Pick<LinkRecord, 'id' | 'scope'>,
  action: LinkRequest['action'],
): Promise<void> {
  await deps.ledger.open('write');
  await deps.ledger.scope(scope).putRequest({ link: id, action });
  await deps.ledger.scope(scope).mark({ link: id });
  await notifyScopes(deps, [scope]);
}

/**
 * Pauses or resumes a link. Returns false if it was so already; a new reason replaces a pause.
 * The pause holds once it is stored, and repeating the call completes one that failed halfway.
 */
export async function setPause(
  deps: RequestDeps & { catalog: Catalog; settings: Pick<Config, 'historyDays'> },
  pause: Omit<PauseRecord, 'at'>,
): Promise<boolean> {
  const { ledger, clock, catalog, settings } = deps;
  const { link, scope } = pause;
  const record = async ({ on, at, by, reason = '' }: PauseRecord): Promise<void> => {
    const entry = { at, event: on ? 'pause' : 'resume', why: reason, by } as const;
    const item = { link, entries: [entry] };
    await ledger.history(settings).put(subjectOf(catalog, link), `${link} pause ${at}`, item);
  };
  await ledger.open('write');
  const stored = await ledger.pauses.latest(pause);
  const isNewReason =
    pause.on && pause.reason !== undefined && pause.reason !== stored?.value.reason;
  const changes = pause.on !== (stored?.value.on ?? false) || isNewReason;
  if (stored) await record(stored.value);
  if (changes) {
    const value = { ...pause, at: Math.max(clock.now(), (stored?.value.at ?? 0) + 1) };
    if (!(await ledger.pauses.replace(stored, value, !pause.on))) return setPause(deps, pause);
    await record(value);
  }
  await ledger.scope(scope).mark({ link });
  await notifyScopes(deps, [scope]);
  return changes;
}

export async function setBrake(deps: RequestDeps, on: boolean): Promise<void> {
  const { ledger, clock } = deps;
  await ledger.open('write');
  await ledger.updateControl('brake', (brake) =>
    brake?.on === on ? brake : { on, since: clock.now() },
  );
  if (on) return;
  const { links } = await readSnapshot(ledger);
  const scopes = new Set(links.flatMap(({ record }) => record?.value.scope ?? []));
  for (const scope of scopes) await ledger.scope(scope).mark({ link: WHOLE_SCOPE });
  await notifyScopes(deps, scopes);
}

/** With `confirm`, the withdrawals that are waiting now go ahead; those that this sweep finds do not. */
export async function requestSweep(
  deps: RequestDeps,
  request: string,
  confirm: boolean,
  full?: boolean,
): Promise<void> {
  await deps.ledger.open('write');
  if (confirm) await deps.ledger.updateControl('confirmation', () => ({ at: deps.clock.now() }));
  await deps.queues.hints.send([hintMessage({ type: 'sweep', request, full })]);
}

export function stackDeclarerKey(id: string): string {
  return `stack/${id}`;
}

/** Declares, changes or with `undefined` ends a stack resource's entry. It can be repeated. */
export async function declareForStack(
  engine: Engine,
  id: string,
  entry: { readonly label: string; readonly value: LinkEntry } | undefined,
): Promise<DeclarerRecord | undefined> {
  await engine.ledger.open('write');
  const task = {
    key: stackDeclarerKey(id),
    entry: entry ? { ...entry, origin: 'stack' as const } : null,
  };
  const [record] = await new Evaluator(engine, engine.clock.now()).run([task]);
  return record;
}
