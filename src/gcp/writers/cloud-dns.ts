import pMap from 'p-map';
import { z } from 'zod';
import type { Change, Link, Outcome } from '../../engine/writer.js';
import {
  canonicalIpv6,
  dnsLinkId,
  dnsScope,
  editsOf,
  type DnsTarget,
  type DnsValue,
  type LiveSet,
  type RecordSet,
} from '../../links/dns/records.js';
import { plainHost } from '../../model/dns-name.js';
import type { GcpAccess } from '../access.js';
import { isNotFound, unlessNotFound } from '../errors.js';
import { pages, path } from '../rest.js';
import type { GcpWriter } from '../writer.js';
import {
  DONE,
  failedWrite,
  isObjection,
  refused,
  STALE,
  writeBatches,
  type Attempt,
} from './outcomes.js';

/** Past this many names, listing the whole zone takes fewer calls than asking for each. */
const MAX_SINGLE_READS = 20;
const READ_CONCURRENCY = 5;
// A tenth of the default quotas, which a project may have had lowered.
const MAX_SETS = 100;
const MAX_DATA_BYTES = 10_000;

// Loose, because a deletion must repeat every field that was read.
const rrsetSchema = z.looseObject({
  name: z.string(),
  type: z.string(),
  ttl: z.number().optional(),
  rrdatas: z.array(z.string()).optional(),
  routingPolicy: z.unknown().optional(),
});
const pageSchema = z.object({
  rrsets: z.array(rrsetSchema).default([]),
  nextPageToken: z.string().optional(),
});

type Rrset = z.output<typeof rrsetSchema>;
type Live = readonly LiveSet<Rrset>[];

interface Edit extends Link<DnsTarget> {
  readonly deletions: readonly Rrset[];
  readonly additions: readonly Rrset[];
}

export const cloudDnsWriter: GcpWriter<DnsTarget, DnsValue, Live> = {
  name: 'clouddns',
  permissions: [
    'dns.resourceRecordSets.list',
    'dns.changes.create',
    'dns.resourceRecordSets.create',
    'dns.resourceRecordSets.update',
    'dns.resourceRecordSets.delete',
  ],
  events: [
    {
      service: 'dns',
      methods: [
        'dns.changes.create',
        'dns.resourceRecordSets.create',
        'dns.resourceRecordSets.patch',
        'dns.resourceRecordSets.update',
        'dns.resourceRecordSets.delete',
        // A zone that is made again under its name starts empty.
        'dns.managedZones.create',
      ],
    },
  ],

  touched({ project, resourceName, labels, records, actor }) {
    // `resourceName` holds the zone's numeric ID if the caller used that.
    const name = labels.zone_name || /managedZones\/([^/]+)/.exec(resourceName)?.[1];
    if (!name) return [];
    const zone = { provider: 'clouddns', account: project, zone: name } as const;
    const ids = records?.map((record) => dnsLinkId({ ...zone, name: plainHost(record) }));
    return [{ type: 'touched', scope: dnsScope(zone), ids: ids && [...new Set(ids)], actor }];
  },

  connect: (gcp) => ({
    read: async (links) => (await unlessNotFound(read(gcp, links))) ?? new Map(),
    write: (changes, deadline) => write(gcp, changes, deadline),
  }),
};

async function read(gcp: GcpAccess, links: readonly Link<DnsTarget>[]): Promise<Map<string, Live>> {
  const ids = new Map(links.map(({ id, target }) => [target.name, id]));
  const { account: project, zone } = (links[0] as Link<DnsTarget>).target;
  const live = new Map<string, Live>();

  async function list(name: string | undefined): Promise<void> {
    const call = {
      service: 'dns',
      project,
      path: path`/dns/v1/projects/${project}/managedZones/${zone}/rrsets`,
      query: { name: name && `${name}.` },
    };
    for await (const { rrsets } of pages(gcp, call, pageSchema)) {
      for (const raw of rrsets) {
        const id = ids.get(plainHost(raw.name));
        if (id) live.set(id, [...(live.get(id) ?? []), liveSet(raw)]);
      }
    }
  }

  const names = ids.size > MAX_SINGLE_READS ? [undefined] : [...ids.keys()];
  await pMap(names, list, { concurrency: READ_CONCURRENCY });
  return live;
}

function liveSet(raw: Rrset): LiveSet<Rrset> {
  const { type, ttl = 0, rrdatas = [], routingPolicy } = raw;
  const normalise = { AAAA: canonicalIpv6, CNAME: plainHost }[type] ?? String;
  const values = rrdatas.map((value) => normalise(value)).sort();
  return { set: { type, ttl, values }, routed: routingPolicy !== undefined, raw };
}

async function write(
  gcp: GcpAccess,
  changes: readonly Change<DnsTarget, DnsValue, Live>[],
  deadline: number,
): Promise<Map<string, Outcome>> {
  const settled = new Map<string, Outcome>();
  const edits: Edit[] = [];
  for (const change of changes) {
    const { id, target } = change;
    const { remove, add } = editsOf(change);
    const additions = add.flatMap((set) => rrsetOf(target.name, set) ?? []);
    if (additions.length < add.length) {
      settled.set(id, refused('UnsupportedRecord', 'Cloud DNS has no aliases. Use type=cname.'));
    } else if (remove.length + add.length === 0) settled.set(id, DONE);
    else edits.push({ id, target, deletions: remove, additions });
  }
  const limits = { clock: gcp.clock, deadline };
  const sent = await writeBatches(batchesOf(edits), limits, (batch) => send(gcp, batch));
  return new Map([...settled, ...sent]);
}

function rrsetOf(name: string, set: RecordSet): Rrset | undefined {
  if ('alias' in set) return undefined;
  const rrdatas = set.values.map((value) => (set.type === 'CNAME' ? `${value}.` : value));
  return { name: `${name}.`, type: set.type, ttl: set.ttl, rrdatas };
}

/** A name's deletions and additions always share a batch, so that it never goes blank. */
function batchesOf(edits: readonly Edit[]): Edit[][] {
  const batches: { edits: Edit[]; sets: number; bytes: number }[] = [];
  for (const edit of edits) {
    const sets = [...edit.deletions, ...edit.additions];
    const bytes = sets.flatMap(({ rrdatas = [] }) => rrdatas).join('').length;
    let last = batches.at(-1);
    if (!last || last.sets + sets.length > MAX_SETS || last.bytes + bytes > MAX_DATA_BYTES) {
      batches.push((last = { edits: [], sets: 0, bytes: 0 }));
    }
    last.edits.push(edit);
    last.sets += sets.length;
    last.bytes += bytes;
  }
  return batches.map((batch) => batch.edits);
}

async function send(gcp: GcpAccess, batch: readonly Edit[]): Promise<Attempt> {
  const { account: project, zone } = (batch[0] as Edit).target;
  const body = {
    deletions: batch.flatMap(({ deletions }) => deletions),
    additions: batch.flatMap(({ additions }) => additions),
  };
  try {
    const changes = path`/dns/v1/projects/${project}/managedZones/${zone}/changes`;
    await gcp.rest({ service: 'dns', project, method: 'POST', path: changes, body }, z.unknown());
    return { outcome: DONE };
  } catch (error) {
    if (!isNotFound(error)) return { outcome: failedWrite(error), divisible: isObjection(error) };
    if (body.deletions.length > 0) return { outcome: STALE, divisible: true };
    const message = `The managed zone ${zone} no longer exists in ${project}.`;
    return { outcome: refused('ZoneNotFound', message) };
  }
}
