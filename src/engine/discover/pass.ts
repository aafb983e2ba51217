import { wakeMessages } from '../contracts/messages.js';
import type { Engine } from '../shared/context.js';
import { Evaluator } from './evaluator.js';
import { Observer } from './observer.js';

/** One run of discover's two steps: observe resources, then evaluate whom they concern. */
export class Pass {
  readonly observer: Observer;
  readonly evaluator: Evaluator;

  constructor(engine: Engine, deadline: number) {
    this.evaluator = new Evaluator(engine, engine.clock.now(), deadline);
    this.observer = new Observer(engine, (observer) => this.flushChanges(observer, [], Infinity), {
      deadline,
    });
  }

  /**
   * Evaluates the resources that changed and the `woken`, up to `limit`. The rest, and their
   * watchers, get a message.
   */
  evaluateChanges(woken: readonly string[] = [], limit = Infinity): Promise<void> {
    return this.flushChanges(this.observer, woken, limit);
  }

  private flushChanges(observer: Observer, woken: readonly string[], limit: number): Promise<void> {
    return observer.flushChanges(async (own, watchers, queue) => {
      const keys = [...new Set([...own, ...woken])];
      const now = new Set(keys.slice(0, limit));
      const later = [...new Set([...keys, ...watchers])].filter((key) => !now.has(key));
      await queue.send(wakeMessages(later));
      await this.evaluator.run([...now].map((key) => ({ key, woken: true })));
    });
  }
}
