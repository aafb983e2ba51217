import type { GcpAccess } from '../../gcp/access.js';
import { createGcpAccess } from '../../gcp/clients.js';
import type { Settings } from '../../model/config.js';
import type { Call, Caller, Fault } from '../wire.js';
import type { World } from '../world.js';
import { ApiError } from './endpoint.js';
import { LinkApis } from './link-apis.js';
import { GoogleResources } from './resources.js';
import { GoogleServer, OPERATOR } from './server.js';

const LONGER_THAN_ANY_TIMEOUT_MS = 60_000;

/** The simulated Google Cloud, which tests reach as `sandbox.gcp`. */
export class GoogleCloud extends GoogleResources {
  readonly links = new LinkApis(this);

  constructor(world: World) {
    super(new GoogleServer(world));
  }

  /** One process's access to Google, as the configured service account. */
  connect(caller: Caller, settings: Settings): GcpAccess {
    const transport = this.server.transport(caller, settings.gcp?.serviceAccount ?? OPERATOR);
    return createGcpAccess({ settings, clock: this.server.world.clock, transport });
  }

  /** Answers 403 to every call about a project, until the returned function is called. */
  forbid(project: string): () => void {
    return this.inject(({ account, operation }) => {
      if (account !== project) return undefined;
      const error = new ApiError(403, 'forbidden', `Required '${operation}' permission.`);
      return { type: 'refuse', error };
    });
  }

  /** Answers as Compute does for a project that it cannot find: with a 404. */
  loseProject(project: string): () => void {
    const error = new ApiError(404, 'notFound', `The resource 'projects/${project}' was not found`);
    return this.inject(({ account }) =>
      account === project ? { type: 'refuse', error } : undefined,
    );
  }

  /** No call is answered in time, until the returned function is called. */
  outage(): () => void {
    return this.inject(() => ({ type: 'delay', ms: LONGER_THAN_ANY_TIMEOUT_MS }));
  }

  private inject(hook: (call: Call) => Fault | undefined): () => void {
    return this.server.world.wire.inject((call) =>
      call.service.endsWith('.googleapis.com') ? hook(call) : undefined,
    );
  }
}
