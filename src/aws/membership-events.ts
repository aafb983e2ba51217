import type { Hint } from '../engine/contracts/hint.js';
import type { Settings } from '../model/config.js';
import { organizationAdmin } from '../model/organization.js';
import { request, textsAt } from './event-paths.js';
import type { AwsEvent, EventSelector } from './kind.js';

/** They arise in the global services' region only, most of them in the management account. */
export const MEMBERSHIP_EVENTS = {
  service: 'organizations',
  calls: [
    'AccountDepartedOrganization',
    'AccountJoinedOrganization',
    'CloseAccount',
    'CloseAccountResult',
    'CreateAccountResult',
    'LeaveOrganization',
    'MoveAccount',
    'RemoveAccountFromOrganization',
  ],
} as const satisfies EventSelector;

const DETAILS = 'detail.serviceEventDetails';
const ACCOUNT_PATHS = [
  request('accountId'),
  `${DETAILS}.accountId`,
  `${DETAILS}.createAccountStatus.accountId`,
  `${DETAILS}.closeAccountStatus.accountId`,
];

/** Only the accounts that run the organization are believed about another account. */
export function membershipHints(event: AwsEvent, settings: Settings): Hint[] {
  const { account: sender } = event;
  const manages =
    sender === organizationAdmin(settings) || settings.members?.get(sender)?.management;
  if (!manages) return [{ type: 'member', account: sender }];
  const account = ACCOUNT_PATHS.flatMap((path) => textsAt(event, path)).find((text) =>
    /^\d{12}$/.test(text),
  );
  return [account ? { type: 'member', account } : { type: 'sweep' }];
}
