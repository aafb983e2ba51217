export { LatebindLink, type LatebindLinkProps } from './link.js';
export type * from './options.js';
export { LatebindReference, type LatebindReferenceProps } from './reference.js';
export { LatebindTags, type LatebindTagsProps } from './tags.js';
