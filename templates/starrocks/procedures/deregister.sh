# shellcheck shell=bash source-path=SCRIPTDIR
# Drops the backends and compute nodes of WORKLOADS whose pods are gone.
source "${0%/*}/common.sh"

# Prints how many of `nodes` stay, where no count is given. Pods go from the top, so a gap below is only a restart.
observed() {
  local row ordinal host alive count=$1
  for row in "${nodes[@]}"; do
    read -r ordinal host _ alive _ <<< "$row"
    if [[ $alive == true ]] || resolves "$host"; then count=$((ordinal + 1)); fi
  done
  echo "$count"
}

tidy() {
  local workload=$1 count row ordinal host port alive warehouse tablets
  read_nodes "$workload" || return
  readmit "$workload" || return
  count=$(count_in "$workload" "$OFFPRINT_PODS")
  case $count in
    auto) count=$(observed 1) ;;
    '') count=$(observed 0) ;;
  esac
  for row in "${nodes[@]}"; do
    read -r ordinal host port alive warehouse _ tablets <<< "$row"
    if ((ordinal < count)); then
      continue
    elif ! $is_shared_data && [[ ${tablets:-0} != 0 ]]; then
      notes+="$workload-$ordinal stays listed, because it has $tablets tablets"$'\n'
    elif [[ $alive == true ]] && resolves "$host"; then
      running+=" $workload-$ordinal"
    else
      sql "$leader" "ALTER SYSTEM DROP $kind \"$host:$port\"$(in_warehouse FROM "$warehouse")" || return
      echo "dropped $workload-$ordinal"
    fi
  done
}

tidy_all() {
  local workload
  read_frontends || return
  for workload in $WORKLOADS; do
    tidy "$workload" || return
  done
}

! runs_nothing "$fe" || finish "no frontend runs"
while true; do
  notes='' running=''
  if tidy_all; then
    [[ $running ]] || finish "${notes}there is nothing more to drop"
    ((SECONDS < PATIENCE_SECONDS)) || finish "${notes}still running, and left for the next time:$running"
    reason="still running:$running"
  fi
  ((SECONDS < PATIENCE_SECONDS)) || stop "$reason"
  pause
done
