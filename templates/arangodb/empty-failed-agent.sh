#!/usr/bin/env bash
# Only for an agent whose disk is lost or damaged. It keeps its ID, so put the old IDs and count back first.
# This DELETES THE CLAIM of the one agent that is down. After the next sync it fills a new one from the others.
set -euo pipefail
kube() { kubectl --namespace="$NAMESPACE" "$@"; }

columns='{range .items[*]}{.metadata.name} {.status.availableReplicas}{"\n"}{end}'
agents=$(kube get deployments --selector="$SELECTOR" --output=jsonpath="$columns")
up=0 down=()
while read -r name available; do
  if [[ ${available:-0} != 0 ]]; then up=$((up + 1)); elif [[ $name ]]; then down+=("$name"); fi
done <<<"$agents"
if ((${#down[@]} != 1 || up < 2)); then
  echo "exactly one agent must be down, with two or more up. Up: $up. Down: ${down[*]:-none}" >&2
  exit 1
fi

field() { kube get deployment "${down[0]}" --output=jsonpath="{$1}"; }
claim=$(field '.spec.template.spec.volumes[?(@.name=="arangod-data")].persistentVolumeClaim.claimName')
id=$(field '.metadata.labels.deployment\.arangodb\.com/member')
kube delete persistentvolumeclaim "$claim" --ignore-not-found --wait=false
kube delete pods --selector="$SELECTOR,deployment.arangodb.com/member=$id"
kube delete persistentvolumeclaim "$claim" --ignore-not-found
echo "the claim $claim is gone. Sync, and $id starts on an empty one"
