import type { Settings } from '../../model/config.js';
import {
  declarationsInEntry,
  declarationsInTags,
  declarationText,
  type Declaration,
} from '../../model/declarations.js';
import { isReadIn, isSweptIn, type Kind } from '../../model/kind.js';
import { departureMessage } from '../../model/organization.js';
import type { Resource, ResourceRef } from '../../model/resource.js';
import { isStatusReason, statusReason, type StatusReason } from '../../model/status.js';
import { quote } from '../../model/suggest.js';
import { keywordsOf, kindNamed } from '../contracts/catalog.js';
import type { LookupResult } from '../contracts/link-type.js';
import { eachEntriesFor, eachEntriesOutside } from '../declarations/each.js';
import { carrierOf } from '../declarations/entry.js';
import type { ParseContext } from '../declarations/interpret.js';
import { searchedAccounts } from '../declarations/reference.js';
import { select, vicinityOf } from '../declarations/selection.js';
import { whyNotSearched, whyOutside, whyUnwatched } from '../declarations/visibility.js';
import type { Claim, DeclaredEntry, DeclarerRecord, ResourceRecord } from '../ledger/records.js';
import type { Declarer } from './claims.js';
import { lookupResultOf } from './observation.js';
import type { WatchingLookup } from './watching.js';

// Collects a declarer's identity and declarations, from a resource's tags or from an entry.

export type Profile = Pick<Declarer, 'identity' | 'origin' | 'carrier' | 'vicinity' | 'blocked'> & {
  readonly declarations: readonly Declaration[];
  /** Why the declarations cannot be evaluated now. Earlier claims stay, unless `carrierGone`. */
  readonly obstacle?: StatusReason;
  readonly carrierGone?: boolean;
  /** Why an earlier claim stays though it is no longer declared: its account has moved or left. */
  readonly whyKept?: (claim: Claim) => StatusReason | undefined;
  readonly inherited?: DeclarerRecord['inherited'];
  /** Declarations whose tag or resource is missing. They count until a second read confirms it. */
  readonly leaving?: readonly Declaration[];
};

interface Context extends ParseContext {
  readonly lookup: WatchingLookup;
}

/** How a tagged resource appears to its own declarations. */
export function ownLookupResult(
  ref: ResourceRef,
  record: ResourceRecord | undefined,
  { catalog, settings }: ParseContext,
): LookupResult {
  const unwatched = whyUnwatched(kindNamed(catalog, ref.kind), ref, settings);
  if (unwatched) return { presence: 'doubtful', resource: record?.resource, why: unwatched };
  return lookupResultOf(record, `${ref.kind}/${ref.id}`);
}

export async function profileOfResource(
  declarer: DeclarerRecord,
  ref: ResourceRef,
  record: ResourceRecord | undefined,
  context: Context,
): Promise<Profile> {
  const { catalog, settings, lookup } = context;
  const kind = kindNamed(catalog, ref.kind);
  const found = ownLookupResult(ref, record, context);
  const { resource } = found;
  const declarationsOn = (tags: Resource['tags'] = {}): Declaration[] =>
    declarationsInTags(tags, kind.cloud, keywordsOf(catalog));
  const profile: Profile = {
    origin: 'tag',
    identity: {
      declarer: declarer.key,
      declaredBy: resource?.uri ?? declarer.key,
      account: ref.account,
      immutableId: resource?.immutableId,
      retired: resource?.retired,
      createdAt: resource?.createdAt,
    },
    declarations: [],
  };
  if (found.presence === 'absent' || !resource) {
    return { ...profile, carrierGone: true };
  }

  if (found.presence === 'doubtful' && hasDeparted(kind, ref, settings)) {
    return { ...profile, blocked: found.why, whyKept: () => found.why };
  }

  const isMissing = (key: string): boolean =>
    record?.missingSince !== undefined || record?.vanished?.[key] !== undefined;
  const tagged = declarationsOn(resource.tags);
  const matched = eachEntriesFor(resource, settings).flatMap(({ label, each, entry }) =>
    declarationsInEntry(entry, keywordsOf(catalog)).map((one) => ({
      declaration: {
        ...one,
        written: `${label}.${one.written}`,
        key: `${label}.${one.written}`,
        fromEach: true,
        among: each.accounts,
      },
      isLeaving: ['', ...Object.keys(each.where ?? {})].some(isMissing),
    })),
  );
  const leaving = [
    ...matched.flatMap(({ declaration, isLeaving }) => (isLeaving ? declaration : [])),
    ...tagged.filter(({ written }) => isMissing(written)),
  ];
  // If two declarations claim one link, the first wins. So a tag cannot override an `each` entry,
  // and those being removed go last.
  const all = [...matched.map(({ declaration }) => declaration), ...tagged];
  const declarations = [...all.filter((one) => !leaving.includes(one)), ...leaving];
  const blocked =
    (found.presence === 'doubtful' ? found.why : undefined) ??
    (isSweptIn(kind, ref, settings)
      ? undefined
      : statusReason(
          'NotWatched',
          `Tags in ${ref.region} do not act. Add it to \`regions\` in the config.`,
        )) ??
    (record?.provisional
      ? statusReason(
          'TagsUnreadable',
          `${resource.uri} is still being created. This resolves by itself.`,
        )
      : undefined);
  const whyKept = ({ key }: Claim): StatusReason | undefined => {
    const from = eachEntriesOutside(resource, settings).find(({ label, entry }) =>
      declarationsInEntry(entry, keywordsOf(catalog)).some(
        ({ written }) => key === `${label}.${written}`,
      ),
    );
    return from && whyOutside(from.each.accounts ?? [], ref.account, settings);
  };
  const own = {
    ...profile,
    whyKept,
    declarations,
    leaving,
    blocked,
    carrier: { resource, kind },
    vicinity: vicinityOf(kind, ref),
  };
  if (!resource.group || tagged.length === 0) return own;
  return {
    ...own,
    ...(await withoutCopies(declarations, resource.group, declarer, declarationsOn, lookup)),
  };
}

/** Until the organization has been listed once, no account is known to be outside it. */
function hasDeparted(kind: Kind, { account }: ResourceRef, settings: Settings): boolean {
  const mayBeOnlyItsZone = kind.isZone && !departureMessage(account, settings);
  return !mayBeOnlyItsZone && !isReadIn(kind, account, settings) && Boolean(settings.members?.size);
}

/** Ignores tags that an instance copied from its cluster, even after the cluster drops them. */
async function withoutCopies(
  declarations: readonly Declaration[],
  groupRef: ResourceRef,
  { inherited }: DeclarerRecord,
  declarationsOn: (tags: Resource['tags']) => Declaration[],
  lookup: WatchingLookup,
): Promise<Pick<Profile, 'declarations' | 'obstacle' | 'inherited'>> {
  const name = (one: Declaration): string => `${one.written}=${declarationText(one)}`;
  const judged = new Map(Object.entries(inherited ?? {}));
  // A member can show its group's new tag before the ledger has it.
  const isNew = declarations.some((one) => !one.fromEach && !judged.has(name(one)));
  const group = await (isNew ? lookup.refresh(groupRef) : lookup.get(groupRef));
  const copies = declarationsOn(group.resource?.tags).map(name);
  const isCopy = (one: Declaration): boolean =>
    judged.get(name(one)) === true || copies.includes(name(one));

  const { tags, phase, settling } = group.resource ?? {};
  const certain = group.presence === 'present' && tags && phase === 'ready' && !settling;
  const decided = declarations.filter(
    (one) => one.fromEach || certain || judged.has(name(one)) || isCopy(one),
  );
  const message = "Its group's tags cannot be read yet, and this one may be a copy of them.";
  const obstacle =
    group.presence === 'doubtful' ? group.why : statusReason('TagsUnreadable', message);
  return {
    declarations: decided.filter((one) => !isCopy(one)),
    inherited: Object.fromEntries(decided.map((one) => [name(one), isCopy(one)])),
    obstacle: decided.length < declarations.length ? obstacle : undefined,
  };
}

export async function profileOfEntry(
  key: string,
  entry: DeclaredEntry | undefined,
  context: Context,
): Promise<Profile> {
  const { catalog, settings } = context;
  const { account, region } = settings.home;
  const trusted = entry?.origin === 'config' || undefined;
  const profile: Profile = {
    origin: entry?.origin ?? 'config',
    identity: {
      declarer: key,
      declaredBy: entry?.label ?? key,
      account,
      trusted,
      createdAt: entry?.since,
    },
    vicinity: trusted ? undefined : { cloud: 'aws', account, region },
    declarations: [],
  };
  if (!entry) return profile;
  const declarations = declarationsInEntry(entry.value, keywordsOf(catalog));
  const on = carrierOf(entry.value, context);
  if (!on) return { ...profile, declarations };
  if (isStatusReason(on)) return { ...profile, obstacle: on };

  const selected = await select(on, { ...context, vicinity: profile.vicinity, fits: () => true });
  const [resource] = selected.resources;
  const whyKept = ({ account: earlier }: Claim): StatusReason | undefined =>
    earlier === resource?.ref.account ? undefined : whyNotSearched(on, earlier, settings);
  if (!resource) {
    if (selected.why?.reason !== 'SourceNotFound') return { ...profile, obstacle: selected.why };
    const message = `${quote(on.text)}, which \`on\` names, does not exist yet. This resolves by itself once it does.`;
    const obstacle = statusReason('CarrierNotFound', message);
    return { ...profile, obstacle, carrierGone: true, whyKept };
  }
  if (!trusted && resource.ref.account !== account) {
    const message = `A stack may use \`on\` only in its own account. Tag ${resource.uri}, or use \`links\` in the config.`;
    return { ...profile, obstacle: statusReason('ClaimantNotAllowed', message) };
  }
  const kind = kindNamed(catalog, resource.ref.kind);
  const found = await context.lookup.get(resource.ref);
  return {
    ...profile,
    declarations: declarations.map((one) => ({ ...one, among: searchedAccounts(on) })),
    whyKept,
    identity: { ...profile.identity, account: resource.ref.account },
    carrier: { resource, kind },
    vicinity: vicinityOf(kind, resource.ref),
    blocked: found.presence === 'doubtful' ? found.why : undefined,
  };
}
