import type { Kind } from '../../model/kind.js';
import type { Form, LinkType } from './link-type.js';

/** The kinds and link types that the engine is given. It knows none of its own. */
export interface Catalog {
  readonly kinds: readonly Kind[];
  readonly linkTypes: readonly LinkType[];
}

export function kindNamed(catalog: Catalog, name: string): Kind {
  const kind = catalog.kinds.find((candidate) => candidate.name === name);
  if (!kind) throw new Error(`There is no kind "${name}".`);
  return kind;
}

export function linkTypeNamed(catalog: Catalog, name: string): LinkType {
  const type = catalog.linkTypes.find((candidate) => candidate.name === name);
  if (!type) throw new Error(`There is no link type "${name}".`);
  return type;
}

export function keywordsOf(catalog: Catalog): string[] {
  return catalog.linkTypes.flatMap(({ forms }) => forms.map(({ keyword }) => keyword));
}

export function formFor(catalog: Catalog, keyword: string): { type: LinkType; form: Form } {
  for (const type of catalog.linkTypes) {
    const form = type.forms.find((candidate) => candidate.keyword === keyword);
    if (form) return { type, form };
  }
  throw new Error(`There is no declaration "${keyword}".`);
}

/** What a link's ID shares with those of its siblings. Most links have none, and this is their ID. */
export function familyOf(catalog: Catalog, link: string): string {
  const type = catalog.linkTypes.find(({ name }) => link.startsWith(`${name}:`));
  return type?.familyOf?.(link) ?? link;
}
