# shellcheck shell=bash source-path=SCRIPTDIR
# Moves the tablets off the backends that leave, and then drops the frontends that leave.
source "${0%/*}/common.sh"

be=$CLUSTER-be
everyone=1000000

# Prints the first ordinal that leaves. With no pod left there is nowhere to go, and all keep their data.
kept() {
  local count
  count=$(count_in "$1" "$OFFPRINT_PODS")
  [[ $count =~ ^[1-9] ]] && echo "$count" || echo $everyone
}

shrinks() {
  local before
  before=$(count_in "$1" "${OFFPRINT_PODS_BEFORE-}")
  [[ $before =~ ^[0-9] ]] && ((before > $(kept "$1")))
}

progress() {
  echo "$*"
  deadline=$((SECONDS + PATIENCE_SECONDS))
}

# Sets `next` to the frontend to drop next. Those that are down go first, which can only help the majority.
plan_frontends() {
  local row ordinal host port role alive voters=0 up=0 heir='' is_listed=false must_move=false
  next=''
  for row in "${frontends[@]}"; do
    read -r ordinal host port role alive _ <<< "$row"
    ((ordinal < 0)) || is_listed=true
    if ((ordinal >= fe_kept)); then
      is_leaving=true
      [[ $role != LEADER ]] || must_move=true
      [[ $next && $alive == true ]] || next=$row
    elif [[ $role != OBSERVER ]]; then
      ((++voters))
      [[ $alive == false ]] || up=$((up + 1)) heir=${heir:-$host:$port}
    fi
  done
  $is_listed || ! shrinks "$fe" || because "SHOW FRONTENDS lists no pod of $fe by its name" || return
  [[ $next ]] || return 0
  ((2 * up > voters)) || because "only $up of the $voters frontends that stay are alive, which is no majority" || return
  $must_move || return 0
  if sql "$leader" "ALTER SYSTEM TRANSFER LEADER TO \"$heir\""; then
    because "${heir%%.*} is taking the lead from ${leader%%.*}"
  elif [[ $failure == error ]]; then
    stop "${leader%%.*} is to leave, but it is the leader and cannot hand that over. $reason
Restart it, so that another is elected, and run this again: kubectl -n $NAMESPACE delete pod ${leader%%.*}"
  else
    return 1
  fi
}

decommission() {
  # Otherwise FE forgets an empty backend. If its pod then restarted, it would join as new and be given tablets.
  # The statement fails if any frontend is down, though the others have taken it.
  sql "$leader" 'ADMIN SET FRONTEND CONFIG ("drop_backend_after_decommission" = "false")'
  sql "$leader" "ALTER SYSTEM DECOMMISSION BACKEND $1"
}

drain_backends() {
  local row ordinal host port alive is_marked tablets unmarked='' left=0 names=''
  [[ $(count_in "$be" "$OFFPRINT_PODS") =~ ^[1-9] ]] || return 0
  read_nodes "$be" || return
  [[ ${nodes[0]-} ]] || ! shrinks "$be" || because "SHOW BACKENDS lists no pod of $be by its name" || return
  # There a backend holds only a cache.
  ! $is_shared_data || return 0
  for row in "${nodes[@]}"; do
    read -r ordinal host port alive _ is_marked tablets <<< "$row"
    if ((ordinal < be_kept)); then
      [[ $is_marked == true ]] || continue
      sql "$leader" "CANCEL DECOMMISSION BACKEND \"$host:$port\"" || return
      echo "$be-$ordinal stays, so it takes tablets again"
    elif [[ $alive == true || $tablets != 0 ]]; then
      is_leaving=true left=$((left + tablets)) names+=" $be-$ordinal"
      [[ $is_marked == true ]] || unmarked+=", \"$host:$port\""
    elif [[ $is_marked == false ]]; then
      # It may be starting, and would then take tablets. A refusal must not hold up a repair.
      decommission "\"$host:$port\""
    fi
  done
  readmit "$be" || return
  if [[ $unmarked ]]; then
    if decommission "${unmarked#, }"; then
      because "decommissioning$names"
    elif [[ $reason == *insufficient* ]]; then
      stop "the other backends cannot hold the tablets of$names. $reason"
    fi
    return 1
  fi
  ((left)) || return 0
  if ((left < ${fewest:-left + 1})); then
    fewest=$left
    progress "$left tablets are left on$names"
  fi
  because "tablets are still on$names. Those of dropped tables count too, until the recycle bin lets them go"
}

drop_frontend() {
  local ordinal host port role
  [[ $next ]] || return 0
  read -r ordinal host port role _ <<< "$next"
  sql "$leader" "ALTER SYSTEM DROP $role \"$host:$port\"" || return
  echo "dropped $fe-$ordinal. Before that name is used again, run: $(afresh "$fe-$ordinal")"
  because "$fe-$ordinal is still listed"
}

fe_kept=$(kept "$fe") be_kept=$(kept "$be") is_leaving=false
if shrinks "$fe" || shrinks "$be"; then
  is_leaving=true
elif runs_nothing "$fe"; then
  finish "no frontend runs, and no member leaves"
fi

deadline=$((SECONDS + PATIENCE_SECONDS))
until read_frontends && plan_frontends && drain_backends && drop_frontend; do
  $is_leaving || ((SECONDS < brief_seconds)) || finish "no member is known to leave, so the change goes on. $reason"
  ((SECONDS < deadline)) || stop "nothing has moved for $PATIENCE_SECONDS s: $reason"
  pause
done
finish "no member that leaves holds a tablet or a vote"
