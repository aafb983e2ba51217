import type { LinkType } from '../../engine/contracts/link-type.js';
import { statusReason, type StatusReason } from '../../model/status.js';
import { modeUnder, rulesFor, zoneRef } from '../zone-rules.js';
import {
  admits,
  associationId,
  associationScope,
  associationValue,
  notAdmitted,
  parseAssociationId,
  zoneIn,
  type AssociationTarget,
  type AssociationValue,
  type LiveAssociation,
} from './target.js';
import { vpcsForm } from './vpcs-form.js';
import { zonesForm } from './zones-form.js';

/** A VPC's association with a private hosted zone, declared on either of them. */
export const association: LinkType<AssociationTarget, AssociationValue, LiveAssociation> = {
  name: 'association',
  forms: [zonesForm, vpcsForm],
  contestedRemedy: [
    "A tool that manages the zone's list of VPCs removes those that it does not list.",
    'Terraform: add `lifecycle { ignore_changes = [vpc] }` to the aws_route53_zone.',
    "Crossplane: set the Zone's `managementPolicies` to [Observe, Create, Delete], without Update; `initProvider` alone is not enough.",
    "CloudFormation: it cannot ignore a property, so leave the zone's `VPCs` unchanged in updates and do not revert its drift, or list this VPC there and set `mode=observe` here.",
  ].join(' '),

  id: ({ zone, vpc }) => associationId(zone, vpc),
  scope: ({ zone }) => associationScope(zone),
  container: (target) => zoneRef(zoneIn(target)),
  parseId: parseAssociationId,

  permit(target, settings) {
    const rules = rulesFor(zoneIn(target), settings);
    if (rules.some((rule) => admits(rule, target.vpc, settings))) return modeUnder(rules, settings);
    return notAdmitted(`${target.domain} (${target.zone})`, target.vpc);
  },

  inspect: (live, { target }) => ({
    current: live?.associated ? associationValue(target.vpc) : undefined,
    undeletable: live?.associated && live.vpcCount === 1 ? lastAssociation(target) : undefined,
    unfinished: live?.authorization === 'leftover',
  }),

  fields: (vpc) => ({ vpc }),

  describe: (value) => value,
};

export function lastAssociation({ vpc, domain, zone }: AssociationTarget): StatusReason {
  return statusReason(
    'LastAssociation',
    `${vpc.id} stays associated with ${domain} (${zone}), because a private zone must keep one VPC. Associate another VPC, or delete the zone.`,
  );
}
