import type { Account } from '@aws-sdk/client-organizations';
import { isUnit, type Member } from '../model/member.js';
import { organizationAdmin } from '../model/organization.js';
import { GLOBAL, type Place } from '../model/resource.js';
import { once } from '../util/once.js';
import type { AwsAccess } from './access.js';
import { AwsApi } from './api.js';
import { parseArn } from './arn.js';

export const organizations = new AwsApi(
  'organizations',
  () => import('@aws-sdk/client-organizations'),
  'OrganizationsClient',
);

/** The IAM actions that these reads need, in the account of `organization.admin`. */
export const MEMBER_ACTIONS = [
  'organizations:DescribeAccount',
  'organizations:ListAccounts',
  'organizations:ListParents',
];

type Ancestors = Map<string, Promise<string[]>>;

/** Every account of the organization. A listing that is incomplete throws. */
export async function listMembers(aws: AwsAccess): Promise<Member[]> {
  const members: Member[] = [];
  const ancestors: Ancestors = new Map();
  for await (const page of organizations.pages(aws, adminPlace(aws), 'ListAccounts', {})) {
    for (const account of page.Accounts ?? [])
      members.push(await memberOf(aws, account, ancestors));
  }
  return members;
}

/** Undefined only if Organizations says that the account is no member. */
export async function readMember(aws: AwsAccess, AccountId: string): Promise<Member | undefined> {
  try {
    const input = { AccountId };
    const { Account = {} } = await organizations.call(
      aws,
      adminPlace(aws),
      'DescribeAccount',
      input,
    );
    return await memberOf(aws, Account, new Map());
  } catch (error) {
    if ((error as Error).name === 'AccountNotFoundException') return undefined;
    throw error;
  }
}

function adminPlace({ settings }: AwsAccess): Place {
  return { account: organizationAdmin(settings), region: GLOBAL };
}

async function memberOf(aws: AwsAccess, account: Account, ancestors: Ancestors): Promise<Member> {
  const { Id: id, Arn = '', Name: name, State: state, Paths } = account;
  if (!id || !state) throw new Error('Organizations described an account without an ID or state.');
  // An account's ARN is `arn:aws:organizations::<management account>:account/<organization>/<ID>`.
  const { accountId: manager, resource = '' } = parseArn(Arn) ?? {};
  const [actual, expected] = [resource.split('/')[1], aws.settings.organization?.id];
  if (actual !== expected) {
    throw new Error(`${id} is in ${actual}, but \`organization.id\` in the config is ${expected}.`);
  }
  const units = Paths?.[0]?.split('/').filter(isUnit) ?? (await unitsAbove(aws, id, ancestors));
  return { id, name, units, state, management: id === manager || undefined };
}

/** `Paths` is optional in the API. Without it, the tree is read one step at a time. */
function unitsAbove(aws: AwsAccess, ChildId: string, ancestors: Ancestors): Promise<string[]> {
  return once(ancestors, ChildId, async () => {
    const { Parents } = await organizations.call(aws, adminPlace(aws), 'ListParents', { ChildId });
    const { Id: parent, Type } = Parents?.[0] ?? {};
    if (!parent) throw new Error(`Organizations gave no parent for ${ChildId}.`);
    return Type === 'ROOT' ? [parent] : [...(await unitsAbove(aws, parent, ancestors)), parent];
  });
}
