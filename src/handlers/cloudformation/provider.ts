import { z } from 'zod';
import { stackIdPrefix } from '../../aws/event-selectors.js';
import type { LogFields, Queue } from '../../engine/contracts/ports.js';
import { awaitsMigration } from '../../engine/ledger/ledger.js';
import type { Engine } from '../../engine/shared/context.js';
import { quote, suggest } from '../../model/suggest.js';
import { errorText } from '../../util/error-text.js';
import type { Batch, BatchResult } from '../batch.js';
import { createEngine, type Ports } from '../engine.js';
import { sendAnswer, type Outcome } from './answer.js';
import { RESOURCE_TYPES } from './contract.js';
import type { CustomResource, Progress } from './custom-resource.js';
import {
  deadlineOf,
  expiryOf,
  jobSchema,
  messageOf,
  pauseOf,
  SHORTEST_PAUSE_MS,
  type Job,
} from './job.js';
import { Journal } from './journal.js';
import { link } from './link.js';
import { reference } from './reference.js';
import { issuedAt, requestSchema, resourceId, stackOf, type Request } from './request.js';
import { zoneGuard } from './zone-guard.js';

export interface ProviderPorts extends Ports {
  /** The function's own queue. */
  readonly jobs: Queue;
  readonly fetch: typeof fetch;
}

const RESOURCES = new Map<string, CustomResource>([
  [RESOURCE_TYPES.reference, reference],
  [RESOURCE_TYPES.link, link],
  [RESOURCE_TYPES.zoneGuard, zoneGuard],
]);

/** Serves the custom resources. It enqueues each request, and polls until it can respond. */
export class Provider {
  private readonly engine: Engine;

  constructor(private readonly ports: ProviderPorts) {
    this.engine = createEngine(ports);
  }

  /** Handles either a request from CloudFormation or a batch from the provider's own queue. */
  async handle(event: object): Promise<BatchResult | undefined> {
    await this.engine.members.load();
    if (!('Records' in event)) return void (await this.accept(event));
    const batchItemFailures = [];
    for (const { messageId, body } of (event as Batch).Records) {
      try {
        await this.advance(jobIn(body));
      } catch (error) {
        this.engine.log.error('A request failed', { messageId, error: errorText(error) });
        batchItemFailures.push({ itemIdentifier: messageId });
      }
    }
    return { batchItemFailures };
  }

  /** Validates and enqueues a request. If this throws, Lambda retries the invocation. */
  private async accept(event: object): Promise<void> {
    const { clock, log } = this.engine;
    const parsed = requestSchema.safeParse(event);
    if (!parsed.success) {
      return log.error('Dropped a request that cannot be answered', {
        error: z.prettifyError(parsed.error),
      });
    }
    const request = parsed.data;
    const reason = this.whyNotServed(request);
    if (reason) {
      // Such a resource was never created, so let its deletion succeed and the rollback finish.
      const deletes = request.RequestType === 'Delete';
      return this.answer(request, deletes ? { status: 'SUCCESS' } : { status: 'FAILED', reason });
    }

    const poll: Job = { role: 'poll', request, issuedAt: issuedAt(request, clock.now()) };
    const backstop: Job = { ...poll, role: 'backstop' };
    try {
      await this.ports.jobs.send([
        messageOf(poll, 0),
        messageOf(backstop, pauseOf(backstop, clock.now())),
      ]);
    } catch (error) {
      const why = `latebind could not queue the request. Try again. ${errorText(error)}`;
      await this.conclude(poll, { status: 'FAILED', reason: why });
    }
  }

  private whyNotServed(request: Request): string | undefined {
    const { home } = this.engine.settings;
    const { partition, account, region } = stackOf(request);
    if (partition !== home.partition || account !== home.account || region !== home.region) {
      return `latebind serves only stacks in ${home.account} and ${home.region}. Elsewhere, use a tag, or \`links\` in the config.`;
    }
    const type = request.ResourceType;
    if (RESOURCES.has(type)) return undefined;
    return `latebind has no type ${quote(type)}. ${suggest(type, [...RESOURCES.keys()])}`;
  }

  private async advance(job: Job): Promise<void> {
    const { clock, log } = this.engine;
    const { jobs } = this.ports;
    const progress = await this.process(job).catch((error: unknown): Progress => {
      log.warn('A request is tried again', { ...fieldsOf(job.request), error: errorText(error) });
      return { status: 'WAITING', reason: errorText(error) };
    });
    if (!progress) return;
    if (progress.status === 'WAITING' && clock.now() < deadlineOf(job)) {
      if (job.role === 'poll')
        log.info('A stack waits', { ...fieldsOf(job.request), reason: progress.reason });
      return jobs.send([messageOf(job, pauseOf(job, clock.now()))]);
    }

    const waited = Math.round((clock.now() - job.issuedAt) / 1000);
    const outcome: Outcome =
      progress.status === 'WAITING'
        ? { status: 'FAILED', reason: `Gave up after ${waited} s: ${progress.reason}` }
        : progress;
    try {
      await this.conclude(job, outcome);
    } catch (error) {
      if (clock.now() >= expiryOf(job)) throw error;
      log.warn('An answer is sent again', { ...fieldsOf(job.request), error: errorText(error) });
      await jobs.send([messageOf(job, SHORTEST_PAUSE_MS)]);
    }
  }

  /** Works on a request. Returns undefined if it has already been answered. */
  private async process(job: Job): Promise<Progress | undefined> {
    const { engine } = this;
    const { request } = job;
    const isMigrating = awaitsMigration(await engine.ledger.open('write'));
    // A reference reads only the cloud.
    if (isMigrating && request.ResourceType !== RESOURCE_TYPES.reference) {
      // The migration starts when latebind's own stack is deployed, so that stack cannot wait.
      return request.StackId.startsWith(stackIdPrefix(engine.settings.home))
        ? {
            status: 'FAILED',
            reason:
              'Deploy the upgrade of latebind first, and change this resource in a second deployment.',
          }
        : { status: 'WAITING', reason: 'latebind is migrating its ledger after an upgrade.' };
    }
    const journal = this.journalOf(job);
    const { answered, superseded, begun } = await journal.enter();
    if (answered) return undefined;
    if (superseded)
      return {
        status: 'FAILED',
        reason: 'A later request for this resource has replaced this one.',
      };

    const resource = RESOURCES.get(request.ResourceType);
    // An expired request must change nothing, even if the journal no longer shows a later one.
    if (!resource || job.role === 'backstop' || engine.clock.now() >= expiryOf(job)) {
      const logs = `/aws/lambda/${engine.settings.home.stack}-stack`;
      return { status: 'WAITING', reason: `latebind's function did not finish. See ${logs}.` };
    }
    const reason = resource.refusal?.(engine, request);
    if (reason) return { status: 'FAILED', reason };
    const begin = resource.begin?.bind(resource, engine, request);
    if (begin && !begun && !(await journal.begin(begin))) {
      return { status: 'WAITING', reason: 'An earlier request is still running. Try again.' };
    }
    return resource.progress(engine, request);
  }

  private async conclude(job: Job, outcome: Outcome): Promise<void> {
    await this.answer(job.request, outcome);
    // If this fails, the request is answered a second time, which CloudFormation ignores.
    await this.journalOf(job)
      .noteAnswered()
      .catch((error: unknown) =>
        this.engine.log.warn('An answer was not noted', { error: errorText(error) }),
      );
  }

  private async answer(request: Request, outcome: Outcome): Promise<void> {
    // A deletion must return the ID that it was given, even one that CloudFormation generated for a
    // cancelled creation.
    const given = request.RequestType === 'Delete' ? request.PhysicalResourceId : undefined;
    await sendAnswer(this.ports.fetch, request, given ?? physicalIdOf(request), outcome);
    const reason = outcome.status === 'FAILED' ? outcome.reason : undefined;
    this.engine.log.info('Answered a stack', {
      ...fieldsOf(request),
      status: outcome.status,
      reason,
    });
  }

  private journalOf({ request, issuedAt: at }: Job): Journal {
    const own = { request: request.RequestId, issuedAt: at };
    return new Journal(this.engine, physicalIdOf(request), own);
  }
}

function physicalIdOf(request: Request): string {
  return RESOURCES.get(request.ResourceType)?.physicalId?.(request) ?? resourceId(request);
}

function fieldsOf({ StackId, LogicalResourceId, RequestType, RequestId }: Request): LogFields {
  return { stack: StackId, resource: LogicalResourceId, action: RequestType, request: RequestId };
}

function jobIn(body: string): Job {
  try {
    return jobSchema.parse(JSON.parse(body));
  } catch {
    // The parser's error could quote the message, which contains the secret response URL.
    throw new Error('The message is not a request that latebind queued.');
  }
}
