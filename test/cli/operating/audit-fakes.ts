import type { CloudTrail, GetEventSelectorsResponse, Trail } from '@aws-sdk/client-cloudtrail';
import type { EventBridge, Rule } from '@aws-sdk/client-eventbridge';
import type { Place } from '../../../src/model/resource.js';
import type { AwsCloud } from '../../../src/sandbox/aws/cloud.js';
import { awsError } from '../../../src/sandbox/aws/errors.js';
import { pageOf } from '../../../src/sandbox/paging.js';

// The calls that only `doctor` makes.

const RULES_PER_PAGE = 10;

export type FakeTrail = Trail & GetEventSelectorsResponse & { account: string; IsLogging: boolean };

export function trailsFake(cloud: AwsCloud) {
  const trails: FakeTrail[] = [];
  const named = (arn: string | undefined, { region }: Place) => {
    const trail = trails.find(
      ({ TrailARN, HomeRegion }) => TrailARN === arn && HomeRegion === region,
    );
    if (!trail) throw awsError('TrailNotFoundException', `Unknown trail: ${arn}`);
    return trail;
  };
  cloud.serve<CloudTrail>({
    sdkId: 'CloudTrail',
    name: 'cloudtrail',
    operations: {
      DescribeTrails: ({ includeShadowTrails = true }, call) => ({
        trailList: trails.filter(
          (trail) =>
            trail.account === call.account &&
            (trail.HomeRegion === call.region || (includeShadowTrails && trail.IsMultiRegionTrail)),
        ),
      }),
      GetTrailStatus: ({ Name }, call) => named(Name, call),
      GetEventSelectors: ({ TrailName }, call) => named(TrailName, call),
    },
  });
  return trails;
}

export function rulesFake(cloud: AwsCloud) {
  const rules: (Rule & Place)[] = [];
  cloud.serve<EventBridge>({
    sdkId: 'EventBridge',
    name: 'events',
    operations: {
      ListRules({ NamePrefix = '', EventBusName = 'default', NextToken }, { account, region }) {
        const found = rules.filter(
          (rule) =>
            rule.account === account &&
            rule.region === region &&
            rule.EventBusName === EventBusName &&
            rule.Name?.startsWith(NamePrefix),
        );
        const { items, next } = pageOf(found, NextToken, RULES_PER_PAGE);
        return { Rules: items, NextToken: next };
      },
    },
  });
  return rules;
}
