# A node pool and a key can only be created, never repointed, so latebind does not write them.
# `latebind resolve` waits for the cluster and the service account, whoever makes them, and hands
# their attributes to OpenTofu.

terraform {
  required_providers {
    google   = { source = "hashicorp/google", version = ">= 6.0" }
    external = { source = "hashicorp/external", version = ">= 2.3" }
  }
}

data "external" "cluster" {
  program = ["npx", "latebind", "resolve", "--external"]
  query = {
    reference = "projects/acme-shop/locations/us-east1/clusters/shop"
    wait      = "1200" # seconds
  }
}

data "external" "account" {
  program = ["npx", "latebind", "resolve", "--external"]
  query = {
    reference = "workers@acme-shop.iam.gserviceaccount.com"
    wait      = "300"
  }
}

resource "google_container_node_pool" "workers" {
  name       = "workers"
  project    = data.external.cluster.result.project
  location   = data.external.cluster.result.location
  cluster    = data.external.cluster.result.name
  node_count = 1

  node_config {
    machine_type    = "e2-medium"
    service_account = data.external.account.result.email
    oauth_scopes    = ["https://www.googleapis.com/auth/cloud-platform"]
  }
}

# The private key ends up in the state, so protect the state.
resource "google_service_account_key" "workers" {
  service_account_id = data.external.account.result.email
}
