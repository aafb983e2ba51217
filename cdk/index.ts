export * from './helpers/index.js';
export { Latebind, type QueueName } from './latebind.js';
export type * from './props.js';
export { LatebindSpoke, type LatebindSpokeProps } from './spoke.js';
