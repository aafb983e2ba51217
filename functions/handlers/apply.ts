import { workerHandler } from '../worker.js';

export const handler = workerHandler('apply');
