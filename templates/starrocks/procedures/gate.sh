# shellcheck shell=bash source-path=SCRIPTDIR
# Holds back a restart of FE or BE until its members are alive and in sync.
source "${0%/*}/common.sh"

workload=${OFFPRINT_PODS%%=*} count=${OFFPRINT_PODS#*=}
[[ $count != auto ]] || count=1000000
: "${SETTLE_SECONDS:=15}" "${ELECTION_SECONDS:=60}"
# Only BE's gate shares a wave with a workload, and `apply` leaves the state empty.
[[ $workload != "$fe" && ${OFFPRINT_STATE-} ]] || SETTLE_SECONDS=0

# Takes the ordinal and `Alive` of each member, in order. One that is not listed has yet to join, and is not down.
are_alive() {
  local down='' up=0 is_below_a_live_one=false
  while (($#)); do
    if (($1 >= 0 && $1 < count)); then
      if [[ $2 == false ]]; then
        down+=" $workload-$1"
      else
        ((++up))
        [[ -z $down ]] || is_below_a_live_one=true
      fi
    fi
    shift 2
  done
  ((up)) || finish "no member of $workload is alive, so a restart harms nobody"
  [[ $down ]] || return 0
  # `apply` asks between pods. There the highest is the one that it has just restarted, and that must come back.
  $is_below_a_live_one || [[ -z ${OFFPRINT_STATE-} ]] || finish "down:$down. Kubernetes replaces the highest first"
  because "down:$down"
}

frontends_are_well() {
  local row ordinal role alive journal members=() behind=''
  for row in "${frontends[@]}"; do
    read -r ordinal _ _ role alive journal <<< "$row"
    members+=("$ordinal" "$alive")
    # The journal never rests, and a follower's place in it is as old as its last heartbeat. So the mark is set once.
    [[ $role != LEADER ]] || : "${mark:=$journal}"
  done
  are_alive "${members[@]}" || return
  for row in "${frontends[@]}"; do
    read -r ordinal _ _ _ _ journal <<< "$row"
    ((ordinal < 0 || ordinal >= count || journal >= mark)) || behind+=" $fe-$ordinal"
  done
  [[ -z $behind ]] || because "behind the leader's journal:$behind"
}

backends_are_well() {
  local row ordinal alive members=() unhealthy
  read_nodes "$workload" || return
  for row in "${nodes[@]}"; do
    read -r ordinal _ _ alive _ <<< "$row"
    members+=("$ordinal" "$alive")
  done
  are_alive "${members[@]}" || return
  table "$leader" "SHOW PROC '/statistic'" DbId UnhealthyTabletNum || return
  unhealthy=$(awk '$1 == "Total" { print $2 }' <<< "$rows")
  [[ $unhealthy ]] || because "SHOW PROC '/statistic' has no total" || return
  ((unhealthy == 0)) || because "$unhealthy tablets lack a healthy replica: see SHOW PROC '/statistic'"
}

is_well() {
  read_frontends || return
  if [[ $workload == "$fe" ]]; then frontends_are_well; else backends_are_well; fi
}

[[ -z ${OFFPRINT_STATE-} || $OFFPRINT_STATE != "${OFFPRINT_STATE_BEFORE-}" ]] || finish "nothing restarts"
! runs_nothing "$workload" || finish "no pod of $workload runs"

answered=0 well_since=''
while true; do
  if is_well; then
    : "${well_since:=$SECONDS}"
    ((SECONDS - well_since < SETTLE_SECONDS)) || finish "the members of $workload are alive and in sync"
    reason="all is well, which must last for $SETTLE_SECONDS s"
  else
    well_since=''
    [[ $failure == silent ]] || answered=$SECONDS
    if [[ $workload == "$fe" && $failure == silent ]] && ((SECONDS - answered >= ELECTION_SECONDS)); then
      finish "no frontend answers, so a restart harms nobody. $reason"
    fi
    ((SECONDS < PATIENCE_SECONDS)) || stop "$workload must not restart now. $reason"
  fi
  pause
done
