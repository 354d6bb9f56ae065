#!/bin/bash
# Empties the data and exec nodes that the change removes, and puts those that stay back in service.

# shellcheck source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/job.sh"

# The masters count a chunk as lost up to 90 s after its node has gone.
: "${BRIEF_SECONDS:=20}" "${REFRESH_SECONDS:=120}"

# Each of these takes the list of nodes.

unmark_wanted() {
  local requests address id
  # shellcheck disable=SC2016
  requests=$(from_nodes '.[] | select(.pod | is_among(wanted)) | "\(.name) \(.marks[])"' "$1") || return
  while read -r address id && [[ -n $id ]]; do
    change remove-maintenance --component=cluster_node --address="$address" --id="$id" </dev/null || return
  done <<<"$requests"
}

refuse_strangers() {
  local address
  address=$(from_nodes '[strangers][0].name // ""' "$1") || return
  [[ -z $address ]] || fail "$address holds chunks and says that it is a leaving pod, but that is not the pod's address.
If it is that pod, decommission it, wait until it holds no chunk, and apply again:
  yt add-maintenance --component=cluster_node --address=$address --type=decommission --comment=leaving"
}

# Decommissioning too many nodes would stop the tablet cells, which could write no changelog.
refuse_if_no_room() {
  local takers bundles lack
  bundles=$(entries //sys/tablet_cell_bundles options tablet_cell_count) &&
    takers=$(from_nodes 'takers | length' "$1") &&
    lack=$(from_nodes lack_of_space "$1" && from_nodes "lack_of_nodes($takers)" "$bundles") || return
  [[ -z $lack ]] || fail "$lack
The rest cannot hold the data. Add data nodes in a change of their own first, or keep these."
}

mark_leaving() {
  local unmarked='.[] | select(is_leaving and .marks == [])' starts comment requests address type
  starts=$(from_nodes "any($unmarked; is_data_node and .state != \"offline\")" "$1") || return
  if [[ $starts == true ]]; then refuse_if_no_room "$1" || return; fi
  comment=$(from_nodes mark null) || return
  requests=$(from_nodes "$unmarked"' | "\(.name) \(maintenance_type)"' "$1") || return
  while read -r address type && [[ -n $type ]]; do
    change add-maintenance --component=cluster_node --address="$address" --type="$type" --comment="$comment" \
      </dev/null || return
  done <<<"$requests"
}

# Sets `left` to a number that falls with progress, `reasons` to what it stands for, and `is_down`.
measure() {
  local remainders lost
  remainders=$(from_nodes 'map(select(is_leaving) | remainder | select(.count > 0))' "$1") &&
    left=$(pick 'map(.count) | add // 0' "$remainders") && reasons=$(pick '.[].text' "$remainders") &&
    is_down=$(from_nodes 'any(.[]; is_leaving and is_data_node and .state == "offline")' "$1") || return
  # A node that is down cannot be emptied. It may go if no chunk needs it.
  [[ $is_down == true && $left == 0 ]] || return 0
  lost=$(chunk_problems lost quorum_missing) || return
  [[ -z $lost ]] || left=1 reasons="a leaving data node is offline, and $lost"
}

if lacks_jq; then
  for entry in ${OFFPRINT_PODS_BEFORE-}; do
    [[ " $OFFPRINT_PODS" =~ \ ${entry%=*}=([0-9]+|auto) ]] && count=${BASH_REMATCH[1]} || count=0
    [[ $entry == *=auto || $count == auto ]] || ((count >= ${entry#*=})) || fail "so no node of ${entry%=*} can be drained"
  done
  exit
fi

has_work=$(from_nodes is_anyone_leaving null)
if [[ $has_work == false ]] && has_no_pods "$MASTERS_SERVICE"; then
  say "no master runs, and no node leaves"
  exit
fi

attributes=(annotations flavors decommissioned statistics resource_usage)
least='' progress_at=$SECONDS empty_since=''
while true; do
  if nodes=$(list_nodes "${attributes[@]}"); then
    returning=$(from_nodes 'any(.[]; .marks != [] and (.pod | is_among(wanted)))' "$nodes")
    leaving=$(from_nodes 'any(.[]; is_leaving)' "$nodes")
    if [[ $returning == true || $leaving == true ]]; then has_work=true; fi
    if [[ $returning == true ]]; then
      # The next round counts the room with these nodes.
      unmark_wanted "$nodes" || true
      left='' reasons="nodes that stay are still out of service"
    elif ! { refuse_strangers "$nodes" && mark_leaving "$nodes" && measure "$nodes"; }; then
      has_work=true left='' reasons="a request has failed"
    elif [[ $leaving == false ]]; then
      say "no node leaves"
      exit
    fi
  else
    left='' reasons="the masters do not answer"
  fi

  if [[ $left == 0 ]]; then
    # A node learns of its flag with its next heartbeat.
    if [[ $is_down == true ]]; then settle=$REFRESH_SECONDS; else settle=$SETTLE_SECONDS; fi
    if [[ -n $empty_since ]] && ((SECONDS - empty_since >= settle)); then
      say "the leaving nodes hold no chunk and run no job"
      exit
    fi
    : "${empty_since:=$SECONDS}"
  else
    empty_since=''
    report "$reasons"
    if [[ -n $left ]] && [[ -z $least || $left -lt $least ]]; then least=$left progress_at=$SECONDS; fi
    if [[ $has_work == false ]] && ((SECONDS >= BRIEF_SECONDS)); then
      say "no node is known to leave, so the change goes on"
      exit
    elif [[ $has_work == true ]] && ((SECONDS - progress_at >= PATIENCE_SECONDS)); then
      fail "$reasons
Nothing has moved for $PATIENCE_SECONDS s. A chunk moves only if enough nodes of its medium stay for all its replicas.
Revert the change to put the nodes back in service."
    fi
  fi
  sleep "$POLL_SECONDS"
done
