import type { Caller } from './wire.js';

/** One execution environment of a function: it serves one invocation at a time, until it dies. */
export class Process implements Caller {
  readonly function: string;
  invocation = 0;
  alive = true;

  constructor(
    name: string,
    private readonly onCrash?: () => void,
  ) {
    this.function = name;
  }

  crash(): void {
    if (!this.alive) return;
    this.alive = false;
    this.onCrash?.();
  }
}
