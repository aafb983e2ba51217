import type { Cloud } from '../../model/resource.js';
import { needsPerson } from '../../model/status.js';
import { concurrently } from '../../util/concurrently.js';
import { kindNamed } from '../contracts/catalog.js';
import { notifyScopes } from '../contracts/messages.js';
import { WHOLE_SCOPE } from '../ledger/scope.js';
import type { Engine } from '../shared/context.js';

/** What the declarers add up to. Their records are not kept, since they would fill the memory. */
export interface DeclarerSummary {
  /** The scopes in which each cloud's declarers have claims. */
  readonly scopes: Record<Cloud, Set<string>>;
  readonly watched: Set<string>;
  /** The declarations that claim nothing and need a person. */
  problems: number;
}

export async function summarizeDeclarers({ ledger, catalog }: Engine): Promise<DeclarerSummary> {
  const scopes = { aws: new Set<string>(), gcp: new Set<string>() };
  const summary: DeclarerSummary = { scopes, watched: new Set(), problems: 0 };
  for await (const { value } of ledger.declarers.all()) {
    const cloud = value.ref ? kindNamed(catalog, value.ref.kind).cloud : 'aws';
    for (const { scope } of value.claims) scopes[cloud].add(scope);
    for (const topic of value.watches) summary.watched.add(topic);
    summary.problems += value.problems.filter(({ row }) => needsPerson(row)).length;
  }
  return summary;
}

/** Has apply compare every link of these clouds' scopes with the cloud. */
export async function compareScopes(
  engine: Engine,
  summary: DeclarerSummary,
  clouds: readonly Cloud[],
): Promise<void> {
  const scopes = new Set(clouds.flatMap((cloud) => [...summary.scopes[cloud]]));
  await concurrently(scopes, (scope) => engine.ledger.scope(scope).mark({ link: WHOLE_SCOPE }));
  await notifyScopes(engine, scopes);
}

export async function countNeedingPerson(
  { ledger }: Engine,
  summary: DeclarerSummary,
): Promise<number> {
  let count = summary.problems;
  await concurrently(new Set([...summary.scopes.aws, ...summary.scopes.gcp]), async (scope) => {
    for await (const { record } of ledger.scope(scope).all()) {
      count += record?.value.rows.filter(({ row }) => needsPerson(row)).length ?? 0;
    }
  });
  return count;
}
