import { keywordsOf, kindNamed } from '../../engine/contracts/catalog.js';
import type { LinkType } from '../../engine/contracts/link-type.js';
import { eachEntriesFor } from '../../engine/declarations/each.js';
import { interpret } from '../../engine/declarations/interpret.js';
import type { Selection } from '../../engine/declarations/reference.js';
import { resolveNow } from '../../engine/declarations/resolve.js';
import { whyUnwatched } from '../../engine/declarations/visibility.js';
import { cannotRead } from '../../links/advice.js';
import type { Settings } from '../../model/config.js';
import { declarationsInTags, declarationText } from '../../model/declarations.js';
import { placesOf, type Kind } from '../../model/kind.js';
import {
  covers,
  placeKey,
  resourceKey,
  type Resource,
  type ResourceRef,
} from '../../model/resource.js';
import { isStatusReason } from '../../model/status.js';
import { quote, slipFor } from '../../model/suggest.js';
import { catalog } from '../../registry/registry.js';
import type { Access } from '../connect/access.js';
import { readerFor } from '../connect/references.js';

// Explains why latebind has no claim for a name or a resource.

const NOT_SEEN =
  'Run "latebind sync" to read it now, and "latebind doctor" to see why no event arrived.';

export async function whyNameIsUnknown(
  text: string,
  ids: Iterable<string>,
  access: Access,
): Promise<string[]> {
  const { settings, sources, reader } = access;
  const known = [...ids].flatMap((id) => {
    const type = catalog.linkTypes.find(({ name }) => id.startsWith(`${name}:`));
    return [id, (type && nameIn(type, id)) ?? id];
  });
  const near = slipFor(text, known);
  const lines = [
    `latebind has seen no declaration for ${quote(text)}.${near ? ` Did you mean ${near}?` : ''}`,
    'If you have tagged a resource, give its ARN, its Google name or <kind>/<name> to learn why the tag has no effect.',
  ];
  for (const type of catalog.linkTypes) {
    const name = nameIn(type, text);
    if (!name || !type.describeUndeclared) continue;
    const found = type.describeUndeclared(name, {
      settings,
      list: (kind, place) => sources.list(kind, place),
      async read(target) {
        const id = type.id(target);
        return (await reader.read(type.scope(target), [{ id, target }])).get(id);
      },
    });
    lines.push(...(await found.catch((error) => [cannotRead('It', error)])));
  }
  return lines;
}

/** The name in a text that is either a name or an ID of this type. */
function nameIn(type: LinkType, text: string): string | undefined {
  const isId = text.startsWith(`${type.name}:`);
  const id = type.familyOf?.(text) ?? text;
  return type.parseName?.(isId ? id.slice(id.lastIndexOf(':') + 1) : text);
}

/** Reads a resource, even one that is not ready. Returns the reasons if that fails. */
export async function readResource(
  text: string,
  selection: Selection,
  { cloud, settings }: Access,
): Promise<Resource | string[]> {
  const reader = readerFor(selection, cloud, settings);
  if (!('refs' in selection)) {
    const regions = selection.region ? reader.settings.regions : settings.regions;
    const found = await resolveNow({ ...reader, settings: { ...reader.settings, regions } }, text);
    return isStatusReason(found) ? [found.message] : found;
  }
  try {
    for (const ref of selection.refs) {
      const account = await reader.sources.canonicalAccount(
        kindNamed(catalog, ref.kind).cloud,
        ref.account,
      );
      const resource = await reader.sources.read({ ...ref, account });
      if (resource) return resource;
    }
    return [`${quote(text)} does not exist. Check its spelling, account and region.`];
  } catch (error) {
    const unwatched = selection.refs
      .slice(0, 1)
      .flatMap((ref) => whyTagsIgnored(ref, settings) ?? []);
    return [...unwatched, cannotRead(quote(text), error)];
  }
}

export async function whyResourceIsUnknown(
  resource: Resource,
  { ledger, settings }: Access,
): Promise<string[]> {
  const { ref, uri, tags, phase, group } = resource;
  const carrier = kindNamed(catalog, ref.kind);
  const ignored = whyTagsIgnored(ref, settings);
  if (phase === 'deleting')
    return [`${uri} is being deleted, so its tags no longer have any effect.`];
  if (!tags)
    return [
      ignored ??
        `The tags of ${uri} cannot be read yet. They take effect once its service returns them.`,
    ];

  const declarations = declarationsInTags(tags, carrier.cloud, keywordsOf(catalog));
  if (declarations.length === 0 && eachEntriesFor(resource, settings).length === 0) {
    return [
      `${uri} declares nothing, and no link uses it. ${howToUse(carrier)}`,
      ...(ignored ? [ignored] : []),
    ];
  }

  const { inherited = {} } = (await ledger.declarers.get(resourceKey(ref)))?.value ?? {};
  const faults = declarations.flatMap((declaration) => {
    const { written } = declaration;
    if (group && inherited[`${written}=${declarationText(declaration)}`]) {
      return `${written} is a copy of the tag on its group, and only the group's tag has an effect. See "latebind explain ${group.kind}/${group.id}".`;
    }
    const parsed = interpret(declaration, { catalog, settings, origin: 'tag', carrier });
    return isStatusReason(parsed) ? `${written}: ${parsed.message}` : [];
  });
  const reasons = [...(ignored ? [ignored] : []), ...faults];
  if (reasons.length > 0) return reasons;

  const place = (await ledger.places.get(placeKey(ref)))?.value;
  const unreached = place?.unreachable && place.failure;
  const { failures = [] } = (await ledger.control('sweep')) ?? {};
  const failure =
    failures.find((one) => one.startsWith(`${ref.kind} in ${ref.account} `)) ?? unreached;
  if (failure) return [`The deployment cannot list it: ${failure}`, 'Run "latebind doctor".'];
  return [
    `${uri} is watched and its declarations are well formed, but latebind has not seen them yet.`,
    NOT_SEEN,
  ];
}

function howToUse(kind: Kind): string {
  const forms = catalog.linkTypes.flatMap((type) => type.forms);
  const own = forms.find(({ carriers }) => Array.isArray(carriers) && carriers.includes(kind.name));
  if (own) return `Declare a link with the tag latebind:${own.keyword}.`;
  const advice = 'name it in a declaration with from=';
  for (const form of forms.filter((one) => one.carriers === 'any' && one.accepts(kind))) {
    const { keyword, sampleName = '' } = form;
    if (kind.cloud === 'aws')
      return `Add a tag such as latebind:${keyword}=${sampleName}, or ${advice}.`;
    const label = sampleName.replaceAll('.', '_');
    if (/^[\w-]+$/.test(label))
      return `Add a label such as latebind-${keyword}=${label}, or ${advice}.`;
  }
  return `To use it, ${advice}.`;
}

function whyTagsIgnored(ref: ResourceRef, settings: Settings): string | undefined {
  const kind = kindNamed(catalog, ref.kind);
  const unwatched = whyUnwatched(kind, ref, settings);
  if (unwatched) return unwatched.message;
  const places = placesOf(kind, settings);
  if (places.some((place) => covers(place, ref))) return undefined;
  const [place, list] = places.some(({ account }) => account === ref.account)
    ? [ref.region, 'regions']
    : [ref.account, 'accounts'];
  return `Tags in ${place} have no effect. Add it to \`${list}\` in the config.`;
}
