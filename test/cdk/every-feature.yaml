# A synthetic config that turns everything on. The tests and .ci/check-templates synthesize it
# for the account 111111111111.
regions: [us-east-1, eu-central-1]
accounts: ['222222222222']
kinds:
  - default
  - beanstalk-environment
  - cognito-user-pool
  - ec2-nat-gateway
  - ecs-task
  - eks-cluster
  - global-accelerator
  - msk-cluster
  - s3-website
trail: true
dashboard: true
alarms: true
zones:
  - domain: example.com
    claimants: ['111111111111', '222222222222']
    allow: [apex, wildcard, certificates, mail, delegation, routing, shared-routing]
    protect: [www.example.com]
  - domain: '*.corp.internal'
    visibility: private
    account: '333333333333'
    associate: ['111111111111', '222222222222']
  - domain: example.org
    project: acme
logs:
  destinations:
    - arn:aws:firehose:*:*:deliverystream/logs-*
    - arn:aws:kinesis:*:111111111111:stream/logs
    - arn:aws:lambda:*:*:function:ship
    - arn:aws:logs:*:444444444444:destination:*
parameters: [/app/]
targetGroups: ['arn:aws:elasticloadbalancing:*:*:targetgroup/orders-*']
gcp:
  projects: [acme]
  identityProvider: projects/1234/locations/global/workloadIdentityPools/latebind/providers/aws
  serviceAccount: latebind@acme.iam.gserviceaccount.com
  pushAccount: latebind-push@acme.iam.gserviceaccount.com
links:
  orders: { dns: orders.example.com from=rds-instance/orders }
