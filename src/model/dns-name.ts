import { domainToASCII } from 'node:url';

const LABEL = /^[a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9_])?$/;
const MAX_LENGTH = 253;

/** The one spelling of a name: lower case, punycode, no final dot. Undefined if it is no name. */
export function canonicalName(text: string): string | undefined {
  const wildcard = text.startsWith('*.');
  const typed = wildcard ? text.slice(2) : text;
  // domainToASCII is a URL parser: it would cut at these characters, or decode them.
  if (/[\s/\\?#%:@]/.test(typed)) return undefined;
  // It also takes a numeric last label for an IP address, hence the label added and cut again.
  const ascii = domainToASCII(`${typed.replace(/[.。]$/, '')}.x`).slice(0, -2);
  const name = wildcard ? `*.${ascii}` : ascii;
  const valid = name.length <= MAX_LENGTH && ascii.split('.').every((label) => LABEL.test(label));
  return valid ? name : undefined;
}

/** A host that a cloud reported, in the spelling that comparisons use. */
export function plainHost(host: string): string {
  return host.toLowerCase().replace(/\.$/, '');
}

/** Whether `name` is `domain` or lies below it. */
export function isWithin(name: string, domain: string): boolean {
  return name === domain || name.endsWith(`.${domain}`);
}
