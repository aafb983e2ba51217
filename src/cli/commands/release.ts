import { CommandError } from '../exit.js';
import { handOverCommand } from '../hand-over.js';

export const run = handOverCommand({
  action: 'release',
  owns: false,

  // It reads nothing, so that a link can be let go also when it cannot be read.
  effect(link, reader) {
    const { type, record, election, ended, mode } = reader.goal(link);
    const adopter = election.holders.find(({ meaning }) => meaning.adopt);
    if (adopter && !ended && mode === 'write') {
      throw new CommandError(
        `${adopter.declaredBy} says adopt=true, and would take ${link.id} over again at once. Remove that word and deploy first.`,
      );
    }
    return [
      `It stays in place. latebind last wrote ${type.describe(record.written)}.`,
      'It no longer follows its source, and is not deleted with it.',
      ...(ended ? [] : ['It is still declared: if someone deletes it, latebind creates it again.']),
    ];
  },
});
