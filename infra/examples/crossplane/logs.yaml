# A log group that selects its destination by tags. Either may be created first.
# latebind reads tags in AWS, not labels in Kubernetes, so they go in forProvider.tags.
apiVersion: cloudwatchlogs.aws.upbound.io/v1beta1
kind: Group
metadata:
  name: shop
spec:
  forProvider:
    region: us-east-1
    retentionInDays: 30
    tags:
      latebind:logs: where:crossplane.io/claim-name=logs where:team=shop
---
apiVersion: kinesis.aws.upbound.io/v1beta1
kind: Stream
metadata:
  name: logs
spec:
  forProvider:
    region: us-east-1
    shardCount: 1
    tags:
      crossplane.io/claim-name: logs
      team: shop
