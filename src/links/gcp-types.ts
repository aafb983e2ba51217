import type { LinkType } from '../engine/link-type.js';

export const gcpLinkTypes: readonly LinkType[] = [];
