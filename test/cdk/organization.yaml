# A synthetic config for an organization, with the main stack in a delegated administrator. The
# tests and .ci/check-templates synthesize it for the account 111111111111.
organization:
  id: o-a1b2c3d4e5
  units: [ou-ab12-00000001, ou-ab12-00000009]
  exclude: ['666666666666']
  management: '999999999999'
regions: [us-east-1, eu-central-1]
accounts: ['777777777777']
trail: true
alarms: true
zones:
  - domain: example.com
    claimants: [ou-ab12-00000002]
    protect: [www.example.com]
  - domain: '*.corp.internal'
    visibility: private
    account: '333333333333'
    associate: [ou-ab12-00000002, vpc-0a]
logs:
  destinations:
    - arn:aws:firehose:*:*:deliverystream/logs-*
    - arn:aws:kinesis:*:333333333333:stream/logs
    - arn:aws:lambda:*:*:function:ship
    - arn:aws:logs:*:444444444444:destination:*
parameters: [/app/]
