import { formFor } from '../../engine/contracts/catalog.js';
import { interpretEntry } from '../../engine/declarations/entry.js';
import type { Claim } from '../../engine/ledger/records.js';
import { declareForStack, stackDeclarerKey } from '../../engine/requests/requests.js';
import type { Engine } from '../../engine/shared/context.js';
import { isStatusReason, needsPerson, type StatusRow } from '../../model/status.js';
import { concurrently } from '../../util/concurrently.js';
import { reasonFrom, type CustomResource, type Progress } from './custom-resource.js';
import { entryFrom } from './properties.js';
import { resourceId, stackOf } from './request.js';
import { awaitWithdrawal, dirtyIn, type LinkStatus } from './withdrawal.js';

type ClaimStatus = LinkStatus & { readonly ended: boolean };

const MAX_MESSAGE_LENGTH = 400;

/** `Custom::LatebindLink`: declares a `links` entry for as long as the stack resource exists. */
export const link: CustomResource = {
  // Validate before changing anything, so that a bad update leaves the earlier declaration intact.
  refusal(engine, { RequestType, ResourceProperties }) {
    if (RequestType === 'Delete') return undefined;
    const given = entryFrom(ResourceProperties);
    if (isStatusReason(given)) return given.message;
    const { catalog, settings } = engine;
    const faults = interpretEntry(given.entry, 'stack', engine).flatMap(({ key, meaning }) => {
      const results = isStatusReason(meaning)
        ? [meaning]
        : formFor(catalog, meaning.keyword).form.preview(meaning.spec, {
            settings,
            slot: meaning.slot,
            claimant: settings.home.account,
          });
      return results
        .filter(isStatusReason)
        .map(({ message }) => (key ? `${key}: ${message}` : message));
    });
    return faults.length > 0 ? reasonFrom(faults) : undefined;
  },

  async begin(engine, request) {
    const given = entryFrom(request.ResourceProperties);
    const label = `stacks.${stackOf(request).name}.${request.LogicalResourceId}`;
    const ends = request.RequestType === 'Delete' || isStatusReason(given);
    await declareForStack(
      engine,
      resourceId(request),
      ends ? undefined : { label, value: given.entry },
    );
  },

  async progress(engine, request) {
    const stored = await engine.ledger.declarers.get(stackDeclarerKey(resourceId(request)));
    const { claims = [], problems = [], unsent } = stored?.value ?? {};
    const statuses = await readStatuses(engine, claims, unsent?.links ?? []);
    return request.RequestType === 'Delete'
      ? awaitWithdrawal(statuses.filter(isLeaving))
      : awaitOutcome(
          statuses,
          problems.map(({ row }) => row),
        );
  },
};

/** Whether to wait for a link's deletion. It is not deleted if it dangles or is still in use. */
function isLeaving({ row, dirty }: LinkStatus): boolean {
  return dirty || (row !== undefined && !['Dangling', 'StillNeeded'].includes(row.reason));
}

/** Reads each claim's status. `unsent` lists the links whose claims have not reached apply yet. */
async function readStatuses(
  engine: Engine,
  claims: readonly Claim[],
  unsent: readonly string[],
): Promise<ClaimStatus[]> {
  const scopes = new Set(claims.map(({ scope }) => scope));
  const statuses = await concurrently(scopes, async (scope) => {
    const own = claims.filter((claim) => claim.scope === scope);
    const isDirty = await dirtyIn(engine, scope);
    const records = await engine.ledger.scope(scope).records(own.map((claim) => claim.link));
    return own.map(({ link: id, declarer, ended }) => ({
      link: id,
      row: records.find((record) => record.id === id)?.rows.find((one) => one.declarer === declarer)
        ?.row,
      dirty: isDirty(id) || unsent.includes(id),
      ended: ended !== undefined,
    }));
  });
  return statuses.flat();
}

/**
 * Succeeds once apply has done what it can. `Waiting` counts as success, because the same stack may
 * create the source later. So does `Conflict`, because `latebind adopt` needs the claim to exist.
 */
function awaitOutcome(statuses: readonly ClaimStatus[], problems: readonly StatusRow[]): Progress {
  const judged = statuses.flatMap(({ row, dirty, ended }) =>
    row && !dirty && !ended ? [row] : [],
  );
  const rows = [...problems, ...judged];
  const messages = (some: readonly StatusRow[]): string[] => some.map(({ message }) => message);

  const refused = rows.filter(({ state }) => state === 'Invalid' || state === 'Denied');
  if (refused.length > 0) return { status: 'FAILED', reason: reasonFrom(messages(refused)) };

  const missing = [
    ...messages(
      rows.filter(({ state, reason }) => state === 'Failed' || reason === 'WritePending'),
    ),
    ...statuses
      .filter(({ row, dirty, ended }) => dirty || (!row && !ended))
      .map(({ link: id }) => `latebind has not processed ${id} yet. Run \`latebind doctor\`.`),
  ];
  if (missing.length > 0) return { status: 'WAITING', reason: reasonFrom(missing) };

  const worst = rows.find(needsPerson) ?? rows.find(({ state }) => state !== 'Ready') ?? rows[0];
  const data = {
    Id: judged[0]?.id ?? '',
    State: worst?.state ?? 'Waiting',
    Message: worst?.message.slice(0, MAX_MESSAGE_LENGTH) ?? '',
  };
  return { status: 'SUCCESS', data };
}
