# Every server, a master too, caches the cells' roles for up to an hour. So the masters of a new
# cluster restart once they have their roles, and after them any server that has seen the old masters.

# The UIDs of the masters' pods from before the roles. The other Job goes on when this list is empty.
noted={{ noted }}

set_roles() {
{{ roles -}}
}

master_pods() { pods {{ masters }}; }

# A StatefulSet has a gap between deleting a pod and creating it again.
all_master_pods() { master_pods | jq -ce 'select(length == {{ master_count }})'; }

note_masters() {
  local uids
  uids=$(all_master_pods | jq -c 'map(.uid)') && put "$noted" "$uids" --format=json
}

old_master_pods() { master_pods | jq -c --argjson old "$old" 'map(select(.uid == $old[]))'; }

leave_read_only() { change execute master_exit_read_only '{}'; }

build_snapshots() {
  local running
  running=$(old_master_pods | jq 'any(.deletionTimestamp | not)') || return 1
  [[ $running == true ]] || return 0
  say "building read-only snapshots"
  timeout 300 yt execute build_master_snapshots \
    '{set_read_only=%true;wait_for_snapshot_completion=%true;retry=%true}' >/dev/null && return
  # A new leader can make a snapshot fail or hang, and a cell builds no other while it is read-only.
  leave_read_only
  return 1
}

restart_masters() {
  local list
  list=$(old_master_pods) && remove_pods "$list"
}

# A pod that is younger than every master's pod has never met an old master.
restart_early_servers() {
  local since list
  since=$(all_master_pods | jq 'map(.creationTimestamp) | max') &&
    list=$(pods {{ servers }} | jq -c --argjson since "$since" 'map(select(.creationTimestamp <= $since))') &&
    remove_pods "$list"
}

wait_for "the masters" exists //sys

if ! exists "$noted"; then
  # A cluster that has run is locked again while cells are added.
  if is_unlocked || { exists //sys/clusters/{{ cluster }} && exists //home; }; then
    say "the cluster is not new, so its masters are left alone"
    exit
  fi
  set_roles
  wait_for "the list of the masters' pods" note_masters
fi

old=$(json "$noted" | jq -c .)
if [[ $old != '[]' ]]; then
  wait_for "read-only snapshots" build_snapshots
  wait_for "the masters' old pods to go" restart_masters
  wait_for "the servers that started too early to go" restart_early_servers
  wait_for "the new masters to leave read-only" leave_read_only
  wait_for "the new masters to take a write" put "$noted" '[]'
fi
