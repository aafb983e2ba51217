import { systemClock } from '../../src/engine/contracts/ports.js';
import { Ledger } from '../../src/engine/ledger/ledger.js';
import { readSnapshot } from '../../src/engine/ledger/snapshot.js';
import { requestOnLink, setBrake } from '../../src/engine/requests/requests.js';
import { awsError } from '../../src/sandbox/aws/errors.js';
import type { Sandbox } from '../../src/sandbox/sandbox.js';
import { deleteExpired } from '../support/expiry.js';
import type { Faults } from './faults.js';
import { choose, type Option, type Step, type Wish } from './history.js';
import type { Link } from './links.js';
import type { Oracle } from './oracle/oracle.js';
import type { Report } from './report.js';
import type { Setting, Theme } from './themes.js';
import { isQuietDatabase, PROJECT, type Look, type Maker } from './things.js';
import { Resource, wordsOf, type Declaration, type Switches, type Truth } from './truth.js';

const DAY = 86_400_000;
const SWITCHOVER_MS = 30_000;
const FIGHT_ROUNDS = 5;
const POISON = 'poison';

export interface Stage {
  readonly sandbox: Sandbox;
  readonly theme: Theme;
  readonly setting: Setting;
  readonly truth: Truth;
  readonly faults: Faults;
  readonly report: Report;
}

/** Plays the people and the other tools of a history. */
export class Actor {
  private readonly makers = new Map<Resource, Maker>();
  private readonly kinds: string[];
  private renames = 0;
  private made = 0;

  constructor(
    private readonly stage: Stage,
    private readonly oracle: Oracle,
  ) {
    const { theme, setting, truth, faults } = stage;
    // Not created yet, so that a reference can come before its source.
    for (const maker of theme.makers) this.draft(maker);
    this.kinds = [
      ...new Set(truth.resources.map(({ thing }) => thing.kind)),
      ...theme.otherKinds,
      ...faults.unsubscribedKinds,
    ];
    truth.resources.push(...(setting.fixtures ?? []).map((thing) => new Resource(thing)));
  }

  deploy(): void {
    const { sandbox, setting, truth } = this.stage;
    const { narrowed, observing } = truth.switches;
    const mode = observing ? 'observe' : 'write';
    const { kinds } = this;
    sandbox.deploy({ config: { ...setting.config(narrowed), mode, kinds, links: truth.links } });
  }

  /** Gives whether the step could be done. */
  async perform(step: Step): Promise<boolean> {
    const { sandbox, setting, truth, faults } = this.stage;
    const { action, subject, wish } = step;
    const among = (fits: (resource: Resource) => unknown): Resource | undefined =>
      choose(
        truth.resources.filter((one) => isThere(one.thing.look()) && fits(one)),
        subject,
      );
    const mortal = (one: Resource): boolean => this.makers.has(one);
    const tagged = among(({ slots }) => [...slots.values()].some((slot) => slot.declaration));
    const slot = tagged && [...tagged.slots.values()].find(({ declaration }) => declaration);
    const entry = choose(truth.entries, subject % 3)!;
    const link = choose(this.oracle.links, subject);

    const done = await (async (): Promise<unknown> => {
      switch (action) {
        case 'create':
        case 'create-old':
        case 'create-with-link': {
          const resource = this.vacant(choose(this.stage.theme.makers, subject)!, wish.source);
          resource.slots.forEach((old) => (old.declaration = undefined));
          resource.labelled = wish.source % 3 === 0;
          this.declareOn(resource, wish);
          const old = action === 'create-old' && resource.thing.account !== PROJECT;
          const linked = action === 'create-with-link';
          this.create(resource, !linked && subject % 5 < 2, old ? 30 * DAY : 0);
          // The tool that made it is quicker than latebind.
          for (const one of linked ? this.oracle.links : []) this.imitate(one);
          return true;
        }
        case 'create-beside-bad-hint':
          return this.kinds.includes('rds-instance') && this.createBesideBadHint(step);
        case 'tag':
          return this.retag(
            among(({ thing }) => thing.setTags),
            (one) => this.declareOn(one, wish),
          );
        case 'label':
          return this.retag(among(mortal), (one) => (one.labelled = !one.labelled));
        case 'untag':
          return this.retag(tagged, () => (slot!.declaration = undefined));
        case 'mistype':
          return this.retag(
            tagged,
            () => (slot!.declaration = { ...slot!.declaration!, mistyped: true }),
          );
        case 'flicker': {
          const declaration = slot?.declaration;
          if (!this.retag(tagged, () => (slot!.declaration = undefined))) return false;
          await sandbox.runFor(subject % 2 ? 7000 : 60_000);
          return this.retag(tagged, () => (slot!.declaration = declaration));
        }
        case 'set-entry':
        case 'remove-entry': {
          const declaration = action === 'set-entry' ? this.declaration(wish) : undefined;
          if (!declaration && (action === 'set-entry' || !entry.declaration)) return false;
          entry.declaration = declaration;
          this.deploy();
          return this.tell(`links: ${JSON.stringify(truth.links)}`);
        }
        case 'delete':
          return this.delete(among(mortal));
        case 'restore':
          return this.copy(among(mortal), subject % 2 === 0);
        case 'restore-and-fail':
          return this.copy(
            among((one) => mortal(one) && isQuietDatabase(one.thing)),
            true,
            true,
          );
        case 'replace': {
          const old = among(mortal);
          if (!this.copy(old, false)) return false;
          await sandbox.runFor(subject % 2 ? 10_000 : 90_000);
          return this.delete(old);
        }
        case 'rename': {
          const resource = among(({ thing }) => isQuietDatabase(thing));
          resource?.thing.rename!(`renamed${++this.renames}`);
          return resource && this.tell(`rename ${resource.thing.reference}`);
        }
        case 'switch-over':
          return this.switchOver(among(({ thing }) => isQuietDatabase(thing)));
        case 'stop-or-start': {
          const resource = among(({ thing }) => thing.stopOrStart);
          resource?.thing.stopOrStart!();
          return resource && this.tell(`stop or start ${resource.thing.reference}`);
        }
        case 'overwrite':
          return link?.strangeValues && this.edit(link, choose(link.strangeValues, wish.source));
        case 'overwrite-and-delete': {
          const value = link?.read()?.value;
          const source = among((one) => mortal(one) && value && one.thing.look().value === value);
          const theirs = source && choose(link!.strangeValues ?? [], wish.source);
          return theirs && this.edit(link!, theirs) && this.delete(source);
        }
        case 'imitate':
          return link && this.imitate(link);
        case 'erase':
          return link && this.edit(link, undefined);
        case 'fight':
          for (let round = 0; round < FIGHT_ROUNDS; round++) {
            if (!link || !this.edit(link, undefined)) return round > 0;
            await sandbox.runFor(30_000);
          }
          return true;
        case 'adopt':
          return link && this.adopt(link);
        case 'narrow-or-widen':
          return this.flip('narrowed');
        case 'observe-or-write':
          return this.flip('observing');
        case 'brake-or-resume':
          return this.flip('braked');
        case 'remake-zone':
          if (!setting.remakeZone) return false;
          this.oracle.zoneIsRemade(setting.remakeZone);
          return this.tell('delete the zone, and make it again');
        case 'delegate-or-not':
          if (!setting.delegateOrNot) return false;
          setting.delegateOrNot();
          return this.tell('add or remove the delegation');
        case 'sweep':
          sandbox.stack.orderSweep();
          return this.tell('a sweep starts', 0);
        case 'let-a-day-pass':
          // Three days outlast the ledger's tombstones.
          await sandbox.runFor((subject % 2 ? DAY : 3 * DAY) + 3_600_000);
          await deleteExpired(sandbox);
          return this.tell(subject % 2 ? 'a day has passed' : 'three days have passed', 0);
        case 'outage':
          if (subject % 3 === 0) return false;
          faults.startOutage(subject % 2 ? 'ledger' : 'clouds');
          return this.tell(`an hour's outage of the ${subject % 2 ? 'ledger' : 'clouds'}`);
      }
    })();
    if (done) this.stage.report.count(`step: ${action}`);
    if (done && !action.includes('-or-') && wish.link % 3 === 0) await this.switchEverythingOn();
    return Boolean(done);
  }

  /** Widens the allow-lists, ends observing and releases the brake. */
  async switchEverythingOn(): Promise<void> {
    const { truth } = this.stage;
    for (const name of ['narrowed', 'observing', 'braked'] as const) {
      if (truth.switches[name]) await this.flip(name);
    }
  }

  private async flip(name: keyof Switches): Promise<true> {
    const { truth } = this.stage;
    truth.flip(name);
    if (name === 'braked') await setBrake(this.deps, truth.switches.braked);
    else this.deploy();
    return this.tell(`${name}: ${truth.switches[name]}`, 2);
  }

  private get deps(): Parameters<typeof setBrake>[0] {
    const { table, queues } = this.stage.sandbox.stack;
    return { ledger: new Ledger(table, systemClock), queues, clock: systemClock };
  }

  private tell(line: string, steps = 1): true {
    this.stage.report.tell(line);
    this.oracle.stepTaken(steps);
    return true;
  }

  private draft(maker: Maker): Resource {
    const resource = new Resource(maker(this.stage.sandbox, this.made++));
    this.makers.set(resource, maker);
    this.stage.truth.resources.push(resource);
    return resource;
  }

  /** One that is not there: mostly under a name that has been used or referred to, if it can. */
  private vacant(maker: Maker, number: number): Resource {
    const fresh = maker(this.stage.sandbox, 0);
    const reusable = [...this.makers.keys()].find(
      ({ thing, awayUntil }) =>
        thing.kind === fresh.kind &&
        thing.look().stage === 'absent' &&
        awayUntil < Date.now() &&
        (fresh.reference || !thing.reference),
    );
    return reusable && number % 4 > 0 ? reusable : this.draft(maker);
  }

  private create(resource: Resource, slowly: boolean, age: number, failed = false): true {
    const { thing, tags } = resource;
    resource.createdAt = Date.now() - age;
    thing.create(tags, { slowly, createdAt: resource.createdAt, failed });
    const manner = `${slowly ? ' slowly' : ''}${age ? ', a month old' : ''}${failed ? ', which fails' : ''}`;
    return this.tell(`create ${thing.reference} ${JSON.stringify(tags)}${manner}`);
  }

  /** The ledger refuses one resource for a while. An event in the same batch must not suffer. */
  private async createBesideBadHint(step: Step): Promise<boolean> {
    const { sandbox, faults, report } = this.stage;
    if (faults.outageEndsAt > Date.now()) return false;
    faults.active = false;
    await sandbox.runUntilIdle();
    const before = sandbox.stack.deadLetters;
    const error = awsError('ValidationException', 'A simulated fault.');
    const stop = sandbox.wire.inject(({ service, writes, input }) =>
      service === 'dynamodb' && writes && JSON.stringify(input).includes(POISON)
        ? { type: 'refuse', error }
        : undefined,
    );
    faults.inStep = true;
    const tags = { 'latebind:dns': 'unlisted.example.net' };
    const name = `${POISON}${++this.renames}`;
    const bad = sandbox.aws.rds.instances.create({ name, tags, delayMs: 0 });
    await this.perform({ ...step, action: 'create' });
    faults.inStep = false;
    await sandbox.runUntilIdle();
    const others = sandbox.stack.deadLetters.filter(
      (letter) => !before.includes(letter) && !letter.body.includes(POISON),
    );
    report.check('bad-hint-alone', others.length === 0, `dead-lettered too: ${others[0]?.body}`);
    stop();
    sandbox.aws.rds.instances.delete(bad);
    faults.active = true;
    return true;
  }

  private copy(original: Resource | undefined, slowly: boolean, failed = false): boolean {
    if (!original) return false;
    const copy = this.draft(this.makers.get(original)!);
    copyTags(original, copy);
    return this.create(copy, slowly, 0, failed);
  }

  private switchOver(resource: Resource | undefined): boolean {
    if (!resource) return false;
    const retired = new Resource(resource.thing.switchOver!());
    // It may get the name of a retired database that was deleted, which must not seem to be back.
    for (const old of this.makers.keys()) {
      if (old.thing.reference !== retired.thing.reference) continue;
      old.thing.look = () => ({ stage: 'absent' });
      this.makers.delete(old);
    }
    copyTags(resource, retired);
    retired.createdAt = resource.createdAt;
    resource.createdAt = Date.now();
    resource.awayUntil = Date.now() + SWITCHOVER_MS;
    this.made++;
    this.makers.set(retired, this.makers.get(resource)!);
    this.stage.truth.resources.push(retired);
    return this.tell(`switch ${resource.thing.reference} over`, 2);
  }

  private delete(resource: Resource | undefined): boolean {
    if (!resource || !isThere(resource.thing.look())) return false;
    resource.thing.delete();
    resource.deleted = true;
    return this.tell(`delete ${resource.thing.reference}`);
  }

  private retag(resource: Resource | undefined, change: (resource: Resource) => unknown): boolean {
    if (!resource?.thing.setTags || !isThere(resource.thing.look())) return false;
    const before = JSON.stringify(resource.tags);
    change(resource);
    const after = JSON.stringify(resource.tags);
    if (after === before) return false;
    resource.thing.setTags(resource.tags);
    return this.tell(`tag ${resource.thing.reference} ${after}`);
  }

  private declareOn(resource: Resource, wish: Wish): void {
    const declaration = this.declaration(wish, resource);
    if (!declaration) return;
    const slot = resource.slot(declaration.aim.type);
    if (slot.declaration && wordsOf(slot.declaration) === wordsOf(declaration)) return;
    slot.declaration = declaration;
  }

  /** For a tag on `carrier`, or else for an entry. */
  private declaration(wish: Wish, carrier?: Resource): Declaration | undefined {
    const { setting, truth } = this.stage;
    const aims = setting.aims.filter((aim) =>
      carrier
        ? aim.onTag.length > 0 && (aim.carrier ?? carrier.thing.kind) === carrier.thing.kind
        : aim.inEntry.length > 0,
    );
    const aim = choose(aims, wish.link);
    if (!aim) return undefined;
    const named = truth.resources.map(({ thing }) => thing).filter(({ reference }) => reference);
    const sourcing = choose(carrier ? aim.onTag : aim.inEntry, Math.floor(wish.source / 10))!;
    const sources = named.filter(({ kind }) => kind !== aim.carrier);
    const source = sourcing === 'from' ? choose(sources, wish.source)?.reference : sourcing;
    const carriers = named.filter(({ kind }) => kind === aim.carrier);
    const on = carrier ? undefined : choose(carriers, wish.link);
    const option = suits(wish.option, aim.type, aim.words, !carrier) ? wish.option : undefined;
    return source === undefined ? undefined : { aim, source, option, on };
  }

  private imitate(link: Link): boolean {
    const value = !link.read() && this.oracle.declaredValue(link);
    return !!value && this.edit(link, value);
  }

  /** Another tool sets or removes a link. */
  private edit(link: Link, value: string | undefined): boolean {
    if (!link.canExist() || link.read()?.value === value) return false;
    this.oracle.anotherToolEdits(link, () => (value ? link.put(value) : link.remove()));
    return this.tell(`another tool makes ${link.id()} ${value ?? 'absent'}`);
  }

  private async adopt(link: Link): Promise<boolean> {
    const { links } = await readSnapshot(this.deps.ledger);
    const record = links.find((one) => one.record?.value.id === link.id())?.record?.value;
    if (!record) return false;
    this.oracle.operatorAdopts(link);
    await requestOnLink(this.deps, record, 'adopt');
    return this.tell(`adopt ${link.id()}`);
  }
}

function isThere({ stage }: Look): boolean {
  return stage !== 'absent' && stage !== 'deleting';
}

function copyTags(original: Resource, copy: Resource): void {
  copy.labelled = original.labelled;
  for (const [type, slot] of original.slots) copy.slot(type).declaration = slot.declaration;
}

function suits(option: Option | undefined, type: string, words: string, inEntry: boolean): boolean {
  if (option === 'ttl=30') return type === 'dns';
  return !words.includes('pool=') && (option !== 'adopt=true' || inEntry);
}
