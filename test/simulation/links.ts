import { isIP } from 'node:net';
import { SANDBOX_HOME, type Sandbox } from '../../src/sandbox/sandbox.js';
import { PROJECT, type Look, type Thing } from './things.js';

// The places that latebind may write to, as the fakes hold them and as another tool edits them.

export interface Content {
  readonly value: string;
  /** A record of another type is another record, even under the same name. */
  readonly type?: string;
  /** Whatever else a write may change, such as a TTL. */
  readonly detail?: unknown;
}

export interface Link {
  /** Its canonical ID. */
  id(): string;
  /** The service that holds it, as the wire names it. */
  readonly service: string;
  /** Whether the config lists it: always, unless the allow-lists are narrowed, or never. */
  readonly listed: 'always' | 'unless narrowed' | 'never';
  /** The list limits what it points at, so it may always be removed. */
  readonly listedByValue?: boolean;
  /** Its API has no compare-and-swap for some writes. */
  readonly unguarded?: boolean;
  readonly pooled?: boolean;
  /** Once adopted it is never deleted, since it has more to it than its value. */
  readonly keptIfAdopted?: boolean;
  /** Values that no source has. Absent where a link is only there or not. */
  readonly strangeValues?: readonly string[];
  /** Whether its zone or log group is there. */
  canExist(): boolean;
  /** Whether a delegation sends resolvers to another zone for it. */
  isHidden?(): boolean;
  valueFor(source: Look): string | undefined;
  read(): Content | undefined;
  /** Whether an entry of an earlier source of the same name is still there. `read` leaves it out. */
  hasEarlierEntry?(): boolean;
  put(value: string): void;
  remove(): void;
  /** Whether something is still there that its writer makes on the way, and must clear away. */
  hasLeftover?(): boolean;
}

const { account: HOME, region: REGION } = SANDBOX_HOME;
const usual = {
  listed: 'unless narrowed',
  canExist: (): boolean => true,
  valueFor: (source: Look) => source.value,
} as const;

const STRANGE_RECORDS = ['192.0.2.1', 'strange.example.net'];
const PRESENT = 'present';

export function recordLink({ aws: { route53 } }: Sandbox, zone: () => string, name: string): Link {
  return {
    ...usual,
    id: () => `dns:${zone()}:${name}`,
    service: 'route53',
    strangeValues: STRANGE_RECORDS,
    valueFor: ({ value, privateValue }) =>
      route53.zone(zone()).private ? (privateValue ?? value) : value,
    read() {
      const values = route53.lookup(zone(), name).map((value) => value.replace(/\.$/, ''));
      const detail = route53.zone(zone()).sets.at(`${name}.`);
      const type = detail[0]?.Type;
      return values.length > 0 ? { value: values.sort().join(' '), type, detail } : undefined;
    },
    put(value) {
      route53.deleteRecord(zone(), name);
      route53.putRecord(zone(), { name, type: isIP(value) ? 'A' : 'CNAME', values: [value] });
    },
    remove: () => route53.deleteRecord(zone(), name),
  };
}

export function cloudDnsLink({ gcp }: Sandbox, zone: string, name: string): Link {
  const uri = `projects/${PROJECT}/managedZones/${zone}`;
  const { records } = gcp.links;
  const remove = (): void =>
    records.list(uri, name).forEach(({ type }) => records.remove(uri, name, type));
  return {
    ...usual,
    id: () => `dns:${PROJECT}/${zone}:${name}`,
    service: 'dns.googleapis.com',
    strangeValues: STRANGE_RECORDS,
    read() {
      const detail = records.list(uri, name);
      const values = detail.flatMap((set) => set.values.map((value) => value.replace(/\.$/, '')));
      const type = detail[0]?.type;
      return values.length > 0 ? { value: values.sort().join(' '), type, detail } : undefined;
    },
    put(value) {
      remove();
      const set = isIP(value) ? { type: 'A', value } : { type: 'CNAME', value: `${value}.` };
      records.put(uri, { name, type: set.type, values: [set.value] });
    },
    remove,
  };
}

export function parameterLink({ aws: { ssm } }: Sandbox, Name: string): Link {
  return {
    ...usual,
    id: () => `parameter:${HOME}:${REGION}:${Name}`,
    service: 'ssm',
    unguarded: true,
    strangeValues: ['strange'],
    read: () => contentOf(ssm.parameters()[Name]),
    put: (Value) => void ssm.call('PutParameter', { Name, Value, Type: 'String', Overwrite: true }),
    remove: () => void ssm.call('DeleteParameter', { Name }),
  };
}

export function filterLink({ aws }: Sandbox, group: Thing): Link {
  const logGroupName = group.reference.split(':').at(-1)!;
  const filter = { logGroupName, filterName: 'latebind' };
  const ref = { kind: group.kind, account: HOME, region: REGION, id: logGroupName };
  const canExist = (): boolean => group.look().stage === 'running';
  const read = (): Content | undefined => {
    const [detail] = canExist() ? aws.logs.filters({ ref, arn: group.reference }) : [];
    return detail && { value: detail.destinationArn!, detail };
  };
  return {
    ...usual,
    id: () => `logs:${HOME}:${REGION}:${logGroupName}:latebind`,
    service: 'logs',
    listedByValue: true,
    unguarded: true,
    strangeValues: [`arn:aws:logs:${REGION}:${HOME}:destination:strange`],
    canExist,
    read,
    put(destinationArn) {
      const roleArn = `arn:aws:iam::${HOME}:role/another-tool`;
      const input = { ...filter, filterPattern: '', destinationArn, roleArn };
      aws.logs.call('PutSubscriptionFilter', input);
    },
    remove: () => void aws.logs.call('DeleteSubscriptionFilter', filter),
  };
}

export function associationLink({ aws: { route53 } }: Sandbox, zone: string, vpc: Thing): Link {
  const VPCId = vpc.reference.split('/').at(-1)!;
  const input = { HostedZoneId: zone, VPC: { VPCId, VPCRegion: 'us-east-1' } } as const;
  const isAuthorized = (): boolean => route53.zone(zone).authorizations.has(`${REGION}/${VPCId}`);
  const isThere = (): boolean => route53.zone(zone).vpcs.has(`${REGION}/${VPCId}`);
  return {
    ...usual,
    id: () => `association:${zone}:${VPCId}:${REGION}`,
    service: 'route53',
    unguarded: true,
    valueFor: () => PRESENT,
    read: () => (isThere() ? { value: PRESENT } : undefined),
    put() {
      const authorized = isAuthorized();
      if (!authorized) route53.call('CreateVPCAssociationAuthorization', input);
      route53.call('AssociateVPCWithHostedZone', input, { account: vpc.account });
      if (!authorized) route53.call('DeleteVPCAssociationAuthorization', input);
    },
    remove: () => void route53.call('DisassociateVPCFromHostedZone', input),
    hasLeftover: isAuthorized,
  };
}

export function urlMapLink({ gcp }: Sandbox, uri: string): Link {
  const { urlMaps } = gcp.links;
  return {
    ...usual,
    id: () => `url-map:${uri}`,
    service: 'compute.googleapis.com',
    listed: 'always',
    unguarded: true,
    keptIfAdopted: true,
    strangeValues: [`projects/${PROJECT}/global/backendServices/strange`],
    read: () => contentOf(urlMaps.defaultService(uri)),
    put: (defaultService) => urlMaps.put(uri, { defaultService }),
    remove: () => urlMaps.delete(uri),
  };
}

export function jobLink({ gcp }: Sandbox, uri: string): Link {
  const { jobs } = gcp.links;
  return {
    ...usual,
    id: () => `scheduler-job:${uri}`,
    service: 'cloudscheduler.googleapis.com',
    listed: 'always',
    unguarded: true,
    keptIfAdopted: true,
    strangeValues: [`projects/${PROJECT}/topics/strange`],
    read() {
      const detail = jobs.find(uri);
      return detail && { value: detail.pubsubTarget!.topicName, detail };
    },
    put: (topicName) =>
      void jobs.put(uri, { schedule: '0 0 * * *', pubsubTarget: { topicName, data: 'Z28=' } }),
    remove: () => jobs.delete(uri),
  };
}

export function memberLink({ gcp }: Sandbox, bucket: string, role: string, account: Thing): Link {
  const policies = gcp.links.bucketPolicies;
  const member = `serviceAccount:${account.reference.split('/').at(-1)}`;
  /** Entries of an earlier account of this name, which are another member's. */
  const earlier = new Set<string>();
  const entries = (): string[] =>
    policies.members(bucket, role).filter((one) => one.includes(member));
  return {
    ...usual,
    id: () => `bucket-member:${bucket}:${role}:${member}`,
    service: 'storage.googleapis.com',
    listed: 'always',
    valueFor: () => PRESENT,
    // Google leaves `deleted:…` in the place of an account that is gone.
    read() {
      if (account.look().stage === 'running') entries().forEach((entry) => earlier.add(entry));
      const marked = entries().find((entry) => !earlier.has(entry));
      return contentOf(entries().includes(member) ? PRESENT : marked);
    },
    hasEarlierEntry: () => entries().some((entry) => earlier.has(entry)),
    put: () => policies.grant(bucket, role, member),
    remove: () => entries().forEach((entry) => policies.revoke(bucket, role, entry)),
  };
}

function contentOf(value: string | undefined): Content | undefined {
  return value === undefined ? undefined : { value };
}
