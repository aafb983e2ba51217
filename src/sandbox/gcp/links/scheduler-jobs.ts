import { z } from 'zod';
import { parseNameIn } from '../../../model/google-name.js';
import { GLOBAL } from '../../../model/resource.js';
import { Store } from '../../store.js';
import { nameOf } from '../collection.js';
import { ApiError, type ApiCall } from '../endpoint.js';
import type { GoogleResources } from '../resources.js';
import { checked } from './request-body.js';

const ANYWHERE = { account: '', region: GLOBAL };
const JOBS_PATH = '/v1/projects/{project}/locations/{location}/jobs';
const JOB_PATH = `${JOBS_PATH}/{name}`;
const TOPICS = { service: 'pubsub', collection: 'topics', scopes: [undefined] };

const fieldsSchema = z
  .strictObject({
    description: z.string().max(500),
    schedule: z.string(),
    timeZone: z.string(),
    retryConfig: z.looseObject({}),
    httpTarget: z.looseObject({ uri: z.url() }),
    pubsubTarget: z.strictObject({
      topicName: z.string(),
      data: z.base64().optional(),
      attributes: z.record(z.string(), z.string()).optional(),
    }),
  })
  .partial();

type JobFields = z.output<typeof fieldsSchema>;

export interface JobDoc extends JobFields {
  readonly name: string;
  readonly state: 'ENABLED' | 'PAUSED' | 'UPDATE_FAILED';
}

/** Cloud Scheduler's jobs, by relative name. */
export class SchedulerJobs {
  private readonly store: Store<JobDoc>;

  constructor(private readonly resources: GoogleResources) {
    const { server } = resources;
    const service = 'cloudscheduler';
    this.store = new Store(server.world.clock);
    server.serve({
      service,
      method: 'GET',
      path: JOB_PATH,
      permissions: ['cloudscheduler.jobs.get', 'cloudscheduler.jobs.fullView'],
      answer: ({ params, asOf }) => this.get(jobUri(params), asOf),
    });
    server.serve({
      service,
      method: 'POST',
      path: JOBS_PATH,
      permissions: ['cloudscheduler.jobs.create'],
      answer: ({ params, body, actor }) => {
        const parent = z.string().startsWith(jobUri({ ...params, name: '' }));
        const { name, ...fields } = checked(fieldsSchema.extend({ name: parent }), body);
        if (this.find(name)) throw new ApiError(409, undefined, `Job ${name} already exists.`);
        return this.put(name, fields, actor);
      },
    });
    server.serve({
      service,
      method: 'PATCH',
      path: JOB_PATH,
      query: ['updateMask'],
      permissions: ['cloudscheduler.jobs.update'],
      answer: ({ params, query, body, actor }) => {
        const { name } = this.get(jobUri(params));
        const fields = checked(fieldsSchema, body);
        // A field in the mask is replaced as a whole, and cleared if the body lacks it.
        const mask = checked(z.array(fieldsSchema.keyof()), query.updateMask?.split(','));
        return this.put(name, Object.fromEntries(mask.map((key) => [key, fields[key]])), actor);
      },
    });
    server.serve({
      service,
      method: 'DELETE',
      path: JOB_PATH,
      permissions: ['cloudscheduler.jobs.delete'],
      answer: ({ params, actor }) => {
        this.delete(jobUri(params), actor);
        return {};
      },
    });
  }

  find(uri: string, asOf?: number): JobDoc | undefined {
    return this.store.get({ ...ANYWHERE, asOf }, uri);
  }

  /** Creates the job, or replaces these fields. Like Google, it does not look for the topic. */
  put(uri: string, fields: Partial<Omit<JobDoc, 'name'>>, actor?: string): JobDoc {
    const before = this.find(uri);
    const state = before?.state === 'PAUSED' ? 'PAUSED' : 'ENABLED';
    const job: JobDoc = { name: uri, timeZone: 'Etc/UTC', ...before, state, ...fields };
    const fault = this.faultOf(job);
    if (fault) throw new ApiError(400, undefined, fault);
    this.commit(before ? 'UpdateJob' : 'CreateJob', uri, job, actor);
    return job;
  }

  delete(uri: string, actor?: string): void {
    this.get(uri);
    this.commit('DeleteJob', uri, undefined, actor);
  }

  private get(uri: string, asOf?: number): JobDoc {
    const job = this.find(uri, asOf);
    if (!job) throw new ApiError(404, undefined, 'Job not found.');
    return job;
  }

  private faultOf({ name, schedule, httpTarget, pubsubTarget }: JobDoc): string | undefined {
    if (!schedule) return 'Schedule must be set.';
    if (!httpTarget === !pubsubTarget) return 'A job must have exactly one target.';
    if (!pubsubTarget) return undefined;
    const { topicName, data, attributes = {} } = pubsubTarget;
    const { project } = nameOf(name);
    const ownProject = [project, this.resources.server.projectNumber(project)];
    const topic = topicName.startsWith('projects/') && parseNameIn(TOPICS, topicName);
    if (!topic || !ownProject.includes(topic.project)) {
      return `The topic must be named projects/${project}/topics/TOPIC_ID.`;
    }
    if (data || Object.keys(attributes).length > 0) return undefined;
    return 'Pubsub message must contain either non-empty data, or at least one attribute.';
  }

  private commit(method: string, uri: string, job: JobDoc | undefined, actor?: string): void {
    this.store.set(ANYWHERE, uri, job);
    const { project, location, name } = nameOf(uri);
    this.resources.server.audit({
      project,
      service: 'cloudscheduler',
      method: `google.cloud.scheduler.v1.CloudScheduler.${method}`,
      resourceName: method === 'CreateJob' ? `projects/${project}/locations/${location}` : uri,
      labels: { job_id: name, location },
      actor,
    });
  }
}

function jobUri({ project, location, name }: ApiCall<typeof JOB_PATH>['params']): string {
  return `projects/${project}/locations/${location}/jobs/${name}`;
}
