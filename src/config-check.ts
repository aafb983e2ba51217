import { formFor } from './engine/catalog.js';
import { interpretEntry } from './engine/entry.js';
import { configSchema, type Config, type Home, type Settings } from './model/config.js';
import { isVerdict, stateOf } from './model/status.js';
import { quote, suggest } from './model/suggest.js';
import { catalog } from './registry.js';

export interface ConfigFault {
  /** The keys and indexes that lead to the field. */
  readonly path: readonly (string | number)[];
  readonly message: string;
}

export type ConfigCheck =
  | { readonly config: Config; readonly faults?: undefined }
  | { readonly config?: undefined; readonly faults: readonly ConfigFault[] };

/** Stands for the stack's place in checks that run before it is known. */
export const UNKNOWN_HOME: Home = {
  account: 'the account of the stack',
  region: 'the region of the stack',
  partition: 'aws',
  stack: 'Latebind',
};

/** Checks a config against its schema, the known kinds, and the rules of its `links`. */
export function checkConfig(input: unknown): ConfigCheck {
  const parsed = configSchema.safeParse(input);
  if (!parsed.success) {
    const faults = parsed.error.issues.map((issue) => {
      const key = issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [];
      const path = [...issue.path, ...key].filter((step) => typeof step !== 'symbol');
      return { path, message: issue.message };
    });
    return { faults };
  }
  const settings = { ...parsed.data, home: UNKNOWN_HOME };
  const faults = [...unknownKinds(settings), ...faultyLinks(settings)];
  return faults.length > 0 ? { faults } : { config: parsed.data };
}

/** `zones[0].domain` */
export function fieldName(path: ConfigFault['path']): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`));
  return steps.join('').replace(/^\./, '');
}

function unknownKinds({ kinds = [] }: Settings): ConfigFault[] {
  const known = catalog.kinds.map(({ name }) => name);
  return kinds.flatMap((name, index) =>
    known.includes(name)
      ? []
      : {
          path: ['kinds', index],
          message: `There is no kind ${quote(name)}. ${suggest(name, known)}`,
        },
  );
}

function faultyLinks(settings: Settings): ConfigFault[] {
  return Object.entries(settings.links).flatMap(([name, entry]) =>
    interpretEntry(entry, 'config', { catalog, settings }).flatMap(({ key, meaning }) => {
      const path = key === undefined ? ['links', name] : ['links', name, key];
      if (isVerdict(meaning)) return { path, message: meaning.message };
      const { form } = formFor(catalog, meaning.keyword);
      // What the allow-lists deny is no fault of the file: narrowing one must stay deployable.
      return form
        .preview(meaning.spec, { settings, slot: meaning.slot, claimant: undefined })
        .filter(isVerdict)
        .filter((found) => stateOf(found) === 'Invalid')
        .map(({ message }) => ({ path, message }));
    }),
  );
}
