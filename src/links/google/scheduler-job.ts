import { z } from 'zod';
import type { Form, LinkType } from '../../engine/contracts/link-type.js';
import { parseGoogleName, relativeName } from '../../model/google-name.js';
import { statusReason } from '../../model/status.js';
import { quote } from '../../model/suggest.js';
import { looksLikeSchedule, whyNever } from './schedule.js';
import {
  possibleLinks,
  targetForm,
  targetLinkType,
  targetNames,
  type GoogleTarget,
  type TargetType,
} from './targets.js';

export const JOBS: TargetType = {
  linkType: 'scheduler-job',
  service: 'cloudscheduler',
  collection: 'jobs',
  scopes: ['locations'],
  pattern: /^[\w-]+$/,
  expected: "a Scheduler job's name, such as projects/PROJECT/locations/REGION/jobs/NAME",
};

/** What a job needs besides its topic. */
export interface JobDefinition {
  readonly schedule: string;
  readonly timeZone: string;
  /** The message's bytes, in base64. */
  readonly data: string;
}

export interface JobValue {
  /** The topic's relative name. Null where the job calls an HTTP or App Engine endpoint. */
  readonly topic: string | null;
  /** Absent where the entry has no `schedule`. */
  readonly definition?: JobDefinition;
}

export interface LiveJob extends Required<JobValue> {
  /** The message's attributes. An update must send them again to keep them. */
  readonly attributes?: Readonly<Record<string, string>>;
  /** The job's last update failed. The job does not run until an update succeeds. */
  readonly updateFailed: boolean;
}

// Scheduler refuses an empty message.
const DEFAULT_DATA = '{}';
const DEFAULT_TIME_ZONE = 'Etc/UTC';

function isTimeZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return true;
  } catch {
    return false;
  }
}

const schema = z
  .object({
    names: targetNames(JOBS),
    schedule: z
      .string()
      .max(200, 'A schedule has at most 200 characters.')
      .transform((text) => text.trim().replace(/\s+/g, ' '))
      .refine(
        looksLikeSchedule,
        'Give the five fields of cron, such as "*/5 * * * *". They contain spaces, so write the entry as a map.',
      )
      .optional(),
    timezone: z.string().refine(isTimeZone, 'Give a time zone such as Europe/Berlin.').optional(),
    data: z.string().optional(),
  })
  .superRefine((spec, context) => {
    for (const option of ['data', 'timezone'] as const) {
      if (spec[option] === undefined || spec.schedule !== undefined) continue;
      const message =
        'This option applies only to a job that latebind creates. Add a schedule too.';
      context.addIssue({ code: 'custom', path: [option], message });
    }
  });

const form: Form<z.output<typeof schema>, GoogleTarget, JobValue> = {
  ...targetForm(JOBS),
  schema,
  accepts: ({ name }) => name === 'gcp-pubsub-topic',

  offline: {
    possibleLinks,
    valueOptions: ({ schedule, timezone, data }) => [schedule, timezone, data],
    whyFutile({ schedule }) {
      const why = schedule && whyNever(schedule);
      return why
        ? statusReason('InvalidOption', `The schedule ${quote(schedule)} never runs. ${why}`)
        : undefined;
    },
  },

  adviseOn(reference) {
    const name = parseGoogleName(reference);
    const lite = name?.collection === 'topics' && name.scope === 'locations';
    return lite || reference.includes('pubsublite.googleapis.com')
      ? 'That is a Pub/Sub Lite topic, which Cloud Scheduler does not accept. Use a Pub/Sub topic: projects/PROJECT/topics/NAME.'
      : undefined;
  },

  desire({ schedule, timezone = DEFAULT_TIME_ZONE, data = DEFAULT_DATA }, { target, source }) {
    if (source.ref.account !== target.project) {
      const message = `Cloud Scheduler publishes only to topics in the job's own project, ${target.project}, so not to ${source.uri}. Move one of them.`;
      return { why: statusReason('UnsupportedTarget', message) };
    }
    if (schedule === undefined) return { value: { topic: source.uri } };
    const definition = { schedule, timeZone: timezone, data: Buffer.from(data).toString('base64') };
    return { value: { topic: source.uri, definition } };
  },
};

/** The topic to which a Cloud Scheduler job publishes. */
export const schedulerJob: LinkType<GoogleTarget, JobValue, LiveJob> = {
  ...targetLinkType(JOBS),
  forms: [form],
  contestedRemedy:
    "Make the other tool leave the job's topic alone (Terraform: ignore_changes = [pubsub_target[0].topic_name]), or remove this link.",
  same: (a, b) => a.topic === b.topic,
  describe: ({ topic }) => topic ?? 'an HTTP or App Engine endpoint',

  inspect(live, { target, desired, created }) {
    const job = relativeName(target);
    if (!live) {
      if (!desired || desired.definition) return { current: undefined };
      const message = `${job} does not exist. Give its links entry a schedule, and latebind creates it.`;
      return { current: undefined, obstacle: statusReason('TargetNotFound', message) };
    }
    const { topic } = live;
    // If latebind did not create the job, it manages only the topic, so report the rest as correct.
    const definition = desired?.definition && (created ? live.definition : desired.definition);
    const noTopic = `${job} calls an HTTP or App Engine endpoint, which a topic would replace. Give it any Pub/Sub target first.`;
    return {
      current: definition ? { topic, definition } : { topic },
      obstacle: topic === null ? statusReason('ForeignValue', noTopic) : undefined,
      unfinished: live.updateFailed && topic !== null,
    };
  },
};
