# Allows what the examples in this folder declare. Put in your own domain, account and project.
regions: [us-east-1]

zones:
  - domain: example.com
    claimants: ['111111111111', acme-shop]

logs:
  destinations: ['arn:aws:kinesis:*:111111111111:stream/*']

# The module in infra/gcp prints these.
gcp:
  projects: [acme-shop]
  identityProvider: projects/123456789012/locations/global/workloadIdentityPools/latebind/providers/aws
  serviceAccount: latebind@acme-shop.iam.gserviceaccount.com
