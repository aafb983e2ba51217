import { goalOf } from '../../engine/apply/goal.js';
import { linkTypeNamed } from '../../engine/contracts/catalog.js';
import { discover } from '../../engine/discover/discover.js';
import { mayBeOwned, type Claim } from '../../engine/ledger/records.js';
import type { LinkState } from '../../engine/ledger/scope.js';
import { isLost } from '../../engine/shared/claim-state.js';
import type { Engine } from '../../engine/shared/context.js';
import { dnsScope } from '../../links/dns/records.js';
import { resourceKey, type ResourceRef } from '../../model/resource.js';
import { leadRow } from '../../model/status.js';
import { STACK_WORKER } from '../../model/topology.js';
import { NO_ZONE } from './contract.js';
import { collect } from '../../util/collect.js';
import type { CustomResource } from './custom-resource.js';
import { property } from './properties.js';
import { resourceId, type Request } from './request.js';
import { awaitWithdrawal, dirtyIn } from './withdrawal.js';

/** The time allowed for reading resources here. Any that are left are enqueued for discover. */
const READING_MS = STACK_WORKER.timeoutSeconds * 1000 * 0.6;

/**
 * `Custom::LatebindZoneGuard`: delays a hosted zone's deletion until latebind has deleted the
 * records of deleted resources. It does not wait for records that will stay, because the zone may
 * be staying too.
 */
export const zoneGuard: CustomResource = {
  // Replacing the zone replaces the guard, so the old guard's deletion protects the old zone.
  physicalId: (request) => `${resourceId(request)}/${zoneIn(request) ?? 'none'}`,

  refusal: (_, request) =>
    request.RequestType === 'Delete' || zoneIn(request) ? undefined : NO_ZONE,

  // The events for just-deleted resources may be late or lost, so read the resources now.
  async begin(engine, request) {
    const { ledger, clock } = engine;
    const scope = scopeToEmpty(engine, request);
    if (!scope) return;
    const refs = await resourcesBehind(engine, scope);
    const hints = refs.map((ref) => ({ type: 'resource', ref }) as const);
    await discover(engine, hints, clock.now() + READING_MS, Infinity);
    for (const [key, { value }] of await ledger.resources.getMany(refs.map(resourceKey))) {
      if (value.failure) throw new Error(`${key} cannot be read: ${value.failure.message}`);
    }
  },

  async progress(engine, request) {
    const scope = scopeToEmpty(engine, request);
    if (!scope) return { status: 'SUCCESS' };
    const isDirty = await dirtyIn(engine, scope);
    const states = await collect(engine.ledger.scope(scope).all());
    return awaitWithdrawal(
      states
        .filter((state) => isGoing(engine, state, isDirty(state.id)))
        .map(({ id, record }) => ({
          link: id,
          row: record && leadRow(record.value),
          dirty: isDirty(id),
        })),
    );
  },
};

function zoneIn({ ResourceProperties }: Request): string | undefined {
  const id = property(ResourceProperties, 'HostedZoneId');
  if (typeof id !== 'string') return undefined;
  return /^(?:\/?hostedzone\/)?([A-Z0-9]{1,32})$/.exec(id.trim())?.[1];
}

function scopeToEmpty({ settings }: Engine, request: Request): string | undefined {
  const zone = request.RequestType === 'Delete' ? zoneIn(request) : undefined;
  return zone && dnsScope({ provider: 'route53', account: settings.home.account, zone });
}

/** The resources that declare a zone's claims, and their sources. */
async function resourcesBehind({ ledger }: Engine, scope: string): Promise<ResourceRef[]> {
  const states = await collect(ledger.scope(scope).all());
  const claims = states.flatMap((state) => state.claims).filter(({ ended }) => !ended);
  const declarers = await ledger.declarers.getMany(claims.map(({ declarer }) => declarer));
  return [
    ...[...declarers.values()].flatMap(({ value }) => value.ref ?? []),
    ...claims.flatMap(({ source }) => source?.ref ?? []),
  ];
}

function isGoing({ catalog, settings, clock }: Engine, state: LinkState, dirty: boolean): boolean {
  // Apply may be writing this link right now, based on an earlier read.
  const isOver = (claim: Claim): boolean => claim.ended !== undefined || isLost(claim);
  if (dirty && state.claims.some((claim) => isOver(claim) || isInDoubt(claim))) return true;

  const record = state.record?.value;
  if (!record || !mayBeOwned(record)) return false;
  const type = linkTypeNamed(catalog, record.type);
  const { aim, election } = goalOf(state, record, type, settings, clock.now());
  return aim.to === 'withdraw' || election.holders.some(isInDoubt);
}

/** Whether the tag or source was found missing, and a second read has yet to confirm that. */
function isInDoubt({ ended, leavingSince, verdict }: Claim): boolean {
  return !ended && (leavingSince !== undefined || verdict?.reason === 'ConfirmingRemoval');
}
