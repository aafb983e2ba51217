import type { z } from 'zod';

const ZONE = 'Write each zone as "- domain: example.com".';
const LINK = 'Give it a type, as in "api: { dns: api.example.com from=… }".';

/** The message for a value of the wrong shape, where the schema gives none. */
export function describeShape(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== 'invalid_type') return undefined;
  const { input, expected, path = [] } = issue;
  const [section] = path;
  if (input === undefined) return 'This key is missing. Add it.';
  if (section === 'zones' && path.length <= 2) return ZONE;
  if (section === 'links' && path.length === 2) return LINK;
  if (expected === 'array') {
    return `Write it as a list${typeof input === 'string' ? `: [${input}]` : ''}.`;
  }
  return expected === 'string' ? 'Expected a single string.' : 'Expected keys with values.';
}
