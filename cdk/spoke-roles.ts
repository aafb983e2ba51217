import { ArnPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import {
  functionRoleName,
  roleArn,
  spokeRoleName,
  type FunctionName,
} from '../src/aws/role-names.js';
import type { Grant } from '../src/aws/writer.js';
import { grantsIn, type Access } from '../src/deploy/grants.js';
import type { Home, Settings } from '../src/model/config.js';
import { grantsHere } from './grants.js';
import { addLogDeliveryRole } from './log-delivery-role.js';
import { attachGrants } from './policies.js';

const ASSUMED_BY: Record<Access, readonly FunctionName[]> = {
  read: ['discover', 'sweep', 'stack'],
  write: ['apply'],
};

/** Without this, reading functions and parameters would reveal secrets under AWS's default keys. */
const NO_SECRETS: Grant = {
  access: 'read',
  effect: 'Deny',
  actions: ['kms:Decrypt'],
  resources: ['*'],
};

/** The roles of an account other than the main stack's. */
export class SpokeRoles extends Construct {
  constructor(scope: Construct, id: string, settings: Settings) {
    super(scope, id);
    const reader = spokeRole(this, 'Reader', settings.home, 'read');
    const writer = spokeRole(this, 'Writer', settings.home, 'write');
    const granted = (access: Access): Grant[] =>
      grantsHere(this, settings, (account) => grantsIn(settings, account, access));
    attachGrants(this, 'Read', [...granted('read'), NO_SECRETS], [reader, writer]);
    attachGrants(this, 'Write', granted('write'), [writer]);
    addLogDeliveryRole(this, settings);
  }
}

function spokeRole(scope: Construct, id: string, home: Home, access: Access): Role {
  const callers = ASSUMED_BY[access].map((name) =>
    roleArn(home, home.account, functionRoleName(home, name)),
  );
  return new Role(scope, id, {
    roleName: spokeRoleName(home, access),
    // Use a condition, as a role principal must already exist and breaks if the role is recreated.
    assumedBy: new ArnPrincipal(`arn:${home.partition}:iam::${home.account}:root`).withConditions({
      ArnEquals: { 'aws:PrincipalArn': callers },
    }),
  });
}
