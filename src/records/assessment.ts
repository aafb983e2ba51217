import type { AwsAccess } from '../aws/access.js';
import type { LastOwner } from '../engine/ledger/audits.js';
import type { Finding } from '../model/audit.js';
import type { Settings } from '../model/config.js';
import { howToWatch, isWatched } from '../model/kind.js';
import { ACTIVE } from '../model/member.js';
import { covers, resourceKey } from '../model/resource.js';
import { listSome } from '../model/suggest.js';
import { isWatchedAccount } from '../model/watched.js';
import { errorText } from '../util/error-text.js';
import { askDns, askService } from './existence.js';
import type { Listings } from './inventory.js';
import { isPublicIpv4, type Pointer } from './pointers.js';

// Judges a target that matches no resource. That alone proves nothing: it is dangling only if every
// place that could have it was read, and something shows that it is not someone else's, or if its
// provider answers for all accounts at once.

export interface Evidence {
  readonly aws: AwsAccess;
  readonly searched: Listings;
  /** The resource that had the target before. */
  readonly lastOwner: LastOwner | undefined;
  /** The user vouches that every cloud host is of a watched account, so DNS is not asked. */
  readonly trustInventory?: boolean;
  readonly isLate?: () => boolean;
}

/** Undefined if the target turns out to be in order. */
type Assessment = Pick<Finding, 'verdict' | 'why'> | undefined;

const dangling = (why: string): Assessment => ({ verdict: 'dangling', why });
const unknown = (why: string): Assessment => ({ verdict: 'unknown', why });

const NAME_IS_FREE = dangling('Its name is free: no account has a resource of that name.');

export function riskOf({ kinds, address }: Pointer): Pick<Finding, 'risk' | 'takeover'> {
  if (isPublicIpv4(address))
    return { risk: 'medium', takeover: 'A released address goes to whoever asks for one next.' };
  const takeover = address
    ? undefined
    : kinds.find(({ hosts }) => hosts?.takeover)?.hosts?.takeover;
  return takeover ? { risk: 'high', takeover } : { risk: 'low', takeover: null };
}

export async function judge(pointer: Pointer, evidence: Evidence): Promise<Assessment> {
  const [gap, ...more] = evidence.searched.gaps;
  if (pointer.kinds.length === 0) return unknown('Its host is of no kind that latebind reads.');
  if (!gap) return pointer.address ? judgeAddress(pointer, evidence) : judgeHost(pointer, evidence);
  const gone = await goneForEveryone(pointer, evidence).catch(() => undefined);
  return gone ?? unknown(more.length > 0 ? `${gap} (And ${more.length} more such.)` : gap);
}

/** The kinds that are easiest to take over are optional. Asking about one needs no permission. */
async function goneForEveryone(pointer: Pointer, evidence: Evidence): Promise<Assessment> {
  const { aws, searched, trustInventory } = evidence;
  if (searched.failures.length > 0 || evidence.isLate?.()) return undefined;
  const isTaken = await askService(aws, pointer);
  if (isTaken !== undefined) return isTaken ? undefined : NAME_IS_FREE;
  const optional = pointer.kinds.filter(
    (kind) => kind.optional && !kind.hosts?.internal && !isWatched(kind, aws.settings),
  );
  // Each unwatched kind is one gap in the listings. Any more gaps mean that a place went unread.
  if (trustInventory || searched.gaps.length > optional.length) return undefined;
  return (await askDns(aws, pointer)) ? undefined : dangling('Its host name no longer resolves.');
}

function judgeAddress(
  { kinds, address }: Pointer,
  { aws, searched, lastOwner }: Evidence,
): Assessment {
  if (!lastOwner) {
    return unknown(
      'No watched resource has this address, and none is known to have had it. It may be outside the cloud, or of another account or service.',
    );
  }
  const { uri, ref } = lastOwner;
  const listing = listingOf(lastOwner, searched);
  if (!listing) return unknown(`It belonged to ${uri}, which is no longer watched.`);
  if (!isPublicIpv4(address)) {
    return searched.keys.has(resourceKey(ref))
      ? unknown(`It belonged to ${uri}, and may now be one of its secondary addresses.`)
      : dangling(`It belonged to ${uri}, which is gone.`);
  }
  const keeper = kinds.find(
    (kind) =>
      kind.reservesAddress && kind.cloud === listing.kind.cloud && !isWatched(kind, aws.settings),
  );
  return keeper
    ? unknown(`${keeper.name} may have it, and is not watched. ${howToWatch(keeper, aws.settings)}`)
    : dangling(`It belonged to ${uri}, and no watched resource has it now.`);
}

async function judgeHost(pointer: Pointer, evidence: Evidence): Promise<Assessment> {
  const { searched, lastOwner } = evidence;
  const unborn = searched.unborn.find(({ attributes }) =>
    pointer.target.startsWith(`${attributes.name}.`),
  );
  if (unborn) return unknown(`${unborn.uri} is being created, and may get this host name.`);
  if (
    lastOwner &&
    listingOf(lastOwner, searched) &&
    !searched.keys.has(resourceKey(lastOwner.ref))
  ) {
    // A zone that is not matched may have a successor whose name servers were not read.
    if (!hasUnreadServers(pointer, searched))
      return dangling(`It belonged to ${lastOwner.uri}, which is gone.`);
  }
  const account = pointer.owner && searched.owners.get(pointer.owner);
  if (account) return dangling(`The host name is of ${account}, which has no such resource.`);
  return askAround(pointer, evidence).catch((error: unknown) =>
    unknown(
      `No watched account has it, and asking whether another does failed: ${errorText(error)}`,
    ),
  );
}

async function askAround(pointer: Pointer, evidence: Evidence): Promise<Assessment> {
  const { aws, searched, trustInventory } = evidence;
  const [kind] = pointer.kinds;
  if (evidence.isLate?.()) throw new Error('There was no time left.');
  const isTaken = await askService(aws, pointer);
  if (isTaken !== undefined) {
    return isTaken
      ? unknown('Its name is taken, but not in a watched account and region. Check whose it is.')
      : NAME_IS_FREE;
  }
  const mayBeOurs = hasUnreadServers(pointer, searched);
  if (trustInventory) {
    if (mayBeOurs) return unknown('A zone has this name, and only DNS can confirm its servers.');
    const outside = unwatchedMembers(aws.settings);
    return outside.length > 0
      ? unknown(`It may be in an account that is not watched: ${listSome(outside, 3)}.`)
      : dangling('No watched account has it.');
  }
  if (kind?.hosts?.internal) {
    return unknown(
      'No watched account has it. Only its own network can resolve it, so another account may.',
    );
  }
  if (!(await askDns(aws, pointer))) {
    return dangling(
      kind?.isZone
        ? 'Its name servers do not answer for it, and no watched zone is known to have them.'
        : 'No watched account has it, and its host name no longer resolves.',
    );
  }
  if (mayBeOurs) return undefined;
  return unknown('It still resolves, but to nothing that is watched. Check whose it is.');
}

/** Route 53 takes a call for each zone's name servers, so a listing usually lacks them. */
function hasUnreadServers({ name }: Pointer, { byValue }: Listings): boolean {
  return (byValue.get(name) ?? []).some(({ resource: { zone } }) => zone && !zone.nameServers);
}

function listingOf(
  { ref }: LastOwner,
  { listings }: Listings,
): Listings['listings'][number] | undefined {
  return listings.find(({ kind, place }) => kind.name === ref.kind && covers(place, ref));
}

function unwatchedMembers(settings: Settings): string[] {
  return [...(settings.members?.values() ?? [])]
    .filter(({ id, state }) => state === ACTIVE && !isWatchedAccount(id, settings))
    .map(({ id }) => id);
}
