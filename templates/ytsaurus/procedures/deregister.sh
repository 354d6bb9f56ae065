#!/bin/bash
# Removes from //sys/cluster_nodes the nodes whose pods have gone for good. A later pod of the same name starts clean.

# The masters see that a node has gone only when its lease ends.
: "${PATIENCE_SECONDS:=240}"

# shellcheck source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/job.sh"

if lacks_jq; then exit; fi
if has_no_pods "$MASTERS_SERVICE"; then
  say "no master runs"
  exit
fi

# Sets `running` to the unwanted nodes that cannot be removed yet.
remove_offline() {
  local nodes offline address
  nodes=$(list_nodes) && offline=$(from_nodes '.[] | select(is_unwanted and .state == "offline").name' "$nodes") &&
    running=$(from_nodes 'map(select(is_unwanted and .state != "offline").name) | join(", ")' "$nodes") || return
  for address in $offline; do change remove --path="//sys/cluster_nodes/$address" || return; done
}

while true; do
  if ! remove_offline; then
    ((SECONDS < PATIENCE_SECONDS)) || fail "the masters do not answer, or refuse to remove a node"
  elif [[ -z $running ]]; then
    say "only wanted nodes are registered"
    exit
  elif ((SECONDS >= PATIENCE_SECONDS)); then
    say "left for a later run, since they are not offline: $running"
    exit
  else
    report "waiting for these to go offline: $running"
  fi
  sleep "$POLL_SECONDS"
done
