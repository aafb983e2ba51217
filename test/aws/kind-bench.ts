import { afterEach } from '@jest/globals';
import { hintsFromAwsEvent } from '../../src/aws/events.js';
import { eventRules } from '../../src/deploy/event-rules.js';
import type { ConfigInput, Settings } from '../../src/model/config.js';
import { placesOf } from '../../src/model/kind.js';
import type { ResourceRef } from '../../src/model/resource.js';
import { awsKinds, awsWriters } from '../../src/registry/registry.js';
import { matchesPattern } from '../../src/sandbox/event-pattern.js';
import { Sandbox, type SandboxOptions } from '../../src/sandbox/sandbox.js';
import { collect } from '../../src/util/collect.js';

export const HOUR = 3_600_000;
export const EVERY_KIND = [
  'default',
  ...awsKinds.flatMap((kind) => (kind.optional ? kind.name : [])),
];

export function awsKind(name: string) {
  return awsKinds.find((kind) => kind.name === name)!;
}

export function hintsOf(event: unknown, settings: Settings) {
  return hintsFromAwsEvent(event, { kinds: awsKinds, writers: awsWriters, settings });
}

export function rulesMatching(event: unknown, settings: Settings) {
  return eventRules(settings)
    .filter(({ pattern }) => matchesPattern(pattern, event))
    .map(({ name }) => name);
}

let open: Sandbox | undefined;
afterEach(() => {
  open?.dispose();
  open = undefined;
});

/** A sandbox for one test, in which kinds are called directly. */
export function kindBench(config: ConfigInput = {}, options?: SandboxOptions) {
  const sandbox = (open = new Sandbox({ kinds: EVERY_KIND, ...config }, options));
  const { settings } = sandbox;
  const access = sandbox.access('sweep');

  return {
    sandbox,
    settings,
    aws: sandbox.aws,
    read: ({ ref }: { ref: ResourceRef }) => sandbox.complete(awsKind(ref.kind).read(access, ref)),
    list: (name: string, place = placesOf(awsKind(name), settings)[0]!, ids?: string[]) =>
      sandbox.complete(collect(awsKind(name).list(access, place, ids))),
    /** The events since the last call that the rules deliver, each with its hints. */
    delivered: () =>
      sandbox.bus.emitted
        .splice(0)
        .filter((event) => rulesMatching(event, settings).length > 0)
        .map((event) => ({ event, hints: hintsOf(event, settings) })),
  };
}
