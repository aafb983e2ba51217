/** The path of a parameter of an audited call. */
export function request(path: string): string {
  return `detail.requestParameters.${path}`;
}

/** The path of a member of an audited call's response. */
export function response(path: string): string {
  return `detail.responseElements.${path}`;
}

/**
 * Every value at a dotted path. CloudTrail's letter case is erratic, and it writes a list of one
 * as that one, so case is ignored and lists are walked. A step `key=text` keeps only the objects
 * that have that member.
 */
export function valuesAt(root: unknown, path: string): unknown[] {
  return path
    .split('.')
    .reduce((values, step) => values.flatMap((value) => follow(value, step)), [root]);
}

/** The same, for IDs and names. */
export function textsAt(root: unknown, path: string): string[] {
  return valuesAt(root, path).filter(
    (value): value is string => typeof value === 'string' && value !== '',
  );
}

function follow(value: unknown, step: string): unknown[] {
  if (typeof value !== 'object' || value === null) return [];
  const [key = '', wanted] = step.split('=');
  const members = Object.entries(value as Record<string, unknown>)
    .filter(([name, member]) => name.toLowerCase() === key.toLowerCase() && member !== null)
    .flatMap(([, member]) => member);
  if (wanted === undefined) return members;
  return members.includes(wanted) ? [value] : [];
}
