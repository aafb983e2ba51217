# Config Connector copies metadata.labels to the Google resource, where latebind reads them.
apiVersion: redis.cnrm.cloud.google.com/v1beta1
kind: RedisInstance
metadata:
  name: carts
  annotations:
    cnrm.cloud.google.com/project-id: acme-shop
  labels:
    latebind-dns: carts_example_com # "_" stands for a dot
    latebind-dns_ttl: '30'
spec:
  region: us-east1
  tier: BASIC
  memorySizeGb: 1
