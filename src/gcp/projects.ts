import { z } from 'zod';
import { isNumericId } from '../model/google-name.js';
import type { GcpAccess } from './access.js';
import { path } from './rest.js';

/** What `GcpAccess.projectId` needs in each project. */
export const PROJECT_PERMISSION = 'resourcemanager.projects.get';

const projectSchema = z.object({ projectNumber: z.string() });

/** Asks the configured projects for their numbers, so that no other project is ever named. */
export function projectIds(
  rest: GcpAccess['rest'],
  projects: readonly string[],
): GcpAccess['projectId'] {
  const ids = new Map<string, string>();

  async function learn(project: string): Promise<void> {
    const call = { service: 'cloudresourcemanager', project, path: path`/v1/projects/${project}` };
    ids.set((await rest(call, projectSchema)).projectNumber, project);
  }

  return async (idOrNumber) => {
    if (!isNumericId(idOrNumber)) return idOrNumber;
    const known = new Set(ids.values());
    const unasked = ids.has(idOrNumber) ? [] : projects.filter((project) => !known.has(project));
    const answers = await Promise.allSettled(unasked.map(learn));
    const id = ids.get(idOrNumber);
    // The number may be that of a project that did not answer.
    const doubt = answers.find((answer) => answer.status === 'rejected');
    if (id === undefined && doubt) throw doubt.reason;
    return id ?? idOrNumber;
  };
}
