import { isUnreadable } from '../../model/listing.js';
import { resourceKey, type Resource } from '../../model/resource.js';
import { isStatusReason, statusReason, type StatusReason } from '../../model/status.js';
import { listSome } from '../../model/suggest.js';
import { CLOUD_CONCURRENCY, concurrently } from '../../util/concurrently.js';
import { errorText } from '../../util/error-text.js';
import { kindNamed } from '../contracts/catalog.js';
import type { Lookup } from '../contracts/link-type.js';
import type { Sources } from '../contracts/ports.js';
import { interpretReference, type ParseContext } from './interpret.js';
import { matchesSearch } from './search.js';
import { select, type SelectionContext } from './selection.js';
import { whyUnwatched } from './visibility.js';

export interface Reader extends ParseContext {
  readonly sources: Sources;
}

/** The one ready resource that a reference or selector means now, straight from the cloud. */
export async function resolveNow(
  reader: Reader,
  text: string,
  limits: Pick<SelectionContext, 'vicinity' | 'confinedTo'> = {},
): Promise<Resource | StatusReason> {
  const { catalog, settings } = reader;
  const selection = interpretReference(text, reader);
  if (isStatusReason(selection)) return selection;
  const context = { ...limits, catalog, settings, lookup: directLookup(reader), fits: () => true };
  const { resources, why: missing } = await select(selection, context);
  const [resource] = resources;
  if (!resource) return missing ?? statusReason('SourceNotFound', `${text} does not exist yet.`);
  return whyNotReady(resource) ?? resource;
}

export function whyNotReady({ uri, phase, cause, ambiguous }: Resource): StatusReason | undefined {
  if (ambiguous) {
    const message = `${uri} stands for ${listSome(ambiguous)}. Name one of them instead.`;
    return statusReason('AmbiguousSource', message);
  }
  if (phase === 'ready') return undefined;
  const message = cause
    ? `${uri} ${cause}. Until that changes, no link is made to it, and any that it has is kept.`
    : `${uri} is not ready yet. This resolves by itself once it is.`;
  return { reason: 'SourceNotReady', message, ...(phase === 'unavailable' && { broken: true }) };
}

function directLookup({ catalog, settings, sources }: Reader): Lookup {
  return {
    canonicalAccount: (cloud, account) => sources.canonicalAccount(cloud, account),

    addresses: () => Promise.resolve(undefined),

    async get(ref) {
      const unwatched = whyUnwatched(kindNamed(catalog, ref.kind), ref, settings);
      if (unwatched) return { presence: 'doubtful', why: unwatched };
      try {
        const resource = await sources.read(ref);
        if (!resource || resource.phase === 'deleting') return { presence: 'absent' };
        return { presence: 'present', resource };
      } catch (error) {
        const message = `${ref.kind}/${ref.id} cannot be read: ${errorText(error)}`;
        return { presence: 'doubtful', why: statusReason('ReadFailed', message) };
      }
    },

    async search(search) {
      const matches: Resource[] = [];
      let incomplete: StatusReason | undefined;
      await concurrently(
        search.within,
        async ({ kind, place }) => {
          try {
            for await (const resource of sources.list(kind, place)) {
              if (!isUnreadable(resource) && matchesSearch(search, resource))
                matches.push(resource);
            }
          } catch (error) {
            const where = `${kind} in ${place.account} (${place.region})`;
            incomplete ??= statusReason(
              'ReadFailed',
              `${where} cannot be listed: ${errorText(error)}`,
            );
          }
        },
        CLOUD_CONCURRENCY,
      );
      matches.sort((a, b) => (resourceKey(a.ref) < resourceKey(b.ref) ? -1 : 1));
      return { matches, incomplete };
    },
  };
}
