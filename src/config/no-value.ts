import { formFor } from '../engine/contracts/catalog.js';
import type { Carrier } from '../engine/contracts/offline-rules.js';
import type { ParsedDeclaration } from '../engine/declarations/interpret.js';
import { namedBy } from '../engine/declarations/reference.js';
import type { Settings } from '../model/config.js';
import { ATTRIBUTES } from '../model/resource.js';
import { stateOf, statusReason, type StatusReason } from '../model/status.js';
import { catalog } from '../registry/registry.js';
import { possibleSources, withoutSamples, type PossibleSource } from './possible-sources.js';

/**
 * Returns a reason if a declaration can never get a value, whichever source and target it finds. It
 * calls the form's own `desire`, so it reports the same fault as a deployment would.
 */
export function whyNoValue(
  meaning: ParsedDeclaration,
  carrier: Carrier,
  settings: Settings,
): StatusReason | undefined {
  const { keyword, spec, use, selection } = meaning;
  const { form } = formFor(catalog, keyword);
  const context = { settings, carrier, sources: namedBy(selection) };
  const sources = possibleSources(meaning, carrier);

  for (const targetsFor of form.offline?.possibleLinks?.(spec, context) ?? []) {
    let first: StatusReason | undefined;
    const isRefused = sources.every(({ kind, source }) =>
      targetsFor(source.ref).every((target) => {
        const desire = form.desire(spec, { target, source, kind, use, settings });
        if ('why' in desire) first ??= desire.why;
        return 'why' in desire;
      }),
    );
    if (isRefused && first && stateOf(first) === 'Invalid') {
      return { ...first, message: withoutSamples(first.message) };
    }
  }
  const names = form.offline?.nameTemplates?.(spec) ?? [];
  return form.offline?.whyFutile?.(spec, context) ?? unfilledName(names, sources);
}

/** Finds a placeholder for an attribute that the source lacks. A deployment would wait forever. */
function unfilledName(
  templates: readonly string[],
  sources: readonly PossibleSource[],
): StatusReason | undefined {
  const text = templates.join().toLowerCase();
  const missing = ATTRIBUTES.find(
    (attribute) =>
      text.includes(`@${attribute}@`) &&
      !sources.some(({ kind }) => kind.attributes.includes(attribute)),
  );
  const kind = sources[0]?.kind;
  if (!missing || !kind) return undefined;
  const message = `The kind ${kind.name} has no ${missing} to fill @${missing}@ with. Use one of: ${kind.attributes.join(', ')}.`;
  return statusReason('AttributeMissing', message);
}
