#!/usr/bin/env bash
# Creates a Memorystore instance with a name, and waits until the name is written.
set -euo pipefail

# A label cannot hold a dot, so "_" stands for it. Each option is a label of its own.
gcloud redis instances create queue \
  --project acme-shop \
  --region us-east1 \
  --size 1 \
  --labels latebind-dns=queue_example_com,latebind-dns_ttl=30 \
  --async

npx latebind wait queue.example.com --timeout 900
