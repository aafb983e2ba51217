import type { Parameter, SSM } from '@aws-sdk/client-ssm';
import { Store } from '../store.js';
import type { AwsCloud } from './cloud.js';
import { awsError } from './errors.js';
import type { Origin, Tool } from './service.js';

const MAX_NAMES = 10;
const MAX_VALUE_BYTES = 4096;

/** Parameter Store. */
export class SsmFake {
  readonly call: Tool<SSM>;
  /** The parameters that one region of an account can hold. */
  quota = 10_000;
  private readonly store: Store<Parameter>;

  constructor(private readonly cloud: AwsCloud) {
    const store = (this.store = new Store<Parameter>(cloud.world.clock));
    this.call = cloud.serve<SSM>({
      sdkId: 'SSM',
      name: 'ssm',
      operations: {
        PutParameter: ({ Name = '', Value = '', Type, Overwrite }, call) => {
          const old = store.get(call, Name);
          const fault = faultIn(Name, Value) ?? (Type || old ? undefined : 'A type is required.');
          if (fault) throw awsError('ValidationException', fault);
          if (old && !Overwrite) {
            throw awsError('ParameterAlreadyExists', 'The parameter already exists.');
          }
          if (!old && store.list(call).length >= this.quota) {
            throw awsError('ParameterLimitExceeded', 'There are too many parameters.', 429);
          }
          const Version = (old?.Version ?? 0) + 1;
          store.set(call, Name, { Name, Value, Version, Type: Type ?? old?.Type });
          return { Version, Tier: 'Standard' };
        },
        DeleteParameter({ Name = '' }, call) {
          if (!store.get(call, Name)) throw awsError('ParameterNotFound', 'No such parameter.');
          store.delete(call, Name);
          return {};
        },
        GetParameters({ Names = [], WithDecryption }, call) {
          if (Names.length === 0 || Names.length > MAX_NAMES) {
            throw awsError('ValidationException', `Give 1 to ${MAX_NAMES} names.`);
          }
          const found = Names.flatMap((name) => store.get(call, name) ?? []);
          return {
            Parameters: found.map((one) =>
              one.Type === 'SecureString' && !WithDecryption ? { ...one, Value: 'AQICAH=' } : one,
            ),
            InvalidParameters: Names.filter((name) => !store.get(call, name)),
          };
        },
      },
      trail: {
        PutParameter: ({ Name, Type }) => ({
          requestParameters: { name: Name, type: Type, value: 'HIDDEN_DUE_TO_SECURITY_REASONS' },
        }),
      },
    });
  }

  /** The values in one account and region, by name. */
  parameters(origin?: Origin): Record<string, string> {
    const all = this.store.list(this.cloud.context(origin));
    return Object.fromEntries(all.map(({ Name = '', Value = '' }) => [Name, Value]));
  }
}

function faultIn(name: string, value: string): string | undefined {
  if (!/^([\w.-]+|(\/[\w.-]+){1,15})$/.test(name) || /^\/?(aws|ssm)/i.test(name)) {
    return `The name ${name} is not valid.`;
  }
  const fits = value !== '' && Buffer.byteLength(value) <= MAX_VALUE_BYTES;
  return fits && !/\{\{.*\}\}/s.test(value) ? undefined : 'The value is not valid.';
}

export const ssmFake = (cloud: AwsCloud): SsmFake => new SsmFake(cloud);
