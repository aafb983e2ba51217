import type { Engine } from '../context.js';
import { wakeMessages } from '../messages.js';
import { Evaluator } from './evaluator.js';
import { Observer } from './observer.js';

/** One run of discover's two steps: observe resources, then evaluate whom they concern. */
export class Pass {
  readonly observer: Observer;
  readonly evaluator: Evaluator;

  constructor(private readonly engine: Engine) {
    this.evaluator = new Evaluator(engine, engine.clock.now());
    this.observer = new Observer(engine, (observer) => this.settle([], observer));
  }

  /** Evaluates the resources that changed and the `woken`. Their watchers get a message. */
  async settle(woken: readonly string[] = [], observer = this.observer): Promise<void> {
    await observer.deliver(async (own, watchers) => {
      const keys = new Set([...own, ...woken]);
      await this.engine.queues.hints.send(wakeMessages(watchers.filter((key) => !keys.has(key))));
      await this.evaluator.run([...keys].map((key) => ({ key, woken: true })));
    });
  }
}
