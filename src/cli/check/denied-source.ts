import { UNKNOWN_HOME } from '../../config/check.js';
import { formFor, kindNamed } from '../../engine/contracts/catalog.js';
import type { Claimant, Form } from '../../engine/contracts/link-type.js';
import type { NamedSource } from '../../engine/contracts/offline-rules.js';
import type { ParsedDeclaration } from '../../engine/declarations/interpret.js';
import { namedBy } from '../../engine/declarations/reference.js';
import { whyNotShared } from '../../engine/declarations/selection.js';
import { whyUnwatched } from '../../engine/declarations/visibility.js';
import { isNumericId } from '../../model/google-name.js';
import type { StatusReason } from '../../model/status.js';
import { catalog } from '../../registry/registry.js';
import { ifAll, whyNoneWatched, whyNoPlace } from './unwatched.js';

/** Returns a reason if the config denies every source that a reference or selector could match. */
export function deniedSource(
  { keyword, selection, trustedSource }: ParsedDeclaration,
  context: Claimant,
): StatusReason | undefined {
  if (!selection) return undefined;
  const { form } = formFor(catalog, keyword);
  const { settings } = context;
  // Without a claimant, `shared` does not apply.
  const asker = trustedSource ? { ...context, claimant: undefined } : context;
  const sources = namedBy(selection);
  const denial = ifAll(sources.map((source) => denialOf(source, form, asker)));
  if ('refs' in selection) return denial;
  return (
    whyNoneWatched(sources, settings) ??
    whyNoPlace(selection, (kind) => form.accepts(kind), settings) ??
    denial
  );
}

function denialOf(source: NamedSource, form: Form, context: Claimant): StatusReason | undefined {
  const { ref, uri } = source;
  const refusal = form.offline?.whyNotFrom?.(source, context.settings);
  if (!ref || !uri) return refusal;
  const kind = kindNamed(catalog, ref.kind);
  // A project number cannot be resolved to its ID offline, so give it the benefit of the doubt.
  if (kind.cloud === 'gcp' && isNumericId(ref.account)) return undefined;
  const { settings, claimant } = kind.cloud === 'aws' ? atHomeIn(ref.account, context) : context;
  // `shared` matches a resource's canonical name, and a Google name may have been typed otherwise.
  const canTell = kind.cloud === 'aws' || settings.shared.length === 0;
  return (
    whyUnwatched(kind, ref, settings) ??
    refusal ??
    (canTell && !form.permitsSources ? whyNotShared(ref, uri, claimant, settings) : undefined)
  );
}

/** If the stack's account is unknown, assumes that an account not in `accounts` is the stack's. */
export function atHomeIn(account: string | undefined, context: Claimant): Claimant {
  const { settings, claimant } = context;
  const isKnown = settings.home.account !== UNKNOWN_HOME.account;
  if (!account || isKnown || settings.accounts.includes(account)) return context;
  return {
    ...context,
    settings: { ...settings, home: { ...settings.home, account } },
    claimant: claimant === UNKNOWN_HOME.account ? account : claimant,
  };
}
