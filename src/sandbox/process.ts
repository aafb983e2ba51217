import type { Caller } from './wire.js';

/** One execution environment of a function: it serves one invocation at a time, until it dies. */
export class Process implements Caller {
  readonly function: string;
  invocation = 0;
  alive = true;
  onCrash: (() => void) | undefined;

  constructor(name: string) {
    this.function = name;
  }

  crash(): void {
    this.alive = false;
    this.onCrash?.();
  }
}
