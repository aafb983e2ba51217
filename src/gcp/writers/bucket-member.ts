import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { DEFERRED, DONE, refused, removalsFirst, STALE } from '../../engine/contracts/outcomes.js';
import type { Change, Outcome } from '../../engine/contracts/writer.js';
import {
  bucketScope,
  deletedMember,
  type LiveMember,
  type MemberTarget,
  type MemberValue,
} from '../../links/google/bucket-member.js';
import { parseBucketName } from '../../model/google-name.js';
import { errorText } from '../../util/error-text.js';
import type { GcpAccess, RestCall } from '../access.js';
import { unlessNotFound } from '../errors.js';
import { bucketsOf } from '../kinds/bucket.js';
import { findDenied } from '../listing.js';
import { path } from '../rest.js';
import type { GcpWriter } from '../writer.js';
import { failedRead, failedWrite, isObjection } from './outcomes.js';

/** Earlier versions leave conditions out, and writing such a policy back would lose them. */
const POLICY_VERSION = 3;
/** Over all bindings, counting each occurrence. */
const MAX_MEMBERS = 1500;

// Loose, because the whole policy is written back.
const bindingSchema = z.looseObject({
  role: z.string(),
  members: z.array(z.string()).default([]),
  condition: z.unknown().optional(),
});
const policySchema = z.looseObject({
  etag: z.string().min(1),
  bindings: z.array(bindingSchema).default([]),
});

type Binding = z.output<typeof bindingSchema>;
type Policy = z.output<typeof policySchema>;
type PolicyCall = RestCall & { readonly bucket: string };
type MemberChange = Change<MemberTarget, MemberValue, LiveMember>;

export const bucketMemberWriter: GcpWriter<MemberTarget, MemberValue, LiveMember> = {
  name: 'bucket-member',
  permissions: ['storage.buckets.getIamPolicy', 'storage.buckets.setIamPolicy'],
  // A recreated bucket starts with a new policy.
  events: [{ service: 'storage', methods: ['storage.setIamPermissions', 'buckets.create'] }],

  touched({ resourceName, actor }) {
    // The same method is logged for an object's ACL. Its resource name does not parse as a bucket.
    const bucket = parseBucketName(resourceName);
    return bucket ? [{ type: 'touched', scope: bucketScope(bucket), actor }] : [];
  },

  connect: (gcp) => ({
    async read(links) {
      const call = policyCall(links);
      const bindings = (call && (await getPolicy(gcp, call))?.bindings) ?? [];
      const found = links.map(({ id, target }) => [id, entriesFor(target, bindings)] as const);
      return new Map(found.filter(([, entries]) => entries.length > 0));
    },
    write: (changes, deadline) => write(gcp, removalsFirst(changes), deadline),
  }),
};

/** Undefined while the bucket has not been seen in a watched project. */
function policyCall(links: readonly { target: MemberTarget }[]): PolicyCall | undefined {
  const { bucket, project } = links.find(({ target }) => target.project)?.target ?? {};
  if (!bucket || !project) return undefined;
  return { service: 'storage', project, bucket, path: path`/storage/v1/b/${bucket}/iam` };
}

/** Returns undefined if the project has no such bucket, even if someone else now has that name. */
async function getPolicy(gcp: GcpAccess, call: PolicyCall): Promise<Policy | undefined> {
  const { project, bucket } = call;
  const query = { optionsRequestedPolicyVersion: String(POLICY_VERSION) };
  try {
    return await unlessNotFound(gcp.rest({ ...call, query }, policySchema));
  } catch (error) {
    if (await findDenied(error, bucket, bucketsOf(gcp, project, bucket))) throw error;
    return undefined;
  }
}

function memberCount(bindings: readonly Binding[]): number {
  return bindings.reduce((count, { members }) => count + members.length, 0);
}

function grantsOutright({ role, condition }: Binding, target: MemberTarget): boolean {
  return role === target.role && !condition;
}

function entriesFor(target: MemberTarget, bindings: readonly Binding[]): string[] {
  return bindings
    .filter((binding) => grantsOutright(binding, target))
    .flatMap(({ members }) => members)
    .filter((entry) => entry === target.member || entry.startsWith(`deleted:${target.member}?`))
    .sort();
}

function withChange(bindings: readonly Binding[], { target, from, to }: MemberChange): Binding[] {
  const leaving = [target.member, from && deletedMember(from)];
  const own = bindings.filter((binding) => grantsOutright(binding, target));
  const staying = own.flatMap(({ members }) => members).filter((entry) => !leaving.includes(entry));
  const members = to ? [...staying, target.member] : staying;
  const others = bindings.filter((binding) => !own.includes(binding));
  return members.length > 0 ? [...others, { ...own[0], role: target.role, members }] : others;
}

/** Sends the changes together, and splits a refused batch until the faulty change is isolated. */
async function write(
  gcp: GcpAccess,
  batch: readonly MemberChange[],
  deadline: number,
): Promise<Map<string, Outcome>> {
  const { outcome, divisible } =
    gcp.clock.now() < deadline ? await send(gcp, batch, deadline) : { outcome: DEFERRED };
  const half = Math.floor(batch.length / 2);
  if (!divisible || half === 0) return new Map(batch.map(({ id }) => [id, outcome]));
  const first = await write(gcp, batch.slice(0, half), deadline);
  return new Map([...first, ...(await write(gcp, batch.slice(half), deadline))]);
}

/** Reads the policy again, because each half of a split batch needs the latest etag. */
async function send(
  gcp: GcpAccess,
  batch: readonly MemberChange[],
  deadline: number,
): Promise<{ outcome: Outcome; divisible?: boolean }> {
  const call = policyCall(batch);
  let policy: Policy | undefined;
  try {
    policy = call && (await getPolicy(gcp, call));
  } catch (error) {
    return { outcome: failedRead(error) };
  }
  if (!call || !policy) {
    const message = `The bucket ${batch[0]?.target.bucket} does not exist.`;
    return { outcome: refused('TargetNotFound', message) };
  }
  const { bindings, etag } = policy;
  const asRead = ({ target, live = [] }: MemberChange): boolean =>
    isDeepStrictEqual(entriesFor(target, bindings), live);
  if (!batch.every(asRead)) return { outcome: STALE, divisible: true };
  if (gcp.clock.now() >= deadline) return { outcome: DEFERRED };

  const body = { ...policy, version: POLICY_VERSION, bindings: batch.reduce(withChange, bindings) };
  const before = memberCount(bindings);
  if (memberCount(body.bindings) > Math.max(before, MAX_MEMBERS)) {
    const message = `The policy of the bucket ${call.bucket} is at Google's limit of ${MAX_MEMBERS} members. Remove some, or grant the role to a group.`;
    const somePartFits = before < MAX_MEMBERS || batch.some(({ from }) => from);
    return { outcome: refused('QuotaFull', message), divisible: somePartFits };
  }
  try {
    await gcp.rest({ ...call, method: 'PUT', body }, z.unknown());
    return { outcome: DONE };
  } catch (error) {
    const outcome = failedWrite(error);
    if (outcome !== STALE) return { outcome, divisible: isObjection(error) };
    // An organisation policy that forbids a member is a 412 too, but leaves the etag as it was.
    const now = await getPolicy(gcp, call).catch(() => undefined);
    if (now?.etag !== etag) return { outcome };
    return { outcome: refused('WriteRefused', errorText(error)), divisible: true };
  }
}
