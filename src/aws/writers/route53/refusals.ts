import { refused, STALE } from '../../../engine/contracts/outcomes.js';
import type { Outcome } from '../../../engine/contracts/writer.js';
import type { Edit } from '../../../links/dns/edits.js';
import { errorText } from '../../../util/error-text.js';
import { plainName } from './names.js';

/** What an error means for the batch that caused it. */
export type Diagnosis =
  | { readonly type: 'throttled' }
  /** It concerns every link of the batch. */
  | { readonly type: 'all'; readonly outcome: (edit: Edit) => Outcome }
  /**
   * Only some links are at fault. If `named` does not say which, the batch is split to find them.
   */
  | {
      readonly type: 'some';
      readonly named: ReadonlyMap<string, Outcome>;
      readonly alone: Outcome;
    };

const SUBJECT = /(?:name='|with DNS name )([^'\s]+)/;
const CHANGED_SINCE_READ =
  /but it already exists|but it was not found|do not match the current values|conflicting RRSet|conflicts with other records/;
/**
 * AWS does not document these messages. Each pattern has a space, so that it cannot match a DNS
 * name.
 */
const OVER_QUOTA =
  /\blimits? (of|on|exceeded|reached)|\bexceed\w* (the |its )?(limit|quota|max)|\bmore than \d+ /i;
const MAX_QUOTE = 500;

export function diagnose(error: unknown): Diagnosis {
  const { name, message, $metadata } = error as Error & { $metadata?: { httpStatusCode?: number } };
  const text = errorText(error);
  switch (name) {
    case 'Throttling':
    case 'ThrottlingException':
    case 'PriorRequestNotComplete':
      return { type: 'throttled' };
    case 'NoSuchHostedZone': {
      const gone = refused('ZoneNotFound', 'The hosted zone no longer exists.');
      return { type: 'all', outcome: ({ remove }) => (remove.length > 0 ? STALE : gone) };
    }
    case 'AccessDenied':
    case 'AccessDeniedException': {
      if (message.includes('can only be managed through')) {
        const why = `${refusal(text)} Another service, such as AWS Cloud Map, manages the zone. Use another zone.`;
        return { type: 'all', outcome: () => refused('UnsupportedTarget', why) };
      }
      const remedy = 'Deploy the current config, and check for a policy that denies this name.';
      const alone = refused('MissingPermission', `${refusal(text)} ${remedy}`);
      return { type: 'some', named: new Map(), alone };
    }
    case 'NoSuchHealthCheck': {
      const remedy =
        'Its health check does not exist. Correct health-check=, or remove the check from the record.';
      const alone = refused('WriteRefused', `${refusal(text)} ${remedy}`);
      return { type: 'some', named: new Map(), alone };
    }
    case 'LimitsExceeded':
      return { type: 'some', named: new Map(), alone: quotaFull(text) };
    case 'InvalidChangeBatch':
    case 'InvalidInput':
    case 'Unknown': // What the SDK makes of an older form of InvalidChangeBatch.
      if (isRefusal($metadata?.httpStatusCode)) {
        return { type: 'some', named: namedIn(message), alone: outcomeOf(message) };
      }
  }
  const outcome: Outcome = isRefusal($metadata?.httpStatusCode)
    ? refused('WriteRefused', refusal(text))
    : { status: 'unknown', message: text };
  return { type: 'all', outcome: () => outcome };
}

/** Only a client error shows that nothing was applied. */
function isRefusal(status = 0): boolean {
  return status >= 400 && status < 500 && status !== 408;
}

/** The message is a bracketed list of sentences, most of which name a set. */
function namedIn(message: string): Map<string, Outcome> {
  const named = new Map<string, Outcome>();
  for (const sentence of message.replace(/^\[(.*)\]$/s, '$1').split(/, (?=[A-Z])/)) {
    const subject = SUBJECT.exec(sentence)?.[1];
    // Keep a name's first error, because a refused DELETE also makes its CREATE fail.
    if (subject && !named.has(plainName(subject)))
      named.set(plainName(subject), outcomeOf(sentence));
  }
  return named;
}

function outcomeOf(text: string): Outcome {
  if (CHANGED_SINCE_READ.test(text)) return STALE;
  if (OVER_QUOTA.test(text)) return quotaFull(text);
  const remedy = "Check the zone's record protections, change guardrails and quota.";
  return refused('WriteRefused', `${refusal(text)} ${remedy}`);
}

function quotaFull(text: string): Outcome {
  const remedy = 'Remove records or have the quota raised; each sweep tries again.';
  return refused('QuotaFull', `${refusal(text)} ${remedy}`);
}

function refusal(text: string): string {
  return `Route 53 refused the change: ${text.slice(0, MAX_QUOTE).replace(/\.$/, '')}.`;
}
