import { statusReason, type StatusReason } from '../../model/status.js';
import { errorText } from '../../util/error-text.js';
import type { LinkType, Surroundings, Vetting } from '../contracts/link-type.js';
import { claimantOf } from '../shared/claim-state.js';
import type { Engine } from '../shared/context.js';
import { accountOf } from './goal.js';
import { failed } from './outcome.js';
import type { Planned } from './work.js';

/** No further check starts after this long, so that the turn has time left to write. */
const VETTING_MS = 8000;

/**
 * Runs the checks that link types make before a change. One that objects has its plan replaced, or
 * its result set. Returns the works that still have a plan to carry out; the rest of those without
 * a result wait for the next round.
 */
export async function vet(engine: Engine, planned: readonly Planned[]): Promise<Planned[]> {
  const until = engine.clock.now() + VETTING_MS;
  const passed = [];
  for (const work of planned) {
    const vetting = vettingOf(work);
    if (vetting && engine.clock.now() > until) continue;
    const why = vetting && (await objectionOf(vetting, surroundings(engine, work.goal.type)));
    const { record, fallback } = work.plan;
    // A refused addition never blocks a removal.
    if (why) work.plan = { record, why, change: fallback };
    if (why && !fallback) work.result = failed(record, why);
    else passed.push(work);
  }
  return passed;
}

function vettingOf({ goal, plan: { change, record } }: Planned): Vetting | undefined {
  const [lead] = goal.election.holders;
  // An operator's removal overrules the check.
  if (!change || !lead || goal.revoked) return undefined;
  const { target, source } = lead;
  return goal.type.vet?.({
    target,
    from: change.from,
    to: change.to,
    owned: record.owned !== undefined,
    claimant: claimantOf(lead),
    source: source?.ref,
  });
}

function objectionOf(vetting: Vetting, cloud: Surroundings): Promise<StatusReason | undefined> {
  return vetting(cloud).catch((error: unknown) =>
    statusReason(
      'ReadFailed',
      `A check before the change failed, and is tried again: ${errorText(error)}`,
    ),
  );
}

function surroundings(engine: Engine, type: LinkType): Surroundings {
  const { settings, sources, ledger } = engine;
  return {
    settings,
    sources,
    async read(target) {
      const id = type.id(target);
      return (await engine.writerFor(type.scope(target)).read([{ id, target }])).get(id);
    },
    async owners(targets) {
      const [first] = targets;
      if (!first) return [];
      const ids = targets.map((one) => type.id(one));
      const states = new Map(
        (await ledger.scope(type.scope(first)).readSome(ids)).map((one) => [one.id, one]),
      );
      return ids.map((id) => {
        const { record, claims = [] } = states.get(id) ?? {};
        const { owned, holders, written } = record?.value ?? {};
        const lead = claims.find(({ declarer }) => declarer === holders?.[0]);
        const account = lead && accountOf(lead);
        return owned && account ? { account, written } : undefined;
      });
    },
  };
}
