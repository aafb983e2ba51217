import { declarationText, type Declaration } from '../../model/declarations.js';
import type { Kind } from '../../model/kind.js';
import { isUnit } from '../../model/member.js';
import { resourceKey, type Resource } from '../../model/resource.js';
import { isStatusReason, statusReason, type StatusReason } from '../../model/status.js';
import { formFor, linkTypeNamed } from '../contracts/catalog.js';
import type { Draft, Form } from '../contracts/link-type.js';
import {
  interpret,
  type DeclarationContext,
  type ParsedDeclaration,
} from '../declarations/interpret.js';
import { select, type Selected, type Vicinity } from '../declarations/selection.js';
import type { Claim } from '../ledger/records.js';
import { claimantOf, hasNoSource, isLost } from '../shared/claim-state.js';
import { confinement, hold, lose, refreshClaim, type LookupContext } from './refresh-claim.js';

export type Identity = Pick<
  Claim,
  'declarer' | 'declaredBy' | 'account' | 'trusted' | 'immutableId' | 'retired' | 'createdAt'
>;

export interface Declarer extends LookupContext {
  readonly identity: Identity;
  readonly origin: DeclarationContext['origin'];
  readonly carrier?: { readonly resource: Resource; readonly kind: Kind };
  readonly vicinity?: Vicinity;
  /** Why none of its claims can be ready now. */
  readonly blocked?: StatusReason;
  /** Its claims before this evaluation, ended ones too. */
  readonly earlier: readonly Claim[];
  readonly now: number;
}

export interface Declared {
  readonly claims: readonly Claim[];
  /** Earlier claims that stay in force, because today's declaration cannot replace them yet. */
  readonly carried: readonly Claim[];
  readonly reasons: readonly StatusReason[];
  readonly meaning?: ParsedDeclaration;
}

/** What one declaration claims now. */
export async function claimsOf(declaration: Declaration, declarer: Declarer): Promise<Declared> {
  const { catalog, settings, lookup, identity, carrier } = declarer;
  const origin = declaration.fromEach ? 'each' : declarer.origin;
  const text = declarationText(declaration);
  const own = declarer.earlier.filter(({ key, ended }) => key === declaration.key && !ended);
  const meaning = interpret(declaration, { catalog, settings, origin, carrier: carrier?.kind });
  if (isStatusReason(meaning))
    return { claims: [], carried: await carry(own, text, declarer), reasons: [meaning] };

  const { type, form } = formFor(catalog, meaning.keyword);
  const selected = await sourcesOf(meaning, text, form, own, declarer);
  const parts = await form.expand(meaning.spec, {
    settings,
    lookup,
    slot: meaning.slot,
    claimant: claimantOf(identity),
    carrier: carrier?.resource,
    sources: selected.resources,
    bound: own.map(({ target }) => target),
  });

  const reasons = parts.filter(isStatusReason);
  const claims = new Map<string, Claim>();
  for (const draft of parts.filter((part): part is Draft<unknown> => !isStatusReason(part))) {
    const { target } = draft;
    const link = type.id(target);
    const before = declarer.earlier.find((claim) => claim.link === link);
    const fresh: Claim = {
      ...identity,
      among: declaration.among?.some(isUnit) ? declaration.among : undefined,
      link,
      type: type.name,
      scope: type.scope(target),
      target,
      key: declaration.key,
      text,
      meaning,
      declaredAt: before?.text === text && !before.ended ? before.declaredAt : declarer.now,
      source: sourceOf(draft, selected, meaning, carrier?.resource),
      merged: selected.merged,
      standing: 'hold',
    };
    const claim = await resolveClaim(fresh, before, draft.blocked, selected.why, declarer);
    claims.set(link, claim.claim);
    if (claim.postponed) reasons.push(claim.postponed);
  }

  const unexplained = claims.size === 0 || form.selectsEvery;
  if (selected.why && unexplained) reasons.push(selected.why);
  const dropped = own.filter(({ link }) => !claims.has(link));
  // Where each name is a source, an edit that names no ready one is waiting for its new source.
  const waits = [...claims.values()].map(({ verdict }) => verdict);
  const isEdit = form.defaultSource === 'names' && dropped.some((claim) => claim.text !== text);
  if (isEdit && waits[0] && waits.every(Boolean)) reasons.push(waits[0]);
  const left = reasons.length > 0 ? dropped : [];
  const carried = await carry(
    left.map((claim) => withSafeguards(claim, meaning)),
    text,
    declarer,
  );
  return { claims: [...claims.values()], carried, reasons, meaning };
}

/** Applies an edit's `mode=` and `retain=` to the earlier claim at once. It never removes them. */
export function withSafeguards(claim: Claim, edit: ParsedDeclaration): Claim {
  const { mode, retain } = claim.ownCaution ?? claim.meaning;
  const meaning = { ...claim.meaning, mode: edit.mode ?? mode, retain: edit.retain ?? retain };
  const borrows = meaning.mode !== mode || meaning.retain !== retain;
  return { ...claim, meaning, ownCaution: borrows ? { mode, retain } : undefined };
}

/** Refreshes the earlier claims that stay in force. Any claim that is not returned ends. */
export async function carry(
  claims: readonly Claim[],
  text: string | undefined,
  declarer: Pick<Declarer, keyof LookupContext | 'blocked'>,
): Promise<Claim[]> {
  const { catalog, lookup, blocked } = declarer;
  const carried = [];
  for (const claim of claims) {
    // The declaration was edited, and its old selector never matched, so there is nothing to keep.
    if (!claim.source && claim.value === undefined && (text ?? claim.text) !== claim.text) continue;
    const container = linkTypeNamed(catalog, claim.type).container?.(claim.target);
    if (container && (await lookup.get(container)).presence === 'absent') continue;
    const followed = await refreshClaim(claim, declarer, blocked);
    // If the declaration is unchanged and the source is gone, the claim ends.
    if (!(claim.text === text && hasNoSource(followed))) carried.push(followed);
  }
  return carried;
}

async function sourcesOf(
  meaning: ParsedDeclaration,
  text: string,
  form: Form,
  own: readonly Claim[],
  { catalog, settings, lookup, carrier, vicinity, identity }: Declarer,
): Promise<Selected> {
  const { selection } = meaning;
  if (!selection) {
    return { resources: carrier && form.defaultSource === 'carrier' ? [carrier.resource] : [] };
  }
  return select(selection, {
    catalog,
    settings,
    lookup,
    vicinity,
    fits: (kind) => form.accepts(kind),
    confinedTo: confinement({ ...identity, meaning }, form),
    bound: own.flatMap(({ source }) => source ?? []),
    every: form.selectsEvery,
    admits: (match, selector) =>
      !carrier || (form.admits?.(match, carrier.resource, selector) ?? true),
    merges: (kind) => form.mergesEvery?.(kind) ?? false,
    merged: own.some((claim) => claim.merged && claim.text === text),
  });
}

function sourceOf(
  draft: Draft<unknown>,
  selected: Selected,
  meaning: ParsedDeclaration,
  carrier: Resource | undefined,
): Claim['source'] {
  if (selected.merged && carrier) return { ref: carrier.ref, label: meaning.selection?.text ?? '' };
  const [resource] = selected.resources;
  const ref = draft.source ?? resource?.ref ?? selected.named;
  const label = draft.source ? draft.source.id : (resource?.uri ?? meaning.selection?.text);
  return ref && { ref, label: label ?? ref.id };
}

/** Picks the new or the old claim. An edit replaces a working claim only once it has a value. */
async function resolveClaim(
  fresh: Claim,
  before: Claim | undefined,
  blocked: StatusReason | undefined,
  unresolved: StatusReason | undefined,
  declarer: Declarer,
): Promise<{ claim: Claim; postponed?: StatusReason }> {
  const refresh = async (claim: Claim): Promise<Claim> => {
    if (claim.source) return refreshClaim(claim, declarer, declarer.blocked ?? blocked);
    return hold(
      claim,
      unresolved ?? blocked ?? statusReason('SourceNotFound', 'It has no source yet.'),
    );
  };
  if (before?.value === undefined) return { claim: await refresh(fresh) };

  const { standing, value, lostValue, pooled, urgent, member } = before;
  const sourceKey = ({ source }: Claim): string | undefined => source && resourceKey(source.ref);
  if (before.text === fresh.text && sourceKey(before) === sourceKey(fresh)) {
    const known = { source: before.source, standing, value, lostValue, pooled, urgent, member };
    return { claim: await refresh({ ...fresh, ...known }) };
  }

  const next = await refresh(fresh);
  const earlier = await refreshClaim(before, declarer, declarer.blocked);
  if (next.standing === 'ready' || !next.verdict) {
    return {
      claim: { ...next, lostValue: earlier.standing === 'gone' ? value : earlier.lostValue },
    };
  }
  // An ended claim is not kept in force, but its value is remembered so that it gets deleted.
  const ended = before.ended !== undefined;
  // Until an edit takes effect, the earlier `retain=` and `mode=` still apply.
  const { mode, retain } = earlier.ownCaution ?? earlier.meaning;
  const guards = earlier.text !== fresh.text && (retain === true || mode !== undefined);
  if (!ended && (guards || !(isLost(earlier) && hasNoSource(earlier)))) {
    if (earlier.text === fresh.text) return { claim: hold(earlier, next.verdict) };
    return {
      claim: { ...withSafeguards(earlier, fresh.meaning), key: fresh.key },
      postponed: next.verdict,
    };
  }
  const source = next.source ?? (ended ? undefined : earlier.source);
  const inherited = { ...next, value, lostValue, pooled, source };
  const lost = earlier.standing === 'gone' ? 'gone' : 'unselected';
  return { claim: lose(inherited, lost, next.verdict, earlier.urgent) };
}
