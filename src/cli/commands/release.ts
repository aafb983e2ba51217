import type { KnownLink, LinkReader } from '../connect/live-link.js';
import type { Effect, Refusal } from '../hand-over/choice.js';
import { handOverCommand } from '../hand-over/command.js';

export const run = handOverCommand({
  action: 'release',
  // Release reads nothing from the cloud, so it also works for a link that cannot be read.
  judge: (links, { reader }) => Promise.resolve(links.map((link) => effectOn(link, reader))),
});

function effectOn(link: KnownLink, reader: LinkReader): Effect | Refusal {
  const { type, record, election, ended, mode } = reader.goal(link);
  const adopter = election.holders.find(({ meaning }) => meaning.adopt);
  if (adopter && !ended && mode === 'write') {
    const message = `${adopter.declaredBy} says adopt=true, so latebind would adopt ${link.id} again at once. Remove that option and deploy first.`;
    return { name: link.id, message };
  }
  if (!record.owned) {
    const values = [`It is still ${type.describe(record.matched?.value)}, whose source is gone.`];
    const consequences = ['It stays in place, and is no longer reported.'];
    return { link, values, differences: [], consequences };
  }
  return {
    link,
    values: [`latebind last wrote ${type.describe(record.written)}.`],
    differences: [],
    consequences: [
      'It stays in place, no longer follows its source, and is not deleted with it.',
      ...(ended ? [] : ['It is still declared: if someone deletes it, latebind creates it again.']),
    ],
  };
}
