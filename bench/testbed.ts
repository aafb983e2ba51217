import type { Change, ChangeResourceRecordSetsRequest } from '@aws-sdk/client-route-53';
import type { ConfigInput } from '../src/model/config.js';
import { Sandbox } from '../src/sandbox/sandbox.js';
import type { Caller, Effect, Request } from '../src/sandbox/wire.js';
import { extraLatencyOf, latencyOf } from './latency.js';
import { usageOf, type Usage } from './usage.js';

export const ZONES = [
  { id: 'ZONE', domain: 'example.com' },
  { id: 'ZTWO', domain: 'example.net' },
] as const;

export interface Zone {
  readonly id: string;
  readonly domain: string;
}

export interface MeteredCall extends Usage, Omit<Request, 'input'> {
  readonly at: number;
  readonly repliedAt: number;
  readonly failed: boolean;
}

/** A batch that Route 53 accepted. */
export interface Batch {
  readonly at: number;
  readonly zone: string;
  readonly changes: readonly Change[];
}

export function configFor(zones: readonly Zone[]): ConfigInput {
  return { zones: zones.map(({ domain }) => ({ domain })) };
}

/** The sandbox with latencies, a meter on every call, and empty zones. */
export class Testbed extends Sandbox {
  /** Since the last `reset`. */
  calls: MeteredCall[] = [];
  batches: Batch[] = [];
  startedAt = Date.now();
  /** Every call, also those before a `reset`. */
  readonly history: MeteredCall[] = [];

  private readonly expected: { zone: Zone; name: string; value: string }[] = [];
  private heldRings: Effect<unknown>[] | undefined;

  constructor(
    readonly zones: readonly Zone[] = [ZONES[0]],
    config: ConfigInput = {},
  ) {
    super({ ...configFor(zones), ...config });
    const { wire } = this;
    wire.recording = false;
    wire.latency = latencyOf;
    const send = wire.call.bind(wire);
    wire.call = (caller, request, effect) => this.meter(send, caller, request, effect);
    wire.afterWrite(({ operation, input }) => {
      if (operation !== 'ChangeResourceRecordSets') return;
      const { HostedZoneId: zone = '', ChangeBatch } = input as ChangeResourceRecordSetsRequest;
      this.batches.push({ at: Date.now(), zone, changes: ChangeBatch?.Changes ?? [] });
    });
    for (const { id, domain } of zones) this.aws.route53.createZone(domain, { id });
  }

  get route53Calls(): MeteredCall[] {
    return this.calls.filter(({ service }) => service === 'route53');
  }

  get changes(): Change[] {
    return this.batches.flatMap(({ changes }) => changes);
  }

  /** From the last `reset` to the last batch. */
  get elapsedMs(): number {
    return (this.batches.at(-1)?.at ?? NaN) - this.startedAt;
  }

  /** Deploys, and lets the sweep that follows pass. Every function is then cold again. */
  async start(): Promise<void> {
    await this.deploy().runUntilIdle();
    this.deploy({ announced: false }).reset();
  }

  reset(): void {
    this.calls = [];
    this.batches = [];
    this.startedAt = Date.now();
  }

  /** A tagged RDS instance. Its name sorts far from its neighbours', as real ones do. */
  addDatabase(delayMs = 0, account?: string, region?: string): string {
    const zone = this.zones[this.expected.length % this.zones.length] ?? ZONES[0];
    const id = `db-${this.world.random.text(10)}`;
    const name = `${id}.${zone.domain}`;
    const tags = { 'latebind:dns': name };
    const { endpoint } = this.aws.rds.instances.create({
      name: id,
      tags,
      delayMs,
      account,
      region,
    });
    this.expect(zone, name, endpoint);
    return name;
  }

  /** Their events are all in the queue before any function runs. */
  async queueDatabases(count: number): Promise<void> {
    this.stack.stop();
    for (let made = 0; made < count; made++) this.addDatabase();
    await this.runFor(2000);
    this.deploy({ announced: false }).reset();
  }

  /** Their claims are all in the ledger before apply hears of any. */
  async fileDatabases(count: number): Promise<void> {
    const held: Effect<unknown>[] = (this.heldRings = []);
    await this.queueDatabases(count);
    await this.runUntilIdle();
    this.heldRings = undefined;
    this.reset();
    for (const notifyScopes of held) await notifyScopes(Date.now());
  }

  /** When the last batch that changed this name was accepted. */
  changedAt(name: string): number {
    const isOwn = ({ ResourceRecordSet }: Change): boolean =>
      ResourceRecordSet?.Name?.replace(/\.$/, '') === name;
    const batch = this.batches.findLast(({ changes }) => changes.some(isOwn));
    if (!batch) throw new Error(`${name} was never written.`);
    return batch.at;
  }

  expect(zone: Zone, name: string, value: string): void {
    this.expected.push({ zone, name, value });
  }

  /** Runs until all is quiet. A figure counts only if the work was done, so it throws if not. */
  async converge(): Promise<void> {
    await this.runUntilIdle();
    const wrong = this.expected.filter(
      ({ zone, name, value }) => this.aws.route53.lookup(zone.id, name).join() !== value,
    );
    if (wrong[0]) throw new Error(`${wrong.length} records are wrong, such as ${wrong[0].name}.`);
    const failed = this.stack.invocations.find(({ outcome }) => outcome !== 'returned');
    if (failed) throw new Error(`An invocation of ${failed.function} ${failed.outcome}.`);
    if (this.stack.deadLetters.length > 0) throw new Error('Messages were dead-lettered.');
  }

  private async meter<Result>(
    send: Sandbox['wire']['call'],
    caller: Caller,
    request: Request,
    effect: Effect<Result>,
  ): Promise<Result> {
    const { service, operation, writes, account, region } = request;
    const at = Date.now();
    const note = (usage: Usage, failed: boolean): void => {
      const call = {
        service,
        operation,
        writes,
        account,
        region,
        at,
        repliedAt: Date.now(),
        failed,
        ...usage,
      };
      this.calls.push(call);
      this.history.push(call);
    };
    if (this.heldRings && service === 'sqs' && usageOf(request, undefined).part === 'scopes') {
      this.heldRings.push(effect);
      return undefined as Result;
    }
    try {
      const result = await send(caller, request, effect);
      const usage = usageOf(request, result);
      const extraMs = extraLatencyOf(request, usage);
      if (extraMs > 0) await this.world.clock.sleep(extraMs);
      note(usage, false);
      return result;
    } catch (error) {
      note(usageOf(request, undefined), true);
      throw error;
    }
  }
}
