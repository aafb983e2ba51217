import { globalRegion } from '../../aws/clients.js';
import { whyTagIsRefused } from '../../config/tag-refusal.js';
import { formFor } from '../../engine/contracts/catalog.js';
import { interpret } from '../../engine/declarations/interpret.js';
import type { Settings } from '../../model/config.js';
import { declarationsInTags } from '../../model/declarations.js';
import { GLOBAL, type Resource, type Tags } from '../../model/resource.js';
import { isStatusReason } from '../../model/status.js';
import type { Match } from '../../records/inventory.js';
import { awsKinds, catalog, gcpKinds } from '../../registry/registry.js';
import { groupBy } from '../../util/collect.js';
import { asWords } from './entries.js';
import { skipped, type Candidate, type Proposal } from './propose.js';

const MOST_TAGS = { aws: 50, gcp: 64 } as const;
const INSTEAD = 'Use --write for it.';

/** The tags to add to one resource, and the command that adds them. */
export interface Tagging {
  readonly resource: string;
  readonly account: string;
  readonly tags: Tags;
  readonly command: string;
}

/** A tag's names, with the options that they share. */
interface Slot {
  readonly key: string;
  readonly names: readonly string[];
  readonly options: Proposal['options'];
}

/** Turns proposals into tags. A record that a tag cannot declare is skipped, with all of its pool. */
export function asTags(
  given: readonly Candidate[],
  settings: Settings,
): { candidates: Candidate[]; taggings: Tagging[] } {
  const planned = new Map<Resource, { source: Match; slots: readonly Slot[] }>();
  const candidates = given.map((candidate) => {
    if (new Set(candidate.proposals.map(({ source }) => source.resource.ref.account)).size > 1)
      return skipped(candidate, `Tags pool the resources of only one account. ${INSTEAD}`);
    const next = [];
    for (const proposal of candidate.proposals) {
      const { source } = proposal;
      const slots = planned.get(source.resource)?.slots ?? [];
      const more = withName(slots, candidate.name, proposal, settings);
      if (typeof more === 'string') return skipped(candidate, more);
      next.push({ source, slots: more });
    }
    for (const one of next) planned.set(one.source.resource, one);
    return candidate;
  });
  const taggings = [...planned.values()].map(({ source, slots }): Tagging => {
    const tags = tagsOf(slots, source);
    const command = commandFor(source, tags, settings).map(shellWord).join(' ');
    return { resource: source.resource.uri, account: source.resource.ref.account, tags, command };
  });
  return { candidates, taggings };
}

/** The lines of a shell script. */
export function script(taggings: readonly Tagging[]): string[] {
  return [...groupBy(taggings, ({ account }) => account)].flatMap(([account, own]) => [
    `# With credentials for ${account}:`,
    ...own.map(({ command }) => command),
  ]);
}

/** The resource's slots with one more name, or why it cannot have that. */
function withName(
  slots: readonly Slot[],
  name: string,
  { source, options: given }: Proposal,
  settings: Settings,
): Slot[] | string {
  const { resource, kind } = source;
  if (kind.cloud === 'gcp' && !gcpKinds.find((one) => one === kind)?.labelCommand)
    return `No command adds just one label to a ${kind.name}. ${INSTEAD}`;
  if (!resource.tags) return 'Its tags cannot be read now. Try again.';
  // Most services refuse `*` in a tag.
  const options = name.startsWith('*.') ? { ...given, wildcard: 'true' } : given;
  const alone = { key: freeKey(slots, source), names: [name.replace(/^\*\./, '')], options };
  const refusal = whyRefused(alone, source) ?? whyDenied(alone, name, source, settings);
  if (refusal) return refusal;

  const shares = (slot: Slot): boolean => asWords([], slot.options) === asWords([], options);
  const last = kind.cloud === 'aws' ? slots.findLast(shares) : undefined;
  const longer = last && { ...last, names: [...last.names, ...alone.names] };
  if (longer && !whyRefused(longer, source))
    return slots.map((slot) => (slot === last ? longer : slot));
  const keys = Object.keys({ ...resource.tags, ...tagsOf([...slots, alone], source) });
  return keys.filter((key) => !key.startsWith('aws:')).length > MOST_TAGS[kind.cloud]
    ? `${resource.uri} has no room for another tag. ${INSTEAD}`
    : [...slots, alone];
}

function freeKey(slots: readonly Slot[], { resource, kind }: Match): string {
  const existing = declarationsInTags(resource.tags ?? {}, kind.cloud, ['dns']);
  const used = new Set([...existing, ...slots].map(({ key }) => key));
  let key = 'latebind:dns';
  for (let count = 2; used.has(key); count += 1) key = `latebind:dns:${count}`;
  return key;
}

function tagsOf(slots: readonly Slot[], { kind }: Match): Tags {
  return Object.fromEntries(
    slots.flatMap(({ key, names, options }): [string, string][] => {
      if (kind.cloud === 'aws') return [[key, asWords(names, options) ?? '']];
      const label = key.replaceAll(':', '-');
      return [
        [label, names.join().replaceAll('.', '_')],
        ...Object.entries(options).map(([option, value]): [string, string] => [
          `${label}_${option}`,
          value,
        ]),
      ];
    }),
  );
}

function whyRefused(slot: Slot, source: Match): string | undefined {
  const { kind } = source;
  if (asWords([], slot.options) === undefined)
    return `A tag cannot have a space or comma in set=. ${INSTEAD}`;
  if (kind.cloud === 'gcp' && slot.names.join().includes('_'))
    return `A label cannot have _ in a name. ${INSTEAD}`;
  const advice = { characters: {}, otherwise: INSTEAD };
  return Object.entries(tagsOf([slot], source))
    .map(([key, text]) => whyTagIsRefused(key, text, kind, kind.name, advice))
    .find(Boolean);
}

/** A tag has fewer rights than the entry that was proved. */
function whyDenied(
  slot: Slot,
  name: string,
  source: Match,
  settings: Settings,
): string | undefined {
  const { resource, kind } = source;
  const [declaration] = declarationsInTags(tagsOf([slot], source), kind.cloud, ['dns']);
  const parsed =
    declaration && interpret(declaration, { catalog, settings, origin: 'tag', carrier: kind });
  if (!parsed || isStatusReason(parsed)) return parsed?.message ?? `A tag cannot declare ${name}.`;
  const context = { settings, slot: parsed.slot, claimant: resource.ref.account };
  return formFor(catalog, 'dns').form.preview(parsed.spec, context).find(isStatusReason)?.message;
}

function commandFor({ resource, kind }: Match, tags: Tags, { home }: Settings): string[] {
  const { ref, uri, attributes } = resource;
  const gcloud = gcpKinds.find((one) => one === kind)?.labelCommand?.(ref);
  if (gcloud) {
    const labels = Object.entries(tags).map((pair) => pair.join('='));
    return ['gcloud', ...gcloud, `--project=${ref.account}`, `--update-labels=${labels.join()}`];
  }
  const { taggedIn = globalRegion(home.partition) } = awsKinds.find((one) => one === kind) ?? {};
  return [
    ...['aws', 'resourcegroupstaggingapi', 'tag-resources'],
    ...['--region', ref.region === GLOBAL ? taggedIn : ref.region],
    ...['--resource-arn-list', attributes.arn ?? uri, '--tags', JSON.stringify(tags)],
  ];
}

function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
