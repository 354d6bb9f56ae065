#!/bin/bash
# Start this before you sync the restore. It can be run again until `enabled` is back to `false`.
set -euo pipefail
k() { kubectl --namespace "$NAMESPACE" "$@"; }

# These are left out of the output for now, and nothing may prune them.
for object in $KEPT; do
  [[ $(k get "$object" --ignore-not-found --output name) ]] || continue
  k annotate --overwrite "$object" argocd.argoproj.io/sync-options=Prune=false,Delete=false \
    kustomize.toolkit.fluxcd.io/prune=disabled helm.sh/resource-policy=keep
done

echo "Sync or apply the change now. Waiting for restore $GENERATION to reach $FE."
path='{.spec.template.spec.containers[*].env[?(@.name=="RESTORE_CLUSTER_GENERATION")].value}'
until [[ $(k get "statefulset/$FE" --ignore-not-found --output "jsonpath=$path") == "$GENERATION" ]]; do sleep 5; done
until [[ $(k get "pod/$FE-0" --ignore-not-found --output "jsonpath=${path/.spec.template/}") == "$GENERATION" ]]; do
  echo "Waiting for $FE-0 to be replaced. If it stays unready: kubectl --namespace $NAMESPACE delete pod $FE-0"
  sleep 5
done
# FE opens its query port when the catalog is restored.
k wait --for=condition=Ready --timeout=168h "pod/$FE-0"

# The other frontends' claims hold the old catalog, with which they would not join, or would elect a leader of their own.
claims=$(k get pvc --output name)
for template in $FE_CLAIMS; do
  for claim in $claims; do
    [[ $claim =~ /"$template-$FE"-[1-9][0-9]*$ ]] || continue
    read -r -p "Delete $claim, which holds the catalog from before the restore? [y/N] " answer
    [[ $answer == y ]] || { echo "Stopped. The other frontends must not start with that claim." >&2; exit 1; }
    k delete "$claim"
  done
done
echo "Restored. Now set disasterRecovery.enabled to false, and sync to bring back the other servers."
