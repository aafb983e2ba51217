/** The deployed functions and queues, as data that CDK, the sandbox and the benchmark share. */

/** After this many intervals without a sweep, the alarm and the command both report it. */
export const MISSED_SWEEPS = 3;

export interface Worker {
  readonly queue: 'hints' | 'releases' | 'scopes' | 'sweeps';
  readonly fifo: boolean;
  readonly delaySeconds: number;
  readonly visibilitySeconds: number;
  readonly maxReceives: number;
  readonly batchSize: number;
  /** With any window above 0, Lambda may hold a batch for 20 s. Without one, 10 is the largest. */
  readonly batchWindowSeconds: number;
  readonly maxConcurrency: number;
  readonly timeoutSeconds: number;
  /** How long it waits for the answer to one read of AWS. */
  readonly readTimeoutSeconds: number;
  readonly memoryMiB: number;
  /** Route 53 requests that one process may send in any 10 s, to each account. */
  readonly route53Budget: number;
}

// With the releases and the custom resources, at most 10 invocations run at once, which is the
// Lambda quota of a new account. The Route 53 budgets add up to 50, half of an account's rate:
// (2 + 2) × 3 + 2 × 14 + 2 × 5.
export const WORKERS = {
  discover: {
    queue: 'hints',
    fifo: false,
    delaySeconds: 0,
    visibilitySeconds: 180,
    maxReceives: 8,
    batchSize: 10,
    batchWindowSeconds: 0,
    maxConcurrency: 2,
    timeoutSeconds: 120,
    readTimeoutSeconds: 8,
    memoryMiB: 512,
    route53Budget: 3,
  },
  apply: {
    queue: 'scopes',
    fifo: true,
    delaySeconds: 4,
    visibilitySeconds: 180,
    maxReceives: 8,
    batchSize: 10,
    batchWindowSeconds: 0,
    maxConcurrency: 2,
    timeoutSeconds: 120,
    readTimeoutSeconds: 8,
    memoryMiB: 512,
    route53Budget: 14,
  },
  sweep: {
    queue: 'sweeps',
    fifo: true,
    delaySeconds: 0,
    visibilitySeconds: 900,
    maxReceives: 3,
    batchSize: 10,
    batchWindowSeconds: 0,
    maxConcurrency: 2,
    timeoutSeconds: 840,
    readTimeoutSeconds: 15,
    memoryMiB: 512,
    route53Budget: 5,
  },
} as const satisfies Record<string, Worker>;

export type WorkerName = keyof typeof WORKERS;

/** Discover's second queue. It holds only what may have released an address or a zone. */
export const RELEASES = {
  ...WORKERS.discover,
  queue: 'releases',
} as const satisfies Worker;

/** The provider handles one message at a time, so a request that crashes it affects no other. */
export const STACK_WORKER = {
  queue: 'stacks',
  fifo: false,
  delaySeconds: 0,
  visibilitySeconds: 130,
  maxReceives: 5,
  batchSize: 1,
  batchWindowSeconds: 0,
  maxConcurrency: 2,
  timeoutSeconds: 120,
  memoryMiB: 512,
} as const satisfies Omit<Worker, 'queue' | 'route53Budget' | 'readTimeoutSeconds'> & {
  queue: string;
};

/** Every queue, with the function that it feeds. */
export const MAPPINGS: readonly (Worker & { readonly function: WorkerName })[] = [
  { ...WORKERS.discover, function: 'discover' },
  { ...RELEASES, function: 'discover' },
  { ...WORKERS.apply, function: 'apply' },
  { ...WORKERS.sweep, function: 'sweep' },
];

/** A function has less than one core, so more than one malloc arena only wastes memory. */
export const PROCESS_ENVIRONMENT = { MALLOC_ARENA_MAX: '1' } as const;

export function queuesBy<Queue>(
  make: (name: Worker['queue']) => Queue,
): Record<Worker['queue'], Queue> {
  return {
    hints: make('hints'),
    releases: make('releases'),
    scopes: make('scopes'),
    sweeps: make('sweeps'),
  };
}

/** The main stack's outputs, by which the command finds a deployment. */
export const OUTPUTS = {
  table: 'LedgerTable',
  hints: 'HintsQueueUrl',
  scopes: 'ScopesQueueUrl',
  sweeps: 'SweepsQueueUrl',
  /** Their URLs, separated by commas. */
  deadLetters: 'DeadLetterQueueUrls',
  pushUrl: 'GooglePushUrl',
  /** Its path and name, if the config has `roles`. */
  spokeReader: 'SpokeReadRole',
} as const;

export const DEFAULT_STACK = 'Latebind';
export const EVENT_SOURCE = 'latebind';
export const STATE_CHANGE_DETAIL_TYPE = 'Link State Change';
export const FINDING_DETAIL_TYPE = 'Dangling Record';
export const METRIC_NAMESPACE = 'Latebind';
