import type { Tags } from '../../src/model/resource.js';
import type { Handle } from '../../src/sandbox/aws/drivers.js';
import type { Simulated } from '../../src/sandbox/aws/fleet-model.js';
import type { Fleet } from '../../src/sandbox/aws/fleet.js';
import { SANDBOX_HOME, type Sandbox } from '../../src/sandbox/sandbox.js';

// The resources of a history. Each is driven and read through its fake, never through its kind.

export const PROJECT = 'acme';
export const OTHER_ACCOUNT = '222222222222';

export interface Look {
  readonly stage: 'absent' | 'creating' | 'running' | 'stopped' | 'deleting';
  readonly failed?: boolean;
  /** What a link to it should hold. */
  readonly value?: string;
  /** The same in a private zone, if that differs. */
  readonly privateValue?: string;
}

export interface Thing {
  readonly kind: string;
  readonly account: string;
  /** Its ARN or relative name. Empty until it is created, if the cloud generates it. */
  reference: string;
  look(): Look;
  create(tags: Tags, options: { slowly: boolean; createdAt: number; failed?: boolean }): void;
  setTags?(tags: Tags): void;
  delete(): void;
  stopOrStart?(): void;
  rename?(name: string): void;
  /** Gives the original, which lives on under another name. */
  switchOver?(): Thing;
}

export type Maker = (sandbox: Sandbox, number: number) => Thing;

const ABSENT: Look = { stage: 'absent' };
const { account: HOME, region: REGION } = SANDBOX_HOME;

const STAGES: Record<Simulated['stage'], Look['stage']> = {
  creating: 'creating',
  available: 'running',
  modifying: 'running',
  renaming: 'running',
  starting: 'running',
  stopping: 'stopped',
  stopped: 'stopped',
  deleting: 'deleting',
  deleted: 'absent',
};

class AwsThing<Details extends object> implements Thing {
  handle: Handle | undefined;

  constructor(
    protected readonly fleet: Pick<Fleet<Details>, 'find' | 'create' | 'tag' | 'untag' | 'delete'>,
    readonly kind: string,
    private readonly name: string,
    public reference = '',
    readonly account = HOME,
  ) {}

  get now(): Simulated<Details> | undefined {
    return this.handle && this.fleet.find(this.handle);
  }

  look(): Look {
    const { now } = this;
    return now ? { stage: STAGES[now.stage], value: now.endpoint } : ABSENT;
  }

  create(tags: Tags, { slowly, createdAt, failed }: Parameters<Thing['create']>[1]): void {
    const name = this.handle?.ref.id ?? this.name;
    const { account } = this;
    this.handle = this.fleet.create({
      name,
      account,
      tags,
      createdAt,
      delayMs: slowly ? 45_000 : 0,
      status: failed ? 'failed' : undefined,
    });
    this.reference = this.handle.arn;
  }

  setTags(tags: Tags): void {
    const now = this.now!;
    const changed = Object.entries(tags).filter(([key, value]) => now.tags[key] !== value);
    const removed = Object.keys(now.tags).filter((key) => !(key in tags));
    if (changed.length > 0) this.fleet.tag(now, Object.fromEntries(changed));
    if (removed.length > 0) this.fleet.untag(now, removed);
  }

  delete(): void {
    this.fleet.delete(this.now!);
  }
}

class Database extends AwsThing<{ pendingName?: string }> {
  private renamed: Simulated | undefined;

  constructor(
    private readonly sandbox: Sandbox,
    name: string,
  ) {
    const arn = `arn:aws:rds:${REGION}:${HOME}:db:${name}`;
    super(sandbox.aws.rds.instances, 'rds-instance', name, arn);
  }

  override look(): Look {
    if (this.renamed && this.fleet.find(this.renamed)) {
      [this.handle, this.reference] = [this.renamed, this.renamed.arn];
      this.renamed = undefined;
    }
    // A database that failed while it was being created never gets ready.
    const look = super.look();
    return look.stage === 'running' && this.hasFailed
      ? { ...look, stage: 'creating', failed: true }
      : look;
  }

  get hasFailed(): boolean {
    return this.now?.status === 'failed';
  }

  rename(name: string): void {
    if (this.isQuiet) this.renamed = this.sandbox.aws.rds.rename(this.now!, name);
  }

  switchOver(): Thing {
    const original = new Database(this.sandbox, 'retired');
    original.handle = this.sandbox.aws.rds.switchOver(this.now!).retired;
    original.reference = original.handle.arn;
    return original;
  }

  get isQuiet(): boolean {
    return this.now?.stage === 'available' && !this.now.pendingName && !this.hasFailed;
  }
}

export function isQuietDatabase(thing: Thing): boolean {
  return thing instanceof Database && thing.isQuiet;
}

export const database: Maker = (sandbox, number) => new Database(sandbox, `db${number}`);

export const balancer: Maker = ({ aws }, number) =>
  new AwsThing(aws.elbv2.loadBalancers, 'elbv2-load-balancer', `lb${number}`);

export const machine: Maker = ({ aws: { ec2 } }, number) => {
  const thing = new AwsThing(ec2.instances, 'ec2-instance', `vm${number}`);
  return Object.assign(thing, {
    look(): Look {
      const { now } = thing;
      if (!now) return ABSENT;
      // The service says of a terminated instance that it is gone.
      const stage = now.stage === 'deleted' ? 'deleting' : STAGES[now.stage];
      const value = stage === 'stopped' ? undefined : now.publicIp;
      return { stage, value, privateValue: now.privateIp };
    },
    stopOrStart(): void {
      if (thing.now?.stage === 'available') ec2.stop(thing.now);
      else if (thing.now?.stage === 'stopped') ec2.start(thing.now);
    },
  });
};

export const vpc: Maker = ({ aws }, number) =>
  new AwsThing(aws.ec2.vpcs, 'ec2-vpc', `vpc${number}`, '', number % 2 ? OTHER_ACCOUNT : HOME);

export const stream: Maker = ({ aws }, number) => {
  const arn = `arn:aws:firehose:${REGION}:${HOME}:deliverystream/s${number}`;
  return new AwsThing(aws.firehose.streams, 'firehose-stream', `s${number}`, arn);
};

export const logGroup: Maker = ({ aws }, number) => {
  const arn = `arn:aws:logs:${REGION}:${HOME}:log-group:g${number}`;
  return atOnce(new AwsThing(aws.logs.groups, 'logs-log-group', `g${number}`, arn));
};

/** For a service that has no state between absent and usable. */
function atOnce(thing: Thing): Thing {
  const create = thing.create.bind(thing);
  thing.create = (tags, options) => create(tags, { ...options, slowly: false });
  return thing;
}

/** A hosted zone that is always there. */
export function hostedZone({ aws: { route53 } }: Sandbox, id: string): Thing {
  return {
    kind: 'route53-zone',
    account: HOME,
    reference: `arn:aws:route53:::hostedzone/${id}`,
    look: () => ({ stage: 'running' }),
    create: () => undefined,
    delete: () => undefined,
    setTags: (tags) => route53.tagZone(id, tags, [...route53.zone(id).tags.keys()]),
  };
}

interface Collection<Doc> {
  find(uri: string): Doc | undefined;
  create(options: { project: string; name: string; labels: Tags; readyAfterMs: number }): string;
  delete(uri: string): void;
  setLabels?(uri: string, labels: Tags): void;
}

function googleThing<Doc>(
  kind: string,
  collection: Collection<Doc>,
  path: string,
  look?: (doc: Doc) => Look,
): Thing {
  const reference = `projects/${PROJECT}/${path}`;
  const name = path.split('/').at(-1)!;
  return {
    kind,
    account: PROJECT,
    reference,
    look() {
      const doc = collection.find(reference);
      return doc ? (look?.(doc) ?? { stage: 'running', value: reference }) : ABSENT;
    },
    create: (labels, { slowly }) =>
      void collection.create({ project: PROJECT, name, labels, readyAfterMs: slowly ? 15_000 : 0 }),
    setTags: collection.setLabels?.bind(collection, reference),
    delete: () => collection.delete(reference),
  };
}

export const address: Maker = ({ gcp }, number) =>
  googleThing('gcp-address', gcp.addresses, `global/addresses/ip${number}`, (doc) => ({
    stage: doc.status === 'RESERVING' ? 'creating' : 'running',
    value: doc.address,
  }));

export const googleMachine: Maker = ({ gcp: { instances } }, number) => {
  const path = `zones/us-east1-b/instances/vm${number}`;
  const thing = googleThing('gcp-instance', instances, path, (doc): Look => {
    const value = doc.networkInterfaces[0].accessConfigs?.[0]?.natIP;
    if (doc.status === 'RUNNING') return { stage: 'running', value };
    // It keeps its address until it has stopped.
    return doc.lastStartTimestamp ? { stage: 'stopped', value } : { stage: 'creating' };
  });
  thing.stopOrStart = () => {
    const { status } = instances.get(thing.reference);
    if (status === 'RUNNING') instances.stop(thing.reference);
    else if (status === 'TERMINATED') instances.start(thing.reference);
  };
  return thing;
};

export const backend: Maker = ({ gcp }, number) =>
  googleThing('gcp-backend-service', gcp.backendServices, `global/backendServices/b${number}`);

export const topic: Maker = ({ gcp }, number) =>
  googleThing('gcp-pubsub-topic', gcp.topics, `topics/topic${number}`);

export const serviceAccount: Maker = ({ gcp }, number) => {
  const email = `reader${number}@${PROJECT}.iam.gserviceaccount.com`;
  return googleThing('gcp-service-account', gcp.serviceAccounts, `serviceAccounts/${email}`);
};
