# shellcheck shell=bash source-path=SCRIPTDIR
# Runs beside FE, to say why a frontend does not join. One that was dropped exits at each start, for as long as it
# has its old metadata. Any other trouble is left to FE's own readiness.
source "${0%/*}/common.sh"

# An empty frontend adds itself within this time, or exits.
: "${JOIN_SECONDS:=180}"
count=$(count_in "$fe" "$OFFPRINT_PODS")
[[ $count =~ ^[0-9] ]] || finish "$fe has no fixed count"
! runs_nothing "$fe" || finish "no frontend runs"

# A frontend 0 that has lost its disk, and hears no other, founds a cluster of its own. No worker is in that one.
is_the_real_cluster() {
  local role
  [[ $leader == "$fe"-* ]] || return
  for role in be cn; do
    read_nodes "$CLUSTER-$role" && [[ ${nodes[*]-} == *' true '* ]] && return
  done
}

declare -A running_since
answered=0
while ((SECONDS < PATIENCE_SECONDS)); do
  if read_frontends; then
    answered=$SECONDS missing='' commands=''
    pods=$(getent hosts "$fe-search" | wc -l)
    for ((ordinal = 0; ordinal < count; ordinal++)); do
      pod=$fe-$ordinal
      [[ ${frontends[*]} != *" $pod."* ]] || continue
      missing+=" $pod"
      # DNS remembers that it lacked a name, so none is asked for too early.
      if ((pods >= count)) && resolves "$pod.$fe-search"; then
        ((SECONDS - ${running_since[$pod]:=$SECONDS} < JOIN_SECONDS)) || commands+=$'\n'$(afresh "$pod")
      fi
    done
    [[ $missing ]] || finish "every frontend is listed"
    [[ -z $commands ]] || is_the_real_cluster ||
      finish "not listed:$missing. $leader may lead another, empty cluster: delete no claim"
    [[ -z $commands ]] || stop "running, and not in the cluster:$missing. A frontend that was once dropped cannot \
come back with its old metadata. The others have all of it, so start it afresh, and run this again:$commands"
    reason="not listed yet:$missing"
  elif ((SECONDS - answered >= brief_seconds)); then
    break
  fi
  pause
done
finish "left to FE's readiness. $reason"
