import { closest, distance } from 'fastest-levenshtein';

/** The known word that `word` is most likely a slip for, if any is near. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const lower = word.toLowerCase();
  // Two swapped letters count as two edits, and are still the likeliest slip.
  const letters = (text: string): string => text.toLowerCase().split('').sort().join('');
  const best = known.find((other) => letters(other) === letters(word)) ?? closest(lower, known);
  return distance(lower, best.toLowerCase()) <= Math.max(2, best.length / 3) ? best : undefined;
}

/** The sentence that follows "X is unknown." */
export function suggest(word: string, known: readonly string[]): string {
  const best = nearest(word, known);
  return best ? `Did you mean "${best}"?` : `Use one of: ${known.join(', ')}.`;
}

/** Quotes a user's text for a message: on one line, and of bounded length. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 300 ? `${text.slice(0, 300)}…` : text);
}

/** Lists a few items and counts the rest. */
export function listSome(items: readonly string[], limit = 5): string {
  const rest = items.length - limit;
  return items.slice(0, limit).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
