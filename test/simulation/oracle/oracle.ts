import { isDeepStrictEqual } from 'node:util';
import type { LinkState } from '../../../src/engine/ledger/scope.js';
import type { StatusRow } from '../../../src/model/status.js';
import type { Call } from '../../../src/sandbox/wire.js';
import type { Stage } from '../actor.js';
import { isOwn } from '../faults.js';
import type { Link } from '../links.js';
import { begunAt } from '../performance.js';
import type { Claim } from './claim.js';
import { Claims, isListed } from './claims.js';
import { HolderCheck } from './holders.js';
import { Memory } from './memory.js';
import { Parties } from './parties.js';
import { judgeAtRest } from './rest.js';
import { judgeWrite, mayHaveForgotten, mayMistakeForOwn } from './safety.js';
import { watchForIdling } from './waiting.js';

/** Compute accepts a write, and carries it out seconds later. */
const DEFERRING_SERVICE = 'compute.googleapis.com';

/**
 * Knows what the history has declared and what the fakes hold, and judges latebind by the two.
 * It imports no logic from the engine, the kinds, the link types or the writers.
 */
export class Oracle {
  /** How many writes have reached a cloud. */
  writes = 0;

  private readonly claims: Claims;
  private readonly memories = new Map<Link, Memory>();
  private readonly parties: Parties;
  private readonly holderChecks = new Map<Link, HolderCheck>();
  /** How many things have happened since the last rest whose order latebind cannot know. */
  private steps = 0;
  private restedAt = 0;
  private bystanders: unknown;
  private deferred: Call | undefined;

  constructor(private readonly stage: Stage) {
    const { sandbox, setting, truth, faults } = stage;
    this.claims = new Claims(truth);
    this.parties = new Parties(truth, this.claims);
    watchForIdling(stage);
    faults.onCall(({ operation, input }) => {
      // A claim whose source cannot be read is no candidate for the moment.
      if (operation === 'PutEvents' && JSON.stringify(input).includes('ReadFailed')) this.steps++;
    });
    this.bystanders = structuredClone(setting.bystanders?.());
    sandbox.wire.afterWrite((call) => isOwn(call) || this.latebindWrote(call));
    // The clouds also change by themselves, as when a database becomes available.
    const { world } = sandbox;
    const after = world.after.bind(world);
    world.after = (ms, action) =>
      after(ms, () => {
        action();
        if (this.deferred) this.judge(this.deferred);
        this.notice();
      });
  }

  /** The links that have been claimed so far. */
  get links(): Link[] {
    return [...this.memories.keys()];
  }

  declaredValue(link: Link): string | undefined {
    const exists = ({ source }: Claim): boolean =>
      ['running', 'stopped'].includes(source.thing.look().stage);
    return this.memories.get(link)?.claims.find((one) => one.now?.value && exists(one))?.now?.value;
  }

  /** Call it after each step. One that takes a while, such as a switchover, `counts` as several. */
  stepTaken(counts: number): void {
    this.steps += counts;
    this.notice();
  }

  /** Takes in what has changed, other than by a write to a link. */
  notice(): void {
    this.claims.notice();
    this.parties.notice(false);
    for (const [link, claims] of this.claims.byLink) {
      const memory = this.memories.get(link) ?? new Memory(link, claims);
      this.memories.set(link, memory);
      if (link.strangeValues && !link.pooled && !this.holderChecks.has(link))
        this.holderChecks.set(link, new HolderCheck(this.stage, memory, this.parties));
      this.holderChecks.get(link)?.notice();
      memory.hiddenSince = link.isHidden?.() ? (memory.hiddenSince ?? Date.now()) : undefined;
      const listed = isListed(link, this.stage.truth.switches.narrowed);
      if (memory.mayBePaused || !listed)
        memory.unreadSince = Math.min(memory.unreadSince, Date.now());
      memory.everLeftAlone ||= claims.some(
        (claim) => claim.mayNotWrite || (!listed && claim.mayRetain && !claim.now?.certain),
      );
      const [before, after] = [memory.content, link.read()];
      if (before?.value === after?.value) continue;
      // It has gone with its log group, or Google has marked a deleted account's entry.
      if (after && memory.ownValues.has(before!.value)) memory.ownValues.add(after.value);
      if (!after) memory.editedAt = Date.now();
      memory.content = after;
    }
  }

  anotherToolEdits(link: Link, edit: () => void): void {
    const memory = this.memories.get(link)!;
    // A doubt about what latebind made of the last edit outlasts this one.
    const isInDoubt = memory.owned === 'no' ? mayMistakeForOwn : mayHaveForgotten;
    if (isInDoubt(this.stage, memory)) memory.owned = 'maybe';
    edit();
    memory.content = link.read();
    if (memory.content) memory.seen.add(memory.content.value);
    const type = memory.content?.type;
    if (type && type !== memory.ownType && memory.owned === 'yes') memory.owned = 'maybe';
    memory.edits.push((memory.editedAt = Date.now()));
    memory.drifted = true;
    memory.lastEdit = memory.content?.value;
    // A claim whose value is live is no longer kept out as a copy.
    for (const claim of memory.claimsOf(memory.content?.value)) {
      claim.stoodBy &&= { ...claim.stoodBy, behindHolder: false };
    }
  }

  operatorAdopts(link: Link): void {
    this.memories.get(link)!.adoptionAsked = true;
  }

  zoneIsRemade(remake: () => void): void {
    const before = this.links.map((link) => link.id());
    remake();
    // A new zone has other name servers.
    this.bystanders = structuredClone(this.stage.setting.bystanders?.());
    for (const [link, memory] of this.memories) {
      // A Cloud DNS zone keeps its ID, so latebind counts the lost record as undone.
      if (memory.content && !link.read()) memory.edits.push(Date.now());
      if (before.includes(link.id())) continue;
      memory.remade = true;
      memory.disown();
    }
  }

  /** Call it when latebind has been told of everything, and has nothing left to do. */
  rest(sweptAt: number, rows: readonly StatusRow[], stored: readonly LinkState[]): void {
    const { truth, faults, report } = this.stage;
    const { narrowed, observing, braked } = truth.switches;
    this.claims.catchUp();
    this.parties.notice(true);
    // A stale read can undo a step and repeat it, and an outage hides claims.
    const oneStep = this.steps <= 1 && !faults.struck(this.restedAt, 'stale read', 'outage');
    [this.steps, this.restedAt] = [0, Date.now()];
    for (const [link, memory] of this.memories) {
      const check = this.holderChecks.get(link);
      // The row of an edit whose selector has several matches has no ID.
      const own = rows.filter(({ id, reason }) =>
        id ? id === link.id() : reason === 'AmbiguousSource',
      );
      // A declared value counts as latebind's own, whoever put it in a link that latebind owns.
      const value = memory.content?.value;
      const isDeclared = memory.claims.some(({ now }) => now?.certain && now.value === value);
      const isInSync = own.some(({ reason }) => reason === 'InSync');
      if (value && isDeclared && isInSync && memory.owned === 'yes') memory.ownValues.add(value);
      if (observing || braked || !isListed(link, narrowed)) {
        check?.forget();
      } else if (link.isHidden?.()) {
        check?.forget();
        const ready = own.some(({ state }) => state === 'Ready');
        report.check('hidden-reported', !ready, `${link.id()} is Ready below a delegation`);
      } else {
        const holders = check?.judge(
          stored.find(({ id }) => id === link.id()),
          oneStep,
          sweptAt,
        );
        judgeAtRest(this.stage, memory, { rows: own, holders }, sweptAt);
      }
    }
    this.claims.notice();
  }

  private latebindWrote(call: Call): void {
    const { setting, report } = this.stage;
    this.writes++;
    if (call.service === DEFERRING_SERVICE) this.deferred = call;
    this.judge(call);
    if (!setting.bystanders) return;
    const intact = isDeepStrictEqual(structuredClone(setting.bystanders()), this.bystanders);
    report.check('foreign-kept', intact, `${call.operation} changed what lay beside its link`);
  }

  private judge(call: Call): void {
    const { sandbox, report } = this.stage;
    for (const [link, memory] of this.memories) {
      if (link.service !== call.service) continue;
      const [before, after] = [memory.content, link.read()];
      if (isDeepStrictEqual(before, after)) continue;
      report.tell(`  latebind makes ${link.id()} ${after?.value ?? 'absent'}`);
      report.count(`write: ${link.id().split(':')[0]} in ${link.service}`);
      judgeWrite(this.stage, {
        memory,
        before,
        after,
        begunAt: begunAt(sandbox, call),
        sentAt: call.at,
      });
      memory.lastSentAt = Math.max(memory.lastSentAt, call.at);
      memory.mayBeUnconfirmed = true;

      // A repair counts when it is made, however long the edit has stood.
      if (memory.drifted) memory.edits.splice(-1, 1, Date.now());
      memory.adopted ||= before !== undefined && memory.mayBeAdopted;
      Object.assign(memory, { content: after, ownType: after?.type, drifted: false, owned: 'yes' });
      memory.isLeftOver = memory.isRetained = false;
      if (after) memory.seen.add(after.value);
      if (after) memory.ownValues.add(after.value);
      else memory.disown();
    }
  }
}
