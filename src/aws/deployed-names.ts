import type { Home } from '../model/config.js';

// Names are fixed, so that spokes and policies can be written without reading the main stack.

/** The start of every rule's name, in the main stack and in the spokes. */
export function rulePrefix(home: Home): string {
  return `${home.stack}-${home.region}-`;
}

/** The bus, beside the main stack, on which other places' events arrive. */
export function inboxName(home: Home): string {
  return `${home.stack}-inbox`;
}

export function inboxArn(home: Home): string {
  return `arn:${home.partition}:events:${home.region}:${home.account}:event-bus/${inboxName(home)}`;
}
