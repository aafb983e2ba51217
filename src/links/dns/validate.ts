import { z } from 'zod';
import type {
  Draft,
  Expansion,
  Form,
  ProposedChange,
  Surroundings,
  Vetting,
} from '../../engine/contracts/link-type.js';
import { isWithin } from '../../model/dns-name.js';
import { isUnreadable } from '../../model/listing.js';
import type { Proof, ResourceRef } from '../../model/resource.js';
import { isStatusReason, statusReason, type StatusReason } from '../../model/status.js';
import { collect } from '../../util/collect.js';
import { CLOUD_CONCURRENCY, concurrently } from '../../util/concurrently.js';
import { errorText } from '../../util/error-text.js';
import { anyZoneAllows } from '../zone-rules.js';
import { grantOptions, NO_OTHER_SOURCE } from './options.js';
import type { DnsTarget, DnsValue, Grant } from './records.js';
import { grantingRules, whyNamesAreTaken } from './subtree.js';
import { chooseZones, rulesToSearch } from './zone-choice.js';

const SORTS: Readonly<Record<string, Grant['sort']>> = {
  'acm-certificate': 'certificates',
  'ses-identity': 'mail',
};

const schema = z.object(grantOptions);
type Spec = z.output<typeof schema>;
type Change = ProposedChange<DnsTarget, DnsValue>;

/** `latebind:validate`: the CNAMEs by which a certificate or a mail identity proves its domain. */
export const validateForm: Form<Spec, DnsTarget, DnsValue> = {
  keyword: 'validate',
  sampleName: 'true',
  carriers: Object.keys(SORTS),
  schema,
  refuses: { ...NO_OTHER_SOURCE, retain: 'A validation record stays for as long as it is needed.' },
  defaultSource: 'carrier',
  accepts: (kind) => kind.name in SORTS,
  // Certificates for one name share their record.
  offline: { compete: () => false },

  preview: (_spec, { settings }) => [
    Object.values(SORTS).some((sort) => anyZoneAllows(settings, sort))
      ? 'its validation records'
      : statusReason(
          'NameNotAllowed',
          'No zone in the config has `allow: [certificates]` or `allow: [mail]`.',
        ),
  ],

  async expand(spec, context) {
    const [source] = context.sources;
    const sort = source && SORTS[source.ref.kind];
    if (!source || !sort) return [];
    const { uri, unusable, phase, cause, proofs = [] } = source;
    if (unusable)
      return [statusReason('UnsupportedRecord', `${uri} has no validation record. ${unusable}`)];
    if (phase === 'unavailable') {
      return [
        statusReason(
          'SourceFailed',
          `${uri} ${cause}, and can no longer be validated. Request a new one.`,
        ),
      ];
    }
    if (proofs.length === 0) return [notOffered(uri)];
    const parts = [];
    for (const proof of new Map(proofs.map((one) => [one.name ?? one.domain, one])).values()) {
      parts.push(...(await draftsFor(proof, { sort, domain: proof.domain }, spec, context)));
    }
    // The three records of a mail identity are refused for the same reason.
    return [
      ...new Map(parts.map((one) => [isStatusReason(one) ? one.message : one, one])).values(),
    ];
  },

  desire({ ttl }, { source, target }) {
    const value = source.proofs?.find(({ name }) => name === target.name)?.value;
    return value
      ? { value: [{ type: 'CNAME', ttl, values: [value] }] }
      : { why: notOffered(source.uri) };
  },
};

async function draftsFor(
  { name, value }: Proof,
  grant: Grant,
  { zone: wanted = 'public' }: Spec,
  { settings, claimant, lookup, bound }: Expansion<DnsTarget>,
): Promise<(Draft<DnsTarget> | StatusReason)[]> {
  const own = bound.filter((target) => target.name === name);
  const rules = grantingRules(
    grant,
    rulesToSearch(grant.domain, 'public', settings),
    claimant,
    settings,
  );
  // A claim that exists is kept, so that apply reports its link as denied.
  if (isStatusReason(rules) && own.length === 0) return [rules];
  if (!name || !value || !isWithin(name, grant.domain)) return [notOffered(grant.domain)];
  const zones = await chooseZones({
    name,
    wanted,
    publicOnly: true,
    claimant,
    settings,
    lookup,
    bound: own,
  });
  return zones.map((zone) => (isStatusReason(zone) ? zone : { target: { ...zone, name, grant } }));
}

function notOffered(subject: string): StatusReason {
  const message = `AWS has not offered the validation record of ${subject} yet. This resolves by itself.`;
  return statusReason('SourceNotReady', message);
}

export function vetValidation(change: Change, grant: Grant): Vetting | undefined {
  const { to, owned, source } = change;
  if (!owned) return (cloud) => whyNamesAreTaken(change, grant, [change.target], cloud);
  const isShared = grant.sort === 'certificates';
  return !to && isShared && source
    ? (cloud) => whyStillNeeded(change, grant, source, cloud)
    : undefined;
}

/** One record serves all of an account's certificates for a name, and each renewal needs it. */
async function whyStillNeeded(
  { target: { name } }: Change,
  { domain }: Grant,
  { kind, account }: ResourceRef,
  { sources }: Surroundings,
): Promise<StatusReason | undefined> {
  const unknown = (what: string, error: string): StatusReason =>
    statusReason(
      'UsageUnknown',
      `${name} is kept, because ${what} of ${account} cannot be read, and a certificate there may need it for renewal (${error}). If none does, run \`latebind remove ${name}\`.`,
    );
  const lookIn = async (region: string): Promise<StatusReason | undefined> => {
    try {
      const listed = await collect(sources.list(kind, { account, region }, [domain]));
      const user = listed
        .flatMap((one) => (isUnreadable(one) ? [] : one))
        .find(
          ({ phase, proofs }) => phase === 'ready' && proofs?.some((one) => one.domain === domain),
        );
      const unreadable = listed.find(isUnreadable);
      return user
        ? statusReason('StillNeeded', `${name} is kept, because ${user.uri} needs it for renewal.`)
        : unreadable && unknown(region, unreadable.error);
    } catch (error) {
      return unknown(region, errorText(error));
    }
  };
  let regions;
  try {
    regions = await sources.regions(account);
  } catch (error) {
    return unknown('the regions', errorText(error));
  }
  const found = await concurrently(regions, lookIn, CLOUD_CONCURRENCY);
  return found.find((why) => why?.reason === 'StillNeeded') ?? found.find(Boolean);
}
