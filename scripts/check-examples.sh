#!/usr/bin/env bash
# Checks the syntax of infra/examples. It needs no credentials and no network.
# Usage: scripts/check-examples.sh TOOLS, a conda environment that holds cfn-lint, opentofu and
# the aws, google and external providers.
set -euo pipefail

tools=$(cd "${1:?Name the conda environment that holds the tools.}" && pwd)
examples=$(cd "$(dirname "$0")/../infra/examples" && pwd)
export PATH="$tools/bin:$PATH"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for script in "$examples"/*/*.sh; do
  echo "bash -n ${script#"$examples"/}"
  bash -n "$script"
done

# conda files the providers under Terraform's registry, and OpenTofu looks under its own.
mkdir "$scratch/plugins"
cp -Rs "$tools/plugins/registry.terraform.io" "$scratch/plugins/registry.opentofu.org"

for example in "$examples"/opentofu-*; do
  copy="$scratch/$(basename "$example")"
  echo "tofu validate $(basename "$example")"
  mkdir "$copy"
  cp "$example"/*.tf "$copy"
  tofu -chdir="$copy" fmt -check -diff
  tofu -chdir="$copy" init -input=false -plugin-dir="$scratch/plugins" >/dev/null
  tofu -chdir="$copy" validate -no-color
done

echo 'cfn-lint'
cfn-lint "$examples"/cloudformation/*.yaml
