/** What the oracle checks, by the word that a violation starts with. */
export const CHECKS = [
  // After every write.
  'allowed',
  'switched-off',
  'foreign-kept',
  'own-value-deleted',
  'value-declared',
  'left-in-place',
  'never-blank',
  'never-stolen',
  'copy-kept-out',
  'no-fight',
  'within-rights',
  'one-policy',
  'validation-kept',
  'delegation-live',
  'departure-deletes-nothing',
  // At rest.
  'holder-exact',
  'holder-stable',
  'holder-declared',
  'holder-written',
  'link-right',
  'holder-stays',
  'priority-wins',
  'replacement-succeeds',
  'pool-right',
  'one-of-several',
  'nothing-dangles',
  'ownership-known',
  'status-true',
  'absence-reported',
  'dangling-reported',
  'hidden-reported',
  'departure-reported',
  'members-swept',
  'bad-hint-alone',
  'sweep-silent',
  'no-long-wait',
  'no-bug',
] as const;

export type Check = (typeof CHECKS)[number];
export type Counts = Record<string, number>;

/** One history's account: what happened, how often each check applied, and the first violation. */
export class Report {
  readonly counts: Counts = {};
  readonly story: string[] = [];
  violation: string | undefined;

  private readonly start = Date.now();

  /** The check that was violated, or `error`. */
  get failed(): string | undefined {
    return this.violation?.split(':')[0];
  }

  tell(line: string): void {
    if (this.violation) return;
    this.story.push(`${((Date.now() - this.start) / 1000).toFixed(1).padStart(9)} s  ${line}`);
  }

  count(name: string): void {
    this.counts[name] = (this.counts[name] ?? 0) + 1;
  }

  /** Call it only where the check could fail, so that its count means something. */
  check(check: Check, holds: boolean, fault: string): void {
    this.count(`check: ${check}`);
    if (holds) return;
    this.tell(`VIOLATION ${check}: ${fault}`);
    this.violation ??= `${check}: ${fault}`;
  }
}

export function addCounts(total: Counts, more: Counts): void {
  for (const [name, count] of Object.entries(more)) total[name] = (total[name] ?? 0) + count;
}
