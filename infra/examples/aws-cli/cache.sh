#!/usr/bin/env bash
# Creates a cache with a name, and waits until the name is written.
set -euo pipefail

aws elasticache create-cache-cluster \
  --cache-cluster-id sessions \
  --engine redis \
  --cache-node-type cache.t4g.micro \
  --num-cache-nodes 1 \
  --tags 'Key=latebind:dns,Value=redis.example.com ttl=30'

npx latebind wait redis.example.com --timeout 900

# A resource that already exists can be tagged too. A slot makes room for a second declaration.
arn=$(aws elasticache describe-cache-clusters --cache-cluster-id sessions \
  --query 'CacheClusters[0].ARN' --output text)
aws elasticache add-tags-to-resource \
  --resource-name "$arn" \
  --tags 'Key=latebind:dns:old,Value=sessions.example.com'
