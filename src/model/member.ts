/** An account of the organization, as Organizations last described it. */
export interface Member {
  readonly id: string;
  readonly name?: string;
  /** Its root and its OUs, from the top down. */
  readonly units: readonly string[];
  /** Organizations' `State`, such as `ACTIVE` or `SUSPENDED`, or `LEFT` once it is no member. */
  readonly state: string;
  /** StackSets skip the management account, so no OU gives it a spoke. */
  readonly management?: boolean;
}

export const ACTIVE = 'ACTIVE';
export const LEFT = 'LEFT';

/** At synthesis, this ID stands for every member that the config does not name. */
export const ANY_MEMBER = '000000000000';

/** The ID of an OU or of a root. */
export const UNIT = /^(ou-[0-9a-z]{4,32}-[0-9a-z]{8,32}|r-[0-9a-z]{4,32})$/;

export function isUnit(id: string): boolean {
  return UNIT.test(id);
}
