import { z } from 'zod';
import type { Expansion, Form } from '../../engine/contracts/link-type.js';
import type { Settings } from '../../model/config.js';
import { isWatchedAccount, watchedAccounts, watchedRegions } from '../../model/watched.js';
import { parsedBy } from '../../model/options.js';
import { resourceKey, type ResourceRef } from '../../model/resource.js';
import { isStatusReason, statusReason, type StatusReason } from '../../model/status.js';
import { listSome } from '../../model/suggest.js';
import { ZONE_KINDS, zoneOf } from '../zone-rules.js';
import {
  associationOf,
  associationValue,
  notPrivate,
  privateZoneRules,
  VPC_KIND,
  type AssociationTarget,
  type AssociationValue,
} from './target.js';
import { zonesForm } from './zones-form.js';

/** A VPC as the user named it. The account is known only if the name is an ARN. */
interface VpcName {
  readonly id: string;
  readonly region?: string;
  readonly account?: string;
}

const ID = '(?<id>vpc-[0-9a-f]+)';
const REGION = '(?<region>[a-z]+(?:-[a-z]+)+-\\d+)';
const SPELLINGS = [
  new RegExp(`^${ID}(?::${REGION})?$`),
  new RegExp(`^arn:[a-z-]+:ec2:${REGION}:(?<account>\\d{12}):vpc/${ID}$`),
];

function parseVpcName(word: string): VpcName | undefined {
  const parts = SPELLINGS.map((form) => form.exec(word.toLowerCase())?.groups).find(Boolean);
  const { id, region, account } = parts ?? {};
  return id ? { id, ...(region && { region }), ...(account && { account }) } : undefined;
}

const HELP = 'Name a VPC as vpc-0abc, as vpc-0abc:eu-central-1, or by its ARN.';
const schema = z.object({ names: z.array(parsedBy(parseVpcName, HELP)) });

/** `latebind:vpcs`, on a private zone. Each VPC is the source of its own link. */
export const vpcsForm: Form<z.output<typeof schema>, AssociationTarget, AssociationValue> = {
  keyword: 'vpcs',
  sampleName: 'vpc-0123abcd:us-east-1',
  carriers: [ZONE_KINDS.route53],
  schema,
  defaultSource: 'names',
  selectsEvery: true,
  permitsSources: true,
  accepts: (kind) => kind.name === VPC_KIND,

  offline: {
    compete: () => false,
    placesIn: ({ names }) => names,
    // Apply the same check to the zone as if a VPC had named it in `latebind:zones`.
    whyFutile({ names }, { carrier, settings }) {
      const bare = settings.organization && names.find(({ account }) => !account);
      if (bare) return needsArn(bare.id);
      const { data: asked } = zonesForm.schema.safeParse({ names: [carrier.name] });
      const context = { settings, slot: undefined, claimant: undefined };
      return asked && zonesForm.preview(asked, context).find(isStatusReason);
    },
  },

  preview({ names }, { settings }) {
    if (privateZoneRules(settings).every(({ associate }) => associate.length === 0)) {
      const message = 'No private zone in the config has `associate`. List the VPCs there.';
      return [statusReason('AssociationNotAllowed', message)];
    }
    return names.map((name) => unwatched(name, settings) ?? `an association with ${name.id}`);
  },

  async expand({ names }, context) {
    const zone = context.carrier && zoneOf(context.carrier);
    if (!zone) return [];
    if (zone.visibility === 'public') return [notPrivate(zone)];
    const named = await Promise.all(names.map((name) => locate(name, context)));
    const found = [...named, ...context.sources.map(({ ref }) => ref)];
    const distinct = new Map(
      found.map((one) => [isStatusReason(one) ? one.message : resourceKey(one), one]),
    );
    return [...distinct.values()].map((vpc) =>
      isStatusReason(vpc) ? vpc : { target: associationOf(zone, vpc), source: vpc },
    );
  },

  desire: (_spec, { target }) => ({ value: associationValue(target.vpc) }),
};

/** Finds a VPC, to fill in the account and region that its name leaves out. */
async function locate(
  name: VpcName,
  { bound, lookup, settings }: Expansion<AssociationTarget>,
): Promise<ResourceRef | StatusReason> {
  const { id, region, account } = name;
  // A VPC cannot move, so reuse the earlier result.
  const known = bound.find(
    ({ vpc }) =>
      vpc.id === id &&
      vpc.region === (region ?? vpc.region) &&
      vpc.account === (account ?? vpc.account),
  );
  if (known) return known.vpc;
  if (account && region) {
    return unwatched(name, settings) ?? { kind: VPC_KIND, account, region, id };
  }

  const accounts = watchedAccounts(settings);
  if (settings.organization) return needsArn(id);
  const regions = region ? [region] : watchedRegions(settings);
  const results = await Promise.all(
    accounts.flatMap((account) =>
      regions.map((region) => lookup.get({ kind: VPC_KIND, account, region, id })),
    ),
  );
  const present = results.filter((found) => found.presence === 'present');
  if (present.length > 1) {
    const arns = listSome(present.map(({ resource }) => resource.uri));
    return statusReason('AmbiguousSource', `${id} could mean ${arns}. Write the ARN instead.`);
  }
  return (
    present[0]?.resource.ref ??
    results.find((found) => found.presence === 'doubtful')?.why ??
    statusReason(
      'SourceNotFound',
      `There is no ${id} in ${listSome(regions)} of ${listSome(accounts)}. If it is elsewhere, write ${id}:REGION, and add its account to \`accounts\`.`,
    )
  );
}

function needsArn(id: string): StatusReason {
  const message = `${id} could be in any account of the organization. Write its ARN instead.`;
  return statusReason('InvalidName', message);
}

function unwatched({ id, account }: VpcName, settings: Settings): StatusReason | undefined {
  if (account === undefined || isWatchedAccount(account, settings)) return undefined;
  // Offline, any account may be a member.
  if (settings.organization && !settings.members) return undefined;
  return statusReason(
    'NotWatched',
    `${id} is in ${account}, and only a VPC's own account can associate it. Add "${account}" to \`accounts\`.`,
  );
}
