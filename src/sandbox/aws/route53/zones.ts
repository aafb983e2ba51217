import type { VPC } from '@aws-sdk/client-route-53';
import type { Fake } from '../cloud.js';
import { awsError } from '../errors.js';
import type { CallContext } from '../service.js';
import type { RecordSets } from './record-sets.js';

export interface Zone {
  readonly id: string;
  readonly account: string;
  /** In its stored form. */
  readonly name: string;
  readonly private: boolean;
  /** Without the final dot. Each zone has four of its own. */
  readonly nameServers: string[];
  readonly sets: RecordSets;
  readonly tags: Map<string, string>;
  /** Both by `vpcKey`. */
  readonly vpcs: Map<string, VPC>;
  readonly authorizations: Map<string, VPC>;
  /** `<stored name> <type>` of the sets that refuse every change. */
  readonly protections: Set<string>;
  /** The same, for the sets that the zone's guardrail sees being queried. */
  readonly activeRecords: Set<string>;
  maxSets: number;
  /** Until then, an earlier change is still running. */
  busyUntil: number;
  /** The principal of the service that made it. Other tools' changes count as that service's. */
  owningService?: string;
}

export function vpcKey(vpc: VPC | undefined): string {
  return `${vpc?.VPCRegion}/${vpc?.VPCId}`;
}

/** The hosted zones of all accounts. */
export class Zones {
  readonly byId = new Map<string, Zone>();

  find(id: string | undefined): Zone {
    const zone = this.byId.get(id ?? '');
    if (!zone) throw awsError('NoSuchHostedZone', `No hosted zone found with ID: ${id}`, 404);
    return zone;
  }

  owned(id: string | undefined, call: CallContext): Zone {
    const zone = this.find(id);
    if (zone.account !== call.account) throw accessDenied(call);
    return zone;
  }
}

export const hostedZones: Fake<Zones> = () => new Zones();

export function accessDenied({ actor }: CallContext): Error {
  return awsError('AccessDenied', `User: ${actor} is not authorized to access this resource`, 403);
}
