import { counted } from '../output/plural.js';
import { styled, type Style, type Terminal } from '../output/terminal.js';
import { byCause, otherFailures, printMessages, printUnreached } from '../status/print.js';
import { ACTIONS, type Hold, type Plan, type PlannedChange } from './make-plan.js';

const STYLES: Record<PlannedChange['action'], Style> = {
  create: 'green',
  update: 'yellow',
  remove: 'red',
  adopt: 'cyan',
  release: 'cyan',
};

const HOLDS: Record<Hold, string> = {
  observe: 'the config says mode: observe. This happens once that is removed.',
  brake: 'the brake is on. This happens after "latebind brake off".',
  'second-read': 'a resource or tag is missing. This happens if a later read confirms that.',
};

export function printPlan(terminal: Terminal, { changes, links, failures, accounts }: Plan): void {
  if (changes.length > 0) {
    terminal.line();
    terminal.table(
      ['ACTION', 'LINK', 'HELD BY', 'VALUE'],
      changes.map((change) => [
        styled(STYLES[change.action], change.action),
        change.id,
        change.heldBy.join(',') || '-',
        valueText(change),
      ]),
    );
  }
  for (const hold of new Set(changes.flatMap(({ heldBy }) => heldBy))) {
    terminal.line(styled('dim', `Held by ${hold}: ${HOLDS[hold]}`));
  }
  printMessages(
    terminal,
    links.filter(({ state }) => state !== 'Ready'),
  );

  terminal.line();
  if (failures.length > 0) {
    terminal.line(styled('red', 'The plan is incomplete, since these could not be read:'));
    for (const failure of byCause(otherFailures(failures, accounts))) terminal.line(`  ${failure}`);
  }
  printUnreached(terminal, accounts);
  if (accounts?.awaitingSpoke.length) {
    terminal.line(
      '  Their links are missing from this plan. Plan again once the spokes are deployed, or add --with-profile for each account that matters.',
    );
  }
  const counts = ACTIONS.flatMap((action) => {
    const { length } = changes.filter((change) => change.action === action);
    return length > 0 ? `${length} to ${action}` : [];
  });
  const ready = new Set(links.filter(({ state }) => state === 'Ready').map(({ id }) => id));
  terminal.line(
    styled('bold', `${counts.join(', ') || 'No changes'}.`),
    ` ${counted(ready.size, 'link')} already as declared. Nothing was written.`,
  );
}

function valueText({ action, from, to, differences }: PlannedChange): string {
  if (action !== 'update') return to ?? from ?? '-';
  const value = from === to ? `${to}` : `${from} -> ${to}`;
  return differences.length > 0 ? `${value} (${differences.join('; ')})` : value;
}
