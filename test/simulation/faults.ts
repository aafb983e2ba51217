import { awsError } from '../../src/sandbox/aws/errors.js';
import { ApiError } from '../../src/sandbox/gcp/endpoint.js';
import { Random } from '../../src/sandbox/random.js';
import type { Sandbox } from '../../src/sandbox/sandbox.js';
import type { Call, Fault } from '../../src/sandbox/wire.js';
import type { Link } from './links.js';
import type { Report } from './report.js';

export const FAULTS = [
  'lost event',
  'doubled event',
  'late event',
  'stale read',
  'throttling',
  'denied call',
  'lost reply',
  'late write',
  'crash',
  'hung read',
  'resolver failure',
  'denied bus',
  'unsubscribed service',
] as const;

export type FaultName = (typeof FAULTS)[number];

const OUTAGE_MS = 3_600_000;
/** A call's time-out, and then the time for which a circuit breaker sends no more. */
const RECOVERY_MS = 60_000;
const EVENT_RATE = 0.2;
/** Shorter than the shortest wait for a second read. */
export const STALEST_READ_MS = 8000;

/** How often each fault strikes a read of a cloud, a write to one, and a call of the stack's own. */
const RATES = {
  'stale read': { read: 0.1, write: 0, own: 0 },
  throttling: { read: 0.05, write: 0.1, own: 0.002 },
  'denied call': { read: 0.03, write: 0.05, own: 0 },
  'lost reply': { read: 0.02, write: 0.12, own: 0.003 },
  'late write': { read: 0, write: 0.1, own: 0.002 },
  crash: { read: 0.01, write: 0.1, own: 0.004 },
  'hung read': { read: 0.01, write: 0, own: 0 },
  'resolver failure': { read: 0.02, write: 0, own: 0 },
} satisfies Partial<Record<FaultName, object>>;

/**
 * `spoilt sweep`: a call of the sweep failed, and the next sweep has to make up for it.
 * `spoilt apply`: the ledger or the poll of a write's operation failed.
 */
type Mishap = FaultName | 'outage' | 'spoilt sweep' | 'spoilt apply';
type CallFault = keyof typeof RATES;

/** Gives every call a latency of its own, and makes calls and events fail at random. */
export class Faults {
  active = true;
  outageEndsAt = 0;
  /** Events take equally long, so that those of one instant share a batch. */
  inStep = false;

  private random = new Random(0);
  private readonly struckAt = new Map<Mishap, number>();
  private readonly denials: Call[] = [];
  private readonly listeners: ((call: Call, latency: number) => void)[] = [];
  private outageOf: (call: Call) => boolean = () => false;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly enabled: readonly FaultName[],
    private readonly report: Report,
  ) {
    sandbox.wire.latency = (call) => {
      const latency = this.random.between(2, this.random.next() < 0.05 ? 2500 : 120);
      for (const listener of this.listeners) listener(call, latency);
      return latency;
    };
    sandbox.wire.inject((call) => this.faultFor(call));
    sandbox.bus.deliveries = () => this.deliveries();
  }

  /** Kinds to watch although the account may not use their service. */
  get unsubscribedKinds(): string[] {
    return this.enabled.includes('unsubscribed service') ? ['redshift-cluster'] : [];
  }

  /** Tells `listener` of each call as it is sent. */
  onCall(listener: (call: Call, latency: number) => void): void {
    this.listeners.push(listener);
  }

  /** Injects no more faults, and waits until those so far have had their effect. */
  async stop(): Promise<void> {
    const { sandbox } = this;
    await sandbox.runFor(Math.max(0, this.outageEndsAt - Date.now()));
    this.active = false;
    await sandbox.runUntilIdle();
    if (Math.max(...this.struckAt.values()) > Date.now() - RECOVERY_MS)
      await sandbox.runFor(RECOVERY_MS);
    await sandbox.runUntilIdle();
  }

  reseed(luck: number): void {
    this.random = new Random(luck);
  }

  /** Whether one of these has struck since that time. */
  struck(since: number, ...names: Mishap[]): boolean {
    return names.some((name) => (this.struckAt.get(name) ?? -Infinity) >= since);
  }

  /** Whether apply may have stored an intent since that time, and not its outcome. */
  interrupted(since: number): boolean {
    return this.struck(since, 'crash', 'lost reply', 'late write', 'outage', 'spoilt apply');
  }

  /** Whether a link's write can have been refused twice since that time. */
  refusedTwice(since: number, { service, unguarded }: Link): boolean {
    // Without compare-and-swap a writer reads just before it writes, and that can be denied too.
    const refuses = (call: Call): boolean =>
      call.at >= since && call.service === service && (call.writes || !!unguarded);
    return this.denials.filter(refuses).length >= 2;
  }

  /** For an hour, every call to the ledger fails, or every call to the clouds. */
  startOutage(of: 'ledger' | 'clouds'): void {
    this.outageEndsAt = Date.now() + OUTAGE_MS;
    this.outageOf = (call) => (of === 'ledger' ? call.service === 'dynamodb' : !isOwn(call));
    this.report.count('fault: outage');
  }

  private deliveries(): number[] {
    if (this.inStep) return [1000];
    if (this.strikes('lost event', EVENT_RATE)) return [];
    const delay = (): number =>
      this.random.between(200, this.strikes('late event', EVENT_RATE) ? 300_000 : 3000);
    return this.strikes('doubled event', EVENT_RATE) ? [delay(), delay()] : [delay()];
  }

  private faultFor(call: Call): Fault | undefined {
    if (call.at < this.outageEndsAt && this.outageOf(call)) {
      this.struckAt.set('outage', call.at);
      return refusal(call, 503, 'ServiceUnavailable', 'backendError');
    }
    if (call.service === 'redshift') {
      this.report.count('fault: unsubscribed service');
      return refusal(call, 403, 'OptInRequired', 'forbidden');
    }
    if (call.operation === 'PutEvents' && this.strikes('denied bus', 1))
      return refusal(call, 403, 'AccessDenied', 'forbidden');
    const sort = isOwn(call) ? 'own' : call.writes ? 'write' : 'read';
    const names = Object.keys(RATES) as CallFault[];
    const name = names.find((one) => this.strikes(one, RATES[one][sort]));
    if (name) this.report.tell(`    ${name}: ${call.function}'s ${call.operation}`);
    if (name && call.function === 'sweep') this.struckAt.set('spoilt sweep', call.at);
    const tellsOutcome = call.service === 'dynamodb' || call.operation.includes('Operations.');
    if (name && name !== 'stale read' && call.function === 'apply' && tellsOutcome)
      this.struckAt.set('spoilt apply', call.at);
    if (name === 'denied call' && call.function === 'apply') this.denials.push(call);
    return name && this.fault(name, call);
  }

  private fault(name: CallFault, call: Call): Fault {
    const either = this.random.next() < 0.5;
    switch (name) {
      case 'stale read':
        return { type: 'stale', ms: this.random.between(1, STALEST_READ_MS) };
      case 'throttling':
        return refusal(call, isGoogle(call) ? 429 : 400, 'Throttling', 'rateLimitExceeded');
      case 'denied call':
        return refusal(call, 403, 'AccessDenied', 'forbidden');
      case 'lost reply':
        return { type: 'lose-reply' };
      case 'late write': {
        // Up to well past the function's time-out, and past its message's return to the queue.
        const ms = this.random.between(1000, 240_000);
        return either ? { type: 'delay', ms } : { type: 'lose-reply', lateByMs: ms };
      }
      case 'hung read':
        return { type: 'delay', ms: this.random.between(10_000, 120_000) };
      case 'resolver failure': {
        const error = Object.assign(new Error('getaddrinfo ENOTFOUND'), { code: 'ENOTFOUND' });
        return { type: 'refuse', error };
      }
      case 'crash':
        return { type: 'crash', when: either ? 'before' : 'after' };
    }
  }

  private strikes(name: FaultName, rate: number): boolean {
    if (!this.active || !this.enabled.includes(name) || this.random.next() >= rate) return false;
    this.struckAt.set(name, Date.now());
    this.report.count(`fault: ${name}`);
    return true;
  }
}

/** The table, the queues and the event bus. */
export function isOwn({ service }: Call): boolean {
  return service === 'dynamodb' || service === 'sqs' || service === 'events';
}

function isGoogle({ service }: Call): boolean {
  return service.endsWith('.googleapis.com');
}

function refusal(call: Call, status: number, awsName: string, googleReason: string): Fault {
  const error = isGoogle(call)
    ? new ApiError(status, googleReason, 'A simulated fault.')
    : awsError(awsName, 'A simulated fault.', status);
  return { type: 'refuse', error };
}
