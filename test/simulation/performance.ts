import type { Sandbox } from '../../src/sandbox/sandbox.js';
import { Faults, isOwn } from './faults.js';
import type { History, Step } from './history.js';
import type { Report } from './report.js';

const DAY = 86_400_000;

/** Plays a history whose theme has its own actions and its own oracle. */
export abstract class ThemedPerformance {
  protected readonly faults: Faults;

  constructor(
    protected readonly sandbox: Sandbox,
    protected readonly report: Report,
    private readonly history: History,
  ) {
    sandbox.wire.recording = false;
    this.faults = new Faults(sandbox, history.faults, report);
  }

  /** Tells what was done, if the step could be done. */
  protected abstract perform(step: Step): Promise<string | false> | string | false;
  /** It is called after a sweep without faults. */
  protected abstract judgeAtRest(): Promise<void> | void;

  async run(): Promise<void> {
    const { sandbox, report } = this;
    for (const step of this.history.steps) {
      this.faults.reseed(step.luck);
      const story = (await this.performCommon(step)) ?? (await this.perform(step));
      if (!story) continue;
      report.tell(story);
      report.count(`step: ${step.action}`);
      if (step.pause === 'swept') await this.sweepAndRest();
      else if (typeof step.pause === 'number') await sandbox.runFor(step.pause);
      else await sandbox.runUntilIdle();
      if (report.violation) return;
    }
    await this.sweepAndRest();
    this.faults.active = false;
    await this.judgeConverged();
  }

  protected async judgeConverged(): Promise<void> {
    const { sandbox, report } = this;
    let writes = 0;
    sandbox.wire.afterWrite((call) => (writes += Number(!isOwn(call))));
    report.tell('one more sweep');
    await sandbox.sweep();
    report.check('sweep-silent', writes === 0, 'a sweep wrote to a converged cloud');
  }

  private async performCommon({ action, subject }: Step): Promise<string | undefined> {
    switch (action) {
      case 'sweep':
        this.sandbox.stack.orderSweep();
        return 'a sweep starts';
      case 'let-a-day-pass':
        await this.sandbox.runFor(DAY);
        return 'a day has passed';
      case 'outage':
        this.faults.startOutage(subject % 2 ? 'ledger' : 'clouds');
        return `an hour's outage of the ${subject % 2 ? 'ledger' : 'clouds'}`;
      default:
        return undefined;
    }
  }

  private async sweepAndRest(): Promise<void> {
    const { sandbox, faults, report } = this;
    await faults.stop();
    report.tell('faults stop, and a sweep starts');
    await sandbox.sweep();
    report.count('rest: after a sweep');
    await this.judgeAtRest();
    faults.active = true;
  }
}

const COLD_START_MS = 1000;

/** When the invocation that made a call began. What it read can be no older than that. */
export function begunAt({ stack }: Sandbox, { invocation }: { invocation: number }): number {
  return stack.invocations[invocation - 1]!.startedAt - COLD_START_MS;
}
