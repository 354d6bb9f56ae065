# Restarts the masters and the tablet nodes whose pods are out of date. Run it as soon as the change has reached their
# StatefulSets, even while the sync still waits. If it is interrupted, run it again.
# With SKIP_CHECKS=true it also restarts a cluster that is not healthy.

set -euo pipefail

# What must be put back at the end. It is written once, before anything changes.
saved=//sys/@offprint_restart
# The label of the masters' pods that have a read-only snapshot. It can be read while the cell has no quorum.
snapshot=offprint.dev/snapshot-built

kube() { kubectl --namespace="$NAMESPACE" "$@"; }

# The masters' image has a client that acts as root.
in_master() {
  local ready='{.status.containerStatuses[?(@.name=="ytserver")].ready}' pods pod
  local running='{range .items[?(@.status.phase=="Running")]}{.metadata.name} '$ready'{"\n"}{end}'
  pods=$(kube get pods --selector=app.kubernetes.io/name=yt-master --output=jsonpath="$running" </dev/null) || return
  pod=$(awk '$2 == "true" && !found++ { print $1 }' <<<"$pods")
  [[ -n $pod ]] || { say "no master is ready" && return 1; }
  kube exec --stdin "$pod" --container=ytserver -- "$@"
}
yt() { in_master timeout "${seconds-60}" yt "$@" </dev/null; }
command -v jq >/dev/null || { echo "this script needs jq" >&2 && exit 1; }

# outdated STATEFULSETS [SELECTOR]: their pods that a restart would change.
outdated() {
  local name found generation observed revision component
  local fields='{.metadata.generation} {.status.observedGeneration} {.status.updateRevision}'
  fields+=' {.spec.selector.matchLabels.yt_component}'
  for name in $1; do
    while true; do
      found=$(kube get statefulset "$name" --ignore-not-found --output=jsonpath="$fields") || return
      read -r generation observed revision component <<<"$found"
      [[ $generation != "$observed" ]] || break
      sleep 1
    done
    [[ -n $found ]] || continue
    kube get pods --selector="yt_component=$component,controller-revision-hash!=$revision${2:+,$2}" -o name || return
  done
}

# wait_for WHAT COMMAND...: until the command succeeds and prints nothing.
wait_for() {
  local reasons
  until reasons=$("${@:2}") && [[ -z $reasons ]]; do
    say "waiting for $1${reasons:+: $reasons}"
    sleep 5
  done
}

# setting PATH: as JSON, and `null` if there is none.
setting() {
  local answer
  answer=$(yt exists --path="$1") || return
  case $answer in
    true) value "$1" ;;
    false) echo null ;;
    *) return 1 ;;
  esac
}

# A cell that has been removed stays in the list for a while.
running_cells() {
  local cells
  cells=$(entries //sys/tablet_cells tablet_cell_bundle tablet_cell_life_stage) &&
    pick 'map(select((.tablet_cell_life_stage // error("a cell has no life stage")) == "running"))' "$cells"
}

cells_left() {
  local cells
  cells=$(entries //sys/tablet_cells type) && pick 'select(length > 0) | "\(length) are left"' "$cells"
}

check_and_save() {
  local problems read_only cells safe_mode controller state
  if [[ ${SKIP_CHECKS-} != true ]]; then
    problems=$(master_problems && chunk_problems lost_vital quorum_missing && bundle_problems)
    [[ -z $problems ]] || fail "$problems"$'\n'"Nothing has been changed. Mend that, or set SKIP_CHECKS=true."
  fi
  read_only=$(value //sys/@hydra_read_only)
  [[ $read_only == false ]] || fail "the masters are read-only, and not by this script"
  cells=$(running_cells)
  safe_mode=$(setting //sys/@config/enable_safe_mode)
  controller=$(setting //sys/@disable_bundle_controller)
  state=$(pick "{enable_safe_mode: ($safe_mode // false), disable_bundle_controller: $controller,
    cells: group_by(.tablet_cell_bundle) | map({bundle: .[0].tablet_cell_bundle, count: length})}" "$cells")
  change set --format=json --path="$saved" --value="$state"
}

remove_cells() {
  local cells ids id
  change set --path=//sys/@disable_bundle_controller --value=%true
  cells=$(running_cells)
  ids=$(pick '.[].name' "$cells")
  for id in $ids; do change remove --path="//sys/tablet_cells/$id"; done
  wait_for "the tablet cells to go" cells_left
}

masters_get_another_image() {
  local image='containers[?(@.name=="ytserver")].image' pod old new
  for pod in $1; do
    old=$(kube get "$pod" --output=jsonpath="{.spec.$image}")
    pod=${pod#pod/}
    new=$(kube get statefulset "${pod%-*}" --output=jsonpath="{.spec.template.spec.$image}")
    [[ $old == "$new" ]] || is_upgrade=true
  done
}

forget_snapshots() { kube label pods --selector="app.kubernetes.io/name=yt-master,$snapshot" "$snapshot-" >/dev/null; }

build_snapshots() {
  forget_snapshots
  # A cell that is read-only builds no snapshot, and an earlier run may have left some so.
  change execute master_exit_read_only '{}'
  change set --path=//sys/@config/enable_safe_mode --value=%true
  if "$is_upgrade"; then remove_cells; fi
  seconds=3600 change execute build_master_snapshots \
    '{set_read_only=%true;wait_for_snapshot_completion=%true;retry=%true}'
  # shellcheck disable=SC2086
  kube label $1 "$snapshot=true" >/dev/null
}

restore() {
  local state cells missing bundle controller
  state=$(value "$saved")
  cells=$(running_cells)
  # shellcheck disable=SC2016
  missing=$(pick '.[1] as $cells | .[0].cells[] | .bundle as $bundle
    | range(.count - ($cells | map(select(.tablet_cell_bundle == $bundle)) | length))
    | $bundle | tojson' "[$state,$cells]")
  while read -r bundle && [[ -n $bundle ]]; do
    change create tablet_cell --attributes="{tablet_cell_bundle=$bundle}"
  done <<<"$missing"
  controller=$(pick .disable_bundle_controller "$state")
  if [[ $controller == null ]]; then
    change remove --force --path=//sys/@disable_bundle_controller
  else
    change set --path=//sys/@disable_bundle_controller --value="%$controller"
  fi
  state=$(pick .enable_safe_mode "$state")
  change set --path=//sys/@config/enable_safe_mode --value="%$state"
  change remove --path="$saved"
}

main() {
  local masters built tablet_nodes state locations is_upgrade=false
  masters=$(outdated "$MASTERS")
  built=$(outdated "$MASTERS" "$snapshot")
  tablet_nodes=$(outdated "$TABLET_NODES")
  masters_get_another_image "$masters"

  # Labels count for nothing if the masters have taken writes since.
  if [[ -z $built || $(value //sys/@hydra_read_only) == false ]]; then
    until state=$(setting "$saved"); do
      say "waiting for the masters to answer"
      sleep 5
    done
    if [[ $state == null && -z $masters$tablet_nodes ]]; then
      say "No pod of a master or a tablet node is out of date."
      say "If the change is not applied yet, run this again once it is."
      return
    fi
    if "$is_upgrade"; then
      locations=$(setting //sys/@config/node_tracker/enable_real_chunk_locations)
      [[ $locations != false ]] ||
        fail "set //sys/@config/node_tracker/enable_real_chunk_locations to %true, and restart the data nodes first"
    fi
    if [[ $state == null ]]; then check_and_save; fi
    if [[ -n $masters ]]; then build_snapshots "$masters"; fi
  fi
  # shellcheck disable=SC2086
  if [[ -n $masters ]]; then kube delete $masters; fi
  if [[ -n $masters || ${SKIP_CHECKS-} != true ]]; then wait_for "the masters" master_problems; fi
  forget_snapshots
  wait_for "the masters to leave read-only" change execute master_exit_read_only '{}'

  tablet_nodes=$(outdated "$TABLET_NODES")
  if [[ -n $tablet_nodes ]]; then
    remove_cells
    # shellcheck disable=SC2086
    kube delete $tablet_nodes
  fi
  restore
  wait_for "the tablet cells" bundle_problems
  say "Done."
}
