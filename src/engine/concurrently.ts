import pMap from 'p-map';

export const CLOUD_CONCURRENCY = 10;
const LEDGER_CONCURRENCY = 32;

/** Tries every item before it throws, so that one bad item blocks no other and none is left running. */
export async function concurrently<Input, Output>(
  items: Iterable<Input>,
  work: (item: Input) => Promise<Output>,
  concurrency = LEDGER_CONCURRENCY,
): Promise<Output[]> {
  try {
    return await pMap(items, work, { concurrency, stopOnError: false });
  } catch (error) {
    throw (error as AggregateError).errors[0];
  }
}

export function chunks<Item>(items: readonly Item[], size: number): Item[][] {
  const count = Math.ceil(items.length / size);
  return Array.from({ length: count }, (_, index) => items.slice(index * size, (index + 1) * size));
}
