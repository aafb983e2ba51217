import { plan } from '../../engine/apply/planner.js';
import { CommandError } from '../exit.js';
import { handOverCommand } from '../hand-over.js';

export const run = handOverCommand({
  action: 'adopt',
  owns: true,

  async effect(link, reader, { ledger, clock }) {
    const refusal = (why: string): CommandError =>
      new CommandError(`${link.id} cannot be adopted. ${why}`);
    const goal = reader.goal(link);
    const { type, aim, mode, denial, record, election } = goal;
    if (aim.to !== 'write' || mode === 'pause' || denial) {
      const holder =
        record.rows.find(({ declarer }) => declarer === record.holders[0]) ?? record.rows[0];
      throw refusal(`That takes a claim that is ready and holds it. ${holder?.row.message}`);
    }

    const brake = (await ledger.control('brake'))?.on ?? false;
    const conditions = {
      now: clock.now(),
      brake,
      confirmedAt: undefined,
      request: 'adopt',
    } as const;
    const planned = plan(goal, await reader.live(record), conditions);
    if (!planned.record.owned) {
      const blocked =
        planned.verdict?.reason === 'ForeignValue' ? planned.verdict.message : undefined;
      throw refusal(blocked ?? 'Nothing is there, and latebind owns what it creates.');
    }

    const [now, declared] = [planned.record.written, aim.value].map((value) =>
      type.describe(value),
    );
    const unchanged =
      planned.verdict?.reason === 'InSync' ? 'Nothing is written.' : planned.verdict?.message;
    const change =
      now === declared
        ? 'Its settings are changed to the declared ones.'
        : `It is changed to ${declared}.`;
    const kept = type.keepsAdopted || election.holders.some(({ meaning }) => meaning.retain);
    return [
      `It is now ${now}, and is claimed by ${election.holders[0]?.declaredBy}.`,
      unchanged ?? change,
      `From then on it follows its source, and is ${kept ? 'kept' : 'deleted'} when the source is deleted.`,
    ];
  },
});
