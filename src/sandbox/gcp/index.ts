import type { Settings } from '../../model/config.js';
import type { Caller } from '../wire.js';
import type { World } from '../world.js';

/** The simulated Google Cloud, which tests reach as `sandbox.gcp`. */
export class GoogleCloud {
  constructor(readonly world: World) {}

  /** `ports.gcp` for one process. Its calls go through `world.wire.call(caller, …)`. */
  connect(caller: Caller, settings: Settings): undefined {
    void [caller, settings];
    return undefined;
  }
}
