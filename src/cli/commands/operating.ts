import type { CommandSpec } from '../command.js';

/** The commands that talk to a deployment, and `demo`. */
export const operatingCommands: readonly CommandSpec[] = [];
