import type { Config } from '../../model/config.js';
import { ACTIVE, isUnit, type Member } from '../../model/member.js';

/** Membership is not known offline, so any account counts as a member of every OU that is named. */
class AssumedMembers extends Map<string, Member> {
  constructor(private readonly units: readonly string[]) {
    super();
  }

  override get(id: string): Member {
    return { id, units: this.units, state: ACTIVE };
  }
}

export function assumedMembers({ organization, zones }: Config): Map<string, Member> | undefined {
  if (!organization) return undefined;
  const named = zones.flatMap(({ claimants = [], associate }) => [...claimants, ...associate]);
  return new AssumedMembers([...organization.units, ...named.filter(isUnit)]);
}
