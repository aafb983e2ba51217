import type { Place } from '../../model/resource.js';
import type { Caller } from '../wire.js';
import type { World } from '../world.js';
import { trailEvent, type AuditedCall } from './cloudtrail.js';
import { isAwsError } from './errors.js';
import {
  isWrite,
  type CallContext,
  type Origin,
  type Service,
  type Tool,
  type TrailShape,
} from './service.js';
import { inTrailCasing, transmitted } from './shapes.js';

/** Sets up a fake service, and returns what tests may do with it as "another tool". */
export type Fake<Controls = unknown> = (cloud: AwsCloud) => Controls;

/** A `Service` without its SDK types. */
interface AnyService {
  readonly sdkId: string;
  readonly name: string;
  readonly operations: Record<string, ((input: unknown, call: CallContext) => object) | undefined>;
  readonly trail?: Record<string, ((input: unknown, output: unknown) => TrailShape) | undefined>;
  readonly admit?: (operation: string, call: CallContext) => void;
}

/** One attempt of an SDK client. */
export interface SdkRequest extends Place {
  readonly sdkId: string;
  readonly operation: string;
  readonly input: unknown;
  readonly actor: string;
}

/** The simulated AWS: it routes calls to the fakes, and logs their writes to CloudTrail. */
export class AwsCloud {
  private readonly services: AnyService[] = [];
  private readonly fakes = new Map<Fake, unknown>();

  constructor(readonly world: World) {}

  /** This cloud's one instance of a fake. That is also how fakes reach each other. */
  use<Controls>(fake: Fake<Controls>): Controls {
    if (!this.fakes.has(fake)) this.fakes.set(fake, fake(this));
    return this.fakes.get(fake) as Controls;
  }

  /** Starts answering these operations. Several fakes may share one service. */
  serve<Api>(typed: Service<Api>): Tool<Api> {
    const service = typed as unknown as AnyService;
    this.services.push(service);
    const tool = (operation: string, input: unknown, origin?: Origin): object =>
      this.perform(service, operation, input, this.context(origin), origin?.silent);
    return tool as Tool<Api>;
  }

  /** Fills in the defaults of another tool's call. */
  context({ account, region, actor }: Origin = {}): CallContext {
    const { home, clock } = this.world;
    const place = { account: account ?? home.account, region: region ?? home.region };
    return {
      ...place,
      actor: actor ?? this.arn('sts', { ...place, region: '' }, 'assumed-role/another-tool/run'),
      byLatebind: false,
      asOf: clock.now(),
    };
  }

  arn(service: string, { account, region }: Place, resource: string): string {
    return `arn:${this.world.home.partition}:${service}:${region}:${account}:${resource}`;
  }

  /** Emits the CloudTrail event of a call that no operation models. Its fields go out as given. */
  audit(call: AuditedCall, origin?: Origin): void {
    if (!origin?.silent) this.world.emit(trailEvent(this.world, this.context(origin), call));
  }

  /** Answers one of latebind's own calls, over the wire. */
  answer(caller: Caller, request: SdkRequest): Promise<object> {
    const { sdkId, operation, input, account, region, actor } = request;
    const service = this.services.find(
      (candidate) => candidate.sdkId === sdkId && candidate.operations[operation],
    );
    if (!service) throw new Error(`The sandbox has no fake for ${operation} of "${sdkId}".`);
    return this.world.wire.call(
      caller,
      { service: service.name, operation, account, region, input, writes: isWrite(operation) },
      (asOf) => {
        const call = { account, region, actor, byLatebind: true, asOf };
        return this.perform(service, operation, input, call);
      },
    );
  }

  private perform(
    service: AnyService,
    operation: string,
    input: unknown,
    call: CallContext,
    silent = false,
  ): object {
    const handler = service.operations[operation];
    if (!handler)
      throw new Error(`The sandbox has no fake for ${operation} of "${service.sdkId}".`);
    const log = (output: object | undefined, error?: Error): void => {
      if (silent || !isWrite(operation)) return;
      const audited = {
        service: service.name,
        eventName: operation,
        requestParameters: inTrailCasing(input),
        responseElements: inTrailCasing(output),
        ...service.trail?.[operation]?.(input, output),
        error,
      };
      this.world.emit(trailEvent(this.world, call, audited));
    };

    let output: object;
    try {
      if (call.byLatebind) service.admit?.(operation, call);
      output = transmitted(handler(transmitted(input), call));
    } catch (error) {
      if (isAwsError(error)) log(undefined, error);
      throw error;
    }
    log(output);
    return output;
  }
}
