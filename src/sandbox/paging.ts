export interface Page<Item> {
  readonly items: Item[];
  /** Undefined on the last page. */
  readonly next: string | undefined;
}

/** One page of a listing. Tokens are positions, so pages are not one snapshot. */
export function pageOf<Item>(
  all: readonly Item[],
  token: string | undefined,
  size: number,
): Page<Item> {
  const start = token ? Number(token) : 0;
  if (!Number.isInteger(start)) throw new Error(`"${token}" is not a token of this listing.`);
  const end = start + size;
  return { items: all.slice(start, end), next: end < all.length ? String(end) : undefined };
}
