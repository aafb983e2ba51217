import type { GcpKind } from '../kind.js';

export const gcpKinds: readonly GcpKind[] = [];
