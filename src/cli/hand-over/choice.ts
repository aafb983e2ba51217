import { linkTypeNamed } from '../../engine/contracts/catalog.js';
import type { LinkRequest } from '../../engine/ledger/records.js';
import type { LinkState } from '../../engine/ledger/scope.js';
import { listSome, quote } from '../../model/suggest.js';
import { catalog } from '../../registry/registry.js';
import type { Access } from '../connect/access.js';
import { linksOf, type KnownLink } from '../connect/live-link.js';
import { readEntries } from '../status/entries.js';
import { isNamed, queryFor, queryForNames, type Filters } from '../status/matching.js';

/** What adopting, releasing or removing one link would do. */
export interface Effect {
  readonly link: KnownLink;
  /** What is asked for instead of the command's own action. */
  readonly instead?: LinkRequest['action'];
  /** The declarer that gets the link once it is removed. */
  readonly successor?: string;
  /** Sentences about the link's current and future value. */
  readonly values: readonly string[];
  /** The fields that change, such as `ttl: 300 → 60`. */
  readonly differences: readonly string[];
  /** Sentences that omit the link's name and value, so that equal ones can be grouped. */
  readonly consequences: readonly string[];
}

export interface Refusal {
  /** The link's ID, or the name as typed if it does not match exactly one link. */
  readonly name: string;
  readonly message: string;
}

/** The parts in which `adopt`, `release` and `remove` differ. */
export interface HandOver {
  readonly action: LinkRequest['action'];
  judge(links: readonly KnownLink[], access: Access): Promise<(Effect | Refusal)[]>;
}

export interface Choice {
  readonly effects: readonly Effect[];
  readonly refusals: readonly Refusal[];
  /** The IDs of the links that need no change. */
  readonly unchanged: readonly string[];
}

/** The links' names, or the accounts or the zone whose links are meant. */
export type Wanted = { readonly names: readonly string[] } | Pick<Filters, 'account' | 'zone'>;

/** Sorts the wanted links into those to change, refuse and leave. It changes nothing itself. */
export async function choose(
  handOver: HandOver,
  wanted: Wanted,
  access: Access,
  report: (text: string) => void,
): Promise<Choice> {
  const found =
    'names' in wanted
      ? await findLinks(access, [...new Set(wanted.names)], report)
      : await linksIn(handOver, access, wanted, report);
  const links = [...new Set(found.filter((one) => 'record' in one))];
  const open = links.filter((link) => !needsNothing(handOver, link));
  const judged = await handOver.judge(open, access);
  return {
    effects: judged.filter((one) => 'link' in one),
    refusals: [...found, ...judged].filter((one) => 'message' in one),
    unchanged: links.filter((link) => needsNothing(handOver, link)).map(({ id }) => id),
  };
}

/** A link that is in place but not latebind's is refused by `remove`, rather than called removed. */
function needsNothing({ action }: HandOver, link: KnownLink): boolean {
  const { owned, matched } = link.record.value;
  return action === 'remove' ? !owned && !matched : isDone(action, link, link);
}

/** Whether a request has taken effect. A release also clears `Dangling` on an unowned link. */
export function isDone(action: LinkRequest['action'], before: KnownLink, now: LinkState): boolean {
  const { owned, rows = [], holders = [] } = now.record?.value ?? {};
  if (action === 'adopt') return owned !== undefined;
  if (action === 'release') return !owned && !rows.some(({ row }) => row.reason === 'Dangling');
  // By now another claim may have made the link anew.
  return !owned || !before.record.value.holders.some((one) => holders.includes(one));
}

async function linksIn(
  { action }: HandOver,
  { ledger, settings }: Access,
  filters: Filters,
  report: (text: string) => void,
): Promise<KnownLink[]> {
  const entries = await readEntries(ledger, queryFor(filters, settings), report);
  // A link that waits for its source is no reason to refuse the others.
  const meant = entries.filter(({ row }) =>
    action === 'adopt' ? row.state !== 'Waiting' : row.owned || row.reason === 'Dangling',
  );
  // A private zone's VPCs are in that zone too, but are not records.
  return linksOf(meant).filter(
    ({ record }) => !filters.zone || linkTypeNamed(catalog, record.value.type).isRecord,
  );
}

async function findLinks(
  { ledger, settings }: Access,
  names: readonly string[],
  report: (text: string) => void,
): Promise<(KnownLink | Refusal)[]> {
  const entries = await readEntries(ledger, queryForNames(names, settings), report);
  return names.map((name) => {
    const named = entries.filter(isNamed(name, settings));
    const [link, ...others] = linksOf(named);
    if (!link) {
      const why =
        named[0]?.row.message ??
        'Declare it with a tag or a `links` entry first; "latebind explain" says more.';
      return { name, message: `There is no link ${quote(name)}. ${why}` };
    }
    if (others.length === 0) return link;
    const ids = listSome([link, ...others].map(({ id }) => id));
    return { name, message: `${quote(name)} matches ${ids}. Give the ID.` };
  });
}
