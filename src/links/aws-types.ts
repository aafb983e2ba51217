import type { LinkType } from '../engine/link-type.js';
import { association } from './association/association.js';
import { logs } from './logs.js';
import { parameter } from './parameter.js';

export const awsLinkTypes: readonly LinkType[] = [association, logs, parameter];
