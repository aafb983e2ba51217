import { listSome } from '../../model/suggest.js';
import { groupBy } from '../../util/collect.js';
import { counted } from '../output/plural.js';
import { styled, type Text } from '../output/terminal.js';
import type { Choice, Effect, HandOver } from './choice.js';

/** With more links than this, the output is a summary. */
export const FEW = 5;
/** If a field has more distinct changes than this, only a few examples are shown. */
const CHANGES_PER_FIELD = 20;

export type Say = (...parts: Text[]) => void;

export function printChoice(
  say: Say,
  { action }: HandOver,
  { effects, unchanged }: Choice,
  inFull: boolean,
): void {
  const stance = action === 'adopt' ? 'already owns' : 'does not own';
  const listed = inFull || unchanged.length <= FEW;
  for (const what of listed ? unchanged : [`${unchanged.length} of these links`]) {
    say(`latebind ${stance} ${what}. There is nothing to do.`);
  }
  if (inFull || effects.length <= FEW) {
    for (const { link, values, differences, consequences } of effects) {
      say(styled('bold', link.id));
      for (const line of [...values, ...differences, ...consequences]) say(`  ${line}`);
    }
    return;
  }

  say(styled('bold', `${counted(effects.length, 'link')} to ${action}`), '; --verbose shows each.');
  // What is deleted is always named.
  if (action === 'remove') for (const { link } of effects) say(`  ${link.id}`);
  const which = (ids: readonly string[]): string =>
    ids.length === effects.length
      ? `all ${ids.length}`
      : `${counted(ids.length, 'link')}: ${listSome(ids, 2)}`;
  // Limit the lines for each field, so that many distinct values do not hide a rarer change.
  const changes = linksBy(effects, ({ differences }) =>
    differences.map((line) => line.replace(/: .* → none$/, ': dropped')),
  );
  for (const [field, ofField] of groupBy(changes, ([line]) => line.split(': ')[0])) {
    const shown = ofField.length > CHANGES_PER_FIELD ? FEW : Infinity;
    for (const [line, ids] of ofField.slice(0, shown)) say(`  ${line} (${which(ids)})`);
    const rest = ofField.slice(shown).flatMap(([, ids]) => ids);
    if (rest.length > 0) say(`  ${field} also changes in ${counted(rest.length, 'more link')}.`);
  }
  for (const [line, ids] of linksBy(effects, ({ consequences }) => consequences)) {
    say(`  ${line} (${which(ids)})`);
  }
}

/** Each distinct line with the IDs of the links that have it, most common first. */
function linksBy(
  effects: readonly Effect[],
  linesOf: (effect: Effect) => readonly string[],
): [string, string[]][] {
  const pairs = effects.flatMap((effect) =>
    linesOf(effect).map((line) => ({ line, id: effect.link.id })),
  );
  return [...groupBy(pairs, ({ line }) => line)]
    .map(([line, group]): [string, string[]] => [line, group.map(({ id }) => id)])
    .sort(([, a], [, b]) => b.length - a.length);
}
