import type { Goal } from '../../engine/apply/goal.js';
import { plan, type Conditions } from '../../engine/apply/planner.js';
import { differences } from '../../engine/shared/differences.js';
import { leadRow, stateOf } from '../../model/status.js';
import { errorText } from '../../util/error-text.js';
import type { KnownLink } from '../connect/live-link.js';
import type { Effect, Refusal } from '../hand-over/choice.js';
import { handOverCommand } from '../hand-over/command.js';

export const run = handOverCommand({
  action: 'adopt',

  async judge(links, { reader, ledger, clock }) {
    const brake = (await ledger.control('brake'))?.on ?? false;
    const conditions: Conditions = {
      now: clock.now(),
      brake,
      confirmedAt: undefined,
      request: 'adopt',
    };
    const liveOf = reader.together(links.map(({ record }) => record.value));
    const judged: (Effect | Refusal)[] = [];
    for (const link of links) {
      judged.push(
        await liveOf(link.record.value).then(
          (live) => effectOn(link, reader.goal(link), live, conditions),
          (error: unknown) => refusal(link, `Your credentials cannot read it: ${errorText(error)}`),
        ),
      );
    }
    return judged;
  },
});

function effectOn(
  link: KnownLink,
  goal: Goal,
  live: unknown,
  conditions: Conditions,
): Effect | Refusal {
  const { type, aim, mode, denial, record, election } = goal;
  if (aim.to !== 'write' || mode === 'pause' || denial) {
    const row = leadRow(record) ?? record.rows[0]?.row;
    return refusal(
      link,
      `Adoption needs a declaration that is active and has a value. ${row?.message}`,
    );
  }
  const { record: planned, why } = plan(goal, live, conditions);
  if (!planned.owned) {
    const blocked = why && stateOf(why) === 'Conflict' ? why.message : undefined;
    return refusal(
      link,
      blocked ?? 'It does not exist yet. latebind will create it, and then own it.',
    );
  }

  const waits =
    why?.reason === 'ValueDiffers'
      ? 'It is only observed, so nothing is written yet.'
      : why?.message;
  const unwritten = why?.reason === 'InSync' ? 'Nothing is written.' : waits;
  const kept = type.keepsAdopted || election.holders.some(({ meaning }) => meaning.retain);
  const [now, declared] = [planned.written, aim.value].map((value) => type.describe(value));
  const change = now === declared || unwritten ? [] : [`It is changed to ${declared}.`];
  return {
    link,
    values: [`It is now ${now}, and is claimed by ${election.holders[0]?.declaredBy}.`, ...change],
    differences: differences(type, planned.written, aim.value),
    consequences: [
      ...(unwritten ? [unwritten] : []),
      `From then on it follows its source, and is ${kept ? 'kept' : 'deleted'} when the source is deleted.`,
    ],
  };
}

function refusal({ id }: KnownLink, why: string): Refusal {
  return { name: id, message: `${id} cannot be adopted. ${why}` };
}
