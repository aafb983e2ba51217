/** In the order in which they play. Apart from the scenes, so that `--help` loads none. */
export const SCENE_NAMES = ['names', 'logs', 'vpcs', 'addresses', 'references'] as const;

export type SceneName = (typeof SCENE_NAMES)[number];
