import { groupBy } from '../../util/collect.js';
import { chunks, concurrently } from '../../util/concurrently.js';
import { linkTypeNamed } from '../contracts/catalog.js';
import type { Stored } from '../ledger/partition.js';
import type { Mark } from '../ledger/records.js';
import type { LinkState, LinkVersions } from '../ledger/scope.js';
import type { Engine } from '../shared/context.js';
import { reconcile, SLICE, type Round } from './reconcile.js';

/**
 * Reconciles every link of a scope, a slice at a time, in the order in which the cloud lists them.
 * If the turn ends first, the mark notes where to go on. Returns true if nothing is left.
 */
export async function compareScope(
  engine: Engine,
  mark: Stored<Mark>,
  terms: Omit<Round, 'states' | 'actorOf'>,
): Promise<boolean> {
  const scope = engine.ledger.scope(terms.scope);
  const { order: from = '', actor } = mark.value;
  const links: (LinkVersions & { order: string })[] = [];
  // A larger scope is read again for each slice, because all of it would fill the memory.
  let kept: LinkState[] | undefined = [];
  for await (const state of scope.all()) {
    const order = orderOf(engine, state);
    if (order < from) continue;
    if (links.push({ id: state.id, versions: state.versions, order }) > SLICE) kept = undefined;
    kept?.push(state);
  }
  links.sort((a, b) => (a.order < b.order ? -1 : 1));

  let isClean = true;
  // Siblings have the same order, and stay in one slice.
  const slices = chunks([...groupBy(links, ({ order }) => order).values()], SLICE);
  for (const [index, slice] of slices.map((some) => some.flat()).entries()) {
    if (index > 0 && terms.turn.isOver) {
      await scope.advance(mark, slice[0]?.order ?? from);
      return false;
    }
    const states = kept ?? (await scope.readAgain(slice));
    const dirty = await reconcile(engine, { ...terms, states, actorOf: () => actor });
    await concurrently(dirty, (link) => scope.mark({ link }));
    isClean &&= dirty.size === 0;
  }
  await scope.unmark(mark);
  return isClean;
}

function orderOf({ catalog }: Engine, { id, record, claims }: LinkState): string {
  const link = record?.value ?? claims[0];
  return (link && linkTypeNamed(catalog, link.type).order?.(link.target)) ?? id;
}
