import type { Fake } from './cloud.js';

/** By the name under which tests reach each: `sandbox.aws.<name>`. */
export const endpointFakes = {} satisfies Record<string, Fake>;
