import { isDeepStrictEqual } from 'node:util';
import type { Change, ChangeBatch, ResourceRecordSet } from '@aws-sdk/client-route-53';
import { awsError } from '../errors.js';
import { setKey, storedName } from './record-sets.js';
import { malformation, obstacleTo, valuesOf } from './set-rules.js';
import type { Zone } from './zones.js';

const MAX_ELEMENTS = 1000;
const MAX_CHARACTERS = 32_000;

interface Step {
  readonly action: Change['Action'];
  readonly set: ResourceRecordSet & { readonly Name: string };
}

/** An UPSERT counts double towards every limit. */
export function weightOf(action: Change['Action']): number {
  return action === 'UPSERT' ? 2 : 1;
}

/** Applies the changes in their order: all of them, or none. */
export function applyBatch(zone: Zone, batch: ChangeBatch | undefined): void {
  const steps = stepsOf(batch);
  checkSize(steps);

  const staged = new Map<string, readonly ResourceRecordSet[]>();
  const problems: string[] = [];
  for (const step of steps) {
    const { Name } = step.set;
    const result = attempt(step, staged.get(Name) ?? zone.sets.at(Name), zone);
    if (typeof result === 'string') problems.push(result);
    else staged.set(Name, result);
  }

  let count = zone.sets.count;
  for (const [name, sets] of staged) {
    const before = zone.sets.at(name);
    count += sets.length - before.length;
    const lost = before.filter(({ Type }) => !sets.some((set) => set.Type === Type));
    if (lost.some(({ Type }) => zone.activeRecords.has(`${name} ${Type}`))) {
      // AWS's text is not known, so this one gives a reader no name to go by.
      problems.push('A change guardrail of the zone refuses the deletion of an active record');
    }
  }
  if (count > zone.maxSets && count > zone.sets.count) {
    problems.push(`The zone would exceed its limit of ${zone.maxSets} resource record sets`);
  }

  if (problems.length > 0) throw invalidBatch(problems);
  for (const [name, sets] of staged) zone.sets.replace(name, sets);
}

function stepsOf(batch: ChangeBatch | undefined): Step[] {
  const invalid = (problem: string): Error =>
    awsError('InvalidInput', `Invalid request: ${problem}`);
  if (!batch?.Changes?.length) throw invalid('The batch has no changes');
  if ((batch.Comment?.length ?? 0) > 256) throw invalid('Comment is too long');
  return batch.Changes.map(({ Action, ResourceRecordSet: given }) => {
    if (!Action || !given?.Name || !given.Type) throw invalid('Missing Action, Name or Type');
    const problem = malformation(given);
    if (problem) throw invalid(problem);
    const { AliasTarget: alias } = given;
    const set = {
      ...given,
      Name: storedName(given.Name),
      ...(alias && { AliasTarget: { ...alias, DNSName: storedName(alias.DNSName ?? '') } }),
    };
    return { action: Action, set };
  });
}

function checkSize(steps: readonly Step[]): void {
  let elements = 0;
  let characters = 0;
  for (const { action, set } of steps) {
    elements += weightOf(action) * (set.ResourceRecords?.length ?? 1);
    characters += weightOf(action) * valuesOf(set).join('').length;
  }
  if (elements > MAX_ELEMENTS) {
    throw invalidBatch([`Number of records limit of ${MAX_ELEMENTS} exceeded.`]);
  }
  if (characters > MAX_CHARACTERS) {
    throw invalidBatch([`RDATA character limit of ${MAX_CHARACTERS} exceeded.`]);
  }
}

/** The name's sets after the step, or why it is refused. */
function attempt(
  { action, set }: Step,
  sets: readonly ResourceRecordSet[],
  zone: Zone,
): readonly ResourceRecordSet[] | string {
  const existing = sets.find((other) => setKey(other) === setKey(set));
  const others = sets.filter((other) => other !== existing);
  const tried = `Tried to ${action?.toLowerCase()} resource record set [name='${set.Name}', type='${set.Type}']`;

  if (zone.protections.has(`${set.Name} ${set.Type}`)) return `${tried} but it is protected`;
  if (action === 'CREATE' && existing) return `${tried} but it already exists`;
  if (action !== 'DELETE') return obstacleTo(set, others, zone) ?? [...others, set];
  if (!existing) return `${tried} but it was not found`;
  if (isDeepStrictEqual(comparable(existing), comparable(set))) return others;
  return `${tried} but the values provided do not match the current values`;
}

function comparable(set: ResourceRecordSet): object {
  return { ...set, ResourceRecords: valuesOf(set).sort() };
}

function invalidBatch(problems: readonly string[]): Error {
  return awsError('InvalidChangeBatch', `[${problems.join(', ')}]`);
}
