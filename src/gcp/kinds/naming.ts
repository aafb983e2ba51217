import {
  isNumericId,
  parseNameIn,
  type GoogleCollection,
  type GoogleName,
} from '../../model/google-name.js';
import type { ResourceRef } from '../../model/resource.js';
import type { GcpKind } from '../kind.js';

/** The reference forms of a kind whose resources lie in one collection. */
export function namedIn(kind: string, within: GoogleCollection): Pick<GcpKind, 'parse' | 'nameIn'> {
  return {
    parse(reference) {
      const name = parseNameIn(within, reference);
      return name && !isNumericId(name.name) ? refTo(kind, name) : undefined;
    },
    // Events name a resource by its name, so one given by its numeric ID has to be searched for.
    nameIn(reference) {
      const name = parseNameIn(within, reference)?.name;
      return name && isNumericId(name) ? name : undefined;
    },
  };
}

export function refTo(kind: string, { project, location, name }: GoogleName): ResourceRef {
  return { kind, account: project, region: location, id: name };
}
