import { keywordsOf, kindNamed } from '../../engine/contracts/catalog.js';
import type { Ledger } from '../../engine/ledger/ledger.js';
import type { Claim, DeclarerRecord, ResourceRecord } from '../../engine/ledger/records.js';
import type { LinkState } from '../../engine/ledger/scope.js';
import { byLink, streamLedger } from '../../engine/ledger/snapshot.js';
import {
  declarationsInEntry,
  declarationsInTags,
  type Declaration,
} from '../../model/declarations.js';
import type { StatusRow } from '../../model/status.js';
import { catalog } from '../../registry/registry.js';

const REPORT_EVERY = 2000;
/** What one `BatchGetItem` reads. */
const DECLARERS_AT_ONCE = 100;

/** A status row, with the ledger records that it comes from. */
export interface Entry {
  readonly row: StatusRow;
  /** The key of its declarer's record. */
  readonly declarer: string;
  /** Absent if the declaration has not produced a link. */
  readonly link?: LinkState;
  readonly claim?: Claim;
  /** The key of its declaration, as written. */
  readonly key?: string;
  /** The accounts or projects of its declarer and its source. */
  readonly accounts: readonly string[];
  /** The declarations that the row is about. Empty if there is a link. */
  readonly declarations: readonly Declaration[];
}

export interface Query {
  keep(entry: Entry): boolean;
  /** True at least for the claims of the entries to keep. It lets fewer links be read. */
  readonly narrow?: (claim: Claim) => boolean;
}

/** Streams the ledger, and holds only the entries that the query keeps. */
export async function readEntries(
  ledger: Ledger,
  query: Query,
  report?: (text: string) => void,
): Promise<Entry[]> {
  const kept: Entry[] = [];
  const offer = (entries: readonly Entry[]): void => {
    for (const entry of entries) if (query.keep(entry)) kept.push(entry);
  };
  const troubled: DeclarerRecord[] = [];
  let count = 0;
  for await (const part of streamLedger(ledger, query.narrow)) {
    if (++count % REPORT_EVERY === 0) report?.(`Reading the ledger: ${count} records so far`);
    if (!('key' in part)) offer(entriesOfLink(part));
    else if (part.problems.length > 0 && troubled.push(part) === DECLARERS_AT_ONCE)
      offer(await entriesOfProblems(ledger, troubled.splice(0)));
  }
  offer(await entriesOfProblems(ledger, troubled));
  return kept.sort((a, b) => byLink(a.row, b.row));
}

export function accountsOfClaim({ account, source }: Claim): string[] {
  return source ? [account, source.ref.account] : [account];
}

function entriesOfLink(link: LinkState): Entry[] {
  const claims = new Map(link.claims.map((claim) => [claim.declarer, claim]));
  return (link.record?.value.rows ?? []).map(({ row, declarer }) => {
    const claim = claims.get(declarer);
    const accounts = claim ? accountsOfClaim(claim) : [];
    return { row, declarer, link, claim, key: claim?.key, accounts, declarations: [] };
  });
}

async function entriesOfProblems(
  ledger: Ledger,
  declarers: readonly DeclarerRecord[],
): Promise<Entry[]> {
  const resources = await ledger.resources.getMany(declarers.map(({ key }) => key));
  return declarers.flatMap((declarer) => {
    const all = declarationsOf(declarer, resources.get(declarer.key)?.value);
    const accounts = declarer.ref ? [declarer.ref.account] : [];
    return declarer.problems.map(({ key, row }): Entry => {
      // A problem without a key concerns the declarer itself, and so all its declarations.
      const declarations = all.filter(({ written }) => key === '' || written === key);
      return { row, declarer: declarer.key, accounts, declarations, key };
    });
  });
}

function declarationsOf(
  { entry }: DeclarerRecord,
  record: ResourceRecord | undefined,
): Declaration[] {
  const keywords = keywordsOf(catalog);
  if (entry) return declarationsInEntry(entry.value, keywords);
  if (!record?.resource?.tags) return [];
  const { cloud } = kindNamed(catalog, record.ref.kind);
  return declarationsInTags(record.resource.tags, cloud, keywords);
}
