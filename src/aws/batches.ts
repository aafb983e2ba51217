// SQS and EventBridge both take ten entries a call. Both now allow 1 MB in all, and emulators
// and some partitions still 256 KB.
const MAX_ENTRIES = 10;
const MAX_BYTES = 250_000;

/** Splits entries, in order, into as few calls as those limits allow. */
export function batchesOf<Entry>(entries: readonly Entry[]): Entry[][] {
  const batches: Entry[][] = [];
  let bytes = 0;
  for (const entry of entries) {
    const size = Buffer.byteLength(JSON.stringify(entry));
    const open = batches.at(-1);
    if (open && open.length < MAX_ENTRIES && bytes + size <= MAX_BYTES) {
      open.push(entry);
      bytes += size;
    } else {
      batches.push([entry]);
      bytes = size;
    }
  }
  return batches;
}
