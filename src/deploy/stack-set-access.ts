import type { AwsAccess } from '../aws/access.js';
import { AwsApi } from '../aws/api.js';
import { organizations } from '../aws/organization.js';
import { managementAccount } from '../model/organization.js';
import { GLOBAL } from '../model/resource.js';
import { errorText } from '../util/error-text.js';
import type { Diagnosis } from './event-path/check.js';
import { callAs } from './members.js';

const cloudFormation = new AwsApi(
  'cloudformation',
  () => import('@aws-sdk/client-cloudformation'),
  'CloudFormationClient',
);

/** Whether the main stack's account may deploy to the config's organization. Rejects if denied. */
export async function checkStackSetAccess(aws: AwsAccess): Promise<Diagnosis> {
  const { settings } = aws;
  const { home, organization } = settings;
  const place = { account: home.account, region: GLOBAL };
  const { Organization = {} } = await organizations.call(aws, place, 'DescribeOrganization', {});
  const { Id, MasterAccountId: manager, FeatureSet } = Organization;
  if (Id !== organization?.id) {
    return {
      message: `${home.account} is in ${Id}, not in ${organization?.id}.`,
      remedy: 'Correct `organization.id` in the config, and deploy.',
    };
  }
  if (FeatureSet !== 'ALL') {
    return {
      message: `${Id} has only consolidated billing, and StackSets needs all features.`,
      remedy: `In ${manager}, run "aws organizations enable-all-features".`,
    };
  }
  if (manager !== managementAccount(settings)) {
    return {
      message: `The management account is ${manager}, not ${managementAccount(settings)}.`,
      remedy: `Set \`organization.management\` to "${manager}" in the config, and deploy.`,
    };
  }
  return checkTrustedAccess(aws, manager);
}

async function checkTrustedAccess(aws: AwsAccess, manager: string): Promise<Diagnosis> {
  const { home } = aws.settings;
  const CallAs = callAs(aws.settings);
  let Status;
  try {
    ({ Status } = await cloudFormation.call(aws, home, 'DescribeOrganizationsAccess', { CallAs }));
  } catch (error) {
    if (!/not a delegated administrator/i.test(errorText(error))) throw error;
    return {
      message: `${home.account} is not a delegated administrator of StackSets, or you lack organizations:ListDelegatedAdministrators.`,
      remedy: `In ${manager}, run "aws organizations register-delegated-administrator --service-principal member.org.stacksets.cloudformation.amazonaws.com --account-id ${home.account}".`,
    };
  }
  if (Status !== 'ENABLED') {
    return {
      message: 'StackSets has no trusted access to the organization.',
      remedy: `In ${manager}, run "aws cloudformation activate-organizations-access".`,
    };
  }
  const role = CallAs === 'SELF' ? 'the management account' : 'a delegated administrator';
  return { message: `${home.account} is ${role}, and StackSets has trusted access.` };
}
