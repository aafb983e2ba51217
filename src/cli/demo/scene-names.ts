/** The scenes in playing order. They are listed here so that `--help` need not load them. */
export const SCENE_NAMES = [
  'names',
  'failover',
  'logs',
  'vpcs',
  'addresses',
  'references',
] as const;

export type SceneName = (typeof SCENE_NAMES)[number];
