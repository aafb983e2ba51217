import type { Selection } from '../../engine/declarations/reference.js';
import { resourceKey, type Resource } from '../../model/resource.js';
import { isStatusReason } from '../../model/status.js';
import type { Access } from '../connect/access.js';
import { parseSelection } from '../connect/references.js';
import { readEntries, type Entry } from '../status/entries.js';
import { isNamed } from '../status/matching.js';
import { eachEntryOf, hasEachEntries, matchEachEntries, type EachMatch } from './each.js';
import { subjectsIn } from './subjects.js';
import { readResource, whyNameIsUnknown, whyResourceIsUnknown } from './unknown.js';

/** The entries that match an argument, or the reasons why none does. */
export interface Finding {
  readonly subject: string;
  readonly entries: readonly Entry[];
  readonly unknown: readonly string[];
  /** If the argument is a resource: how it fares with the `each` entries of its kind. */
  readonly each: readonly EachMatch[];
}

type Test = (entry: Entry) => boolean;

export async function findSubjects(
  words: readonly string[],
  access: Access,
  report: (text: string) => void,
): Promise<Finding[]> {
  const { ledger, settings } = access;
  // All the words may be one argument, since a `links` entry's name can contain spaces.
  const whole = words.join(' ');
  const subjects = subjectsIn(words, settings.home);
  const tests = [whole, ...subjects].flatMap((text) => [
    isMeant(text, access),
    involves(parseSelection(text, settings.home)),
  ]);
  const ids = new Set<string>();
  const keep = (entry: Entry): boolean => {
    if (entry.row.id !== null) ids.add(entry.row.id);
    return tests.some((test) => test(entry));
  };
  const candidates = await readEntries(ledger, { keep }, report);

  const findings: Finding[] = [];
  for (const subject of candidates.some(isCalled(whole, access)) ? [whole] : subjects) {
    const found = await find(subject, candidates, ids, access);
    findings.push({ subject, entries: [], unknown: [], each: [], ...found });
  }
  return findings;
}

async function find(
  text: string,
  candidates: readonly Entry[],
  ids: ReadonlySet<string>,
  access: Access,
): Promise<Partial<Finding>> {
  const { settings, ledger } = access;
  const named = candidates.filter(isMeant(text, access));
  const selection = parseSelection(text, settings.home);
  if (isStatusReason(selection)) {
    if (named.length > 0) return { entries: named };
    const meantAsResource = /^arn:|^[\w-]+\/|^where:/.test(text);
    return {
      unknown: meantAsResource ? [selection.message] : await whyNameIsUnknown(text, ids, access),
    };
  }
  // Try the ledger first. It also has resources that were deleted or that the caller cannot read.
  const remembered = named.length > 0 ? named : candidates.filter(involves(selection));
  if (remembered.length > 0) {
    const keys = hasEachEntries(settings) ? remembered.flatMap(resourcesOf) : [];
    const records = await ledger.resources.getMany(keys.filter(isKeyOf(selection)));
    const resources = [...records.values()].flatMap(({ value }) => value.resource ?? []);
    return {
      entries: remembered,
      each: resources.flatMap((one) => matchEachEntries(one, settings)),
    };
  }

  const resource = await readResource(text, selection, access);
  if (Array.isArray(resource)) return { unknown: resource };
  const entries = await entriesOf(resource, access);
  const unknown = entries.length > 0 ? [] : await whyResourceIsUnknown(resource, access);
  return { entries, unknown, each: matchEachEntries(resource, settings) };
}

function entriesOf({ ref }: Resource, { ledger }: Access): Promise<Entry[]> {
  const key = resourceKey(ref);
  return readEntries(ledger, {
    keep: (entry) => resourcesOf(entry).includes(key),
    narrow: ({ declarer, source }) =>
      key === declarer || key === (source && resourceKey(source.ref)),
  });
}

/** Whether an entry has exactly this ID, declarer, source or `each` entry. */
function isCalled(text: string, { settings }: Access): Test {
  return ({ row, key }) =>
    [row.id, row.declaredBy, row.source, eachEntryOf(key, settings)].includes(text);
}

function isMeant(text: string, access: Access): Test {
  const tests = [isNamed(text, access.settings), isCalled(text, access)];
  return (entry) => tests.some((test) => test(entry));
}

function involves(selection: ReturnType<typeof parseSelection>): Test {
  if (isStatusReason(selection)) return () => false;
  return (entry) => resourcesOf(entry).some(isKeyOf(selection));
}

function isKeyOf(selection: Selection): (key: string) => boolean {
  if ('refs' in selection) return (key) => selection.refs.some((ref) => resourceKey(ref) === key);
  return (key) =>
    key.startsWith(`${selection.kinds?.[0]}/`) &&
    key.split('/').slice(3).join('/') === selection.name;
}

/** The keys of an entry's declarer and source. */
function resourcesOf({ declarer, claim }: Entry): string[] {
  return claim?.source ? [declarer, resourceKey(claim.source.ref)] : [declarer];
}
