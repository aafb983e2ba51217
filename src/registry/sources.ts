import type { AwsAccess } from '../aws/access.js';
import { listIfAvailable, readIfAvailable } from '../aws/availability.js';
import type { AwsKind } from '../aws/kind.js';
import { listMembers, readMember } from '../aws/organization.js';
import { enabledRegions } from '../aws/regions.js';
import { taggedArns } from '../aws/tag-index.js';
import type { Sources } from '../engine/contracts/ports.js';
import type { GcpAccess } from '../gcp/access.js';
import { listUnlessDisabled } from '../gcp/disabled-api.js';
import { awsKinds, gcpKinds, registered } from './registry.js';

export interface Clouds {
  readonly aws: AwsAccess;
  /** Absent without `gcp:` in the config. */
  readonly gcp?: GcpAccess;
}

/** Reads and lists the resources of every kind, in whichever cloud it is. */
export function createSources({ aws, gcp }: Clouds): Sources {
  const awsKind = new Map(awsKinds.map((kind) => [kind.name, kind]));
  const gcpKind = new Map(gcpKinds.map((kind) => [kind.name, kind]));
  return {
    read: (ref) =>
      awsKind.has(ref.kind)
        ? readIfAvailable(aws, registered(awsKind, ref.kind), ref)
        : registered(gcpKind, ref.kind).read(requireGcp(gcp), ref),
    list: (kind, place, ids) =>
      awsKind.has(kind)
        ? listIfAvailable(aws, registered(awsKind, kind), place, ids)
        : listUnlessDisabled(requireGcp(gcp), registered(gcpKind, kind), place),
    addressesOf: async (resource) =>
      (await awsKind.get(resource.ref.kind)?.addresses?.(aws, resource)) ?? [],
    canonicalAccount: (cloud, account) =>
      cloud === 'gcp' && gcp ? gcp.projectId(account) : Promise.resolve(account),
    async taggedKinds(place, query) {
      const arns = await taggedArns(aws, place, query);
      const isTagged = (kind: AwsKind): boolean =>
        arns.some((arn) => kind.parse(arn, aws.settings) ?? kind.nameIn?.(arn));
      return awsKinds.filter(isTagged).map(({ name }) => name);
    },
    regions: (account) => enabledRegions(aws, account),
    listMembers: () => listMembers(aws),
    readMember: (account) => readMember(aws, account),
  };
}

export function requireGcp(gcp: GcpAccess | undefined): GcpAccess {
  if (!gcp) throw new Error('The config has no `gcp:` block.');
  return gcp;
}
