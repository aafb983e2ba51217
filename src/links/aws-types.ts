import type { LinkType } from '../engine/link-type.js';

export const awsLinkTypes: readonly LinkType[] = [];
