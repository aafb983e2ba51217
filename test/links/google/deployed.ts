import { afterEach, expect } from '@jest/globals';
import type { ConfigInput } from '../../../src/model/config.js';
import { GCP, isGoogleWrite, sandbox, useSandbox } from '../../gcp/writers/harness.js';

export { isGoogleWrite, sandbox };

export const project = 'acme';

/** A sandbox for each test, which must end with no dead letter. */
export function useDeployment() {
  afterEach(() => expect(sandbox.stack.deadLetters).toEqual([]));
  useSandbox();
}

/** Deploys these `links`, and lets all that follows happen. */
export async function deploy(links: ConfigInput['links'], rest: ConfigInput = {}) {
  await sandbox.deploy({ config: { gcp: GCP, ...rest, links } }).runUntilIdle();
}

/** Lets all that is pending happen, and gives the status rows. */
export async function settled() {
  await sandbox.runUntilIdle();
  return sandbox.status();
}

/** The operations of the writes that were sent to Google. */
export function writes() {
  return sandbox.wire.calls.filter(isGoogleWrite).map(({ operation }) => operation);
}

export const mentioning = (text: string) => expect.stringContaining(text);
