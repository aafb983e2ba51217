import { systemClock } from '../../src/engine/contracts/ports.js';
import { Ledger } from '../../src/engine/ledger/ledger.js';
import { readSnapshot } from '../../src/engine/ledger/snapshot.js';
import { Sandbox } from '../../src/sandbox/sandbox.js';
import { Actor, type Stage } from './actor.js';
import { Faults } from './faults.js';
import { GrantsPerformance } from './grants.js';
import type { History, OwnTheme } from './history.js';
import { Oracle } from './oracle/oracle.js';
import { OrganizationPerformance } from './organization.js';
import { Report } from './report.js';
import { RoutingPerformance } from './routing.js';
import { TargetsPerformance } from './targets.js';
import { THEMES, type ThemeName } from './themes.js';
import { Truth } from './truth.js';

const PROGRAMMING_ERROR = /\b(Type|Reference|Range|Syntax)Error:/;

export const OWN_THEMES = {
  organization: OrganizationPerformance,
  routing: RoutingPerformance,
  grants: GrantsPerformance,
  targets: TargetsPerformance,
};

/** Plays one history against the real handlers, up to its first violation. */
export async function play(history: History): Promise<Report> {
  const sandbox = new Sandbox({}, { seed: history.seed });
  const report = new Report();
  try {
    const Player = OWN_THEMES[history.theme as OwnTheme] ?? Performance;
    await new Player(sandbox, report, history).run();
    checkLogs(sandbox, report);
  } catch (error) {
    report.violation ??= `error: ${(error as Error).stack}`;
  } finally {
    sandbox.dispose();
  }
  return report;
}

class Performance {
  private readonly stage: Stage;
  private readonly oracle: Oracle;
  private readonly actor: Actor;
  private sweptAt = 0;
  private deadLetters = 0;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly report: Report,
    private readonly history: History,
  ) {
    const theme = THEMES[history.theme as ThemeName];
    const faults = new Faults(sandbox, history.faults, report);
    const setting = theme.setUp(sandbox);
    this.stage = { sandbox, theme, setting, truth: new Truth(), faults, report };
    this.oracle = new Oracle(this.stage);
    this.actor = new Actor(this.stage, this.oracle);
    sandbox.wire.recording = false;
    sandbox.wire.afterWrite(({ operation, input }) => {
      if (operation !== 'PutEvents') return;
      for (const { id, state, reason, declaredBy } of input as typeof sandbox.stack.published) {
        report.tell(`    ${state}/${reason}: ${id} by ${declaredBy}`);
      }
    });
  }

  async run(): Promise<void> {
    const { sandbox, report, actor } = this;
    actor.deploy();
    for (const step of this.history.steps) {
      this.stage.faults.reseed(step.luck);
      if (!(await actor.perform(step))) continue;
      if (step.pause === 'swept') await this.sweepAndRest();
      else if (step.pause === 'idle') await this.idle();
      else if (step.pause !== 'rest') await sandbox.runFor(step.pause);
      else if (!(await this.idle())) await this.sweepAndRest();
      if (report.violation) return;
    }
    await actor.switchEverythingOn();
    await this.sweepAndRest();
    await this.checkConverged();
  }

  /**
   * Unless a fault has hidden something from latebind, events alone must put everything right.
   * Returns whether the rest was judged.
   */
  private async idle(): Promise<boolean> {
    const { faults } = this.stage;
    await this.sandbox.runUntilIdle();
    const hidden = faults.struck(
      this.sweptAt,
      'lost event',
      'stale read',
      'late write',
      'denied call',
      'hung read',
      'resolver failure',
      'outage',
      'spoilt sweep',
    );
    if (hidden || this.sandbox.stack.deadLetters.length > this.deadLetters) return false;
    this.report.tell('at rest');
    this.report.count('rest: after events alone');
    await this.judge();
    return true;
  }

  private async judge(): Promise<void> {
    const { links, rows } = await readSnapshot(new Ledger(this.sandbox.stack.table, systemClock));
    this.oracle.rest(this.sweptAt, rows, links);
  }

  private async sweepAndRest(): Promise<void> {
    const { sandbox, report } = this;
    const { faults } = this.stage;
    await faults.stop();
    for (; this.deadLetters < sandbox.stack.deadLetters.length; this.deadLetters++) {
      report.count('fault: dead letter');
    }
    report.tell('faults stop, and a sweep starts');
    this.sweptAt = Date.now();
    await sandbox.sweep();
    report.tell('at rest');
    report.count('rest: after a sweep');
    await this.judge();
    faults.active = true;
  }

  private async checkConverged(): Promise<void> {
    const { sandbox, report, oracle } = this;
    this.stage.faults.active = false;
    const [writes, invocations] = [oracle.writes, sandbox.stack.invocations.length];
    const contested = (await sandbox.status()).filter(({ state }) => state === 'Contested');
    report.tell('one more sweep');
    await sandbox.sweep();
    // Repairs resume at the first sweep after the hour for which they had stopped.
    const resumed = contested.some(({ message }) => {
      const until = Date.parse(/until (\S+Z)/.exec(message)![1]!);
      return until > this.sweptAt && until < Date.now();
    });
    if (!resumed)
      report.check('sweep-silent', oracle.writes === writes, 'a sweep wrote to a converged cloud');
    const longest = Math.max(
      ...sandbox.stack.invocations.slice(invocations).map((one) => one.endedAt! - one.startedAt),
    );
    report.check('no-long-wait', longest < 60_000, `a function ran for ${longest} ms`);
  }
}

/** A retry or a sweep can make up for a bug, and so hide it. */
function checkLogs({ stack }: Sandbox, report: Report): void {
  const bug = stack.logs.find(({ fields }) => PROGRAMMING_ERROR.test(JSON.stringify(fields)));
  report.check('no-bug', !bug, `${bug?.function} logged ${JSON.stringify(bug?.fields)}`);
}
