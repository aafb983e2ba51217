import type { Fake } from './cloud.js';

/** By the name under which tests reach each: `sandbox.aws.<name>`. */
export const linkFakes = {} satisfies Record<string, Fake>;
