// Ways to break each invariant of docs/architecture.md. The simulation must catch every one.
// `from` stands exactly once in its file.

const APPLY = 'src/engine/apply';
const DISCOVER = 'src/engine/discover';

export const MUTATIONS = [
  {
    invariant: 1,
    fault: "Someone else's link is overwritten",
    file: `${APPLY}/planner.ts`,
    from: 'if (!record.owned && current !== undefined) {',
    to: 'if (false) {',
  },
  {
    invariant: 2,
    fault: 'No intent is stored',
    file: `${APPLY}/write.ts`,
    from: 'withIntent(work.plan, clock.now())',
    to: 'work.plan.record',
  },
  {
    invariant: 3,
    fault: 'A withdrawal deletes whatever is there',
    file: `${APPLY}/planner.ts`,
    from: 'current !== undefined && sameValue(type, current, written) ? current : remains',
    to: 'current ?? remains',
  },
  {
    invariant: 3,
    fault: 'A change deletes in one batch and creates in the next',
    file: 'src/aws/writers/route53/channel.ts',
    from: 'if (!(await connection.send(steps)))',
    to: 'for (const step of steps) if (!(await connection.send([step])))',
  },
  {
    invariant: 4,
    fault: '"Not found" counts at once',
    file: `${DISCOVER}/observation.ts`,
    from: 'gone: gone ?? (resource ? undefined : true)',
    to: 'gone: true',
  },
  {
    invariant: 4,
    fault: 'An error counts as "not found"',
    file: `${DISCOVER}/observer.ts`,
    from: "return { status: 'failed', message: errorText(error) };",
    to: "return { status: 'missing' };",
  },
  {
    invariant: 5,
    fault: 'The sweep overlooks what no listing shows',
    file: `${DISCOVER}/observer.ts`,
    from: '[, { expiring }]) => !expiring',
    to: ') => false',
  },
  {
    invariant: 6,
    fault: 'Any claim may succeed the holder',
    file: `${APPLY}/election.ts`,
    from: 'return moved || isRecentReplacement(creationTime(holder), creationTime(claim), now);',
    to: 'return true;',
  },
  {
    invariant: 6,
    fault: 'An equal claim unseats the holder',
    file: `${APPLY}/election.ts`,
    from: 'const higher = context.candidates.filter((claim) => outranks(claim, holder));',
    to: 'const higher = context.candidates.filter((claim) => claim !== holder && !outranks(holder, claim));',
  },
  {
    invariant: 7,
    fault: 'Records are written without a condition',
    file: 'src/engine/ledger/versioned.ts',
    from: 'condition: { is: was },',
    to: '',
  },
  {
    invariant: 7,
    fault: 'A dependent registers no watch',
    file: `${DISCOVER}/watching.ts`,
    from: 'if (!standing) await',
    to: 'if (false) await',
  },
  {
    invariant: 8,
    fault: 'One bad link fails its whole batch',
    file: 'src/aws/writers/route53/channel.ts',
    from: 'const { named, alone } = diagnosis;',
    to: 'const { named, alone } = diagnosis; if (alone) return { outcomeOf: () => alone };',
  },
  {
    invariant: 8,
    fault: 'One bad hint fails its whole batch',
    file: 'src/handlers/discover.ts',
    from: 'if (failures.length <= 1)',
    to: 'if (true)',
  },
  {
    invariant: 9,
    fault: 'A link that is right is written again',
    file: `${APPLY}/planner.ts`,
    from: 'if (record.owned && sameJson(current, desired)) {',
    to: 'if (false) {',
  },
  {
    invariant: 10,
    fault: 'Repairs never stop',
    file: `${APPLY}/planner.ts`,
    from: 'repairs.length < MAX_REPAIRS_PER_HOUR',
    to: 'true',
  },
  {
    invariant: 11,
    fault: 'A function sleeps until the next read',
    file: `${DISCOVER}/observer.ts`,
    from: 'await this.queueFor([next]).send([hintMessage(hint, due - now)]);',
    to: "await this.engine.clock.sleep(due - now); await this.queueFor([next]).send([hintMessage({ type: 'recheck', ref, due }, 1000)]);",
  },
  {
    invariant: 12,
    fault: "An account's OU is not read again before a write",
    file: `${APPLY}/rights.ts`,
    from: 'if (!settings.members) return changing;',
    to: 'if (changing) return changing;',
  },
];
