import type { CloudFormation } from '@aws-sdk/client-cloudformation';
import type { Account, AccountState, Organizations } from '@aws-sdk/client-organizations';
import { globalRegion } from '../../aws/clients.js';
import type { AwsEvent } from '../../aws/kind.js';
import { usesStackSet } from '../../deploy/members.js';
import { spokeAccounts } from '../../deploy/spokes.js';
import type { Settings } from '../../model/config.js';
import { pageOf } from '../paging.js';
import type { Caller } from '../wire.js';
import type { AwsCloud } from './cloud.js';
import { trailEvent } from './cloudtrail.js';
import { awsError } from './errors.js';
import { rateLimit } from './rate-limit.js';
import type { CallContext } from './service.js';

const ID = 'o-a1b2c3d4e5';
const ROOT = 'r-ab12';
const PER_PAGE = 20;
const CALLS_PER_SECOND = {
  ListAccounts: 8,
  ListParents: 5,
  DescribeAccount: 20,
  DescribeOrganization: 1,
};

export interface Quietly {
  /** No event tells of the change, as if it were lost. */
  readonly silent?: boolean;
}

/** An organization, with the spokes that a StackSet keeps in the deployed config's OUs. */
export interface OrganizationFake {
  readonly id: string;
  readonly root: string;
  /** The stack's account, unless it is set before the first call. */
  management: string;
  /** Whether StackSets may deploy to the organization. */
  trustedAccess: boolean;
  /** Whether the members' template is deployed by hand in the management account. */
  forwardsMembership: boolean;
  /** Of StackSets. They may list the organization too. */
  readonly delegatedAdministrators: Set<string>;
  /** The accounts whose spoke has not been deployed, or was deleted. */
  readonly withoutSpoke: Set<string>;
  /** The members whose spoke failed to update, with the config that it still has. */
  readonly outdatedSpokes: Map<string, Settings>;
  /** Returns the OU's ID. */
  createUnit(unit: { readonly name: string; readonly parent?: string }): string;
  addAccount(account: { readonly id: string; readonly unit?: string } & Quietly): void;
  moveAccount(id: string, unit: string, options?: Quietly): void;
  removeAccount(id: string, options?: Quietly): void;
  closeAccount(id: string, options?: Quietly): void;
  /** The root and the OUs above an active account. */
  unitsOf(id: string): string[];
  deploy(settings: Settings): void;
  hasSpoke(account: string): boolean;
  /** The config from which the StackSet made an account's spoke, if it made one. */
  stackInstance(account: string): Settings | undefined;
  /** Whether the event's account has the rules that would forward it. */
  forwards(event: AwsEvent): boolean;
  requireSpoke(account: string, role: string): void;
  assumeRole(caller: Caller, account: string, role: string): Promise<void>;
}

export function organizationFake(cloud: AwsCloud): OrganizationFake {
  const { world } = cloud;
  const { home } = world;
  const parents = new Map([[home.account, ROOT]]);
  const states = new Map<string, AccountState>([[home.account, 'ACTIVE']]);
  const names = new Map<string, string>();
  let units = 0;
  let deployed: Settings | undefined;

  const above = (id: string): string[] => {
    const parent = parents.get(id);
    return parent ? [...above(parent), parent] : [];
  };
  const place = (id: string, unit: string): void => {
    if (unit !== ROOT && !parents.has(unit)) throw new Error(`There is no OU ${unit}.`);
    parents.set(id, unit);
  };
  const described = (Id: string): Account => {
    if (!states.has(Id)) throw awsError('AccountNotFoundException', `There is no account ${Id}.`);
    const Arn = cloud.arn(
      'organizations',
      { account: fake.management, region: '' },
      `account/${ID}/${Id}`,
    );
    const Paths = [[ID, ...above(Id), Id, ''].join('/')];
    return { Id, Arn, Name: `Account ${Id}`, State: states.get(Id), Paths };
  };
  /** With `serviceEventDetails`, it is an event of the service and not of a call. */
  const announce = (eventName: string, fields: object, { silent }: Quietly = {}): void => {
    if (silent) return;
    const call = cloud.context({ account: fake.management, region: globalRegion(home.partition) });
    const event = trailEvent(world, call, { service: 'organizations', eventName });
    const type = 'serviceEventDetails' in fields && {
      'detail-type': 'AWS Service Event via CloudTrail',
    };
    world.emit({ ...event, ...type, detail: { ...event.detail, ...fields } });
  };

  const fake: OrganizationFake = {
    id: ID,
    root: ROOT,
    management: home.account,
    trustedAccess: true,
    forwardsMembership: false,
    delegatedAdministrators: new Set(),
    withoutSpoke: new Set(),
    outdatedSpokes: new Map(),
    createUnit({ name, parent = ROOT }) {
      const id = `ou-ab12-${String(++units).padStart(8, '0')}`;
      place(id, parent);
      names.set(id, name);
      return id;
    },
    addAccount({ id, unit = ROOT, silent }) {
      place(id, unit);
      states.set(id, 'ACTIVE');
      const createAccountStatus = { state: 'SUCCEEDED', accountId: id };
      announce('CreateAccountResult', { serviceEventDetails: { createAccountStatus } }, { silent });
    },
    moveAccount(accountId, destinationParentId, options) {
      const sourceParentId = parents.get(described(accountId).Id ?? '');
      place(accountId, destinationParentId);
      const requestParameters = { accountId, sourceParentId, destinationParentId };
      announce('MoveAccount', { requestParameters }, options);
    },
    removeAccount(accountId, options) {
      described(accountId);
      parents.delete(accountId);
      states.delete(accountId);
      announce('RemoveAccountFromOrganization', { requestParameters: { accountId } }, options);
    },
    closeAccount(accountId, options) {
      described(accountId);
      states.set(accountId, 'CLOSED');
      const closeAccountStatus = { state: 'SUCCEEDED', accountId };
      announce('CloseAccountResult', { serviceEventDetails: { closeAccountStatus } }, options);
    },
    unitsOf: (id) => (states.get(id) === 'ACTIVE' ? above(id) : []),
    deploy: (settings) => void (deployed = settings),
    hasSpoke(account) {
      if (account === home.account || fake.stackInstance(account)) return true;
      if (!deployed || fake.withoutSpoke.has(account)) return false;
      return states.get(account) !== 'CLOSED' && spokeAccounts(deployed).includes(account);
    },
    stackInstance(account) {
      if (!deployed || account === fake.management || fake.withoutSpoke.has(account)) return;
      const targets = deployed.organization?.units ?? [];
      const isTargeted = fake.unitsOf(account).some((unit) => targets.includes(unit));
      if (!isTargeted || !usesStackSet(account, deployed)) return;
      return fake.outdatedSpokes.get(account) ?? deployed;
    },
    forwards: ({ account, source }) =>
      fake.hasSpoke(account) ||
      (fake.forwardsMembership && account === fake.management && source === 'aws.organizations'),
    requireSpoke(account, role) {
      if (fake.hasSpoke(account)) return;
      const arn = cloud.arn('iam', { account, region: '' }, `role/${role}`);
      const message = `The caller is not authorized to perform: sts:AssumeRole on resource: ${arn}`;
      throw awsError('AccessDenied', message, 403);
    },
    assumeRole(caller, account, role) {
      const request = { service: 'sts', operation: 'AssumeRole', input: { role }, writes: false };
      return world.wire.call(caller, { ...request, account, region: home.region }, () =>
        fake.requireSpoke(account, role),
      );
    },
  };

  const limit = rateLimit(cloud, 'TooManyRequestsException', CALLS_PER_SECOND);
  cloud.serve<Organizations>({
    sdkId: 'Organizations',
    name: 'organizations',
    admit(operation, call: CallContext) {
      const administers =
        call.account === fake.management || fake.delegatedAdministrators.has(call.account);
      if (!administers && operation !== 'DescribeOrganization') {
        throw awsError(
          'AccessDeniedException',
          "You don't have permissions to access this resource.",
        );
      }
      limit(operation, call);
    },
    operations: {
      DescribeOrganization: () => ({
        Organization: { Id: ID, MasterAccountId: fake.management, FeatureSet: 'ALL' },
      }),
      ListRoots: () => ({ Roots: [{ Id: ROOT, Name: 'Root' }] }),
      ListOrganizationalUnitsForParent({ ParentId, NextToken }) {
        const below = [...names].filter(([id]) => parents.get(id) === ParentId);
        const { items, next } = pageOf(below, NextToken, PER_PAGE);
        return { OrganizationalUnits: items.map(([Id, Name]) => ({ Id, Name })), NextToken: next };
      },
      ListAccounts({ NextToken }) {
        const { items, next } = pageOf([...states.keys()], NextToken, PER_PAGE);
        return { Accounts: items.map(described), NextToken: next };
      },
      DescribeAccount: ({ AccountId = '' }) => ({ Account: described(AccountId) }),
      ListParents({ ChildId = '' }) {
        const Id = parents.get(ChildId);
        if (!Id) throw awsError('ChildNotFoundException', `There is no ${ChildId}.`);
        return { Parents: [{ Id, Type: Id === ROOT ? 'ROOT' : 'ORGANIZATIONAL_UNIT' }] };
      },
    },
  });
  cloud.serve<CloudFormation>({
    sdkId: 'CloudFormation',
    name: 'cloudformation',
    operations: {
      DescribeOrganizationsAccess({ CallAs = 'SELF' }, { account }) {
        if (CallAs === 'DELEGATED_ADMIN' && !fake.delegatedAdministrators.has(account)) {
          throw awsError('ValidationError', 'Account used is not a delegated administrator');
        }
        if (CallAs === 'SELF' && account !== fake.management) {
          throw awsError('ValidationError', 'You must be the management account.');
        }
        return { Status: fake.trustedAccess ? 'ENABLED' : 'DISABLED' };
      },
    },
  });
  return fake;
}
