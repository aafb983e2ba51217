import type { AwsAccess } from './access.js';
import { ec2 } from './kinds/ec2-family.js';

/** The regions that an account can use, whether or not the config watches them. */
export async function enabledRegions(aws: AwsAccess, account: string): Promise<string[]> {
  const place = { account, region: aws.settings.home.region };
  const { Regions = [] } = await ec2.call(aws, place, 'DescribeRegions', {});
  return Regions.flatMap(({ RegionName }) => RegionName ?? []);
}
