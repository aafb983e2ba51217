import type { Settings } from '../../model/config.js';
import type { Kind } from '../../model/kind.js';
import type { ResourceRef, Tags } from '../../model/resource.js';
import { statusReason, type StatusReason } from '../../model/status.js';
import { nearest, quote } from '../../model/suggest.js';
import type { Catalog } from '../contracts/catalog.js';
import type { NamedSource } from '../contracts/offline-rules.js';

/** A reference that names its resource fully. Kinds that share an ARN form give one ref each. */
export interface ExactSelection {
  readonly text: string;
  readonly refs: readonly ResourceRef[];
}

/** A selector, or `<kind>/<name>`: both have to be looked for. */
export interface SearchSelection {
  readonly text: string;
  /** Absent: every kind that fits. */
  readonly kinds?: readonly string[];
  readonly name?: string;
  readonly tags?: Tags;
  readonly account?: string;
  readonly project?: string;
  readonly region?: string;
  readonly network?: string;
}

export type Selection = ExactSelection | SearchSelection;

/** What a selection may mean. Empty for a selector without `kind=`, which may mean anything. */
export function namedBy(selection: Selection | undefined): NamedSource[] {
  if (!selection) return [];
  if (!('refs' in selection))
    return selection.kinds?.map((kind) => ({ kind, name: selection.name })) ?? [];
  return selection.refs.map((ref) => ({ kind: ref.kind, name: ref.id, ref, uri: selection.text }));
}

/** The accounts and OUs in a selector's `account=`. */
export function searchedAccounts(selection: Selection | undefined): string[] {
  return selection && !('refs' in selection) ? (selection.account?.split('+') ?? []) : [];
}

/** Reads the text of `from=` or `on`. `fits` says which kinds it may name. */
export function parseReference(
  text: string,
  fits: (kind: Kind) => boolean,
  catalog: Catalog,
  settings: Settings,
): Selection | StatusReason {
  const [, prefix = '', name] = /^([^/]+)\/(.+)$/.exec(text) ?? [];
  const named = catalog.kinds.find((kind) => kind.name === prefix.toLowerCase());
  if (named) {
    return fits(named)
      ? { text, kinds: [named.name], name }
      : wrongKind(text, fits, catalog, named);
  }

  const parsed = catalog.kinds.flatMap((kind) => {
    const ref = kind.parse(text, settings);
    return ref ? [{ kind, ref }] : [];
  });
  const refs = parsed.filter(({ kind }) => fits(kind)).map(({ ref }) => ref);
  if (refs.length > 0) return { text, refs };
  const unplaced = catalog.kinds.find((kind) => kind.nameIn?.(text));
  if (unplaced && fits(unplaced)) {
    return { text, kinds: [unplaced.name], name: unplaced.nameIn?.(text) };
  }
  const actual = parsed[0]?.kind ?? unplaced;
  if (actual || /^arn:([^:]*:){4}./.test(text)) {
    return wrongKind(text, fits, catalog, actual);
  }

  const near = nearest(
    prefix,
    catalog.kinds.map((kind) => kind.name),
  );
  const remedy =
    near && name
      ? `Did you mean ${quote(`${near}/${name}`)}?`
      : "Use an ARN, a Google self-link or relative name, a service account's e-mail, or <kind>/<name>.";
  return statusReason('InvalidReference', `${quote(text)} is not a reference. ${remedy}`);
}

export function wrongKind(
  text: string,
  fits: (kind: Kind) => boolean,
  catalog: Catalog,
  actual: Kind | undefined,
): StatusReason {
  const fitting = catalog.kinds.filter(fits).map((kind) => kind.name);
  const is = actual ? `is of the kind ${actual.name}` : 'is of no kind that latebind reads';
  return statusReason(
    'WrongKind',
    `${quote(text)} ${is}. The kinds that fit: ${fitting.join(', ')}.`,
  );
}
