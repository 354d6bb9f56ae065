#!/bin/bash
# Holds a restart of data nodes back until the masters, the chunks, the bundles and the other data nodes are healthy.

# shellcheck source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/job.sh"

if [[ -n ${OFFPRINT_STATE-} && $OFFPRINT_STATE == "${OFFPRINT_STATE_BEFORE-}" ]]; then
  say "no data node restarts"
  exit
fi
# shellcheck disable=SC2086
if has_no_pods $DATA_SERVICES || has_no_pods "$MASTERS_SERVICE"; then
  say "no data node is in service"
  exit
fi

if lacks_jq; then exit 1; fi

# A node that has just stopped stays `online` until its lease ends, and its new pod is Ready before it has registered.
# So each must send a heartbeat while we watch.
node_problems() {
  # shellcheck disable=SC2016
  pick '(.[0] | map({key: .name, value: .last_seen_time}) | from_entries) as $first | .[1][]
    | if .state != "online" then "\(.name) is \(.state)"
      elif .last_seen_time == $first[.name] then "\(.name) has sent no heartbeat yet"
      else empty end' "[$first,$members]"
}

# The nodes come first, since the rest takes many requests and must be the fresher.
problems() {
  local found
  found=$(node_problems) || return
  if [[ -n $found ]]; then
    echo "$found"
  else
    master_problems && chunk_problems lost_vital quorum_missing data_missing parity_missing && bundle_problems
  fi
}

# `apply` asks right before each pod that is Ready, and replaces the others unasked.
is_for_one_pod=false
[[ -n ${OFFPRINT_STATE-} ]] || is_for_one_pod=true SETTLE_SECONDS=0

first='' healthy_since=''
while true; do
  if nodes=$(list_nodes annotations decommissioned last_seen_time) && members=$(from_nodes members "$nodes"); then
    : "${first:=$members}"
    is_repair=$(from_nodes "are_all_down or (($is_for_one_pod | not) and are_only_the_last_down)" "$members")
    if [[ $is_repair == true ]]; then
      say "the data nodes that restart first are down already"
      exit
    fi
    reasons=$(problems) || reasons="a request has failed"
  else
    reasons="the masters do not answer"
  fi

  if [[ -z $reasons ]]; then
    : "${healthy_since:=$SECONDS}"
    if ((SECONDS - healthy_since >= SETTLE_SECONDS)); then
      say "the cluster is healthy"
      exit
    fi
  else
    healthy_since=''
    report "$reasons"
    ((SECONDS < PATIENCE_SECONDS)) || fail "$reasons
No data node may restart now. Mend that or, if this change is the repair, add \`gate\` to offprint.dev/skip."
  fi
  sleep "$POLL_SECONDS"
done
