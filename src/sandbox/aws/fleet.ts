import { globalRegion } from '../../aws/clients.js';
import { GLOBAL, type Place, type Tags } from '../../model/resource.js';
import { Store, type Viewpoint } from '../store.js';
import type { AwsCloud } from './cloud.js';
import { drivers, type Act, type Creation, type Driver, type Handle } from './drivers.js';
import { awsError } from './errors.js';
import type { Audit, FleetModel, Simulated, Stage } from './fleet-model.js';
import { networkFake } from './network.js';
import { taggingFake } from './tagging.js';

const MAX_TAGS = 50;
const MAX_KEY_LENGTH = 128;
const MAX_VALUE_LENGTH = 256;

/** The simulated resources of one kind: their life, their tags and the events of both. */
export class Fleet<Details extends object = object, Options = object> implements Driver {
  private readonly store: Store<Simulated<Details>>;
  private readonly bySerial = new Map<string, Simulated<Details>>();
  /** Each resource's latest transition. An earlier one that is still under way never ends. */
  private readonly transitions = new Map<string, object>();

  constructor(
    private readonly cloud: AwsCloud,
    private readonly model: FleetModel<Details, Options>,
  ) {
    this.store = new Store(cloud.world.clock);
    cloud.use(drivers).register(model.kind, {
      create: (options) => this.create({ ...model.complete, ...options }),
      tag: this.tag.bind(this),
      untag: this.untag.bind(this),
      delete: this.delete.bind(this),
      setStatus: this.setStatus.bind(this),
    });
  }

  create(
    options?: Creation & Partial<Options>,
    audit?: (made: Simulated<Details>) => Audit,
  ): Simulated<Details>;
  create(options?: Creation): Simulated<Details>;
  create(options: Creation = {}, audit?: (made: Simulated<Details>) => Audit): Simulated<Details> {
    const made = this.draft(options as Creation & Partial<Options>);
    this.checkTags(made.tags);
    if (this.find(made)) throw awsError('AlreadyExists', `${made.arn} already exists.`);
    this.audit(made, audit?.(made) ?? this.model.audits.create(made), options);
    return this.pass(made, 'available', this.model.createMs, options);
  }

  tag(handle: Handle, tags: Tags, act: Act = {}): void {
    const resource = this.current(handle);
    this.retag(resource, { ...resource.tags, ...tags }, Object.keys(tags), act);
    this.audit(resource, this.model.audits.tag(resource, tags), act);
  }

  untag(handle: Handle, keys: readonly string[], act: Act = {}): void {
    const resource = this.current(handle);
    const kept = Object.entries(resource.tags).filter(([key]) => !keys.includes(key));
    this.retag(resource, Object.fromEntries(kept), keys, act);
    this.audit(resource, this.model.audits.untag(resource, keys), act);
  }

  delete(handle: Handle, act: Act = {}): void {
    const resource = this.current(handle);
    this.audit(resource, this.model.audits.delete(resource), act);
    this.pass({ ...resource, stage: 'deleting' }, 'deleted', this.model.deleteMs, act);
  }

  setStatus(handle: Handle, status: string | undefined, act: Act = {}): void {
    this.put({ ...this.current(handle), status }, act);
  }

  /** What now has this handle's name or ID, if its service still shows anything. */
  find({ ref }: Handle): Simulated<Details> | undefined {
    return this.store.get(this.servedFrom(ref), ref.id);
  }

  /** The same, for an action that needs it to exist. */
  current(handle: Handle): Simulated<Details> {
    const resource = this.find(handle);
    if (resource && resource.stage !== 'deleted') return resource;
    throw awsError('NotFound', `${handle.arn} does not exist.`, 404);
  }

  /** All that have not been deleted, in every place. */
  all(): Simulated<Details>[] {
    return [...this.bySerial.values()];
  }

  // The rest is for the fakes themselves.

  list(from: Viewpoint): Simulated<Details>[] {
    return this.store.list(from);
  }

  /** What a describe call finds: all, or the one with this ID, or else the service's error. */
  select(from: Viewpoint, id: string | undefined, notFound: string): Simulated<Details>[] {
    return id === undefined ? this.list(from) : [this.one(from, id, notFound)];
  }

  one(from: Viewpoint, id: string | undefined, notFound: string): Simulated<Details> {
    const resource = this.store.get(from, id ?? '');
    if (!resource) throw awsError(notFound, `${id} was not found.`, 404);
    return resource;
  }

  /** A new resource that is not stored yet. */
  draft(options: Creation & Partial<Options>): Simulated<Details> {
    const { random, clock } = this.cloud.world;
    const { account, region, tags = {} } = { ...options, ...this.cloud.context(options) };
    const serial = `0${random.text(16)}`;
    const name = options.name ?? `r${serial.slice(1, 9)}`;
    const details = this.model.details(options);
    return {
      ...details,
      ...this.identity({ account, region }, name, serial, details),
      serial,
      stage: 'creating',
      status: options.status,
      tags,
      createdAt: options.createdAt ?? clock.now(),
    };
  }

  /** The resource as it would be under another name. */
  named(resource: Simulated<Details>, name: string): Simulated<Details> {
    return { ...resource, ...this.identity(resource.ref, name, resource.serial, resource) };
  }

  /** Stores a new state, which may have a new name. */
  put(resource: Simulated<Details>, act: Act = {}): Simulated<Details> {
    const { ref, arn, serial, stage, tags } = resource;
    const place = this.servedFrom(ref);
    const before = this.bySerial.get(serial);
    if (before && before.ref.id !== ref.id) this.store.delete(place, before.ref.id);
    this.store.set(place, ref.id, resource);
    this.bySerial.set(serial, resource);
    if (before?.tags !== tags || before.arn !== arn) {
      this.cloud.use(taggingFake).record(place, arn, tags);
    }
    if (stage === 'deleted') {
      this.bySerial.delete(serial);
      this.after(this.model.lingerMs ?? 0, () => this.store.delete(place, ref.id));
    }
    this.cloud.use(networkFake).note(resource);
    this.model.changed?.(resource, before, act);
    return resource;
  }

  /** Stores a passing state, and later the stage that it leads to, with what `then` changes. */
  pass(
    resource: Simulated<Details>,
    stage: Stage,
    usualMs: number,
    act: Act,
    then: (resource: Simulated<Details>) => Simulated<Details> = (same) => same,
  ): Simulated<Details> {
    const transition = {};
    let latest = this.put(resource, act);
    this.transitions.set(resource.serial, transition);
    this.after(act.delayMs ?? usualMs, () => {
      const current = this.bySerial.get(resource.serial);
      if (!current || this.transitions.get(resource.serial) !== transition) return;
      latest = this.put(then({ ...current, stage }), act);
    });
    return latest;
  }

  audit({ ref }: Handle, audit: Audit | undefined, act: Act): void {
    if (act.silent || !audit) return;
    const [eventName, requestParameters, responseElements] = audit;
    const call = { service: this.model.service, eventName, requestParameters, responseElements };
    this.cloud.audit(call, { ...this.servedFrom(ref), actor: act.actor });
  }

  /** Emits one of the service's own events. */
  announce({ ref, arn }: Handle, type: string, detail: Record<string, unknown>, act: Act): void {
    if (act.silent) return;
    const source = `aws.${this.model.service}`;
    const place = this.servedFrom(ref);
    this.cloud.world.emit({ source, 'detail-type': type, ...place, resources: [arn], detail });
  }

  private after(ms: number, action: () => void): void {
    if (ms === 0) action();
    else this.cloud.world.after(ms, action);
  }

  private identity(
    { account, region: given }: Place,
    name: string,
    serial: string,
    details: Details,
  ): Pick<Simulated, 'ref' | 'arn' | 'name' | 'endpoint'> {
    const region = this.model.global ? GLOBAL : given;
    const { id, ...rest } = this.model.identify({ account, region, name, serial }, details);
    return { ...rest, name, ref: { kind: this.model.kind, account, region, id } };
  }

  private servedFrom({ account, region }: Place): Place {
    const { partition } = this.cloud.world.home;
    return {
      account,
      region: region === GLOBAL ? (this.model.servedFrom ?? globalRegion(partition)) : region,
    };
  }

  private retag(resource: Simulated<Details>, tags: Tags, keys: readonly string[], act: Act): void {
    this.checkTags(tags);
    this.put({ ...resource, tags }, act);
    if (act.silent) return;
    this.cloud.use(taggingFake).announce(this.servedFrom(resource.ref), resource.arn, keys);
  }

  private checkTags(tags: Tags): void {
    const entries = Object.entries(tags);
    const refused = entries.find(
      ([key, value], index) =>
        index >= MAX_TAGS ||
        key.length > MAX_KEY_LENGTH ||
        value.length > MAX_VALUE_LENGTH ||
        this.model.tagText?.test(key + value) === false,
    );
    if (!refused) return;
    const message = `${this.model.service} does not accept the tag ${JSON.stringify(refused)}.`;
    throw awsError('InvalidParameterValue', message);
  }
}
